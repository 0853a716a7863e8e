//! A local simulator writes drafts of a turn until one fits the plan, and sends the best.

use rehearsal_core::{Finish, Message, Reply, Role, Trait, Usage, count_words, is_closing_mark};

use super::facts::{self, Fact};
use super::flaws::{self, Flaw};
use super::intent::Intent;
use super::wording::{share_a_run, stems, words};
use super::{Failure, Moment, Simulator, UserTurn, cues, habits, script};

/// A draft costs only its own few tokens, as the engine keeps the prompt.
pub(super) const MOST_DRAFTS: usize = 4;
/// So many words in a row from a sample are a copy.
const COPIED_RUN: usize = 6;

/// What counts against a draft. The first field outweighs the second.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
struct Misfit {
    departures: usize,
    /// 0 within the tolerance.
    length: f64,
}

struct Draft {
    text: String,
    misfit: Misfit,
    reply: Reply,
}

/// The flaws of the drafts that were dropped are added to `flaws`.
pub(super) async fn write(
    simulator: &Simulator<'_>,
    moment: &Moment<'_>,
    flaws: &mut Vec<Flaw>,
) -> Result<UserTurn, Failure> {
    let length = habits::length(simulator, moment);
    let (mut best, mut unfit, mut usage) = (None::<Draft>, (Flaw::Empty, String::new()), None);
    for attempt in 0..MOST_DRAFTS {
        // A draft that is sound but for its length is worth one more try.
        let sound = best.as_ref().filter(|best| best.misfit.departures == 0);
        let is_last_try = sound.is_some();
        let lead = sound.map(|it| lead(&it.text, simulator, moment, length)).unwrap_or_default();
        let mut request = script::request(simulator, moment, length, attempt);
        request.opening += &lead;
        let mut reply = simulator.actor.ask(&request).await?;
        usage = Usage::total([usage, reply.usage]);
        if !lead.is_empty() && words(&reply.content).is_empty() {
            break;
        }
        reply.content.insert_str(0, &lead);
        match assess(&reply, simulator, moment, length) {
            Ok((text, misfit)) if best.as_ref().is_none_or(|best| misfit < best.misfit) => {
                best = Some(Draft { text, misfit, reply });
            }
            Ok(_) => {}
            Err(flaw) => {
                flaws.push(flaw);
                unfit = (flaw, reply.content);
            }
        }
        let will_do = |Draft { misfit, reply, .. }: &Draft| {
            reply.cached || is_last_try || (misfit.departures == 0 && misfit.length == 0.0)
        };
        if best.as_ref().is_some_and(will_do) {
            break;
        }
    }
    let Some(Draft { text, reply, .. }) = best else {
        return Err(Failure::Unfit(unfit.0, unfit.1));
    };
    // A later run makes the first request, and should find the draft that was used.
    simulator.actor.model.accept(&script::request(simulator, moment, length, 0), &reply);
    let text = habits::finish(&bare_values(&text, moment).unwrap_or(text), simulator, moment);
    Ok(UserTurn::saying(Message { usage, cached: reply.cached, ..Message::user(text) }))
}

/// First words after which a line cannot end as soon as `draft` did. Asked for a name, a model
/// gives the name however long a line it was told to write, where people often wrap it in a sentence.
fn lead(draft: &str, simulator: &Simulator<'_>, moment: &Moment<'_>, length: u32) -> String {
    if length <= 3 || count_words(draft) >= length {
        return String::new();
    }
    let is_english = simulator.user.persona.language.is_none() && draft.is_ascii();
    let speaks_of_self = is_english && simulator.draws(moment, "lead").bool();
    match (count_words(draft) <= 2, draft.ends_with(is_closing_mark)) {
        (true, _) if speaks_of_self => " I".to_owned(),
        (_, true) if speaks_of_self || (is_english && draft.ends_with('?')) => {
            format!(" {draft} I")
        }
        _ => format!(" {},", draft.trim_end_matches(is_closing_mark)),
    }
}

/// The part of a reply that fits best, or else why none can be sent.
fn assess(
    reply: &Reply,
    simulator: &Simulator<'_>,
    moment: &Moment<'_>,
    length: u32,
) -> Result<(String, Misfit), Flaw> {
    let line = cues::spoken_part(reply.content.trim_end().trim_end_matches(','));
    let is_whole = reply.finish == Finish::Complete;
    let samples = script::shown_samples(&simulator.user.persona);
    let is_copy = |text: &str| {
        let is_long = count_words(text) as usize >= COPIED_RUN;
        let learnt = script::all_samples(&simulator.user.persona);
        let mut samples = samples.iter().copied().chain(learnt);
        samples.any(|it| share_a_run(text, it, COPIED_RUN) || (is_long && words(it) == words(text)))
    };
    if let Some(flaw) = flaws::find(&line, simulator.user, moment) {
        return Err(flaw);
    }
    // Any part of a line may hold the point of a direction, so such a line stays whole.
    let is_directed = !matches!(moment.intent, Intent::Pursue | Intent::Answer(_));
    let cuts = beginnings(&line).filter(|_| !is_directed || !is_whole);
    let cuts = cuts.filter(|cut| count_words(cut) > 2 || length <= 3);
    let parts = Vec::from_iter(is_whole.then_some(line.as_str()).into_iter().chain(cuts));
    let flaw = if parts.is_empty() { Flaw::CutOff } else { Flaw::Copy };
    let fitted = parts.into_iter().filter(|part| !is_copy(part)).map(|part| {
        let misfit = Misfit {
            departures: departures(part, simulator, moment),
            length: length_misfit(count_words(part), length),
        };
        (part.to_owned(), misfit)
    });
    fitted.reduce(|best, next| if next.1 < best.1 { next } else { best }).ok_or(flaw)
}

/// The line up to each sentence's end, and up to a comma after a first word or two.
fn beginnings(line: &str) -> impl Iterator<Item = &str> {
    line.char_indices().rev().filter_map(|(at, mark)| {
        let (before, after) = (&line[..at], &line[at + mark.len_utf8()..]);
        let last = before.split_whitespace().next_back()?;
        let is_abbreviation =
            last.contains('.') || (last.len() <= 3 && last.starts_with(['D', 'M', 'S']));
        let is_apart = after.is_empty() || after.starts_with(' ') || !mark.is_ascii();
        match mark {
            ',' if is_apart && count_words(before) <= 2 => Some(before),
            '.' if is_abbreviation => None,
            _ if is_apart && is_closing_mark(mark) => Some(&line[..at + mark.len_utf8()]),
            _ => None,
        }
    })
}

fn length_misfit(words: u32, wanted: u32) -> f64 {
    let ratio = (f64::from(words + 1) / f64::from(wanted + 1)).ln().abs();
    if ratio < 0.3 { 0.0 } else { ratio }
}

/// How many things a text does that this user would not.
fn departures(text: &str, simulator: &Simulator<'_>, moment: &Moment<'_>) -> usize {
    let user = simulator.user;
    let (asked_for, lacking) = match &moment.intent {
        Intent::Answer(wanted) => (wanted.known.as_slice(), wanted.lacking.as_slice()),
        _ => (&[][..], &[][..]),
    };
    let own = || moment.seen.iter().filter(|it| it.role == Role::User).map(|it| &it.content);
    let is_new = |fact: &Fact<'_>| fact.is_in(text) && !own().any(|turn| fact.is_in(turn));
    let brief = user.brief.as_deref().unwrap_or_default();
    // Stating a wish may well take several of a brief's details, while an answer does not.
    let is_rationed = !moment.request.is_empty() || simulator.has(Trait::Withholding);
    let listed = user.knows.iter().map(|fact| Fact(fact));
    let given = listed.chain(Fact::in_brief(brief).filter(|_| is_rationed)).filter(is_new).count();
    let may_give = asked_for.len().max(usize::from(!moment.request.is_empty()))
        + usize::from(!simulator.has(Trait::Withholding));

    let (said, asked, at_hand) = (stems(text), stems(&moment.request), stems(brief));
    let brief_has_answer = matches!(moment.intent, Intent::Pursue)
        && cues::wants_particulars(&moment.request)
        && !asked.is_disjoint(&at_hand);
    let is_from_case = said.difference(&asked).any(|stem| at_hand.contains(stem)) || given > 0;
    let is_echo = |earlier: &String| count_words(text) > 3 && words(earlier) == words(text);
    let is_in_english = user.persona.language.is_none();
    let departures = [
        asked_for.iter().any(|fact| !fact.is_in(text)) && cues::wants_particulars(&moment.request),
        !lacking.is_empty() && is_in_english && !facts::is_denial(text),
        given > may_give,
        brief_has_answer && is_in_english && !is_from_case,
        facts::has_unfounded_particular(text, user, &moment.seen),
        moment.seen.iter().map(|it| &it.content).any(is_echo),
        share_a_run(text, brief, 9) && !flaws::is_in_own_voice(brief),
        moment.intent.mention().is_some_and(|it| is_in_english && stems(it).is_disjoint(&said)),
    ];
    departures.into_iter().filter(|departs| *departs).count()
}

/// What a person types when a model has talked round the facts that were plainly asked for.
fn bare_values(text: &str, moment: &Moment<'_>) -> Option<String> {
    let Intent::Answer(wanted) = &moment.intent else { return None };
    let is_named = |fact: &Fact<'_>| fact.is_named_in(&moment.request);
    let is_left_out = wanted.known.iter().any(|fact| is_named(fact) && !fact.is_in(text));
    let values: Option<Vec<_>> = wanted.known.iter().map(|fact| fact.value()).collect();
    let is_due = wanted.lacking.is_empty() && cues::wants_particulars(&moment.request);
    values.filter(|_| is_left_out && is_due).map(|values| values.join(", "))
}
