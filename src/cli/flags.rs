//! The flags that stand for settings. They are made from the settings' declarations.

use std::ffi::{OsStr, OsString};

use clap::builder::{PossibleValuesParser, ValueParser};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::pipeline::{Config, Error};
use crate::util::settings::{Flag, Form, Group, Setting};

/// The groups of flags that a command takes besides its own.
fn groups_of(command: &str) -> &'static [Group] {
    use Group::{Inputs, Neural, Output, Publishing, Resources, Training, Verdicts};
    match command {
        "run" => &[Inputs, Verdicts, Resources, Output, Publishing, Training, Neural],
        "train" | "evaluate" | "ablate" => &[Inputs, Verdicts, Resources, Training, Neural],
        "compare" => &[Inputs, Verdicts, Training, Neural],
        "extract" | "convert" | "tag" => &[Inputs, Verdicts],
        "explain" => &[Inputs, Verdicts, Output],
        "check" => &[Inputs, Verdicts, Resources, Output],
        "serve" | "review" => &[Output, Verdicts],
        "export" | "query" | "diff" | "rollback" => &[Output],
        _ => &[],
    }
}

pub fn with_flags(command: Command) -> Command {
    let mut defaults = Config::default();
    let settings = defaults.settings();
    let args = |groups: &[Group]| {
        let in_group = |&group: &Group| {
            settings.iter().filter_map(move |setting| {
                Some(arg(setting, setting.flag.filter(|flag| flag.group == group)?))
            })
        };
        groups.iter().flat_map(in_group).collect::<Vec<Arg>>()
    };
    let with_groups = |subcommand: Command| {
        let groups = groups_of(subcommand.get_name());
        subcommand.args(args(groups))
    };
    command.args(args(&[Group::General])).mut_subcommands(with_groups)
}

fn arg(Setting { key, help, slot, .. }: &Setting, Flag { group, value_name }: Flag) -> Arg {
    let heading = match group {
        Group::General => "General",
        Group::Inputs | Group::Verdicts | Group::Resources => "Inputs",
        Group::Output | Group::Publishing => "Output",
        Group::Training => "Training",
        Group::Neural => "Pretrained models",
    };
    // These also stand after a command's own subcommand.
    let is_global = matches!(group, Group::General | Group::Output | Group::Verdicts);
    let arg = Arg::new(*key).long(key.replace('_', "-")).help_heading(heading).global(is_global);
    let help = help.trim_end_matches('.');
    if slot.form() == Form::Switch {
        return arg.help(help).action(ArgAction::SetTrue);
    }
    let (default, choices) = (slot.text(), slot.choices());
    let help =
        if default.is_empty() { help.into() } else { format!("{help} [default: {default}]") };
    let parser = if choices.is_empty() {
        ValueParser::os_string()
    } else {
        PossibleValuesParser::new(choices).into()
    };
    let arg = arg.help(help).value_name(value_name).value_parser(parser).ignore_case(true);
    match (slot.is_list(), slot.form()) {
        (false, _) => arg,
        (true, Form::Path) => arg.action(ArgAction::Append).num_args(1..),
        (true, _) => arg.action(ArgAction::Append).value_delimiter(','),
    }
}

/// Those that were given.
pub struct Flags(Vec<GivenFlag>);

struct GivenFlag {
    key: &'static str,
    group: Group,
    values: Vec<OsString>,
}

impl Flags {
    pub fn of(matches: &ArgMatches) -> Self {
        let Some((command, mut matches)) = matches.subcommand() else { return Self(Vec::new()) };
        while let Some((_, inner)) = matches.subcommand() {
            matches = inner;
        }
        let given = |Setting { key, flag, .. }: Setting| {
            let group = flag?.group;
            let is_taken = group == Group::General || groups_of(command).contains(&group);
            if !is_taken || matches.value_source(key) != Some(ValueSource::CommandLine) {
                return None;
            }
            Some(GivenFlag {
                key,
                group,
                values: matches.get_raw(key)?.map(OsString::from).collect(),
            })
        };
        Self(Config::default().settings().into_iter().filter_map(given).collect())
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.iter().any(|flag| flag.key == key)
    }

    pub fn keys_in(&self, groups: &[Group]) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter(|flag| groups.contains(&flag.group)).map(|flag| flag.key)
    }

    /// The settings, with the flags of the `wanted` groups over them.
    pub fn applied_to(
        &self,
        mut config: Config,
        is_wanted: impl Fn(Group) -> bool,
    ) -> Result<Config, Error> {
        for GivenFlag { key, values, .. } in self.0.iter().filter(|flag| is_wanted(flag.group)) {
            let values: Vec<&OsStr> = values.iter().map(OsString::as_os_str).collect();
            config.set_items(key, &key.replace('_', "-"), &values)?;
        }
        let misuse = if self.has("tagger") && self.has("neural_tagger") {
            "give --tagger or --neural-tagger, not both"
        } else if self.has("lexicon") && !config.opinions {
            "--lexicon needs --opinions"
        } else if self.keys_in(&[Group::Neural]).any(|key| key.starts_with("neural_"))
            && config.neural.is_none()
            && !config.pretrained
        {
            "the --neural-… flags need --neural MODEL or --pretrained"
        } else if self.has("verifier_budget") && config.verifier.is_none() && !config.pretrained {
            "--verifier-budget needs --verifier MODEL or --pretrained"
        } else {
            return Ok(config);
        };
        Err(Error::Usage(misuse.into()))
    }
}
