use std::sync::LazyLock;

use candle_core::Device;
use proptest::prelude::*;
use rehearsal_kernels::Isa;
use rehearsal_local::decoder::{Cache, Decoder, Step};

use crate::fixtures::{TINY, all_logits, assert_close, checkpoint, quantised_tiny, seeded};

static NATIVE: LazyLock<Decoder> = LazyLock::new(quantised_tiny);
/// The path that a GPU takes. A build for one runs these tests on it.
static CANDLE: LazyLock<Decoder> = LazyLock::new(|| {
    let device = match () {
        () if cfg!(feature = "cuda") => Device::new_cuda(0).unwrap(),
        () if cfg!(feature = "metal") => Device::new_metal(0).unwrap(),
        () => Device::Cpu,
    };
    Decoder::load_onto(&device, &checkpoint(TINY)).unwrap()
});

/// Each with its tolerance. Our own kernels give the very same numbers in any batch.
fn decoders() -> [(&'static Decoder, f32); 2] {
    [(&NATIVE, 0.0), (&CANDLE, 1e-3)]
}

fn tokens() -> impl Strategy<Value = Vec<u32>> {
    prop::collection::vec(0..330u32, 1..80)
}

fn read(decoder: &Decoder, cache: &mut Cache, tokens: &[u32]) -> Vec<f32> {
    decoder.logits(&mut [Step { cache, tokens, rows: 0..tokens.len() }]).unwrap().concat()
}

/// The last logits of each sequence, when all are read together, each in chunks of its own size.
fn read_raggedly(decoder: &Decoder, sequences: &[(Vec<u32>, usize)]) -> Vec<Vec<f32>> {
    let mut caches = vec![Cache::default(); sequences.len()];
    let mut last = vec![Vec::new(); sequences.len()];
    loop {
        let (mut steps, mut ending) = (Vec::new(), Vec::new());
        for (index, (cache, (tokens, chunk))) in caches.iter_mut().zip(sequences).enumerate() {
            let unread = &tokens[cache.tokens().len()..];
            let count = unread.len().min(*chunk);
            if count > 0 {
                let rows = if count == unread.len() { count - 1..count } else { 0..0 };
                ending.extend(rows.clone().map(|_| index));
                steps.push(Step { cache, tokens: &unread[..count], rows });
            }
        }
        if steps.is_empty() {
            return last;
        }
        for (index, logits) in ending.into_iter().zip(decoder.logits(&mut steps).unwrap()) {
            last[index] = logits;
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, ..seeded() })]

    #[test]
    fn ragged_batches_give_the_logits_of_single_passes(
        sequences in prop::collection::vec((tokens(), 1..40usize), 1..5),
    ) {
        for (decoder, tolerance) in decoders() {
            for ((tokens, _), last) in sequences.iter().zip(read_raggedly(decoder, &sequences)) {
                assert_close(&last, &all_logits(decoder, tokens)[tokens.len() - 1], tolerance);
            }
        }
    }

    #[test]
    fn a_fork_and_its_origin_do_not_disturb_each_other(
        start in tokens(), left in tokens(), right in tokens(), cut: prop::sample::Index,
    ) {
        let cut = cut.index(start.len() + 1);
        for (decoder, tolerance) in decoders() {
            let after = |first: &[u32], then: &[u32]| {
                all_logits(decoder, &[first, then].concat())[first.len()..].concat()
            };
            let mut origin = Cache::default();
            read(decoder, &mut origin, &start);
            let forked = read(decoder, &mut origin.fork(cut), &left);
            assert_close(&forked, &after(&start[..cut], &left), tolerance);
            assert_close(&read(decoder, &mut origin, &right), &after(&start, &right), tolerance);
        }
    }
}

#[test]
fn stopping_early_leaves_the_cache_as_it_was() {
    for (decoder, tolerance) in decoders() {
        let mut cache = Cache::default();
        read(decoder, &mut cache, &[5, 6, 7]);
        let step = Step { cache: &mut cache, tokens: &[8, 9], rows: 0..2 };
        assert_eq!(decoder.hidden_states(&mut [step], 2).unwrap().len(), 2);
        let expected = &all_logits(decoder, &[5, 6, 7, 10])[3];
        assert_close(&read(decoder, &mut cache, &[10]), expected, tolerance);
    }
}

#[test]
fn every_vector_instruction_set_gives_the_same_logits() {
    let (weights, tokens) = (checkpoint(TINY), Vec::from_iter(3..150));
    let logits = |isa| all_logits(&Decoder::load_for(isa, &weights).unwrap(), &tokens).concat();
    let best = logits(Isa::best());
    for isa in Isa::available() {
        // Only the portable code rounds between a multiplication and its addition.
        assert_close(&logits(isa), &best, if isa == Isa::PORTABLE { 0.02 } else { 0.0 });
    }
}

#[test]
fn a_pass_allocates_nothing_until_the_cache_needs_another_page() {
    let (decoder, mut cache, mut logits) = (quantised_tiny(), Cache::default(), Vec::new());
    let mut read = |tokens: &[u32]| {
        decoder.read(&mut [Step { cache: &mut cache, tokens, rows: 0..1 }], &mut logits).unwrap();
    };
    [&[7; 33][..], &[8], &[9]].into_iter().for_each(&mut read);
    let counted = allocation_counter::measure(|| (35..64).for_each(|token| read(&[token])));
    assert_eq!(counted.count_total, 0);
    assert!(allocation_counter::measure(|| read(&[64])).count_total > 0);
}
