//! Our tokens and logits against those of transformers, and our GGUF file in another's hands.

use std::fs::File;
use std::io::Cursor;

use candle_core::quantized::gguf_file::Content;
use candle_core::{Device, Tensor};
use candle_transformers::models::quantized_llama::ModelWeights;
use rehearsal_local::chat::Chat;
use rehearsal_local::decoder::{Cache, Decoder, Step};
use rehearsal_local::weights::Gguf;

use crate::fixtures::*;

fn assert_matches_transformers(model: &str) {
    let mut checkpoint = checkpoint(model);
    let template = &mut checkpoint.chat.template;
    *template = template.replace(r#"strftime_now("%d %B %Y")"#, r#""01 March 2026""#);
    let chat = Chat::new(&checkpoint.chat).unwrap();
    for reference in references(model) {
        assert_eq!(
            chat.prompt(&reference.messages, &[], "", 2048).unwrap().tokens,
            reference.tokens
        );
    }

    let decoder = Decoder::load_onto(&Device::Cpu, &checkpoint).unwrap();
    let mut worst: f32 = 0.0;
    for Reference { tokens, logits: expected, state_after_two_layers, .. } in references(model) {
        let logits = all_logits(&decoder, &tokens);
        for (position, token, expected) in expected {
            assert_close(&[logits[position][token]], &[expected], 2e-3);
            worst = worst.max((logits[position][token] - expected).abs());
        }
        let rows = tokens.len() - 1..tokens.len();
        let step = Step { cache: &mut Cache::default(), tokens: &tokens, rows };
        let states = decoder.hidden_states(&mut [step], 2).unwrap();
        assert_close(&states[0][..16], &state_after_two_layers, 1e-3);
    }
    println!("{model}: the largest difference in a logit is {worst:.1e}");
}

#[test]
fn unquantised_smollm2_matches_transformers() {
    assert_matches_transformers(SMALL);
}

#[test]
fn an_unquantised_tiny_smollm3_matches_transformers() {
    assert_matches_transformers(TINY);
}

#[test]
#[ignore = "downloads 6 GB and needs 14 GB of memory"]
fn unquantised_smollm3_matches_transformers() {
    assert_matches_transformers("smollm3-3b");
}

#[test]
fn quantising_keeps_most_likeliest_tokens() {
    let small = Decoder::load(&Gguf::open(&prepared(SMALL)).unwrap()).unwrap();
    // Random weights leave many near ties, which rounding decides.
    for (decoder, model, percent) in [(small, SMALL, 90), (quantised_tiny(), TINY, 80)] {
        let (agreed, positions) = agreement(&decoder, model);
        assert!(agreed * 100 > positions * percent, "{model}: {agreed} of {positions}");
    }
}

#[test]
fn candles_own_llama_reads_our_file_and_agrees() {
    let path = prepared(SMALL);
    let content = Content::read(&mut Cursor::new(std::fs::read(&path).unwrap())).unwrap();
    let mut file = File::open(&path).unwrap();
    let mut theirs = ModelWeights::from_gguf(content, &mut file, &Device::Cpu).unwrap();
    let tokens = references(SMALL).remove(0).tokens;
    let input = Tensor::new(tokens.as_slice(), &Device::Cpu).unwrap().unsqueeze(0).unwrap();
    let theirs: Vec<f32> = theirs.forward(&input, 0).unwrap().to_vec2().unwrap().remove(0);

    let ours = Decoder::load(&Gguf::open(&path).unwrap()).unwrap();
    let ours = all_logits(&ours, &tokens).pop().unwrap();
    // The two round their activations differently, and the leading tokens here are nearly tied.
    let leaders = references(SMALL).remove(0).logits.into_iter().rev().take(8);
    let (ours, theirs): (Vec<f32>, Vec<f32>) =
        leaders.map(|(_, token, _)| (ours[token], theirs[token])).unzip();
    assert_close(&ours, &theirs, 0.75);
}
