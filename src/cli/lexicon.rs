//! `factmill lexicon`.

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::context::Context;
use super::failure::Failure;
use super::values::in_range;
use crate::opinions::lexicon::growth::{Growth, Method, Sample};
use crate::opinions::lexicon::{Scores, read_lexicons, write_lexicon};
use crate::pipeline::sample_sentences;
use crate::text::english::opinion_words::{NEGATIVE_SEEDS, POSITIVE_SEEDS};
use crate::util::Progress;

#[derive(Args)]
pub struct LexiconArgs {
    /// The text to learn from, in any format that `run` reads
    #[arg(long, value_name = "PATH", num_args = 1..)]
    corpus: Vec<PathBuf>,
    /// The folder of WordNet's database, which has data.adj
    #[arg(long, value_name = "DIR")]
    wordnet: Option<PathBuf>,
    /// Positive seeds, with commas between them [default: good, nice, excellent and four more]
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    positive: Vec<String>,
    /// Negative seeds [default: bad, nasty, poor and four more]
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    negative: Vec<String>,
    /// A lexicon to take the seeds from
    #[arg(long, value_name = "PATH", num_args = 1..)]
    seeds: Vec<PathBuf>,
    /// The methods to combine, with commas between them [default: all that have their input, but basilisk]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', ignore_case = true)]
    method: Vec<Method>,
    /// Keep the words that are particular to this entity: its id, or its name
    #[arg(long, value_name = "ENTITY")]
    target: Option<String>,
    /// The names by which to find the target in text without links
    #[arg(long, value_name = "PATH", num_args = 1.., requires = "target")]
    kb: Vec<PathBuf>,
    /// The most words of each polarity
    #[arg(long, value_name = "N", default_value = "2000", value_parser = in_range(1..=1_000_000usize))]
    count: usize,
}

pub fn lexicon(args: LexiconArgs, context: &Context, out: &mut dyn Write) -> Result<(), Failure> {
    let (config, progress) = (&context.config, &*context.progress);
    let takes_settings = args.wordnet.is_none() || args.target.is_some();
    let has_corpus = !args.corpus.is_empty() || takes_settings && !config.corpus.is_empty();
    let has_input = |method: &Method| {
        if *method == Method::Wordnet { args.wordnet.is_some() } else { has_corpus }
    };
    let possible = Method::value_variants()
        .iter()
        .copied()
        .filter(|method| has_input(method) && *method != Method::Basilisk)
        .collect();
    let methods: Vec<Method> = if args.method.is_empty() { possible } else { args.method.clone() };
    if args.wordnet.is_none() && methods.contains(&Method::Wordnet) {
        return Err(Failure::Usage("the method wordnet needs --wordnet DIR".into()));
    } else if !has_corpus && (methods != [Method::Wordnet] || args.target.is_some()) {
        return Err(Failure::Usage("give --corpus PATH".into()));
    }

    let growth = Growth { seeds: seeds(&args)?, methods, wordnet: args.wordnet, count: args.count };
    let target = args.target.as_deref().map(str::trim);
    let sample =
        if has_corpus { sample(args.corpus, args.kb, target, context)? } else { Sample::default() };
    if let Some(target) = target
        && sample.about_target() == 0
    {
        return Err(Failure::Other(format!("no sentence mentions {target}")));
    }
    let entries =
        growth.grow(&sample, progress).map_err(|error| Failure::Other(error.to_string()))?;
    progress.finish();
    let positive = entries.iter().filter(|&&(_, score)| score > 0.0).count();
    let about = target
        .map(|target| format!(", from the {} sentences about {target}", sample.about_target()));
    progress.note(&format!(
        "Words: {positive} positive and {} negative{}.",
        entries.len() - positive,
        about.unwrap_or_default()
    ));
    Ok(write_lexicon(&entries, out)?)
}

/// Paths that are not given come from the settings.
pub fn sample(
    corpus: Vec<PathBuf>,
    kb: Vec<PathBuf>,
    target: Option<&str>,
    context: &Context,
) -> Result<Sample, Failure> {
    let mut sources = context.config.any_sources()?;
    for (given, paths) in [(corpus, &mut sources.corpus), (kb, &mut sources.kb)] {
        if !given.is_empty() {
            *paths = given;
        }
    }
    let sampled = sample_sentences(&sources.list()?, target, &*context.progress);
    let (sample, _) = context.report_rejects(sampled, |(_, files)| files.iter().collect())?;
    Ok(sample)
}

fn seeds(args: &LexiconArgs) -> Result<Scores, Failure> {
    let mut seeds = read_lexicons(&args.seeds)?;
    let typed = [(&args.positive, POSITIVE_SEEDS), (&args.negative, NEGATIVE_SEEDS)].map(
        |(given, usual)| {
            if given.is_empty() && seeds.is_empty() {
                return Vec::from(usual.map(String::from));
            }
            given.iter().map(|word| word.trim().to_lowercase()).collect()
        },
    );
    if let Some(both) = typed[0].iter().find(|word| !word.is_empty() && typed[1].contains(word)) {
        return Err(Failure::Usage(format!("{both} is both a positive and a negative seed")));
    }
    for (words, score) in typed.into_iter().zip([1.0, -1.0]) {
        seeds.extend(words.into_iter().filter(|word| !word.is_empty()).map(|word| (word, score)));
    }
    let has = |sign: f32| seeds.values().any(|score| score * sign > 0.0);
    if has(1.0) && has(-1.0) {
        Ok(seeds)
    } else {
        Err(Failure::Usage("give both positive and negative seeds".into()))
    }
}
