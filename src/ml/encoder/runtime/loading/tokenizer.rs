//! Reads a model's tokenizer.

use serde_json::Value;
use tokenizers::Tokenizer;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::processors::bert::BertProcessing;

use super::hub::{TOKENIZER, VOCABULARY};
use super::{Folder, Loading, damaged};

pub fn read(folder: &mut Folder) -> Loading<Tokenizer> {
    let parsed = if folder.has(TOKENIZER) || !folder.has(VOCABULARY[0]) {
        Tokenizer::from_bytes(folder.read(TOKENIZER)?)
    } else {
        word_pieces(&folder.read(VOCABULARY[0])?, &folder.read(VOCABULARY[1])?)
    };
    let mut tokenizer = parsed.map_err(|error| damaged("tokenizer", error))?;
    tokenizer
        .with_padding(None)
        .with_truncation(None)
        .map_err(|error| damaged("tokenizer", error))?;
    // "[SEP]" in a user's text is text.
    tokenizer.set_encode_special_tokens(true);
    Ok(tokenizer)
}

/// Older models come with a list of word pieces alone.
fn word_pieces(list: &[u8], settings: &[u8]) -> tokenizers::Result<Tokenizer> {
    let lowers =
        serde_json::from_slice::<Value>(settings)?["do_lower_case"].as_bool().unwrap_or(true);
    let mut tokenizer =
        Tokenizer::new(WordPiece::builder().vocab(WordPiece::read_bytes(list)?).build()?);
    let [end, start] = ["[SEP]", "[CLS]"].map(|name| {
        tokenizer
            .token_to_id(name)
            .map(|id| (name.to_owned(), id))
            .ok_or("a special token is missing")
    });
    tokenizer.with_normalizer(Some(BertNormalizer::new(true, true, None, lowers)))?;
    tokenizer
        .with_pre_tokenizer(Some(BertPreTokenizer))
        .with_post_processor(Some(BertProcessing::new(end?, start?)));
    Ok(tokenizer)
}
