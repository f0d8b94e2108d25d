//! Wikidata's JSON dump: one list, with an entity on each line.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use super::statements::{NAME, TITLE, TYPE};
use super::vocabularies::date_parts;
use super::{KbSettings, Statements};
use crate::ingest::input::{Block, Line, Rows, checked_id};
use crate::text::{date_id, number_id};
use crate::util::Article;

/// Most of an entity is in languages and properties that are not wanted, so each part is parsed on demand.
#[derive(Deserialize)]
struct Entity<'a> {
    id: &'a str,
    #[serde(borrow)]
    labels: Option<&'a RawValue>,
    aliases: Option<&'a RawValue>,
    sitelinks: Option<&'a RawValue>,
    claims: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Text {
    #[serde(alias = "title")]
    value: String,
}

#[derive(Deserialize)]
struct Claim {
    rank: Option<String>,
    mainsnak: Snak,
}

#[derive(Deserialize)]
struct Snak {
    datavalue: Option<Value>,
}

pub(super) fn parse(block: &Block, settings: &KbSettings, found: &mut Statements, rows: &mut Rows) {
    for line in block.lines().filter(|line| !matches!(line.bytes.trim_ascii(), b"[" | b"]")) {
        let bytes = line.bytes.trim_ascii();
        let entity = Line { bytes: bytes.strip_suffix(b",").unwrap_or(bytes), ..line }
            .json("a Wikidata entity");
        rows.record(line, entity.and_then(|entity| add(entity, settings, found)));
    }
}

/// Older dumps write an empty map as a list.
fn parts(map: Option<&RawValue>) -> BTreeMap<&str, &RawValue> {
    map.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
}

fn part<T: DeserializeOwned>(raw: Option<&&RawValue>) -> Result<Option<T>, String> {
    raw.map(|raw| serde_json::from_str(raw.get()))
        .transpose()
        .map_err(|error| format!("not a Wikidata entity: {error}"))
}

fn add(
    entity: Entity,
    KbSettings { language, relations, .. }: &KbSettings,
    found: &mut Statements,
) -> Result<(), String> {
    let (id, labels) = (checked_id(entity.id, "id")?, parts(entity.labels));
    let label: Option<Text> = part(labels.get(language.as_str()).or(labels.get("mul")))?;
    let aliases: Option<Vec<Text>> = part(parts(entity.aliases).get(language.as_str()))?;
    for name in label
        .iter()
        .chain(aliases.iter().flatten())
        .filter_map(|name| checked_id(&name.value, "").ok())
    {
        found.push([NAME, id, name]);
    }
    let sitelink: Option<Text> =
        part(parts(entity.sitelinks).get(format!("{language}wiki").as_str()))?;
    if let Some(article) = sitelink.and_then(|sitelink| Article::titled(language, &sitelink.value))
    {
        found.push([TITLE, id, checked_id(&article.id(), "title")?]);
    }
    for (property, claims) in parts(entity.claims) {
        let is_fact = relations.needs(property) && (property != "P31" || !relations.is_all());
        let wanted: Vec<&str> = is_fact
            .then_some(checked_id(property, "property")?)
            .into_iter()
            .chain((property == "P31").then_some(TYPE))
            .collect();
        if wanted.is_empty() {
            continue;
        }
        let claims: Vec<Claim> = part(Some(&claims))?.unwrap_or_default();
        let effective = claims.iter().filter(|claim| claim.rank.as_deref() != Some("deprecated"));
        for object in effective.filter_map(|claim| object_id(claim.mainsnak.datavalue.as_ref()?)) {
            let object = checked_id(&object, "value")?;
            wanted.iter().for_each(|relation| found.push([relation, id, object]));
        }
    }
    Ok(())
}

fn object_id(datavalue: &Value) -> Option<String> {
    const YEAR: u64 = 9;
    let value = &datavalue["value"];
    match datavalue["type"].as_str()? {
        "wikibase-entityid" => {
            let letter = if value["entity-type"] == "property" { 'P' } else { 'Q' };
            value["id"]
                .as_str()
                .map(String::from)
                .or(value["numeric-id"].as_u64().map(|number| format!("{letter}{number}")))
        }
        "time" => {
            let ([year, month, day], precision) =
                (date_parts(value["time"].as_str()?), value["precision"].as_u64()?);
            match precision.checked_sub(YEAR)? {
                0 => date_id(year?, None, None),
                1 => date_id(year?, month, None),
                _ => date_id(year?, month, day),
            }
        }
        "quantity" => number_id(value["amount"].as_str()?, 0),
        _ => None,
    }
}
