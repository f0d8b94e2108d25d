//! Holds the forward pass to Python's `transformers`. `benches/encoder_reference.py` writes what is expected.

use candle_core::Device;
use serde::Deserialize;

use super::loading::Loaded;
use super::transformer::{Precision, Tokens};
use crate::ml::encoder::Task;

const FLOAT: fn(&Device) -> Precision = |_| Precision::Float;
const INT8: fn(&Device) -> Precision = |_| Precision::Int8;

#[derive(Deserialize)]
struct Reference {
    /// A text, its tokens, and the first and the last number of each token's state.
    states: Vec<(String, Vec<u32>, Vec<[f32; 2]>)>,
    /// A premise, a hypothesis, and their logits.
    logits: Vec<(String, String, Vec<f32>)>,
}

fn reference() -> Reference {
    serde_json::from_str(include_str!("../../../../tests/encoder_reference.json")).unwrap()
}

#[test]
fn the_states_of_bert_are_those_of_transformers_in_any_batch() {
    let expected = reference().states;
    for (precision, tolerance) in [(FLOAT, 1e-4), (INT8, 0.15)] {
        let name = "sentence-transformers/all-MiniLM-L6-v2";
        let Loaded { transformer, tokenizer, .. } =
            Loaded::in_precision(name, Task::Pairs, &|| (), precision).unwrap();
        let tokens = |text: &str| Tokens::of(&tokenizer.encode(text, true).unwrap());
        let all: Vec<Tokens> = expected.iter().map(|(text, ..)| tokens(text)).collect();
        let together = transformer
            .encode(&all.iter().cycle().take(5 * all.len()).collect::<Vec<_>>())
            .unwrap();
        let mut together = together.rows();
        for (text, (_, ids, ends)) in all.iter().zip(&expected) {
            assert_eq!(&text.ids, ids);
            for (state, [first, last]) in transformer.encode(&[text]).unwrap().rows().zip(ends) {
                let error = (state[0] - first).abs().max((state[state.len() - 1] - last).abs());
                assert!(error < tolerance, "{error}");
                assert!(together.next() == Some(state));
            }
        }
    }
}

#[test]
fn the_logits_of_deberta_are_those_of_transformers_in_any_batch() {
    let expected = reference().logits;
    for (precision, tolerance) in [(FLOAT, 1e-3), (INT8, 0.3)] {
        let name = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33";
        let model = Loaded::in_precision(name, Task::Entailment, &|| (), precision).unwrap();
        let tokens = |pair: (&str, &str)| Tokens::of(&model.tokenizer.encode(pair, true).unwrap());
        let all: Vec<Tokens> =
            expected.iter().map(|(premise, hypothesis, _)| tokens((premise, hypothesis))).collect();
        assert!(all.iter().any(|text| text.len() > 200));
        let together = model.classify(&Vec::from_iter(&all)).unwrap();
        for ((text, (.., logits)), in_batch) in all.iter().zip(&expected).zip(together.rows()) {
            assert_eq!(model.classify(&[text]).unwrap().values, in_batch);
            let is_near =
                in_batch.iter().zip(logits).all(|(ours, theirs)| (ours - theirs).abs() < tolerance);
            assert!(is_near, "{in_batch:?} {logits:?}");
        }
    }
}
