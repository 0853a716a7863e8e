use half::f16;
use proptest::prelude::*;
use rehearsal_kernels::rows::Activation;
use rehearsal_kernels::{Format, Isa, Matrix, Multiplier, quantise_q8_0};

use crate::{assert_close, dot, random, seeded};

fn matrix_of(format: Format, bytes: &[u8], columns: usize) -> Matrix {
    let row = format.row_bytes(columns);
    let fetch = |rows: std::ops::Range<usize>, into: &mut [u8]| {
        into.copy_from_slice(&bytes[rows.start * row..rows.end * row]);
        Ok(())
    };
    Matrix::read(format, bytes.len() / row, columns, fetch).unwrap()
}

/// Every bit pattern of the integers can occur, and the weights lie within about -1 and 1.
fn random_matrix(rng: &mut fastrand::Rng, format: Format, rows: usize, columns: usize) -> Matrix {
    let mut bytes = vec![0; rows * format.row_bytes(columns)];
    rng.fill(&mut bytes);
    let (floats, largest) = match format {
        Format::F16 => (0..64, 1.0),
        Format::Q8_0 => (0..2, 128.0),
        Format::Q6_K => (208..210, 4096.0),
        Format::Q5_K => (0..4, 2048.0),
        Format::Q4_K => (0..4, 1024.0),
        Format::Q4_0 => (0..2, 8.0),
    };
    for unit in bytes.chunks_mut(format.row_bytes(format.unit_columns())) {
        for float in unit[floats.clone()].as_chunks_mut().0 {
            *float = f16::from_f32((rng.f32() * 2.0 - 1.0) / largest).to_le_bytes();
        }
    }
    matrix_of(format, &bytes, columns)
}

fn product(isa: Isa, inputs: &[f32], matrices: &[Matrix]) -> Vec<f32> {
    let mut output = Vec::new();
    Multiplier::new(isa).multiply(inputs, matrices, &mut output);
    output
}

fn row(matrix: &Matrix, row: usize, columns: usize) -> Vec<f32> {
    let mut values = vec![0.0; columns];
    matrix.row(row, &mut values);
    values
}

fn formats() -> impl Strategy<Value = Format> {
    prop::sample::select(&Format::ALL[..])
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_product_matches_its_portable_twin_in_any_batch(
        seed: u64, rows in 1..80usize, units in 1..4usize, batch in 1..20usize,
    ) {
        let mut rng = fastrand::Rng::with_seed(seed);
        for format in Format::ALL {
            let columns = units * format.unit_columns();
            let matrix = [random_matrix(&mut rng, format, rows, columns)];
            let inputs = random(&mut rng, batch * columns);
            let expected = product(Isa::PORTABLE, &inputs, &matrix);
            for isa in Isa::available() {
                let together = product(isa, &inputs, &matrix);
                assert_close(&together, &expected, 5e-5);
                let alone = inputs.chunks(columns).flat_map(|row| product(isa, row, &matrix));
                prop_assert_eq!(together, Vec::from_iter(alone));
            }
        }
    }

    #[test]
    fn products_with_mixed_formats_are_exact_for_inputs_that_bytes_can_hold(
        seed: u64, parts in prop::collection::vec((formats(), 1..50usize), 1..4),
    ) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let matrices = parts.iter().map(|&(format, rows)| random_matrix(&mut rng, format, rows, 256));
        let matrices = Vec::from_iter(matrices);
        let step = |at| if at % 32 == 0 { 127 } else { rng.i8(-127..) };
        let inputs = Vec::from_iter((0..512).map(step).map(|step| f32::from(step) / 127.0));
        let rows = matrices.iter().flat_map(|it| (0..it.rows()).map(|index| row(it, index, 256)));
        let exact = inputs.chunks(256).flat_map(|input| rows.clone().map(|row| dot(&row, input)));
        assert_close(&product(Isa::best(), &inputs, &matrices), &Vec::from_iter(exact), 5e-5);
    }

    #[test]
    fn a_gated_product_is_its_two_products_combined(
        seed: u64, pair in [formats(), formats()], batch in 1..12usize,
    ) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let matrices = pair.map(|format| random_matrix(&mut rng, format, 96, 256));
        let (isa, inputs) = (Isa::best(), random(&mut rng, batch * 256));
        let mut expected = product(isa, &inputs, &matrices[1..]);
        Activation::Silu.gate(isa, &product(isa, &inputs, &matrices[..1]), &mut expected);
        let mut found = Vec::new();
        Multiplier::new(isa).multiply_gated(&inputs, &matrices, Activation::Silu, &mut found);
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn quantising_keeps_each_value_within_half_a_step(seed: u64) {
        let values = random(&mut fastrand::Rng::with_seed(seed), 64);
        let mut bytes = vec![0; Format::Q8_0.row_bytes(64)];
        prop_assert!(quantise_q8_0(&values, &mut bytes));
        assert_close(&row(&matrix_of(Format::Q8_0, &bytes, 64), 0, 64), &values, 0.57 / 127.0);
    }
}

#[test]
fn the_largest_products_do_not_overflow() {
    for format in [Format::Q4_0, Format::Q4_K, Format::Q5_K, Format::Q6_K] {
        let mut bytes = vec![0xff; format.row_bytes(256)];
        for unit in bytes.chunks_mut(format.row_bytes(format.unit_columns())) {
            let scales = match format {
                Format::Q6_K => &mut unit[208..],
                Format::Q4_0 => &mut unit[..2],
                _ => &mut unit[..4],
            };
            scales.as_chunks_mut().0.fill(f16::from_f32(1.0 / 1024.0).to_le_bytes());
        }
        let matrix = [matrix_of(format, &bytes, 256)];
        let expected = row(&matrix[0], 0, 256).iter().sum();
        for isa in Isa::available() {
            assert_close(&product(isa, &[1.0; 256], &matrix), &[expected], 1e-3);
        }
    }
}

#[test]
fn a_failed_read_gives_no_matrix() {
    let cut_short = |_, _: &mut [u8]| Err(std::io::ErrorKind::UnexpectedEof.into());
    assert!(Matrix::read(Format::Q8_0, 64, 32, cut_short).is_err());
}
