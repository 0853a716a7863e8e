use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::{Device, Tensor};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rehearsal_local::kernels::attention::{PAGE, Query, attend, store};
use rehearsal_local::kernels::q8::{BLOCK, BLOCK_BYTES, Q8Matrix, quantise};
use rehearsal_local::kernels::rows::swiglu;
use rehearsal_local::kernels::{Isa, LANES};

pub fn seeded() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases: 48, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn random(rng: &mut fastrand::Rng, count: usize) -> Vec<f32> {
    (0..count).map(|_| rng.f32() * 2.0 - 1.0).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[track_caller]
pub fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_product_kernel_matches_its_portable_twin(
        seed: u64, rows in 1..100usize, blocks in 1..6usize, batch in 1..12usize,
    ) {
        // Raw bytes, so that -128 occurs, which our own quantiser never writes.
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut bytes = vec![0; rows * blocks * BLOCK_BYTES];
        rng.fill(&mut bytes);
        for block in bytes.chunks_mut(BLOCK_BYTES) {
            block[..2].copy_from_slice(&half::f16::from_f32(rng.f32() / 128.0).to_le_bytes());
        }
        let columns = blocks * BLOCK;
        let inputs = random(&mut rng, batch * columns);
        let matrix = |isa| Q8Matrix::read(&bytes[..], rows, columns, isa).unwrap();
        let expected = matrix(Isa::PORTABLE).product(&inputs);
        for matrix in Isa::available().into_iter().map(matrix) {
            let together = matrix.product(&inputs);
            assert_close(&together, &expected, 1e-5);
            let alone: Vec<f32> = inputs.chunks(columns).flat_map(|row| matrix.product(row)).collect();
            prop_assert_eq!(together, alone);
        }
    }

    #[test]
    fn a_quantised_product_is_close_to_the_exact_one(seed: u64, rows in 1..70usize) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let columns = 2 * BLOCK;
        let (weights, input) = (random(&mut rng, rows * columns), random(&mut rng, columns));
        let mut bytes = vec![0; rows * 2 * BLOCK_BYTES];
        prop_assert!(quantise(&weights, &mut bytes));
        let matrix = Q8Matrix::read(&bytes[..], rows, columns, Isa::best()).unwrap();
        let exact: Vec<f32> = weights.chunks(columns).map(|row| dot(row, &input)).collect();
        assert_close(&matrix.product(&input), &exact, 0.08);

        let tensor = Tensor::new(weights, &Device::Cpu).unwrap();
        let candles = QTensor::quantize(&tensor, GgmlDType::Q8_0).unwrap();
        let candles: Vec<f32> = candles.dequantize(&Device::Cpu).unwrap().to_vec1().unwrap();
        let ours: Vec<f32> = (0..rows).flat_map(|row| matrix.row(row)).collect();
        // A value halfway between two steps may round either way.
        prop_assert!(ours.iter().zip(&candles).filter(|(a, b)| a != b).count() <= 2);
    }

    #[test]
    fn every_attention_kernel_matches_the_formula(
        seed: u64, slices in 1..4usize, lengths in prop::collection::vec(1..100usize, 1..=4),
    ) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let width = slices * LANES;
        let mut vectors = |count| Vec::from_iter((0..count).map(|_| random(&mut rng, width)));
        let (keys, values, queries) = (vectors(100), vectors(100), vectors(lengths.len()));
        let mut pages = vec![vec![[0.0; LANES]; 2 * width]; 4];
        for (position, (key, value)) in keys.iter().zip(&values).enumerate() {
            store(&mut pages[position / PAGE], position % PAGE, key, value);
        }
        let pages: Vec<_> = pages.iter().map(Vec::as_slice).collect();

        let mut expected = Vec::new();
        for (query, &length) in queries.iter().zip(&lengths) {
            let weights: Vec<f32> = keys[..length].iter().map(|key| dot(key, query).exp()).collect();
            let column = |i: usize| Vec::from_iter(values.iter().map(|value| value[i]));
            let total: f32 = weights.iter().sum();
            expected.extend((0..width).map(|i| dot(&weights, &column(i)) / total));
        }
        for isa in Isa::available() {
            let mut found = vec![0.0; expected.len()];
            let batch = queries.iter().zip(&lengths).zip(found.chunks_mut(width));
            let batch = batch.map(|((values, &length), output)| Query { values, length, output });
            attend(isa, &mut batch.collect::<Vec<_>>(), &pages);
            assert_close(&found, &expected, 2e-5);
        }
    }

    #[test]
    fn swiglu_matches_the_formula(gate in -200.0..200.0f32, small in -6.0..6.0f32) {
        let row = Tensor::new(&[[gate, small, 1.0, 2.0]], &Device::Cpu).unwrap();
        let silu = |x: f32| x / (1.0 + (-x).exp());
        let found = swiglu(&row).unwrap().to_vec2().unwrap();
        assert_close(&found[0], &[silu(gate), 2.0 * silu(small)], 1e-5);
    }
}
