//! A file's body as named sections, each with its own version, so that one can change without the others.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::packing::{pack, unpack};
use super::versioned::DecodeError;

#[derive(Clone, Copy)]
pub struct Section {
    pub name: &'static str,
    /// Goes up with any change to the section's layout, its features or their hashes.
    pub version: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Sections(BTreeMap<String, Content>);

#[derive(Serialize, Deserialize)]
struct Content {
    version: u32,
    #[serde(with = "serde_bytes")]
    packed: Vec<u8>,
}

impl Sections {
    pub fn put(&mut self, section: Section, value: &impl Serialize) {
        self.put_packed(section, pack(value));
    }

    pub fn put_packed(&mut self, Section { name, version }: Section, packed: Vec<u8>) {
        self.0.insert(name.into(), Content { version, packed });
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("sections are plain data")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        postcard::from_bytes(bytes).map_err(|_| DecodeError::Damaged)
    }

    pub fn take<T: DeserializeOwned>(&mut self, section: Section) -> Result<T, DecodeError> {
        self.take_optional(section)?.ok_or(DecodeError::Damaged)
    }

    pub fn take_optional<T: DeserializeOwned>(
        &mut self,
        section: Section,
    ) -> Result<Option<T>, DecodeError> {
        Ok(self.take_packed(section)?.map(|packed| unpack(&packed)).transpose()?)
    }

    pub fn take_packed(
        &mut self,
        Section { name, version }: Section,
    ) -> Result<Option<Vec<u8>>, DecodeError> {
        let Some(content) = self.0.remove(name) else { return Ok(None) };
        if content.version != version {
            let what = format!("version {} of the section {name}", content.version);
            return Err(DecodeError::Unknown(what));
        }
        Ok(Some(content.packed))
    }

    /// Refuses a section that nobody took, since working without it would give other results.
    pub fn finish(self) -> Result<(), DecodeError> {
        match self.0.into_keys().next() {
            Some(name) => Err(DecodeError::Unknown(format!("the section {name}"))),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WEIGHTS: Section = Section { name: "weights", version: 2 };

    fn stored() -> Sections {
        let mut sections = Sections::default();
        sections.put(WEIGHTS, &[0.5f32, 2.0]);
        Sections::from_bytes(&sections.to_bytes()).unwrap()
    }

    #[test]
    fn what_is_put_is_taken_back() {
        let mut sections = stored();
        assert_eq!(sections.take(WEIGHTS), Ok([0.5f32, 2.0]));
        assert_eq!(sections.take_optional::<u8>(Section { name: "other", version: 1 }), Ok(None));
        assert_eq!(sections.finish(), Ok(()));
    }

    #[test]
    fn a_later_version_and_a_section_that_is_left_over_are_named() {
        let older = stored().take::<[f32; 2]>(Section { version: 1, ..WEIGHTS });
        assert_eq!(older, Err(DecodeError::Unknown("version 2 of the section weights".into())));
        assert_eq!(stored().finish(), Err(DecodeError::Unknown("the section weights".into())));
    }
}
