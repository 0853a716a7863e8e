use std::sync::LazyLock;

use proptest::prelude::*;
use rehearsal_local::decoder::{Cache, Decoder, Step};

use crate::fixtures::{all_logits, quantised_tiny};
use crate::kernels::seeded;

static DECODER: LazyLock<Decoder> = LazyLock::new(quantised_tiny);

fn tokens() -> impl Strategy<Value = Vec<u32>> {
    prop::collection::vec(0..330u32, 1..80)
}

fn read(cache: &mut Cache, tokens: &[u32]) -> Vec<Vec<f32>> {
    DECODER.logits(&mut [Step { cache, tokens, rows: 0..tokens.len() }]).unwrap()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn ragged_batches_give_the_very_logits_of_single_passes(
        sequences in prop::collection::vec((tokens(), 1..40usize), 1..5),
    ) {
        let mut caches = vec![Cache::default(); sequences.len()];
        let mut last = vec![Vec::new(); sequences.len()];
        loop {
            let (mut steps, mut ending) = (Vec::new(), Vec::new());
            for (index, (cache, (tokens, chunk))) in caches.iter_mut().zip(&sequences).enumerate() {
                let unread = &tokens[cache.tokens().len()..];
                let count = unread.len().min(*chunk);
                if count > 0 {
                    let rows = if count == unread.len() { count - 1..count } else { 0..0 };
                    ending.extend(rows.clone().map(|_| index));
                    steps.push(Step { cache, tokens: &unread[..count], rows });
                }
            }
            if steps.is_empty() {
                break;
            }
            for (index, logits) in ending.into_iter().zip(DECODER.logits(&mut steps).unwrap()) {
                last[index] = logits;
            }
        }
        for ((tokens, _), last) in sequences.iter().zip(last) {
            prop_assert_eq!(all_logits(&DECODER, tokens).pop(), Some(last));
        }
    }

    #[test]
    fn a_fork_and_its_origin_do_not_disturb_each_other(
        start in tokens(), left in tokens(), right in tokens(), cut: prop::sample::Index,
    ) {
        let cut = cut.index(start.len() + 1);
        let mut origin = Cache::default();
        read(&mut origin, &start);
        let forked = read(&mut origin.fork(cut), &left);
        let continued = read(&mut origin, &right);
        prop_assert_eq!(&forked[..], &all_logits(&DECODER, &[&start[..cut], &left].concat())[cut..]);
        let whole = all_logits(&DECODER, &[&start[..], &right].concat());
        prop_assert_eq!(&continued[..], &whole[start.len()..]);
    }
}

#[test]
fn stopping_early_leaves_the_cache_as_it_was() {
    let mut cache = Cache::default();
    read(&mut cache, &[5, 6, 7]);
    let step = Step { cache: &mut cache, tokens: &[8, 9], rows: 0..2 };
    assert_eq!(DECODER.hidden_states(&mut [step], 2).unwrap().len(), 2);
    assert_eq!(read(&mut cache, &[10]), all_logits(&DECODER, &[5, 6, 7, 10])[3..]);
}
