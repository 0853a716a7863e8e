//! The figures in docs/local-models.md. `MODELS` narrows the catalog to some names.

use std::time::Instant;

use rehearsal_local::decoder::{Cache, Decoder, Step};
use rehearsal_local::weights::Gguf;

use crate::fixtures::{agreement, catalog, prepared};
use crate::worker::{Worker, greedy};

fn models() -> impl Iterator<Item = String> {
    let names = catalog().into_iter().map(|listing| listing["name"].as_str().unwrap().to_owned());
    names.filter(|name| std::env::var("MODELS").map_or(true, |chosen| chosen.contains(name)))
}

#[test]
#[ignore = "prepares every catalog model"]
fn quantised_models_agree_with_transformers() {
    for model in models() {
        let decoder = Decoder::load(&Gguf::open(&prepared(&model)).unwrap()).unwrap();
        let (agreed, positions) = agreement(&decoder, &model);
        let share = 100.0 * agreed as f64 / positions as f64;
        println!("{model}: the same likeliest token at {agreed} of {positions} ({share:.1}%)");
        assert!(share > 90.0);
    }
}

#[test]
#[ignore = "prepares every catalog model"]
fn speeds() {
    for model in models() {
        let mut worker = Worker::with(&model);
        let start = Instant::now();
        let reply = worker.generate(&model, greedy("What is the capital of Portugal?", 16));
        println!("{model}: loaded and said {:?} in {:.1?}", reply.content, start.elapsed());
        assert!(reply.content.contains("Lisbon"));
        drop(worker);

        let decoder = Decoder::load(&Gguf::open(&prepared(&model)).unwrap()).unwrap();
        let mut caches = vec![Cache::default()];
        let prompt = tokens_per_second(&decoder, &mut caches, 128, 2);
        let one = tokens_per_second(&decoder, &mut caches, 1, 16);
        let eight = tokens_per_second(&decoder, &mut vec![caches[0].fork(256); 8], 1, 16);
        println!("{model}: prompt {prompt:.0}, one sequence {one:.1}, eight {eight:.0} tokens/s");
    }
}

fn tokens_per_second(decoder: &Decoder, caches: &mut [Cache], chunk: usize, steps: usize) -> f64 {
    let tokens: Vec<u32> = (1000..).take(chunk).collect();
    let start = Instant::now();
    for _ in 0..steps {
        let batch =
            caches.iter_mut().map(|cache| Step { cache, tokens: &tokens, rows: chunk - 1..chunk });
        decoder.logits(&mut batch.collect::<Vec<_>>()).unwrap();
    }
    (caches.len() * chunk * steps) as f64 / start.elapsed().as_secs_f64()
}
