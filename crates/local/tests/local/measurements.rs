//! The figures in docs/benchmarks.md. `MODELS` narrows the catalog to some names.

use rehearsal_local::decoder::Decoder;
use rehearsal_local::weights::Gguf;

use crate::fixtures::{agreement, catalog, prepared};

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
