//! A model's extractors, which read each bag together.

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use crate::extractors::{BagFindings, BagInFold, CueExceptions, Extractor, Reader};
use crate::ingest::kb::Kb;
use crate::ml::encoder::{Caching, EncoderError};
use crate::util::sections::Sections;

/// Has the last word on which of the findings count, once all extractors have read.
pub trait SentenceFilter: Any + Send + Sync {
    /// It may doubt a finding or change its label, and notes why in [`BagFindings::screened`].
    fn apply(&self, bags: &[BagInFold], found: &mut [BagFindings]) -> Result<(), EncoderError>;

    fn caches(&self) -> Vec<&dyn Caching>;

    fn store(&self, sections: &mut Sections);
}

#[derive(Default)]
pub struct Ensemble {
    /// Those that are stacked come first.
    pub extractors: Vec<Arc<dyn Extractor>>,
    pub cue_exceptions: CueExceptions,
    pub filter: Option<Arc<dyn SentenceFilter>>,
}

impl Ensemble {
    /// The pooled findings of each bag.
    pub fn read(&self, bags: &[BagInFold], kb: &Kb) -> Result<Vec<BagFindings>, EncoderError> {
        let reader =
            Reader { extractors: &self.extractors, cue_exceptions: &self.cue_exceptions, kb };
        let mut found = reader.read(bags)?;
        if let Some(filter) = &self.filter {
            filter.apply(bags, &mut found)?;
        }
        found.iter_mut().for_each(BagFindings::pool);
        Ok(found)
    }

    /// The one that a finding or a score names.
    pub fn extractor(&self, place: u8) -> &dyn Extractor {
        &*self.extractors[usize::from(place)]
    }

    /// The extractor of a type, with its place.
    pub fn find<E: Extractor>(&self) -> Option<(usize, &E)> {
        self.extractors.iter().enumerate().find_map(|(place, extractor)| {
            Some((place, (&**extractor as &dyn Any).downcast_ref()?))
        })
    }

    pub fn caches(&self) -> impl Iterator<Item = &dyn Caching> {
        let of_filter = self.filter.iter().flat_map(|filter| filter.caches());
        self.extractors.iter().filter_map(|extractor| extractor.cache()).chain(of_filter)
    }

    /// Has the pretrained models keep their work in a folder, and not in temporary files.
    pub fn keep_work_in(&self, workspace: Option<&Path>) -> Result<(), EncoderError> {
        let Some(folder) = workspace else { return Ok(()) };
        self.caches().try_for_each(|cache| cache.keep_in(folder))
    }
}
