//! `corrections` replace stored answers with no request. All are checked before any is stored.

use std::collections::HashMap;

use super::plan::Plan;
use crate::{
    contract::{
        arguments::Correction,
        error::{Error, Result},
        results::{OriginalAnswer, Place, RowKey, Verbatim},
    },
    delegate::{
        answer::AnswerValue,
        rows::{Review, Row, Store},
    },
};

/// Stores each correction as its item's row. A dry run only checks them.
pub fn apply(plan: &Plan, given: &[Correction], store: &mut dyn Store) -> Result<()> {
    let corrections: Vec<(RowKey, AnswerValue)> = given
        .iter()
        .enumerate()
        .map(|(index, correction)| read(plan, index, correction))
        .collect::<Result<_>>()?;
    let slots = slots_for(plan, &corrections)?;
    check_unmoved(plan, given, &slots, store)?;
    if plan.arguments.handling.dry_run {
        return Ok(());
    }
    let list = &plan.items.list;
    for (slot, (_, answer)) in slots.into_iter().zip(corrections) {
        let mut row = Row::blank(list, slot);
        row.result.original = match store.row(list, slot)?.map(|old| old.result) {
            Some(old) if old.corrected == Some(true) => old.original,
            Some(old) => Some(OriginalAnswer {
                answer: old.answer,
                json: old.json,
            }),
            None => store.has_failed_before(slot).then(OriginalAnswer::default),
        };
        row.result.corrected = Some(true);
        row.set_answer(answer);
        store.put(list, slot, row)?;
    }
    Ok(())
}

/// A place is no use once the table has been sorted. The text of a reviewed row can still show that
/// it is the right one.
fn check_unmoved(
    plan: &Plan,
    given: &[Correction],
    slots: &[usize],
    store: &dyn Store,
) -> Result<()> {
    let items = &plan.items;
    let mut in_order: Vec<(usize, usize)> = slots.iter().copied().enumerate().collect();
    in_order.sort_by_key(|(_, slot)| items.list.item_of(*slot));
    let mut cursor = items.cursor();
    for (index, slot) in in_order {
        let has_moved = match &given[index].text {
            Some(text) if text.trim() != Review::text_of(items, slot, &mut cursor)?.trim() => true,
            Some(_) => store.is_displaced(slot) && items.list.with_same_text(slot).len() > 1,
            None => store.is_displaced(slot),
        };
        if has_moved {
            let message = format!(
                "corrections.{index}: another item is at that place now, so the input was sorted or edited"
            );
            let hint = "Repeat the call without corrections, which keeps the stored rows. Then give the places that the rows have now.";
            return Err(Error::invalid_arguments(message).with_hint(hint));
        }
    }
    Ok(())
}

/// The row that a correction is for, and its checked answer.
fn read(plan: &Plan, index: usize, correction: &Correction) -> Result<(RowKey, AnswerValue)> {
    let name = format!("corrections.{index}");
    let invalid = |fault: &str| Error::invalid_arguments(format!("{name}: {fault}"));
    let answer = match (
        plan.schema(),
        correction.answer.clone(),
        correction.json.clone(),
    ) {
        (None, Some(text), None) => AnswerValue::Text(text),
        (Some(schema), None, Some(value)) => AnswerValue::Json(
            schema
                .validate(value)
                .map_err(|mismatch| mismatch.into_refusal(&name))?,
        ),
        (None, ..) => return Err(invalid("give answer, and no json")),
        (Some(_), ..) => {
            return Err(invalid(
                "the call has json_schema, so give json, and no answer",
            ));
        }
    };
    let path = plan
        .task
        .workspace
        .resolve(&correction.path)
        .map_or(correction.path.clone(), |entry| entry.name());
    let model = correction.model.clone().map(Verbatim);
    Ok((
        RowKey {
            path: Verbatim(path),
            model,
            place: Place::from(&correction.named_place),
        },
        answer,
    ))
}

/// The one slot that each correction fits. It may leave out a part of the place that tells nothing,
/// such as the only sheet.
fn slots_for(plan: &Plan, corrections: &[(RowKey, AnswerValue)]) -> Result<Vec<usize>> {
    let number = |place: &Place| place.line.or(place.row).or(place.page).or(place.slide);
    let mut by_number = HashMap::<_, Vec<usize>>::new();
    for (index, (key, _)) in corrections.iter().enumerate() {
        by_number
            .entry((&*key.path.0, number(&key.place)))
            .or_default()
            .push(index);
    }

    let list = &plan.items.list;
    let mut fitting = vec![Vec::new(); corrections.len()];
    for slot in 0..list.slots() {
        let key = list.key(slot);
        let candidates = by_number
            .get(&(&*list.paths[list.file(slot)], number(&key.place)))
            .into_iter()
            .flatten();
        for index in candidates.filter(|index| fits(&corrections[**index].0, &key)) {
            fitting[*index].push(slot);
        }
    }
    fitting
        .iter()
        .enumerate()
        .map(|(index, slots)| only_slot(index, slots))
        .collect()
}

fn fits(given: &RowKey, key: &RowKey) -> bool {
    fn agree<T: PartialEq>(given: &Option<T>, own: &Option<T>) -> bool {
        given.is_none() || given == own
    }
    let [a, b] = [&given.place, &key.place];
    let numbers = [
        (a.line, b.line),
        (a.row, b.row),
        (a.page, b.page),
        (a.slide, b.slide),
    ];
    numbers.iter().all(|(given, own)| agree(given, own))
        && agree(&a.sheet, &b.sheet)
        && agree(&a.section, &b.section)
        && agree(&given.model, &key.model)
}

/// `slots` are those that the correction at `index` fits.
fn only_slot(index: usize, slots: &[usize]) -> Result<usize> {
    match slots[..] {
        [slot] => Ok(slot),
        [] => Err(Error::invalid_arguments(format!(
            "corrections.{index}: no item of this call has that path, place and model"
        ))),
        _ => Err(Error::invalid_arguments(format!(
            "corrections.{index}: it fits several rows; give its whole place, and its model"
        ))),
    }
}
