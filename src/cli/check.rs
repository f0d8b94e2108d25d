//! `factmill check`.

use std::io::{self, Write};

use clap::Args;

use super::context::Context;
use super::failure::Failure;
use super::summary;
use super::terminal::{printable, tell, write_table};
use crate::evaluate::review::Log;
use crate::extractors::rules::{MarkedSentence, Rules};
use crate::ingest::kb::Kb;
use crate::model::prediction::Fact;
use crate::pipeline::{Checked, Sources, check_data, facts_by_rules, read_kb_alone};
use crate::util::Progress;
use crate::util::toml_file::Faults;

#[derive(Args)]
pub struct CheckArgs {
    /// Try the rules on this in place of the data, such as "[Ada Venn|PER] founded [Quillworks]."
    #[arg(long, value_name = "TEXT")]
    pub sentence: Option<String>,
}

/// `faults` are those of the settings file.
pub fn check(
    args: CheckArgs,
    context: &Context,
    mut faults: Faults,

    out: &mut dyn Write,
) -> Result<(), Failure> {
    let (config, progress) = (&context.config, &*context.progress);
    let sentence = args.sentence.as_deref().map(MarkedSentence::parse).transpose();
    let sentence =
        sentence.map_err(|cause| Failure::Usage(format!("cannot read the sentence: {cause}")))?;
    let (resources, of_rules) = config.load_resources()?;
    let rules = &resources.rules;
    faults.0.extend(of_rules.0);
    let (memory, sources) = (config.memory(), config.any_sources()?);
    let has_data = !sources.kb.is_empty() || !sources.corpus.is_empty();
    let has_more =
        sentence.is_none() && (resources.lexicon.is_some() || !resources.screens.0.is_empty());
    if rules.all().is_empty()
        && !has_more
        && faults.0.is_empty()
        && (sentence.is_some() || !has_data)
    {
        let flags = if sentence.is_some() { "--rules" } else { "--kb, --corpus or --rules" };
        return Err(Failure::Usage(format!("there is nothing to check; give {flags}")));
    }
    let mut of_data = Vec::new();
    if let Some(sentence) = sentence {
        let asks_kb = rules
            .all()
            .iter()
            .flat_map(|rule| rule.slot_types())
            .flatten()
            .any(|slot_type| slot_type.role().is_some());
        let verdicts = sources
            .verdicts_path()
            .ok()
            .flatten()
            .map(|path| Log::read(&path))
            .transpose()?
            .unwrap_or_default();
        let kb = if asks_kb {
            read_kb_alone(&Sources { corpus: Vec::new(), ..sources }.list()?, false, progress)?.kb
        } else {
            Kb::default()
        };
        progress.finish();
        try_sentence(rules, &sentence, &kb, out)?;
        held_back(&facts_by_rules(&sentence, rules, &config.training.schema, &kb, verdicts)?, out)?;
    } else if has_data {
        let checked = check_data(
            &sources,
            &config.training_settings()?,
            &resources,
            &config.output,
            memory,
            progress,
        )?;
        progress.finish();
        checked.warnings.iter().for_each(|warning| progress.warn(warning));
        describe(&checked, out)?;
        of_data = checked.faults;
    }
    let count = faults.0.len() + of_data.len();
    if count == 0 {
        return Ok(writeln!(
            out,
            "No faults. Rules: {}, whose examples all hold.",
            rules.all().len()
        )?);
    }
    out.flush()?;
    [faults.to_string()]
        .into_iter()
        .chain(of_data)
        .filter(|text| !text.is_empty())
        .for_each(|fault| tell(&fault));
    Err(Failure::Other(format!("found {count} fault{}", if count == 1 { "" } else { "s" })))
}

fn describe(checked: &Checked, out: &mut dyn Write) -> io::Result<()> {
    let Checked { summary, targets, skipped, labels, .. } = checked;
    summary::alignment(summary, skipped, labels, out)?;
    let aligned = |name: &str| {
        summary
            .relations
            .iter()
            .find(|relation| relation.relation == name)
            .map(|relation| relation.aligned_facts)
    };
    let mut best_first: Vec<_> = targets.all.iter().enumerate().collect();
    best_first.sort_by_cached_key(|(_, target)| std::cmp::Reverse(aligned(&target.relation)));
    let rows = best_first.into_iter().map(|(index, target)| {
        let counts = summary
            .relations
            .iter()
            .find(|relation| relation.relation == target.relation)
            .cloned()
            .unwrap_or_default();
        let inverse = target
            .inverse
            .map(|inverse| format!("inverse of {}", targets.all[usize::from(inverse)].relation));
        let traits = [
            (index >= targets.learned).then(|| "not learned".into()),
            target.symmetric.then(|| "symmetric".into()),
            target.one_object.then(|| "one object per subject".into()),
            inverse,
        ];
        let traits: Vec<String> = traits.into_iter().flatten().collect();
        let counts = [
            counts.facts.to_string(),
            counts.aligned_facts.to_string(),
            format!("{}%", 100 * counts.aligned_facts / counts.facts.max(1)),
            counts.sentences.to_string(),
        ];
        [vec![labels.relation_with_id(&target.relation), traits.join(", ")], counts.to_vec()]
            .concat()
    });
    writeln!(out)?;
    write_table(
        ["relation", "", "KB facts", "aligned", "share", "sentences"].map(String::from).to_vec(),
        rows,
        2,
        out,
    )?;
    writeln!(out)
}

fn try_sentence(
    rules: &Rules,
    sentence: &MarkedSentence,
    kb: &Kb,
    out: &mut dyn Write,
) -> io::Result<()> {
    let attempts = rules.all().iter().map(|rule| (rule, rule.attempt(sentence, kb)));
    let (fired, stopped): (Vec<_>, Vec<_>) =
        attempts.partition(|(_, attempt)| !attempt.facts.is_empty());
    writeln!(out, "{}", if fired.is_empty() { "No rule fires." } else { "Rules that fire:" })?;
    for (rule, attempt) in fired {
        let effect =
            rule.confidence.map_or("vetoes".into(), |confidence| format!("at {confidence} gives"));
        for [subject, object] in attempt.facts {
            writeln!(
                out,
                "  {}",
                printable(&format!(
                    "{} {effect} {}({subject}, {object})",
                    rule.name, rule.relation
                ))
            )?;
        }
    }
    if !stopped.is_empty() {
        writeln!(out, "\nWhere the others stop:")?;
    }
    for (rule, attempt) in stopped {
        writeln!(out, "  {}", printable(&format!("{}: {}", rule.name, attempt.miss)))?;
    }
    writeln!(out)
}

fn held_back(facts: &[Fact], out: &mut dyn Write) -> io::Result<()> {
    let mut conflicts = facts
        .iter()
        .filter_map(|fact| Some((fact.triple(), &fact.conflict.as_ref()?.objection)))
        .peekable();
    if conflicts.peek().is_none() {
        return Ok(());
    }
    writeln!(out, "A run would hold back:")?;
    for ([relation, subject, object], objection) in conflicts {
        writeln!(out, "  {}", printable(&format!("{relation}({subject}, {object}): {objection}")))?;
    }
    writeln!(out)
}
