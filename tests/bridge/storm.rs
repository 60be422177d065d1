//! A seeded mix of outages, cut prompts, kills and reruns. Every item must end with exactly one
//! right row.

use std::sync::{Arc, Mutex};

use crate::support::*;

const FILES: usize = 40;
/// The engine's real context. The bridge plans for 4096, and is not told.
const CONTEXT: usize = 1500;

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}

/// The marks in a text, so that an answer shows exactly what the model saw.
fn marks(text: &str) -> String {
    text.split_whitespace()
        .filter(|word| word.starts_with('#'))
        .collect::<Vec<_>>()
        .join(" ")
}

fn stormy_engine(random: Arc<Mutex<Random>>) -> Pico {
    Pico::answering(move |seen| {
        let prompt = seen.prompt();
        // As current Ollama does, it keeps half a context from the end of a prompt that is too
        // long.
        let read = if prompt.len() / 2 > CONTEXT {
            &prompt[prompt.len() - CONTEXT..]
        } else {
            prompt
        };
        match random.lock().unwrap().below(40) {
            0 => Reply::text(503, "loading"),
            1 => Reply::text(Reply::HANG_UP, ""),
            2 => Reply::text(500, "a passing fault"),
            3 => Reply::says(""),
            _ => {
                let answer = Some(marks(read))
                    .filter(|marks| !marks.is_empty())
                    .unwrap_or("NONE".into());
                with(
                    &chat_reply(&answer),
                    json!({"usage": {"prompt_tokens": read.len() / 2}}),
                )
                .into()
            }
        }
    })
}

#[test]
fn every_item_ends_with_exactly_one_right_row() {
    for seed in 1..=3 {
        let folder = Folder::new();
        let mut random = Random(seed);
        let write = |index: usize, version: usize, lines: usize| {
            folder.write(
                &format!("in/{index:02}"),
                format!(
                    "#{index}.{version}a\n{}#{index}.{version}z\n",
                    "the mill stands by the river\n".repeat(lines)
                ),
            )
        };
        (0..FILES).for_each(|index| drop(write(index, 0, [1, 5, 170][random.below(3)])));
        let pico = stormy_engine(Arc::new(Mutex::new(Random(seed))));
        let map =
            json!({"prompt": "List.", "files": ["in"], "output": "rows", "wait_seconds": 600});
        for round in 1..=4 {
            let mut bridge = pico
                .bridge()
                .workspace(&folder)
                .permits(1 + random.below(4))
                .start();
            let until = pico.count() + 1 + random.below(10);
            bridge.send(&call_message(1, "pico_map", map.clone()));
            eventually("the job is under way", || pico.count() >= until);
            // Dropping it sends SIGKILL.
            drop(bridge);
            write(random.below(FILES), round, 3);
        }
        let mut bridge = pico.bridge().workspace(&folder).permits(3).start();
        eventually("a run has no failed row", || {
            bridge.call("pico_map", map.clone())["succeeded"] == FILES
        });
        let expected: Value = (0..FILES)
            .map(|index| marks(&folder.read(&format!("in/{index:02}"))))
            .collect();
        assert_eq!(
            pluck(&folder.rows("rows"), "answer"),
            expected,
            "seed {seed}"
        );
    }
}
