//! Finds people's names with a model that tags each word.

use std::ops::Range;

use anyhow::{Context, Error, Result, ensure};
use candle_core::Tensor;
use candle_nn::{Linear, Module, VarBuilder};
use rehearsal_core::worker::NameWord;
use serde_json::Value;

use super::Encoder;
use crate::responder::Responder;

/// Taggers are trained on sentences, so a longer text is read in windows of so many tokens.
const WINDOW: usize = 128;

/// A model that finds no name in this would let every name through.
const PROBE: &str = "My name is Sarah Johnson and I live in London.";

pub struct Tagger {
    classifier: Linear,
    /// The labels that mark a person.
    person: Vec<usize>,
}

impl Tagger {
    /// Nothing for a model that has no label for people.
    pub fn load(settings: &Value, width: usize, weights: &VarBuilder<'_>) -> Result<Option<Self>> {
        let Some(labels) = settings["id2label"].as_object() else { return Ok(None) };
        let person = labels.iter().filter_map(|(index, label)| {
            let kind = label.as_str()?.rsplit(['-', '_']).next()?.to_uppercase();
            let index = index.parse().ok().filter(|&index: &usize| index < labels.len());
            index.filter(|_| kind == "PER" || kind == "PERSON")
        });
        let person = Vec::from_iter(person);
        if person.is_empty() {
            return Ok(None);
        }
        let classifier = candle_nn::linear(width, labels.len(), weights.pp("classifier"))?;
        Ok(Some(Self { classifier, person }))
    }

    /// For each token between the marks, whether it is more likely a person's than not.
    fn tag(&self, states: &Tensor) -> Result<Vec<bool>> {
        let logits = self.classifier.forward(states)?;
        let shares = candle_nn::ops::softmax(&logits, 1)?.to_vec2::<f32>()?;
        let is_person =
            |shares: &Vec<f32>| self.person.iter().map(|&it| shares[it]).sum::<f32>() > 0.5;
        Ok(shares[1..shares.len() - 1].iter().map(is_person).collect())
    }
}

impl Encoder {
    /// Given no texts, it checks that the model can find names at all.
    pub fn find_names(
        &self,
        texts: &[String],
        responder: &Responder,
    ) -> Result<Vec<Vec<NameWord>>> {
        let tagger = self.tagger.as_ref().context(
            "it has no label for people's names; choose a model for named entities, with a PER label",
        )?;
        if texts.is_empty() {
            let found = self.find_names(&[PROBE.to_owned()], responder)?;
            ensure!(!found[0].is_empty(), "it finds no name in \"{PROBE}\"; choose another model");
            return Ok(Vec::new());
        }

        let encodings = texts.iter().map(|text| self.tokenizer.encode(text.as_str(), false));
        let encodings = encodings.collect::<Result<Vec<_>, _>>().map_err(Error::msg)?;
        let mut places = Vec::new();
        for (text, encoding) in encodings.iter().enumerate() {
            places.extend(windows(encoding.len(), WINDOW.min(self.capacity)).map(|it| (text, it)));
        }
        let sequences =
            places.iter().map(|(text, window)| &encodings[*text].get_ids()[window.clone()]);
        let tags = self.run(&Vec::from_iter(sequences), responder, |states| tagger.tag(states))?;

        // Either of two windows that share a token can mark it.
        let mut marked = Vec::from_iter(encodings.iter().map(|it| vec![false; it.len()]));
        for ((text, window), tags) in places.into_iter().zip(tags) {
            marked[text][window].iter_mut().zip(tags).for_each(|(mark, tag)| *mark |= tag);
        }
        let mut names = Vec::new();
        for ((text, encoding), marked) in texts.iter().zip(&encodings).zip(marked) {
            let (mut words, mut first, offsets) = (Vec::new(), 0, encoding.get_offsets());
            for word in encoding.get_word_ids().chunk_by(|a, b| a == b) {
                // Only a word's first piece was given a label in training.
                if marked[first] {
                    let bytes = offsets[first].0..offsets[first + word.len() - 1].1;
                    let lower = text.get(bytes.clone()).unwrap_or_default().to_lowercase();
                    // A vocabulary that keeps letter case has whole only the most frequent words.
                    let everyday = self.tokenizer.token_to_id(&lower).is_some();
                    words.push(NameWord { bytes, everyday });
                }
                first += word.len();
            }
            names.push(words);
        }
        Ok(names)
    }
}

/// They overlap by a quarter, so that each name lies well inside one.
fn windows(tokens: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    let overlap = size / 4;
    let starts = (0..tokens).step_by(size - overlap);
    let starts = starts.take_while(move |&start| start == 0 || start + overlap < tokens);
    starts.map(move |start| start..tokens.min(start + size))
}
