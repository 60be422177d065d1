//! The settings as flags, made from their table.

use std::ffi::OsString;

use clap::{Arg, ArgAction, ArgMatches, value_parser};

use crate::settings::{
    Settings,
    table::{ALL, Kind, Setting},
};

pub fn all() -> impl Iterator<Item = Arg> {
    ALL.iter().filter_map(|setting| flag(setting))
}

fn flag(setting: &Setting) -> Option<Arg> {
    let default = setting
        .default()
        .map(|value| format!(" [default: {value}]"))
        .unwrap_or_default();
    let flag = Arg::new(setting.variable)
        .long(setting.flag()?)
        .help(format!(
            "{}{default} [env: {}]",
            setting.meaning, setting.variable
        ))
        .help_heading("Settings")
        .global(true)
        .value_parser(value_parser!(OsString));
    Some(match setting.kind {
        Kind::Url => flag.value_name("URL"),
        Kind::Name | Kind::Secret => flag.value_name("NAME"),
        Kind::Count { .. } => flag.value_name("N").allow_negative_numbers(true),
        Kind::Switch => flag
            .value_name("BOOL")
            .num_args(0..=1)
            .default_missing_value("true"),
        Kind::Folders => flag
            .value_name("DIR")
            .num_args(0..)
            .action(ArgAction::Append),
    })
}

/// The variables, with the flags laid over them.
pub fn read(matches: &ArgMatches) -> Settings {
    let mut settings = Settings::from_env();
    for setting in ALL.iter().filter(|setting| setting.kind != Kind::Secret) {
        let mut values = matches
            .get_many::<OsString>(setting.variable)
            .into_iter()
            .flatten()
            .cloned();
        match setting.kind {
            Kind::Folders => settings.replace_folders(setting, values),
            _ => {
                if let Some(value) = values.next() {
                    settings.set(setting, value);
                }
            }
        }
    }
    settings
}
