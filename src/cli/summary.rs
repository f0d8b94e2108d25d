//! Prints a report for a person.

use std::io::{self, Write};
use std::path::Path;

use super::terminal::{printable, tell, write_table};
use crate::dataset::align::{Overlap, Skipped, Summary};
use crate::evaluate::review::Accounting;
use crate::evaluate::{Change, Metrics, References};
use crate::graph::report::{NewFacts, OpinionReport, Report};
use crate::ingest::kb::Labels;
use crate::model::calibration::MIN_FACTS_TO_MEASURE;
use crate::opinions::Opinion;
use crate::pipeline::Config;
use crate::util::percent;
use crate::util::stats::Interval;

const ROWS_LISTED: usize = 10;
const OVERLAPS_LISTED: usize = 3;
const EXAMPLES: usize = 5;
const QUERY_TO_TRY: &str = "SELECT ?s ?r ?o ?p ?sentence { GRAPH fm:evidenceGraph {
    [] rdf:subject ?s; rdf:predicate ?r; rdf:object ?o; fm:probability ?p; fm:bestSentence ?sentence
  } } ORDER BY DESC(?p) LIMIT 10";

pub fn training(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for warning in &report.warnings {
        tell(&format!("warning: {warning}"));
    }
    alignment(&report.alignment, &report.skipped, &report.labels, out)?;
    if report.merged_facts > 0 {
        let count = report.merged_facts;
        writeln!(
            out,
            "The KB also has {count} that factmill published earlier. Nothing is learned from those."
        )?;
    }
    match report.inputs.kb.iter().chain(&report.inputs.corpus).map(|file| file.rejected).sum() {
        0u64 => {}
        rejected => writeln!(out, "Bad rows set aside: {rejected}.")?,
    }
    if report.relations.iter().any(|relation| relation.learned) {
        scores(report, out)?;
    }
    rules(report, out)
}

fn rules(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for relation in report.relations.iter().filter(|relation| !relation.learned) {
        let has_rule =
            report.rules.iter().any(|rule| !rule.veto && rule.relation == relation.relation);
        let source = match &relation.question {
            Some(_) => "its question, unmeasured until it is reviewed",
            None if relation.verifier.is_some() => "what it says, unmeasured until it is reviewed",
            None if has_rule => "rules at their stated, unmeasured confidence",
            None => "its inverse",
        };
        let count = match relation.new_facts {
            Some(new) if new.count == 0 => continue,
            new => new.map(|new| format!(": {} new", new.count)).unwrap_or_default(),
        };
        writeln!(
            out,
            "{} is not learned, and comes from {source}{count}.",
            printable(&report.labels.relation_with_id(&relation.relation))
        )?;
    }
    let fired = report.rules.iter().filter(|rule| rule.record.pairs > 0).count();
    match report.rules.len() {
        0 => Ok(()),
        all => writeln!(out, "Rules that matched: {fired} of {all}."),
    }
}

pub fn alignment(
    aligned: &Summary,
    skipped: &[Skipped],
    labels: &Labels,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(
        out,
        "Corpus: {} pairs in {} sentences; {} duplicates dropped.",
        aligned.pairs, aligned.sentences, aligned.duplicates_dropped
    )?;
    if aligned.left_out.distant_pairs > 0 {
        writeln!(
            out,
            "Left out {} mention pairs that are too far apart.",
            aligned.left_out.distant_pairs
        )?;
    }
    if aligned.left_out.stray_mentions > 0 {
        writeln!(
            out,
            "Left out {} mentions that lie in no one sentence.",
            aligned.left_out.stray_mentions
        )?;
    }
    if aligned.left_out.damaged_sentences > 0 {
        writeln!(
            out,
            "Left out {} sentences with a hole, where a template, a formula or a cut hides words.",
            aligned.left_out.damaged_sentences
        )?;
    }
    let unaligned = aligned.kb_facts - aligned.aligned_facts;
    writeln!(
        out,
        "KB: {} facts; {} aligned, {unaligned} without any sentence.",
        aligned.kb_facts, aligned.aligned_facts
    )?;
    let overlaps = aligned.overlaps.iter().take(OVERLAPS_LISTED);
    let describe = |both: &Overlap| {
        let [first, second] =
            both.relations.each_ref().map(|relation| labels.relation_or_id(relation));
        format!("{first} and {second} ({})", both.pairs)
    };
    let overlaps: Vec<String> = overlaps.map(describe).collect();
    if !overlaps.is_empty() {
        writeln!(out, "Relations that share pairs: {}.", printable(&overlaps.join(", ")))?;
    }
    let mut largest: Vec<&Skipped> = skipped.iter().collect();
    largest.sort_by_key(|skipped| std::cmp::Reverse(skipped.aligned_facts));
    largest.truncate(ROWS_LISTED);
    for alike in
        largest.chunk_by(|a, b| (a.aligned_facts, &a.reason) == (b.aligned_facts, &b.reason))
    {
        let names: Vec<String> =
            alike.iter().map(|skipped| labels.relation_with_id(&skipped.relation)).collect();
        let all = Skipped { relation: names.join(", "), ..alike[0].clone() };
        writeln!(out, "Skipped {}.", printable(&all.to_string()))?;
    }
    if skipped.len() > ROWS_LISTED {
        writeln!(
            out,
            "Skipped {} more relations, which a run's report lists.",
            skipped.len() - ROWS_LISTED
        )?;
    }
    Ok(())
}

fn scores(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let f_name = format!("F{}", report.settings.beta);
    let mut header =
        vec!["relation", "precision", "recall", &f_name, "support", "KB facts", "sentences"];
    header.extend(report.new_facts.map(|_| "new"));
    let row = |name: String, of: &Metrics| {
        let figures = [of.precision, of.recall, of.f_beta].map(|figure| format!("{figure:.3}"));
        [vec![name], figures.to_vec(), vec![of.support.to_string()]].concat()
    };
    let mut rows = Vec::new();
    for relation in report.relations.iter().filter(|relation| relation.learned) {
        let mark = if relation.measured { "" } else { " *" };
        let mut cells = row(
            format!("{}{mark}", report.labels.relation_with_id(&relation.relation)),
            &relation.metrics,
        );
        let aligned =
            report.alignment.relations.iter().find(|counts| counts.relation == relation.relation);
        let counts = aligned.into_iter().flat_map(|counts| [counts.facts, counts.sentences]);
        cells.extend(
            counts.chain(relation.new_facts.map(|new| new.count)).map(|count| count.to_string()),
        );
        rows.push(cells);
    }
    rows.push(row("macro average".into(), &report.macro_average));
    rows.push(row("micro average".into(), &report.micro_average));
    writeln!(
        out,
        "\nAgainst the KB, on held-out pairs (a true fact that the KB lacks counts as an error):\n"
    )?;
    write_table(header.into_iter().map(String::from).collect(), rows, 1, out)?;
    if report.relations.iter().any(|relation| relation.learned && !relation.measured) {
        let left_out = if report.relations.iter().any(|relation| relation.measured) {
            ", and not in the macro average"
        } else {
            ""
        };
        writeln!(out, "* Under {MIN_FACTS_TO_MEASURE} aligned facts: unmeasured{left_out}.")?;
    }
    writeln!(
        out,
        "\n{}",
        headline(report.settings.beta, &report.macro_average, report.references)
    )?;
    if report.kb_coverage.estimated && !report.relations.iter().any(|relation| relation.measured) {
        return writeln!(
            out,
            "The KB has too few facts to estimate its coverage well, so read some of the new facts."
        );
    }
    let how = if report.kb_coverage.estimated { "estimated" } else { "as given" };
    writeln!(
        out,
        "KB coverage, {how}: it has {} of the true facts that the text states.",
        percent(report.kb_coverage.share)
    )?;
    match &report.verification {
        Some(verification) => writeln!(
            out,
            "The verifier read {} candidates. The KB seems to have {} of the true ones among them.",
            verification.candidates,
            percent(verification.kb_coverage)
        ),
        None => Ok(()),
    }
}

pub fn range([low, high]: Interval) -> String {
    format!("{low:.3} to {high:.3}")
}

pub fn signed_range([low, high]: Interval) -> String {
    format!("{low:+.3} to {high:+.3}")
}

pub fn p_value(chance: f64) -> String {
    if chance < 0.001 { "p < 0.001".into() } else { format!("p = {chance:.3}") }
}

pub fn headline(beta: f64, macro_average: &Metrics, references: Option<References>) -> String {
    let Metrics { f_beta, f_beta_interval, .. } = *macro_average;
    let beside = references.map(|references| {
        let [random, phrases] = [references.random.f_beta, references.common_phrases.f_beta];
        format!("\nRandom guessing gets {random:.3}, and the three commonest phrases {phrases:.3}.")
    });
    format!(
        "Macro-F{beta} is {f_beta:.3}, with a 95% interval of {}.{}",
        range(f_beta_interval),
        beside.unwrap_or_default()
    )
}

pub fn change_of_score(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let Some(since) = &report.since_last_run else { return Ok(()) };
    if !since.causes.is_empty() {
        writeln!(out, "What differs: {}.", since.causes.join("; "))?;
    }
    let Some(step) = since.macro_f_beta else { return Ok(()) };
    let verdict = match step.change {
        Change::Better | Change::Worse => "is more than chance",
        Change::Unclear | Change::TooFew => "could be chance",
        Change::Same => return Ok(()),
    };
    let (beta, interval) = (report.settings.beta, signed_range(step.interval));
    writeln!(out, "Macro-F{beta} moved by {:+.3} ({interval}), which {verdict}.", step.difference)
}

pub fn verdicts(accounting: &Accounting, out: &mut dyn Write) -> io::Result<()> {
    let Accounting { applied, now_in_kb, unmatched, of_other_kbs, .. } = *accounting;
    if applied + now_in_kb + unmatched + of_other_kbs == 0 {
        return Ok(());
    }
    let others =
        if of_other_kbs > 0 { format!(", {of_other_kbs} another KB's") } else { String::new() };
    writeln!(
        out,
        "Reviewed facts: {applied} applied, {now_in_kb} now in the KB, {unmatched} matching nothing{others}. verdicts.tsv lists them."
    )
}

pub fn opinions(report: &Report, output: &Path, out: &mut dyn Write) -> io::Result<()> {
    let Some(OpinionReport { positive, negative, by_authors, examples }) = &report.opinions else {
        return Ok(());
    };
    let path = output.join("current").join("opinions.tsv");
    writeln!(
        out,
        "\nOpinions: {positive} positive and {negative} negative; {by_authors} are a document's author's. They are in fm:opinionsGraph and in {}\n",
        path.display()
    )?;
    for alike in examples
        .chunk_by(|a, b| (a.holder.is_some(), a.relation()) == (b.holder.is_some(), b.relation()))
    {
        let name = |id| report.labels.entity_or_id(id);
        let Opinion { holder, target, polarity, evidence, .. } = &alike[0];
        let [holder, target, text] =
            [holder.as_deref().map_or("the author", name), name(target), &evidence.text]
                .map(printable);
        writeln!(out, "  {polarity:+.2}  {holder} on {target}\n         {text}")?;
    }
    writeln!(out)
}

pub fn new_facts(report: &Report, output: &Path, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "Report: {}", output.join("current").join("report.html").display())?;
    if report.conflicts.count > 0 {
        let path = output.join("current").join("conflicts.tsv");
        writeln!(
            out,
            "Held back by the KB, the schema, a veto or a verdict: {}, listed in {}",
            report.conflicts.count,
            path.display()
        )?;
    }
    let flag = if output == Config::default().output {
        String::new()
    } else {
        format!(" --output '{}'", output.to_string_lossy().replace('\'', r"'\''"))
    };
    let Some(NewFacts {
        count,
        inferred,
        expected_precision: Some(precision),
        expected_precision_interval: Some([low, high]),
    }) = report.new_facts
    else {
        let cause = if report.settings.kb_coverage == Some(1.0) {
            "with full coverage, what the KB lacks is false"
        } else {
            "no candidate is sure enough"
        };
        writeln!(out, "\nPublished 0 new facts: {cause}.")?;
        return runners_up(report, &flag, out);
    };
    let plural = if count == 1 { "" } else { "s" };
    let is_guess = report.relations.iter().all(|relation| !relation.measured);
    let caveat = if is_guess { ". With so few known facts, that is a guess" } else { "" };
    let of_documents = if inferred > 0 {
        format!(" Of these, {inferred} are inferred from whole documents.")
    } else {
        String::new()
    };
    writeln!(
        out,
        "\nPublished {count} new fact{plural}, with an expected precision of {precision:.2} ({low:.2} to {high:.2}){caveat}.{of_documents} For example:\n"
    )?;
    // The best of each relation come before the second best of any.
    let mut examples: Vec<_> =
        report.relations.iter().flat_map(|relation| relation.examples.iter().enumerate()).collect();
    examples.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.probability.total_cmp(&a.1.probability)));
    for (_, fact) in examples.into_iter().take(EXAMPLES) {
        writeln!(
            out,
            "  {:.2}  {}{}",
            fact.probability,
            printable(&report.labels.fact(fact.triple())),
            if fact.inferred { ", inferred from:" } else { "" }
        )?;
        fact.evidence
            .iter()
            .try_for_each(|evidence| writeln!(out, "        {}", printable(&evidence.text)))?;
    }
    runners_up(report, &flag, out)?;
    writeln!(out, "\nBrowse and review them with: factmill serve{flag}")?;
    writeln!(out, "\nA query to try:\n\n  factmill query{flag} '{QUERY_TO_TRY}'")
}

/// `flag` names the output folder.
fn runners_up(report: &Report, flag: &str, out: &mut dyn Write) -> io::Result<()> {
    let published = report.new_facts.map_or(0, |new| new.count);
    if report.runners_up <= published {
        return Ok(());
    }
    writeln!(
        out,
        "\nCandidates that were not sure enough: {}. To see the best: factmill export{flag} --best {}\n\
         If those look right, a review of 100 facts corrects the probabilities: factmill review{flag} export",
        report.runners_up,
        published + report.runners_up.min(100),
    )?;
    let can_gain = report.settings.verifier.is_none()
        && report.relations.iter().any(|relation| relation.measured);
    if can_gain && cfg!(feature = "neural") {
        writeln!(
            out,
            "With --pretrained a verifier reads them, which finds more true facts in English text. It downloads 520 MB once, and takes some minutes."
        )?;
    }
    Ok(())
}
