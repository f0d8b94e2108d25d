//! `factmill explain`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::context::Context;
use super::failure::Failure;
use super::terminal::printable;
use crate::extractors::Reason;
use crate::graph::publish::{InputRecord, StoredRun};
use crate::ingest::kb::Labels;
use crate::model::prediction::{
    Basis, Evidence, Explanation, Fact, FindingPart, Objection, SentencePart,
};
use crate::opinions::Opinion;
use crate::pipeline::{
    self, Explained, Files, ModelFile, Pairing, Predecessor, ReadSettings, RunContext, Sources,
};
use crate::text::Doubt;
use crate::util::{Progress, percent};

#[derive(Args)]
pub struct ExplainArgs {
    pub relation: String,
    /// An entity's id, as the inputs give it
    pub subject: String,
    pub object: String,
    /// Explain what `extract` makes of --corpus with this model, and not the published run
    #[arg(long, value_name = "PATH", conflicts_with = "output")]
    pub model: Option<PathBuf>,
}

const REASONS_SHOWN: usize = 6;
/// Lighter reasons are left out.
const NOTABLE: f32 = 0.05;

/// What a run did with a fact. The inputs may have changed since.
#[derive(Default)]
struct RunStatus {
    run: Option<u64>,
    published_at: Option<String>,
    conflict: Option<Objection>,
    kept_status: bool,
    opinions: Vec<Opinion>,
}

pub fn explain(args: ExplainArgs, context: &Context, out: &mut dyn Write) -> Result<(), Failure> {
    let triple = [&args.relation, &args.subject, &args.object].map(|id| id.trim());
    let progress = &*context.progress;
    let (explained, status) = if let Some(path) = &args.model {
        let (model, files) = (ModelFile::load(path)?, context.config.sources(false)?.list()?);
        (pipeline::explain(triple, &model, &files, None, progress)?, RunStatus::default())
    } else {
        let run = StoredRun::current(&context.config.output)?;
        let (files, model) = (files_of(&run, context)?, ModelFile::load(&run.model_path())?);
        let ledger = run.ledger()?;
        let history = RunContext {
            predecessor: Predecessor { run: &run, ledger: &ledger },
            least_published: run.report()?.min_precision_threshold,
        };
        (
            pipeline::explain(triple, &model, &files, Some(&history), progress)?,
            RunStatus::of(triple, &run)?,
        )
    };
    progress.finish();
    let mut text = Vec::new();
    write(triple, &explained, &status, &mut text)?;
    Ok(String::from_utf8_lossy(&text)
        .split_terminator('\n')
        .try_for_each(|line| writeln!(out, "{}", printable(line)))?)
}

/// A run's inputs, where it found them unless the flags say otherwise, to be read as it read them.
fn files_of(run: &StoredRun, context: &Context) -> Result<Files, Failure> {
    let (recipe, noted) = (&run.manifest.recipe, Sources::of_run(run).unwrap_or_default());
    let mut config = context.config.clone();
    for (key, paths, noted) in
        [("kb", &mut config.kb, &noted.kb), ("corpus", &mut config.corpus, &noted.corpus)]
    {
        if !context.flags.has(key) && !noted.is_empty() {
            paths.clone_from(noted);
        }
    }
    let Sources { kb, corpus, verdicts, .. } = config.sources(!recipe.kb.is_empty())?;
    let reading =
        ReadSettings { kb: recipe.kb_settings.clone(), link: recipe.link_settings.clone() };
    let sources =
        Sources { kb, corpus, reading, verdicts: verdicts.or(noted.verdicts.clone()), ..noted };
    let mut files = sources.list().map_err(|error| {
        Failure::Other(format!("{error}; explain reads the run's inputs again, so give --kb and --corpus if they have moved"))
    })?;
    files.take_digests()?;
    let now = files.kb.iter().chain(&files.corpus).map(InputRecord::from);
    if !now.eq(recipe.kb.iter().chain(&recipe.corpus).cloned()) {
        context
            .progress
            .warn("the inputs have changed since the run; the figures below are for the new ones");
    }
    Ok(files)
}

impl RunStatus {
    fn of(triple: [&str; 3], run: &StoredRun) -> Result<Self, Failure> {
        let published_at = run
            .ledger()?
            .facts
            .into_iter()
            .find(|entry| entry.triple() == triple)
            .map(|entry| entry.probability);
        let is_it = |opinion: &Opinion| {
            [opinion.relation(), &opinion.holder_id(), &opinion.target] == triple
        };
        let opinions: Vec<Opinion> = run.opinions()?.into_iter().filter(is_it).collect();
        let as_opinion =
            opinions.first().map(|opinion| format!("{:.6}, as an opinion", opinion.probability));
        let published_at = published_at.or(as_opinion);
        let fact = run.candidates()?.into_iter().find(|fact| fact.triple() == triple);
        let kept_status = fact.as_ref().is_some_and(|fact| fact.kept_status);
        let conflict = fact.and_then(|fact| fact.conflict).map(|conflict| conflict.objection);
        Ok(Self { run: Some(run.manifest.number), published_at, conflict, kept_status, opinions })
    }
}

fn write(
    triple: [&str; 3],
    explained: &Explained,
    status: &RunStatus,
    out: &mut dyn Write,
) -> io::Result<()> {
    let [relation, subject, object] = triple;
    let Explained { pairing, labels } = explained;
    let cause = match pairing {
        Pairing::Judged { explanation, settled } => {
            cause(explanation, settled.as_deref(), status, labels)
        }
        Pairing::Inferred { fact, is_settled } => {
            cause_of_inferred(fact, *is_settled, status, labels)
        }
        Pairing::Apart { in_kb: true, .. } => Some("the KB has it already".into()),
        Pairing::Apart { in_corpus, .. } => Some(
            match [subject, object]
                .into_iter()
                .zip(in_corpus)
                .find(|&(_, is_mentioned)| !is_mentioned)
            {
                Some((id, _)) => format!("no pair in the corpus has the id {id}"),
                None => "no sentence mentions both entities".into(),
            },
        ),
    };
    let headline = match (status.run, &status.published_at, cause) {
        (Some(run), Some(probability), _) => {
            format!("is published in run {run}, with probability {probability}")
        }
        (Some(run), None, None) => {
            format!("is not published in run {run}, and would be with these inputs")
        }
        (Some(run), None, Some(cause)) => format!("is not published in run {run}: {cause}"),
        (None, _, None) => "is accepted".into(),
        (None, _, Some(cause)) => format!("is not accepted: {cause}"),
    };
    writeln!(out, "{} {headline}.", labels.fact(triple))?;
    if let Pairing::Inferred { fact, .. } = pairing {
        return inference(fact, labels, out);
    }
    // An author is no entity, so only the run has the sentences.
    let Pairing::Judged { explanation, settled } = pairing else {
        return opinions(&status.opinions, out);
    };
    for sentence in
        explanation.in_plain_words(labels.relation_or_id(relation), explanation.all_sentences)
    {
        writeln!(out, "{sentence}")?;
    }
    if let Some(period) = settled.as_ref().and_then(|fact| fact.period.as_ref()) {
        writeln!(out, "It held {}, by \"{}\".", period.in_words(), period.cues.join("\" and \""))?;
    }
    probability(explanation, out)?;
    if status.kept_status && status.published_at.is_some() {
        writeln!(
            out,
            "It was published before, and stays until it is clearly under the threshold."
        )?;
    }
    parts(explanation, out)?;
    sentences(explanation, out)
}

/// Why it is not accepted, if it is not.
fn cause(
    explanation: &Explanation,
    settled: Option<&Fact>,
    status: &RunStatus,
    labels: &Labels,
) -> Option<String> {
    let Explanation { prediction, doubts, .. } = explanation;
    let veto = explanation.vetoes.first().map(|(_, rule)| format!("the {rule} vetoes it"));
    let in_words = |objection: &Objection| objection.in_words(labels);
    let held_back = settled
        .and_then(|fact| fact.conflict.as_ref())
        .map(|conflict| &conflict.objection)
        .or(status.conflict.as_ref());
    let conflict = prediction.objection.as_ref().map(in_words).or(veto).or(held_back.map(in_words));
    let verdict = settled.filter(|fact| fact.reviewed).map(|fact| fact.accepted);
    let lacks_findings =
        explanation.extractors.iter().all(|part| part.best.is_none_or(|best| best < 0.1));
    let lacks_evidence = prediction.basis == Basis::Nothing || lacks_findings;
    let doubt = if lacks_evidence { doubts.first() } else { None };
    Some(match (conflict, doubt, prediction.threshold) {
        _ if explanation.in_kb => "the KB has it already".into(),
        _ if verdict == Some(true) => return None,
        _ if verdict == Some(false) => Objection::MarkedWrong.to_string(),
        (Some(conflict), ..) => conflict,
        _ if status.kept_status => "it was not published before, and is not yet clearly over the threshold".into(),
        _ if prediction.is_accepted() => return None,
        (_, Some(doubting), _) if doubting.doubt == Doubt::Displaced => format!("the text says it of \"{}\", and not of the mention", doubting.cue),
        (_, Some(doubting), _) => format!("the text does not assert it; it is {} (\"{}\")", doubting.doubt.name(), doubting.cue),
        _ if !lacks_findings && prediction.basis == Basis::Nothing => "the KB has too few facts to learn this relation, and no rule or pattern vouches for it".into(),
        _ if prediction.basis == Basis::Nothing => "no extractor finds it in an asserted sentence".into(),
        (.., None) => "nothing is accepted for this relation, since the text does not tell its facts from other pairs".into(),
        (.., Some(threshold)) => format!("its probability of {:.3} is under the threshold of {threshold:.3}", prediction.probability),
    })
}

fn cause_of_inferred(
    fact: &Fact,
    is_settled: bool,
    status: &RunStatus,
    labels: &Labels,
) -> Option<String> {
    let objection =
        fact.conflict.as_ref().map(|conflict| &conflict.objection).or(status.conflict.as_ref());
    Some(match (objection, fact.threshold) {
        (Some(objection), _) => objection.in_words(labels),
        _ if fact.reviewed && !fact.accepted => Objection::MarkedWrong.to_string(),
        (_, Some(threshold)) if !fact.accepted => format!(
            "its probability of {:.3} is under the threshold of {threshold:.3}",
            fact.probability
        ),
        _ if !is_settled => "one of its premises is not published, or is marked wrong".into(),
        _ if status.kept_status => {
            "it was not published before, and is not yet clearly over the threshold".into()
        }
        _ => return None,
    })
}

fn inference(fact: &Fact, labels: &Labels, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "No one sentence states it. A whole document gives it a probability of {:.3}, where the KB has {} of such facts.",
        fact.probability,
        percent(fact.kb_coverage)
    )?;
    if fact.premises.is_empty() {
        writeln!(
            out,
            "That rests on the document's topic, and on the types of the two and the words around them."
        )?;
    } else {
        writeln!(out, "\nIt follows from:")?;
    }
    for premise in &fact.premises {
        let source = if premise.in_kb { "which the KB has" } else { "which the text states" };
        writeln!(out, "  {}, {source}", labels.fact(premise.triple()))?;
    }
    writeln!(out, "\nThe sentences that together give it:")?;
    fact.evidence.iter().try_for_each(|sentence| marked(sentence, out))
}

fn probability(explanation: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    let Explanation { prediction, absence, .. } = explanation;
    let probability = if explanation.in_kb { prediction.truth } else { prediction.probability };
    let threshold =
        prediction.threshold.map_or("none".into(), |threshold| format!("{threshold:.3}"));
    writeln!(out, "\nProbability {probability:.3}, threshold {threshold}.")?;
    if let Basis::Claimed { by } = prediction.basis {
        writeln!(
            out,
            "It is the {by}' own confidence. The report says whether the KB could measure it."
        )?;
    }
    if prediction.objection.is_some() {
        writeln!(out, "The text alone gives {:.3}.", prediction.by_text)?;
    } else if let Some(absence) = absence
        && !explanation.in_kb
    {
        writeln!(out, "{}", absence.summary)?;
        absence.reasons.iter().try_for_each(|reason| writeln!(out, "  {reason}"))?;
    }
    Ok(())
}

fn parts(explanation: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "\nEach part, with its best sentence and what it adds to the combined log-odds:"
    )?;
    for part in &explanation.extractors {
        let best = part.best.map_or("none ".into(), |best| format!("{best:.3}"));
        let adds = part.adds.map(|adds| format!("  {adds:+.2}")).unwrap_or_default();
        writeln!(out, "  {:<10}  {best}{adds}", part.extractor)?;
    }
    if let Some(adds) = explanation.all_hints {
        writeln!(out, "  {:<17}  {adds:+.2}", "KB hints")?;
        reasons(&explanation.hints, out)?;
    }
    Ok(())
}

fn reasons(all: &[Reason], out: &mut dyn Write) -> io::Result<()> {
    let notable = all.iter().take(REASONS_SHOWN).filter(|reason| reason.weight.abs() >= NOTABLE);
    notable
        .into_iter()
        .try_for_each(|reason| writeln!(out, "      {:+.2}  {}", reason.weight, reason.text))
}

fn sentences(explanation: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    let Explanation { sentences, all_sentences, doubts, .. } = explanation;
    let is_doubt =
        |part: &&SentencePart| doubts.iter().any(|doubting| doubting.sentence == part.sentence);
    let shown: Vec<_> = sentences.iter().filter(|part| !is_doubt(part)).collect();
    if !shown.is_empty() {
        writeln!(out, "\nSentences ({} of {all_sentences}), the clearest first:", shown.len())?;
    }
    for (rank, part) in shown.into_iter().enumerate() {
        marked(&part.sentence, out)?;
        if let Some((doubt, cue)) = &part.cue {
            writeln!(out, "    {doubt} (\"{cue}\")")?;
        }
        for FindingPart { extractor, probability, is_weighted, reasons: all } in &part.findings {
            if *is_weighted {
                writeln!(out, "    {probability:.3}  {extractor}")?;
                reasons(if rank == 0 { all } else { &[] }, out)?;
            } else {
                all.iter().try_for_each(|reason| {
                    writeln!(out, "    {probability:.3}  {}", reason.text)
                })?;
            }
        }
    }
    for (sentence, rule) in &explanation.vetoes {
        writeln!(out, "\nThe {rule} vetoes it in:")?;
        marked(sentence, out)?;
    }
    if !doubts.is_empty() {
        writeln!(out, "\nDoubting sentences, which are no evidence:")?;
    }
    for doubting in doubts {
        marked(&doubting.sentence, out)?;
        let speaker =
            doubting.speaker.as_ref().map(|name| format!(", said by {name}")).unwrap_or_default();
        writeln!(out, "    {} (\"{}\"){speaker}", doubting.doubt.name(), doubting.cue)?;
    }
    Ok(())
}

fn opinions(all: &[Opinion], out: &mut dyn Write) -> io::Result<()> {
    all.iter().try_for_each(|opinion| {
        marked(&opinion.evidence, out)?;
        writeln!(out, "    {:.3}  the expression \"{}\"", opinion.probability, opinion.expression)
    })
}

fn marked(sentence: &Evidence, out: &mut dyn Write) -> io::Result<()> {
    let source = &sentence.source;
    let date = if source.date.is_empty() { String::new() } else { format!(", {}", source.date) };
    writeln!(out, "\n  {}", printable(&sentence.bracketed()))?;
    writeln!(out, "    {}", printable(&format!("{}, line {}{date}", source.file, source.line)))
}
