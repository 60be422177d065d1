//! Seeded property tests: nothing is lost, nothing is repeated, and every part fits.

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use super::*;
use crate::text::{Passage, Place, cutting};

fn text() -> impl Strategy<Value = String> {
    let fragments = [
        "the river ",
        "Word",
        "12345",
        "日本語。",
        "é",
        "\n",
        "\n\n",
        ". ",
        " ",
        "```\n",
        "| a | b |\n",
        "😀",
    ];
    vec(select(fragments.to_vec()), 1..300).prop_map(|fragments| fragments.concat())
}

fn passages(texts: &[String]) -> Vec<Passage> {
    texts
        .iter()
        .enumerate()
        .map(|(index, text)| Passage::new(index.to_string().into(), Place::Line(1), text.clone()))
        .collect()
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_prefix_is_the_longest_that_fits(text in text(), budget in 0..400_usize) {
        let (length, tokens) = prefix_within(&text, budget);
        prop_assert_eq!(tokens, estimate(&text[..length]));
        prop_assert!(estimate(&text[..length]) <= budget && estimate(&text) <= text.len());
        prop_assert!(length == text.len() || estimate(&text[..text.ceil_char_boundary(length + 1)]) > budget);
    }

    #[test]
    fn parts_fit_and_add_up_with_true_line_numbers(texts in vec(text(), 1..4), room in 40..400_usize, retries in 0..5_usize) {
let ruler = Ruler::default();
let mut packer = Packer::of(passages(&texts));
let mut rebuilt = vec![String::new(); texts.len()];
        for round in 0.. {
            if packer.is_empty().unwrap() {
                break;
            }
            if round == retries {
                let too_large = packer.pack(&ruler, room * 2).unwrap();
                packer.put_back(too_large);
            }
            let part = packer.pack(&ruler, room).unwrap();
            prop_assert!(!part.passages.is_empty() && part.tokens <= room && estimate(&part.text()) <= room + part.passages.len());
            for passage in &part.passages {
                let file = &mut rebuilt[passage.name.parse::<usize>().unwrap()];
                prop_assert_eq!(&passage.place, &Place::Line(1 + file.matches('\n').count() as u64));
                *file += &passage.text;
            }
        }
        prop_assert_eq!(packer.position, texts.concat().len() as u64);
        prop_assert_eq!(rebuilt, texts);
    }

    #[test]
    fn skipping_to_the_end_of_a_part_leaves_the_same_rest(texts in vec(text(), 1..4), room in 40..400_usize) {
let ruler = Ruler::default();
let mut read = Packer::of(passages(&texts));
let mut skipped = Packer::of(passages(&texts));
        read.pack(&ruler, room).unwrap();
        skipped.skip_to(read.position).unwrap();
        prop_assert_eq!(skipped.pack(&ruler, 1 << 20).unwrap().text(), read.pack(&ruler, 1 << 20).unwrap().text());
    }

    #[test]
    fn a_request_and_its_answer_stay_within_the_context(context in 64..40_000_u64, prompt in 0..2000_usize, limit in proptest::option::of(1..3000_u64)) {
        let budget = Budget::new(context, prompt, limit);
        while let Ok(room) = budget.room_for_parts(10) {
let planned = budget.context();
let sent = room + 10;
            prop_assert!(prompt + budget::TEMPLATE + sent + budget.answer_tokens(sent).max(budget.note_tokens(sent, room)) <= planned);
            if budget.shrink(planned, None).is_err() {
                break;
            }
            prop_assert!(budget.context() < planned);
        }
    }

    #[test]
    fn rewriting_always_makes_headway_and_cuts_between_characters(text in text(), fits in 0..200_usize) {
        let fits = text.floor_char_boundary(fits);
        let length = cutting::next_part(&text, fits);
        prop_assert!(length > 0 && text.is_char_boundary(length) && text[..length].trim_end().len() <= fits.max(4));
    }
}

#[test]
fn what_is_learned_of_english_is_not_applied_to_numbers() {
    let ruler = Ruler::default();
    let english = "the river runs to the sea ".repeat(200);
    let numbers = "12345,".repeat(800);
    ruler.learn(&english, 1200);
    assert!((1200..1400).contains(&ruler.measure(&english)) && estimate(&english) > 1800);
    assert_eq!(ruler.measure(&numbers), numbers.len());
    assert!(
        ruler.distrust(&english)
            && ruler.measure(&english) >= estimate(&english)
            && !ruler.distrust(&english)
    );
}

#[test]
fn a_guess_shrinks_only_its_own_budget_until_it_is_confirmed() {
    let job = Budget::new(4096, 0, None);
    let item = job.clone();
    item.shrink(4096, None).unwrap();
    assert_eq!((job.context(), item.context()), (4096, 2068));
    item.confirm();
    assert_eq!(job.context(), 2068);
}
