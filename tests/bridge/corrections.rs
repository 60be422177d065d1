//! A person's correction stays with its record, whatever happens to the table or to the call.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed, TestRunner},
};

use crate::support::*;

fn labelling(more: Value) -> Value {
    with(
        &json!({"prompt": "Label it.", "files": ["in.csv"], "each": "row", "columns": ["text"], "output": "rows"}),
        more,
    )
}

fn correcting(row: usize, answer: &str) -> Value {
    labelling(json!({"corrections": [{"path": "in.csv", "row": row, "answer": answer}]}))
}

fn answers(folder: &Folder) -> Value {
    pluck(&folder.rows("rows"), "answer")
}

#[test]
fn a_correction_follows_an_edited_record_and_never_goes_to_its_neighbour() {
    let pico = Pico::saying("model");
    let folder = Folder::with(&[("in.csv", "id,text\n1,same\n2,same\n")]);
    let mut bridge = pico.bridge().workspace(&folder).start();
    bridge.call("pico_map", labelling(json!({})));
    bridge.call("pico_map", correcting(2, "mine"));

    folder.write("in.csv", "id,text\n1b,same\n2,same\n");
    bridge.call("pico_map", labelling(json!({})));
    assert_eq!(answers(&folder), json!(["mine", "model"]));

    folder.write("in.csv", "id,text\n2,same\n3,same\n");
    let result = bridge.call("pico_map", labelling(json!({})));
    assert_eq!(answers(&folder), json!(["model", "model"]));
    assert_says(&result["warnings"], "Corrections that are dropped");
}

#[test]
fn a_correction_outlasts_another_prompt_but_not_a_schema_that_rejects_it() {
    let pico = Pico::saying(r#"{"kind": "bug"}"#);
    let folder = Folder::with(&[("in.csv", "id,text\n1,one\n2,two\n")]);
    let mut bridge = pico.bridge().workspace(&folder).start();
    let schema = |kinds: Value| json!({"type": "object", "properties": {"kind": {"enum": kinds}}, "required": ["kind"]});
    let map =
        labelling(json!({"json_schema": schema(json!(["bug", "request"])), "overwrite": true}));
    let kinds = || pluck(&pluck(&folder.rows("rows"), "json"), "kind");
    bridge.call(
        "pico_map",
        with(
            &map,
            json!({"corrections": [{"path": "in.csv", "row": 3, "json": {"kind": "request"}}]}),
        ),
    );

    bridge.call("pico_map", with(&map, json!({"prompt": "Label it well."})));
    assert_eq!(kinds(), json!(["bug", "request"]));

    let result = bridge.call(
        "pico_map",
        with(&map, json!({"json_schema": schema(json!(["bug", "idea"]))})),
    );
    assert_eq!(kinds(), json!(["bug", "bug"]));
    assert_says(&result["warnings"], "do not fit this call's json_schema: 1");
}

#[derive(Clone, Debug)]
enum Step {
    Insert { at: usize, text: usize },
    Duplicate { from: usize, at: usize },
    Delete { at: usize },
    Sort,
    Correct { at: usize, is_cancelled: bool },
    Resume,
}

fn step() -> impl Strategy<Value = Step> {
    let place = || 0..20_usize;
    prop_oneof![
        2 => (place(), 0..3_usize).prop_map(|(at, text)| Step::Insert { at, text }),
        1 => (place(), place()).prop_map(|(from, at)| Step::Duplicate { from, at }),
        1 => place().prop_map(|at| Step::Delete { at }),
        1 => Just(Step::Sort),
        4 => (place(), any::<bool>()).prop_map(|(at, is_cancelled)| Step::Correct { at, is_cancelled }),
        2 => Just(Step::Resume),
    ]
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Record {
    id: usize,
    text: usize,
}

/// Someone who edits a table and corrects its labels, and remembers what they did.
struct Person<'a> {
    pico: &'a Pico,
    /// The model does not answer while this is locked.
    gate: &'a Mutex<()>,
    bridge: &'a mut Bridge,
    folder: &'a Folder,
    table: Vec<Record>,
    /// The table and its answers when the last map finished.
    seen: Vec<Record>,
    seen_answers: Vec<String>,
    /// By id. Only records that are equal in every column share an id.
    corrections: HashMap<usize, Vec<String>>,
    counter: usize,
}

impl Person<'_> {
    fn next_number(&mut self) -> usize {
        self.counter += 1;
        self.counter
    }

    fn save(&self) {
        let lines: Vec<String> = self
            .table
            .iter()
            .map(|Record { id, text }| format!("{id},text {text}\n"))
            .collect();
        self.folder
            .write("in.csv", format!("id,text\n{}", lines.concat()));
    }

    /// To replace a record by a new one with the same text is to edit it, as far as anyone can
    /// tell.
    fn has_replaced_a_record(&self) -> bool {
        let mut deleted = self.seen.iter().filter(|old| !self.table.contains(old));
        deleted.any(|old| {
            self.table
                .iter()
                .any(|new| new.text == old.text && !self.seen.contains(new))
        })
    }

    fn take(&mut self, step: Step) {
        let before = self.table.clone();
        let length = before.len();
        match step {
            Step::Insert { at, text } => {
                let id = self.next_number();
                self.table.insert(at % length, Record { id, text });
            }
            Step::Duplicate { from, at } => self.table.insert(at % length, before[from % length]),
            Step::Delete { at } if length > 1 && self.seen.contains(&before[at % length]) => {
                self.table.remove(at % length);
            }
            Step::Delete { .. } => {}
            Step::Sort => self
                .table
                .sort_by_key(|record| (record.text, usize::MAX - record.id)),
            Step::Correct { at, is_cancelled } => self.correct(at % self.seen.len(), is_cancelled),
            Step::Resume => self.resume(),
        }
        if self.has_replaced_a_record() {
            self.table = before;
        }
    }

    fn correct(&mut self, at: usize, is_cancelled: bool) {
        let record = self.seen[at];
        let is_unmoved = self.table.starts_with(&self.seen);
        let has_twin = self.seen.iter().filter(|other| **other == record).count() > 1
            || self.table.iter().filter(|other| **other == record).count() > 1;
        if has_twin && !is_unmoved {
            return;
        }
        let answer = format!("mine {}", self.next_number());
        let call = correcting(at + 2, &answer);
        let result = if is_cancelled {
            self.call_and_cancel(call)
        } else {
            self.save();
            self.bridge.call("pico_map", call)
        };
        if result["status"] != "done" && result["status"] != "cancelled" {
            assert_fails(&result, "invalid_arguments", "corrections.0");
            assert!(!is_unmoved, "{result}");
            return;
        }
        let corrections = self.corrections.entry(record.id).or_default();
        corrections.retain(|old| *old != self.seen_answers[at]);
        corrections.push(answer.clone());
        self.seen_answers[at] = answer;
        if !is_cancelled {
            self.check();
        }
    }

    /// A new last record needs a request, which is held until the job has been cancelled.
    fn call_and_cancel(&mut self, call: Value) -> Value {
        let id = self.next_number();
        self.table.push(Record { id, text: id });
        self.save();
        let closed = self.gate.lock();
        let requests = self.pico.count();
        let mut result = self
            .bridge
            .call("pico_map", with(&call, json!({"wait_seconds": 0})));
        eventually("the map has asked or failed", || {
            if result["status"] == "running" {
                result = self
                    .bridge
                    .call("pico_job", json!({"job": result["job"], "wait_seconds": 0}));
            }
            result["status"] != "running" || self.pico.count() > requests
        });
        if result["status"] == "running" {
            result = self
                .bridge
                .call("pico_job", json!({"job": result["job"], "cancel": true}));
        }
        drop(closed);
        // This queues behind the held request, so that one has ended when it returns.
        self.bridge.chat("q");
        result
    }

    fn resume(&mut self) {
        self.save();
        let result = self.bridge.call("pico_map", labelling(json!({})));
        assert_eq!(result["status"], "done", "{result}");
        self.check();
    }

    /// Each record has its own corrections, as many as it has rows for, and nobody else's.
    fn check(&mut self) {
        self.seen = self.table.clone();
        self.seen_answers = serde_json::from_value(answers(self.folder)).unwrap();
        assert_eq!(self.seen_answers.len(), self.table.len());
        let mut found = HashMap::<usize, Vec<String>>::new();
        for (record, answer) in self.table.iter().zip(&self.seen_answers) {
            if answer != "model" {
                let is_its_own = self
                    .corrections
                    .get(&record.id)
                    .is_some_and(|own| own.contains(answer));
                assert!(is_its_own, "{record:?} has {answer}");
                found.entry(record.id).or_default().push(answer.clone());
            }
        }
        for (id, given) in &self.corrections {
            let rows = self.table.iter().filter(|record| record.id == *id).count();
            assert_eq!(
                found.get(id).map_or(0, Vec::len),
                given.len().min(rows),
                "record {id} had {given:?}"
            );
        }
        self.corrections = found;
    }
}

#[test]
fn no_mix_of_edits_cancels_and_resumes_loses_or_moves_a_correction() {
    let gate = Arc::new(Mutex::new(()));
    let waited_for = gate.clone();
    let pico = Pico::answering(move |_| {
        drop(waited_for.lock());
        Reply::says("model")
    });
    let config = Config {
        cases: 60,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    };
    let run = |steps: Vec<Step>| {
        let folder = Folder::new();
        let mut person = Person {
            pico: &pico,
            gate: &gate,
            bridge: &mut pico.bridge().workspace(&folder).start(),
            folder: &folder,
            table: (0..4).map(|id| Record { id, text: id % 2 }).collect(),
            seen: Vec::new(),
            seen_answers: Vec::new(),
            corrections: HashMap::new(),
            counter: 10,
        };
        person.resume();
        for step in steps {
            person.take(step);
        }
        person.resume();
        Ok(())
    };
    TestRunner::new(config)
        .run(&vec(step(), 1..16), run)
        .unwrap();
}
