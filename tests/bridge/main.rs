//! The bridge's behaviour, through the real binary and real sockets.

#[path = "../support/mod.rs"]
mod support;

mod advice;
mod ask;
mod cli;
mod contract;
mod doctor;
mod faults;
mod frozen;
mod http;
mod images;
mod jobs;
mod json_answers;
mod library;
mod map;
mod packaging;
mod properties;
mod protocol;
mod queue;
mod reference;
mod settings;
mod shutdown;
mod tools;
mod workspace;
