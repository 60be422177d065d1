//! The bridge's behaviour, through the real binary and real sockets.

#[path = "../support/mod.rs"]
mod support;

mod advice;
mod ask;
mod bulk;
mod changes;
mod cli;
mod contract;
mod corrections;
mod doctor;
mod documents;
mod engines;
mod evidence;
mod faults;
mod fidelity;
mod find;
mod frozen;
mod http;
mod images;
mod jobs;
mod json_answers;
mod keeping;
mod layers;
mod library;
mod mac;
mod map;
mod packaging;
mod privacy;
mod properties;
mod protocol;
mod query;
mod queue;
mod read;
mod readers;
mod redaction;
mod reference;
mod rewriting;
mod rows;
#[cfg(unix)]
mod scans;
mod settings;
mod shutdown;
mod statements;
mod storm;
mod strain;
mod tables;
mod terminal;
mod tools;
mod translating;
mod verdicts;
mod workspace;
