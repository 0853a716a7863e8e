//! Checks on the form of every reply: its length, or the JSON that it must be.

use jsonschema::Validator;
use rehearsal_core::{Bounds, Check, Judgment, Message, preview};
use serde_json::Value;

use super::{cite, replies};

type Count = fn(&str) -> usize;

pub(super) fn json_schema(check: &Check, messages: &[Message], schema: &Value) -> Judgment {
    match jsonschema::validator_for(schema) {
        Ok(validator) => {
            let pass = "Every reply is JSON that fits the schema.".to_owned();
            every_reply(check, messages, pass, |reply| misfit(reply, &validator))
        }
        Err(problem) => Judgment::error(check, format!("The schema is broken: {problem}")),
    }
}

fn misfit(reply: &str, validator: &Validator) -> Option<String> {
    let json = match without_fence(reply).parse::<Value>() {
        Ok(json) => json,
        Err(problem) => return Some(format!("is not JSON ({problem})")),
    };
    let error = validator.validate(&json).err()?;
    let place = match error.instance_path().as_str() {
        "" => String::new(),
        path => format!(" at {}", preview(path)),
    };
    Some(format!("does not fit the schema{place}: {}", preview(&error.to_string())))
}

fn without_fence(reply: &str) -> &str {
    let Some(inside) = reply.trim().strip_prefix("```").and_then(|it| it.strip_suffix("```"))
    else {
        return reply;
    };
    let is_labelled = inside.get(..4).is_some_and(|label| label.eq_ignore_ascii_case("json"));
    if is_labelled { &inside[4..] } else { inside }
}

pub(super) fn length(
    check: &Check,
    messages: &[Message],
    words: Bounds,
    characters: Bounds,
) -> Judgment {
    let measures: [(Bounds, &str, Count); 2] = [
        (words, "words", |reply| reply.split_whitespace().count()),
        (characters, "characters", |reply| reply.trim().chars().count()),
    ];
    let seen = measures.iter().filter(|(bounds, ..)| *bounds != Bounds::default());
    let seen = seen.filter_map(|(_, unit, count)| {
        let counts = || replies(messages).map(|(_, reply)| count(reply));
        let (least, most) = (counts().min()?, counts().max()?);
        Some(if least == most {
            format!("{most} {unit}")
        } else {
            format!("{least} to {most} {unit}")
        })
    });
    let pass = format!("Every reply has {}.", seen.collect::<Vec<_>>().join(" and "));
    every_reply(check, messages, pass, |reply| {
        measures.iter().find_map(|(bounds, unit, count)| {
            let count = count(reply);
            let outside = bounds.min.is_some_and(|min| count < min as usize)
                || bounds.max.is_some_and(|max| count > max as usize);
            let wanted = bounds.describe(unit).filter(|_| outside)?;
            Some(format!("should have {wanted}, and has {count}"))
        })
    })
}

/// Fails at the first reply in which `flaw` finds something.
fn every_reply(
    check: &Check,
    messages: &[Message],
    pass: String,
    flaw: impl Fn(&str) -> Option<String>,
) -> Judgment {
    if replies(messages).next().is_none() {
        return Judgment::error(check, "The conversation has no reply to check.");
    }
    match replies(messages).find_map(|(turn, reply)| Some((turn, flaw(reply)?))) {
        Some((turn, flaw)) => cite(check, false, turn, format!("Reply {turn} {flaw}.")),
        None => Judgment::verdict(check, true, pass),
    }
}
