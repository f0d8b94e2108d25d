//! What must be known before a corpus can be read: which ids mean the same, and how to link its text.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::merges::merge_verdicts;
use super::sources::{Files, total_bytes};
use crate::ingest::corpus::format_of;
use crate::ingest::input::{
    self, FileSummary, Format, InCorpus, InputFile, Unread, open, read_records, text_of,
};
use crate::ingest::kb::{
    self, Choice, Facts, Kb, KbSettings, NAME, REDIRECT, Statements, TableFacts, TableReader,
};
use crate::ingest::link::{
    Annotation, CorpusSurvey, LinkHistory, Linker, LinkerInputs, needs_linking,
};
use crate::ingest::markup::{WikiPage, cut_pages};
use crate::ingest::shard::{Cache, KbShard};
use crate::ml::encoder::Task;
use crate::pipeline::config::find_model;
use crate::pipeline::error::Error;
use crate::util::Progress;

/// Is told of a file that cannot be read, and decides whether that ends the work.
pub type OnFault<'a> = &'a mut dyn FnMut(Error) -> Result<(), Error>;

pub struct PreparedInputs<'a> {
    files: &'a Files,
    cache: &'a Cache,
    progress: &'a dyn Progress,
    /// The KB's files that are no tables, and the redirects of the corpus's.
    dumps: Vec<KbShard>,
    redirects: Vec<KbShard>,
    dump_files: Vec<(&'a InputFile, Format)>,
    dump_facts: Vec<Facts>,
    tables: Vec<&'a InputFile>,
    pub annotation: Annotation,
}

/// A KB, and what its files held.
pub struct Assembled {
    pub kb: Kb,
    /// Those of its facts that came in files of factmill's own making.
    pub exported: Facts,
    pub files: Vec<FileSummary>,
    pub warnings: Vec<String>,
    /// Its files that hold no fact, name, type or redirect.
    pub unread: Vec<Unread>,
}

fn sound<T>(results: Vec<Result<T, Error>>, on_fault: OnFault) -> Result<Vec<T>, Error> {
    results
        .into_iter()
        .filter_map(|result| {
            result.map_or_else(|error| on_fault(error).err().map(Err), |value| Some(Ok(value)))
        })
        .collect()
}

impl<'a> PreparedInputs<'a> {
    /// For a job that stops at the first file that it cannot read.
    pub fn of(
        files: &'a Files,
        history: LinkHistory,
        cache: &'a Cache,
        progress: &'a dyn Progress,
    ) -> Result<Self, Error> {
        Self::new(files, history, false, cache, progress, &mut Err)
    }

    /// The KB for such a job, with the descriptions of the corpus's entities.
    pub fn kb_for(&self, in_corpus: InCorpus) -> Result<Assembled, Error> {
        self.assemble(in_corpus, false, &mut Err)
    }

    /// `keeps_all` keeps the descriptions of entities that have no facts, too.
    pub fn new(
        files: &'a Files,
        history: LinkHistory,
        keeps_all: bool,
        cache: &'a Cache,
        progress: &'a dyn Progress,
        on_fault: OnFault,
    ) -> Result<Self, Error> {
        let settings = &files.reading.kb;
        let sniffed = files.kb.iter().map(|file| Ok((file, Format::of_file(file)?)));
        let (tables, dumps): (Vec<_>, Vec<_>) = sound(sniffed.collect(), on_fault)?
            .into_iter()
            .partition(|&(_, format)| kb::is_table(format));
        // A corpus file that cannot be read says so when its turn comes.
        let corpus: Vec<_> =
            files.corpus.iter().filter_map(|file| Some((file, format_of(file).ok()?))).collect();
        for (file, format) in dumps.iter().chain(&tables).chain(&corpus) {
            tracing::debug!(file = ?file.path, bytes = file.bytes, "reading {}", format.name());
        }
        let wikis = corpus
            .iter()
            .filter(|&&(_, format)| format == Format::MediaWiki)
            .map(|&(file, _)| file);
        let wikis: Vec<&InputFile> =
            wikis.filter(|file| dumps.iter().all(|&(dump, _)| dump.path != file.path)).collect();
        if !dumps.is_empty() || !wikis.is_empty() {
            progress.step(
                "Reading the dumps",
                dumps
                    .iter()
                    .map(|&(file, _)| file)
                    .chain(wikis.iter().copied())
                    .map(|file| file.bytes)
                    .sum(),
            );
        }

        let read = |&(file, format): &(&InputFile, Format)| {
            read_dump(file, format, settings, cache, progress)
        };
        let dump_files = dumps.clone();
        let mut dumps = sound(dumps.par_iter().map(read).collect(), on_fault)?;
        let redirects = wikis
            .par_iter()
            .filter_map(|file| read_redirects(file, cache, progress).ok())
            .collect();
        let dump_facts =
            dumps.iter_mut().flat_map(|shard| std::mem::take(&mut shard.facts)).collect();
        let tables = tables.into_iter().map(|(file, _)| file).collect();
        let annotation = Annotation::new(&files.reading.link);
        let mut prepared = Self {
            files,
            cache,
            progress,
            dumps,
            redirects,
            dump_files,
            dump_facts: Vec::new(),
            tables,
            annotation,
        };
        let descriptions = &|take: &mut dyn FnMut([&str; 3])| {
            prepared
                .dumps
                .iter()
                .chain(&prepared.redirects)
                .try_for_each(|shard| shard.each_description(take))
        };
        let dump_facts = kb::without_mediators(dump_facts, descriptions).map_err(Error::Shard)?;
        // A table may use any id of a dump, and is not read yet. Text may name any of its entities.
        let needs_linker = corpus.iter().any(|&(_, format)| needs_linking(format));
        let needed =
            (!keeps_all && !needs_linker && prepared.tables.is_empty()).then_some(&dump_facts[..]);
        prepared.annotation.identities =
            kb::identities(needed, descriptions, settings).map_err(Error::Shard)?;
        prepared.dump_facts = dump_facts;
        if needs_linker {
            prepared.annotation.linker = Some(prepared.linker(&corpus, history)?);
        }
        Ok(prepared)
    }

    pub fn linker(
        &self,
        corpus: &[(&InputFile, Format)],
        history: LinkHistory,
    ) -> Result<Linker, Error> {
        let Self { files, progress, .. } = *self;
        let (identities, mut settings) = (&self.annotation.identities, files.reading.link.clone());
        let may_be_plain =
            corpus.iter().any(|&(_, format)| needs_linking(format) && format != Format::MediaWiki);
        if let Some(name) = settings.recommended_tagger.as_ref().filter(|_| may_be_plain) {
            settings.neural_tagger = Some(find_model(name, Task::Names, progress)?);
        }
        progress.step("Surveying the corpus", 0);
        let survey = CorpusSurvey::of(corpus, identities);
        let kb = &self.whole_kb(&|id| survey.has(id))?;
        let history = LinkHistory { verdicts: merge_verdicts(files), ..history };
        let inputs = LinkerInputs {
            survey,
            kb,
            identities,
            settings: &settings,
            conll: files.tagger.as_ref(),
            history,
        };
        Ok(Linker::new(inputs, progress)?)
    }

    /// With every entity that the KB's files name, whatever relations are chosen. A file that cannot be
    /// read is left out, and says so when its facts are read.
    fn whole_kb(&self, in_corpus: InCorpus) -> Result<Kb, Error> {
        let Self { files, cache, progress, .. } = *self;
        let identities = &self.annotation.identities;
        let unchosen = &KbSettings { relations: Choice::default(), ..files.reading.kb.clone() };
        let is_mentioned = |id: &str| in_corpus(identities.resolve(id));
        let mut shards: Vec<KbShard> = self
            .tables
            .par_iter()
            .filter_map(|file| read_table(file, unchosen, &is_mentioned, cache, progress).ok())
            .collect();
        // A dump with labels names its entities without its other facts, which would not fit in memory.
        let mut has_labels = false;
        for dump in &self.dumps {
            dump.each_description(&mut |[relation, ..]| has_labels |= relation == NAME)
                .map_err(Error::Shard)?;
        }
        if !has_labels && !files.reading.kb.relations.is_all() {
            shards.par_extend(self.dump_files.par_iter().filter_map(|&(file, format)| {
                read_dump(file, format, unchosen, cache, progress).ok()
            }));
        }
        let facts: Vec<&Facts> =
            self.dump_facts.iter().chain(shards.iter().flat_map(|shard| &shard.facts)).collect();
        let descriptions = &|take: &mut dyn FnMut([&str; 3])| {
            self.dumps.iter().chain(&shards).try_for_each(|shard| shard.each_description(take))
        };
        kb::assemble(&facts, descriptions, identities, &unchosen.relations, &|_| true)
            .map_err(Error::Shard)
    }

    /// The corpus's entities show what the columns of a table hold, and get their types.
    pub fn assemble(
        &self,
        in_corpus: InCorpus,
        keeps_all: bool,
        on_fault: OnFault,
    ) -> Result<Assembled, Error> {
        let Self { files, cache, progress, .. } = *self;
        let (settings, identities) = (&files.reading.kb, &self.annotation.identities);
        progress.step("Reading the KB", total_bytes(self.tables.iter().copied()));
        let is_mentioned = |id: &str| in_corpus(identities.resolve(id));
        let read = |file: &&InputFile| read_table(file, settings, &is_mentioned, cache, progress);
        let tables = sound(self.tables.par_iter().map(read).collect(), on_fault)?;
        let facts: Vec<&Facts> =
            self.dump_facts.iter().chain(tables.iter().flat_map(|shard| &shard.facts)).collect();
        let descriptions = &|take: &mut dyn FnMut([&str; 3])| {
            self.dumps.iter().chain(&tables).try_for_each(|shard| shard.each_description(take))
        };
        let kb = kb::assemble(&facts, descriptions, identities, &settings.relations, &|id| {
            keeps_all || in_corpus(id)
        })
        .map_err(Error::Shard)?;
        let mut read = BTreeSet::new();
        if !settings.relations.is_all() {
            read.extend(facts.iter().flat_map(|part| part.facts()).map(|[relation, ..]| relation));
        }
        let missing = settings.relations.missing(read.iter().copied());
        let warnings = missing
            .iter()
            .map(|relation| {
                format!("the relation {relation} is chosen, and the KB has no fact of it")
            })
            .collect();
        let mut summaries: Vec<FileSummary> =
            self.dumps.iter().chain(&tables).map(|shard| shard.summary.clone()).collect();
        summaries.sort_by(|a, b| a.name.cmp(&b.name));
        let mut exported = Facts::default();
        let exports = tables.iter().filter(|table| table.is_export).flat_map(|table| &table.facts);
        for [relation, subject, object] in exports.flat_map(Facts::facts) {
            let relation = settings.relations.name(relation).unwrap_or(relation);
            exported.push([relation, identities.resolve(subject), identities.resolve(object)]);
        }
        let describe = |shard: &KbShard| {
            let reason = if shard.summary.rows == 0 {
                "it is empty"
            } else if settings.relations.is_all() {
                "none of its rows gives a fact, a name or a type"
            } else {
                "it has no fact of the chosen relations"
            };
            Unread::empty(&shard.summary.path, reason.into())
        };
        let unread =
            self.dumps.iter().chain(&tables).filter(|shard| shard.is_empty).map(describe).collect();
        Ok(Assembled { kb, exported, files: summaries, warnings, unread })
    }
}

fn read_dump(
    file: &InputFile,
    format: Format,
    settings: &KbSettings,
    cache: &Cache,
    progress: &dyn Progress,
) -> Result<KbShard, Error> {
    Ok(KbShard::of(file, &format!("dump {format:?} {settings:?}"), cache, progress, |sink| {
        Ok((kb::read_dump(file, format, settings, progress, sink)?, true))
    })?)
}

fn read_redirects(
    file: &InputFile,
    cache: &Cache,
    progress: &dyn Progress,
) -> Result<KbShard, Error> {
    let add = |page: WikiPage, found: &mut Statements, _: &mut _| {
        page.redirect().into_iter().for_each(|[from, to]| found.push([REDIRECT, &from, &to]))
    };
    Ok(KbShard::of(file, "redirects", cache, progress, |sink| {
        let text = text_of(open(file, progress)?);
        Ok((read_records(file, |pages| cut_pages(text, pages), add, |_, found| sink(found))?, true))
    })?)
}

/// A table's layout can depend on the corpus, so it is found anew and is part of the cache's key.
fn read_table(
    file: &InputFile,
    settings: &KbSettings,
    in_corpus: InCorpus,
    cache: &Cache,
    progress: &dyn Progress,
) -> Result<KbShard, Error> {
    let questions = AtomicUsize::new(0);
    let in_corpus = |id: &str| {
        questions.fetch_add(1, Ordering::Relaxed);
        in_corpus(id)
    };
    let reader = TableReader {
        order: settings.kb_columns,
        in_corpus: &in_corpus,
        relation: settings.kb_relation.as_deref(),
    };
    let layout = file.digest.as_ref().map(|_| input::peek(&reader, file)).transpose()?;
    let for_layout = questions.swap(0, Ordering::Relaxed);
    Ok(KbShard::of(
        file,
        &format!("{layout:?} {:?}", settings.relations),
        cache,
        progress,
        |sink| {
            let summary =
                input::read(&reader, file, progress, |TableFacts { facts, is_export }| {
                    let mut statements = Statements { is_export, ..Statements::default() };
                    let wanted = facts.facts().filter(|triple| {
                        kb::reserved(triple[0]).is_some()
                            || settings.relations.name(triple[0]).is_some()
                    });
                    wanted.for_each(|triple| statements.push(triple));
                    sink(statements);
                })
                .map_err(|error| error.read_as("a table", "--kb-format"))?;
            Ok((summary, questions.load(Ordering::Relaxed) <= for_layout))
        },
    )?)
}
