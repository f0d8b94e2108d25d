//! Wikidata's JSON dump: one list, with an entity on each line.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use super::statements::{ALIAS, NAME, TITLE, TYPE};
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
    let aliases = parts(entity.aliases);
    // `mul` has the names that all languages share.
    let mut has_label = false;
    for language in [language, "mul"] {
        let label: Option<Text> = part(labels.get(language))?;
        let others: Option<Vec<Text>> = part(aliases.get(language))?;
        let label = label.iter().map(|name| (if has_label { ALIAS } else { NAME }, name));
        let names: Vec<_> =
            label.chain(others.iter().flatten().map(|name| (ALIAS, name))).collect();
        for (kind, name) in names {
            if let Ok(name) = checked_id(&name.value, "") {
                found.push([kind, id, name]);
                has_label |= kind == NAME;
            }
        }
    }
    let sitelink: Option<Text> =
        part(parts(entity.sitelinks).get(format!("{language}wiki").as_str()))?;
    if let Some(article) = sitelink.and_then(|sitelink| Article::titled(language, &sitelink.value))
    {
        found.push([TITLE, id, checked_id(&article.id(), "title")?]);
    }
    for (property, claims) in parts(entity.claims) {
        let is_type = property == "P31";
        if !is_type
            && !relations.needs(property)
            && !relations.has_any_starting(&format!("{property}_"))
        {
            continue;
        }
        let claims: Vec<Claim> = part(Some(&claims))?.unwrap_or_default();
        let effective = claims.iter().filter(|claim| claim.rank.as_deref() != Some("deprecated"));
        for datavalue in effective.filter_map(|claim| claim.mainsnak.datavalue.as_ref()) {
            let Some(object) = object_id(datavalue) else { continue };
            let object = checked_id(&object, "value")?;
            // Each unit makes a relation of its own, so that 180 cm and 1.8 m are not mixed.
            let unit = datavalue["value"]["unit"].as_str().and_then(|unit| unit.rsplit_once('/'));
            let relation = unit.map_or(property.into(), |(_, unit)| format!("{property}_{unit}"));
            if is_type {
                found.push([TYPE, id, object]);
            }
            if relations.needs(&relation) && !(is_type && relations.is_all()) {
                found.push([checked_id(&relation, "property")?, id, object]);
            }
        }
    }
    Ok(())
}

fn object_id(datavalue: &Value) -> Option<String> {
    const YEAR: u64 = 9;
    const JULIAN: &str = "/Q1985786";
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
                _ if value["calendarmodel"]
                    .as_str()
                    .is_some_and(|calendar| calendar.ends_with(JULIAN)) =>
                {
                    gregorian_id(year?, month?, day?)
                }
                _ => date_id(year?, month, day),
            }
        }
        "quantity" => number_id(value["amount"].as_str()?, 0),
        _ => None,
    }
}

/// A Julian date as the same day of our calendar, which XSD and Wikidata's RDF go by.
fn gregorian_id(year: u32, month: u32, day: u32) -> Option<String> {
    let first = jiff::civil::Date::new(year.try_into().ok()?, month.try_into().ok()?, 1).ok()?;
    let century = i64::from(year - u32::from(month <= 2)) / 100;
    let days = i64::from(day) - 1 + century - century / 4 - 2;
    let date = first.checked_add(jiff::Span::new().try_days(days).ok()?).ok()?;
    date_id(date.year().try_into().ok()?, Some(date.month() as u32), Some(date.day() as u32))
}
