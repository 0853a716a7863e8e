use proptest::prelude::*;
use rehearsal_kernels::Isa;
use rehearsal_kernels::rows::{Activation, Pairing, add, normalise, rotate};

use crate::{assert_close, dot, random, seeded};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn activations_match_their_formulas(seed: u64, reach in prop::sample::select(&[6.0f32, 200.0][..])) {
        let gates = random(&mut fastrand::Rng::with_seed(seed), 64);
        let gates = Vec::from_iter(gates.iter().map(|gate| gate * reach));
        let silu: fn(f32) -> f32 = |x| x / (1.0 + (-x).exp());
        let gelu = |x: f32| 0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x.powi(3))).tanh());
        for (activation, formula) in [(Activation::Silu, silu), (Activation::Gelu, gelu)] {
            let expected = Vec::from_iter(gates.iter().map(|&gate| 2.0 * formula(gate)));
            for isa in Isa::available() {
                let mut values = [2.0; 64];
                activation.gate(isa, &gates, &mut values);
                assert_close(&values, &expected, 1e-5);
            }
        }
    }

    #[test]
    fn norms_and_sums_match_their_formulas(seed: u64, rows in 1..300usize) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (values, weights) = (random(&mut rng, rows * 96), random(&mut rng, 96));
        let expected = values.chunks(96).flat_map(|row| {
            let root = (dot(row, row) / 96.0 + 0.01).sqrt();
            row.iter().zip(&weights).map(move |(value, weight)| value + value / root * weight)
        });
        let expected = Vec::from_iter(expected);
        for isa in Isa::available() {
            let mut found = values.clone();
            normalise(isa, &mut found, &weights, 0.01);
            add(isa, &mut found, &values);
            assert_close(&found, &expected, 1e-5);
        }
    }
}

#[test]
fn a_quarter_turn_moves_only_the_paired_dimensions() {
    let neighbours = [-2.0, 1.0, -4.0, 3.0, 5.0, 6.0];
    let halves = [-3.0, -4.0, 1.0, 2.0, 5.0, 6.0];
    for (pairing, expected) in [(Pairing::Neighbours, neighbours), (Pairing::Halves, halves)] {
        for isa in Isa::available() {
            let mut heads = [[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]; 2];
            rotate(isa, heads.as_flattened_mut(), 6, pairing, &[0.0; 2], &[1.0; 2]);
            assert_eq!(heads, [expected; 2]);
        }
    }
}
