//! `factmill convert` and `factmill tag`.

use std::io::Write;
use std::path::Path;

use super::args::{ConvertArgs, InputArgs, TagArgs};
use super::failure::Failure;
use super::progress::Reporter;
use super::reading::{rejected_in, tell_of_rejects};
use super::scoring::one_file;
use super::settings::Settings;
use super::terminal::{tell, write_table};
use crate::ingest::kb::{NAME, TYPE};
use crate::pipeline::{self, Converted, Sources, titled};
use crate::util::Progress;

pub fn convert(
    args: ConvertArgs,
    settings: &Settings,
    progress: &Reporter,
    out: &mut (dyn Write + Send),
) -> Result<(), Failure> {
    let InputArgs { kb, corpus, .. } = &args.inputs;
    let wants_corpus = !corpus.is_empty();
    if kb.is_empty() && !wants_corpus {
        return Err(Failure::Usage("give --corpus PATH, or --kb PATH".into()));
    }
    let sources = settings.any_sources(args.inputs)?;
    let failed = |error: &pipeline::Error| {
        tell_of_rejects(&rejected_in(error), false, Path::new(""), progress)
    };
    if wants_corpus {
        let Converted { files, documents, mentions, unlinked } =
            pipeline::convert_corpus(&sources.list()?, progress, out).inspect_err(failed)??;
        tell_of_rejects(&Vec::from_iter(&files), true, Path::new(""), progress);
        progress.finish();
        if unlinked > 0 && sources.kb.is_empty() && unlinked == documents {
            progress
                .warn("the text has no links, and there are no names to link it by; give --kb too");
        }
        progress.note(&format!(
            "Documents: {documents}, of which {unlinked} came without links. Mentions: {mentions}."
        ));
        return Ok(());
    }
    let files = Sources { corpus: Vec::new(), ..sources }.list()?;
    let read = pipeline::read_kb_alone(&files, args.all, progress).inspect_err(failed)?;
    tell_of_rejects(&Vec::from_iter(&read.files), true, Path::new(""), progress);
    progress.finish();
    read.warnings.iter().for_each(|own| progress.warn(own));
    writeln!(out, "relation\tsubject\tobject")?;
    let descriptions = read.kb.descriptions();
    for [relation, subject, object] in
        read.kb.sorted_facts().into_iter().chain(descriptions.iter().copied().filter(|_| args.all))
    {
        let object = if [NAME, TYPE].contains(&relation) { object.into() } else { titled(object) };
        writeln!(out, "{relation}\t{}\t{object}", titled(subject))?;
    }
    let (rows, facts) = (read.files.iter().map(|own| own.rows).sum::<u64>(), read.kb.fact_count());
    let [types, names] =
        [TYPE, NAME].map(|kind| descriptions.iter().filter(|own| own[0] == kind).count());
    progress.note(&format!(
        "Read {rows} rows. Facts: {facts}, in {} relations; types: {types}; names: {names}.",
        read.kb.relations().len()
    ));
    if facts == 0 && rows > 0 && !args.all {
        tell(
            "No row is a fact. Types and names describe the entities of other files; --all prints them.",
        );
    }
    Ok(())
}

pub fn tag(
    args: TagArgs,
    settings: &Settings,
    progress: &Reporter,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    let files = settings.any_sources(args.inputs)?.list()?;
    let no_tagger = || {
        Failure::Usage(
            "give --tagger: a CoNLL file to train on, or `links`; or --neural-tagger".into(),
        )
    };
    let scores =
        pipeline::score_tagger(&files, &one_file(&args.test)?, progress)?.ok_or_else(no_tagger)?;
    progress.finish();
    let rows =
        [("strict", scores.strict), ("lenient", scores.lenient), ("untyped", scores.untyped)].map(
            |(name, own)| {
                [name.into()]
                    .into_iter()
                    .chain([own.precision, own.recall, own.f1].map(|own| format!("{own:.3}")))
                    .collect()
            },
        );
    write_table(["match", "precision", "recall", "F1"].map(String::from).into(), rows, 1, out)?;
    Ok(writeln!(
        out,
        "\nOver {} names. Strict needs the same words and type, lenient an overlap and the type, and untyped the same words.",
        scores.names
    )?)
}
