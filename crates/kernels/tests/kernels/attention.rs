use half::f16;
use proptest::prelude::*;
use rehearsal_kernels::Isa;
use rehearsal_kernels::attention::{Heads, PAGE, Page, Sequence, attend};

use crate::{assert_close, dot, random, seeded};

fn answers(isa: Isa, heads: &Heads, pages: &[Page], length: usize, queries: &[f32]) -> Vec<f32> {
    let (stride, mut output) = (heads.queries * heads.width, Vec::new());
    let sequence = Sequence { pages, length, rows: queries.len() / stride };
    attend(isa, heads, queries, stride, [sequence].into_iter(), &mut output);
    output
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_attention_kernel_matches_the_formula_in_any_batch(
        seed: u64, slices in 1..4usize, group in 1..4usize, earlier in 0..300usize,
        rows in 1..12usize, window in 1..400usize,
    ) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (width, length) = (slices * 32, earlier + rows);
        let heads = Heads { layer: 1, queries: 2 * group, keys: 2, width, scale: 0.8, window };
        let mut token = |_| {
            Vec::from_iter(random(&mut rng, 2 * width).into_iter().map(|it| f16::from_f32(it).to_f32()))
        };
        let keys = Vec::from_iter((0..length).map(&mut token));
        let values = Vec::from_iter((0..length).map(&mut token));
        let mut pages = vec![Page::new(2 * 2 * width); length.div_ceil(PAGE)];
        for (position, (keys, values)) in keys.iter().zip(&values).enumerate() {
            pages[position / PAGE].store(&heads, position % PAGE, keys, values);
        }

        let queries = random(&mut rng, rows * heads.queries * width);
        let mut expected = Vec::new();
        for (index, query) in queries.chunks(width).enumerate() {
            let (end, at) = (earlier + index / heads.queries + 1, index % heads.queries / group * width);
            let seen = end.saturating_sub(window)..end;
            let weights = keys[seen.clone()].iter().map(|key| (0.8 * dot(&key[at..], query)).exp());
            let weights = Vec::from_iter(weights);
            let column = |i: usize| Vec::from_iter(values[seen.clone()].iter().map(|it| it[at + i]));
            expected.extend((0..width).map(|i| dot(&weights, &column(i)) / weights.iter().sum::<f32>()));
        }
        for isa in Isa::available() {
            let together = answers(isa, &heads, &pages, length, &queries);
            assert_close(&together, &expected, 2e-5);
            let alone = (earlier + 1..).zip(queries.chunks(heads.queries * width));
            let alone = alone.flat_map(|(length, row)| answers(isa, &heads, &pages, length, row));
            prop_assert_eq!(together, Vec::from_iter(alone));
        }
    }
}

#[test]
fn a_value_too_large_for_the_cache_spoils_no_earlier_query() {
    let heads = Heads { layer: 0, queries: 1, keys: 1, width: 32, scale: 1.0, window: usize::MAX };
    let mut page = Page::new(32);
    page.store(&heads, 0, &[0.0; 32], &[0.5; 32]);
    page.store(&heads, 1, &[0.0; 32], &[1e9; 32]);
    assert_eq!(answers(Isa::best(), &heads, &[page], 2, &[1.0; 64])[..32], [0.5; 32]);
}

#[test]
fn a_key_or_value_that_is_no_number_shows_in_the_answer() {
    let heads = Heads { layer: 0, queries: 1, keys: 1, width: 32, scale: 1.0, window: usize::MAX };
    for (key, value) in
        [(f32::NAN, 0.5), (0.5, f32::NAN), (f32::INFINITY, 0.5), (0.5, f32::INFINITY)]
    {
        let mut pages = [Page::new(32)];
        pages[0].store(&heads, 0, &[key; 32], &[value; 32]);
        for isa in Isa::available() {
            assert!(
                answers(isa, &heads, &pages, 1, &[1.0; 32])[0].is_nan(),
                "{key} {value} {isa:?}"
            );
        }
    }
}
