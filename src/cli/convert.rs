//! `factmill convert` and `factmill tag`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::context::Context;
use super::failure::Failure;
use super::terminal::{tell, write_table};
use super::values::one_file;
use crate::ingest::input::Unread;
use crate::ingest::kb::{ALIAS, NAME, TYPE};
use crate::pipeline::{self, Converted, Sources, titled};
use crate::util::Progress;

#[derive(Args)]
pub struct ConvertArgs {
    /// Print the KB's types and names too
    #[arg(long)]
    pub all: bool,
}

#[derive(Args)]
pub struct TagArgs {
    /// The CoNLL file to score it on
    #[arg(value_name = "FILE")]
    pub test: PathBuf,
}

pub fn convert(
    args: ConvertArgs,
    context: &Context,
    out: &mut (dyn Write + Send),
) -> Result<(), Failure> {
    let (config, progress) = (&context.config, &*context.progress);
    let wants_corpus = context.flags.has("corpus");
    if !context.flags.has("kb") && !wants_corpus {
        return Err(Failure::Usage("give --corpus PATH, or --kb PATH".into()));
    }
    let sources = config.any_sources()?;
    if wants_corpus {
        let converted = pipeline::convert_corpus(&sources.list()?, progress, out);
        let Converted { documents, mentions, unlinked, .. } = context
            .report_rejects(converted, |written| {
                written.iter().flat_map(|converted| &converted.files).collect()
            })??;
        progress.finish();
        if unlinked > 0 && sources.kb.is_empty() && unlinked == documents {
            progress.warn("the text has no links and there is no KB, so no name is linked to a known entity; give --kb too");
        }
        progress.note(&format!(
            "Documents: {documents}, of which {unlinked} came without links. Mentions: {mentions}."
        ));
        return Ok(());
    }
    let files = Sources { corpus: Vec::new(), ..sources }.list()?;
    let read = pipeline::read_kb_alone(&files, args.all, progress);
    let read = context.report_rejects(read, |read| read.files.iter().collect())?;
    progress.finish();
    read.warnings.iter().for_each(|warning| progress.warn(warning));
    Unread::tell_of(&[&files.skipped[..], &read.unread].concat(), progress);
    writeln!(out, "relation\tsubject\tobject")?;
    let mut descriptions = read.kb.descriptions();
    descriptions.retain(|[relation, ..]| [TYPE, NAME, ALIAS].contains(relation));
    let mut statements = read.kb.sorted_facts();
    if args.all {
        statements.extend(&descriptions);
    }
    for [relation, subject, object] in statements {
        let object =
            if [NAME, ALIAS, TYPE].contains(&relation) { object.into() } else { titled(object) };
        writeln!(out, "{relation}\t{}\t{object}", titled(subject))?;
    }
    let (rows, facts) =
        (read.files.iter().map(|summary| summary.rows).sum::<u64>(), read.kb.fact_count());
    let types = descriptions.iter().filter(|&&[relation, ..]| relation == TYPE).count();
    let names = descriptions.len() - types;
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

pub fn tag(args: TagArgs, context: &Context, out: &mut dyn Write) -> Result<(), Failure> {
    let (files, progress) = (context.config.any_sources()?.list()?, &*context.progress);
    let scores = pipeline::score_tagger(&files, &one_file(&args.test)?, progress)?;
    progress.finish();
    let rows =
        [("strict", scores.strict), ("lenient", scores.lenient), ("untyped", scores.untyped)].map(
            |(name, score)| {
                [name.into()]
                    .into_iter()
                    .chain(
                        [score.precision, score.recall, score.f1]
                            .map(|figure| format!("{figure:.3}")),
                    )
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
