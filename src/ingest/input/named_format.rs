//! The formats that a setting can name, where a file's first bytes would mislead.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lowercase")]
pub enum NamedFormat {
    Table,
    Text,
    WikiExtractor,
    Jsonl,
    /// Documents of which some have no mentions, wherever in the file those stand
    #[value(name = "mixed-jsonl")]
    #[serde(rename = "mixed-jsonl")]
    MixedJsonl,
    OpenNre,
    Tacred,
    PubTator,
    Html,
    Warc,
    Tar,
    MediaWiki,
    Wikilinks,
    NTriples,
    Turtle,
    RdfXml,
    JsonLd,
    Wikidata,
}

crate::util::settings::enum_items!(NamedFormat);
