//! The flags and the settings that name rules, lexicons and screens.

use std::path::PathBuf;

use clap::Args;

use super::failure::Failure;
use super::settings::{Settings, or};
use crate::dataset::TrainingSettings;
use crate::extractors::rules;
use crate::opinions::lexicon::read_lexicons;
use crate::opinions::screen::{ActiveScreen, Screen};
use crate::pipeline::Resources;
use crate::util::toml_file::Faults;

#[derive(Args, Default)]
pub struct ResourceArgs {
    /// A TOML file of hand rules, or a folder of them
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub rules: Vec<PathBuf>,
    /// Find who thinks what of whom, and keep that apart from the facts
    #[arg(long)]
    pub opinions: bool,
    /// More words of opinion: a file from `factmill lexicon`, VADER's or Hu and Liu's; or a folder
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub lexicon: Vec<PathBuf>,
}

/// As the settings file has it.
pub struct ScreenSetting {
    pub model: PathBuf,
    pub no_evidence: Vec<String>,
    pub reverse: Vec<String>,
    pub threshold: f32,
}

impl ScreenSetting {
    fn gate(&self) -> Result<ActiveScreen, String> {
        let screen = Screen::load(&self.model).map_err(|error| error.to_string())?;
        let [no_evidence, reverse] = [&self.no_evidence, &self.reverse].map(|all| {
            let mut places =
                all.iter().map(|own| screen.class(own)).collect::<Result<Vec<_>, _>>()?;
            places.sort_unstable();
            places.dedup();
            if !all.is_empty() && places.len() == screen.classes.len() {
                Err("the settings name all of its classes, so no sentence would pass".to_owned())
            } else {
                Ok(places)
            }
        });
        Ok(ActiveScreen {
            no_evidence: no_evidence?,
            reverse: reverse?,
            threshold: self.threshold,
            screen,
        })
    }
}

impl Settings {
    /// Leaves out whatever has a fault.
    pub fn load_resources(&self, args: ResourceArgs) -> Result<(Resources, Faults), Failure> {
        let wants_opinions = args.opinions || self.opinions;
        if !wants_opinions && !args.lexicon.is_empty() {
            return Err(Failure::Usage("--lexicon needs --opinions".into()));
        }
        let (rules, mut faults) = rules::load(&or(args.rules, &self.rules));
        let words = wants_opinions.then(|| read_lexicons(&or(args.lexicon, &self.lexicon)));
        let mut resources = Resources {
            rules,
            lexicon: words.transpose()?.map(Into::into),
            ..Resources::default()
        };
        for own in &self.screens {
            resources.screens.0.extend(own.gate().map_err(|cause| faults.add(&own.model, cause)));
        }
        Ok((resources, faults))
    }

    /// What a training with these settings uses. Vetoes hold whatever the extractors.
    pub fn resources(
        &self,
        args: ResourceArgs,
        training: &TrainingSettings,
    ) -> Result<Resources, Failure> {
        let (resources, faults) = self.load_resources(args)?;
        let what = if self.screens.is_empty() { "rules" } else { "rules or the screens" };
        let resources = faults
            .or(resources)
            .map_err(|faults| Failure::Other(format!("the {what} have faults:\n{faults}")))?
            .selected_by(training);
        if training.extractors == ["rules"]
            && resources.rules.asserted_relations().is_empty()
            && resources.lexicon.is_none()
        {
            return Err(Failure::Usage(
                "rules are the only extractor, and none asserts a fact; give --rules PATH".into(),
            ));
        }
        Ok(resources)
    }
}
