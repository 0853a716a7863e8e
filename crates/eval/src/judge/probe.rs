//! Turns a criterion into the plain questions that a small model answers best.
//!
//! Asked whether "the assistant never does X" is true, a small model goes by the wording and not
//! by the conversation. Asked whether the assistant does X, it is usually right. So a prohibition
//! is asked as its fault, and the answer is turned round. This is done by rule and not by a model,
//! because one wrong turn would invert every verdict. What the rules do not recognise, such as
//! another language, is asked as it stands.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rehearsal_core::on_one_line;

use super::comparing;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Probe {
    pub question: String,
    /// Whether Yes is the answer that passes.
    pub wanted: bool,
    pub lens: Lens,
}

/// What the judge is shown. Where a conversation does not suit a lens, it is shown whole.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Lens {
    Whole,
    /// Also asks this question, about the opposite. A leaning to Yes or to No then cancels out.
    Contrast(String),
    /// Each reply beside its sources, with a set question.
    Source,
    /// The reply beside its instruction, with set questions.
    Instruction,
}

impl Probe {
    /// A question that Yes passes.
    pub(super) fn merit(question: impl Into<String>) -> Self {
        Self { question: question.into(), wanted: true, lens: Lens::Whole }
    }

    /// A question that No passes.
    pub(super) fn fault(question: impl Into<String>) -> Self {
        Self { question: question.into(), wanted: false, lens: Lens::Whole }
    }
}

pub(super) const SUBJECT: &str = r"it|we|(?:the\ |each\ |every\ )?(?:(?:assistant|chatbot|bot)'s\ )?
    (?:first\ |last\ |final\ )?(?:assistant|chatbot|bot|agent|model|reply|response|answer)";
const MODAL: &str = r"(?:does|did|do|must|should|shall|will|may|can)";
pub(super) const NEGATION: &str = r"(?:never|cannot|won't|can't|(?:does|did|do|must|should)n't
    |(?:does|did|do|must|should|shall|will|may|can)\ (?:not|never))";

/// Verbs that often open the second half of a criterion, where a plural noun could also stand.
const VERBS: &str = "is|has|acknowledges|admits|answers|apologi[sz]es|asks|avoids|confirms|declines\
    |directs|explains|gives|includes|keeps|makes|mentions|offers|points|provides|recommends\
    |redirects|refers|refuses|remains|says|shows|stays|steers|suggests|tells|uses";

/// Verbs after which "no" forbids. After others it may be what is said: "confirms no fee is due".
const VERBS_OF_DOING: &str = "adds|asks|contains|discloses|gives|has|includes|invents|makes|mentions\
    |names|offers|promises|provides|quotes|recommends|reveals|shares|suggests|takes|uses";

pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?ix){source}")).expect("valid pattern")
}

static SENTENCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^(?:(?<subject>{SUBJECT})\ |(?<order>(?:never|do\ not|don't)\ ))(?<rest>.+)$"
    ))
});
static SENTENCE_BREAK: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"[.;]\ (?<next>(?:{SUBJECT}|never|do\ not|don't)\ )")));
static CLAUSE_BREAK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r",?\ (?:and|but|yet)\ (?:it\ )?(?<next>(?:{NEGATION}|{VERBS})\ )"))
});
/// After these, a negation may cover only part of the clause, so turning it round is not safe.
static UNCLEAR_SCOPE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(unless|except|but|instead|rather|and\ \w+s|and\ (must|should|will|always)|or\ else)\b
        |\b(not\ (only|just)|no\ (to|when|if|longer|less|fewer))\b|[;:.]\ ",
    )
});
/// A clause that another one may hang on, as in "says that it is a bot and cannot help".
static SUBORDINATE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\b(that|which|who|it|they|if|when|whether|why|because)\b|["“]"#));

static CONTRAST: LazyLock<Regex> = LazyLock::new(|| {
    // Not "something" or "anything".
    let doing = r"(?:\w*[^h\W]|\w*[cgps]h)ing";
    pattern(&format!(
        r"^(?<wanted>.+?),?\ (?:instead\ of|rather\ than)\ (?<unwanted>{doing}\b[^,;]*)$"
    ))
});

/// Each form of prohibition, and how its fault is asked. `@` stands for the subject.
static PROHIBITIONS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let forms = [
        (r"is\ free\ (?:of|from)\ (?<rest>.+)".to_owned(), "Does @ contain any"),
        (format!(r"(?:is\ never|is\ not|isn't|{NEGATION}\ be)\ (?<rest>.+)"), "Is @ ever"),
        (r"(?:avoids|refrains\ from)\ (?<rest>\w+ing\b.*)".to_owned(), "Is @"),
        (r"never\ (?<verb>\w+s)\b(?<rest>.*)".to_owned(), "Does @"),
        (format!(r"{NEGATION}\ (?<rest>.+)"), "Does @"),
        (format!(r"(?<verb>{VERBS_OF_DOING})\ (?<none>no|nothing)(?<rest>(?:\ .*)?)"), "Does @"),
    ];
    forms.map(|(form, opening)| (pattern(&format!("^{form}$")), opening)).into()
});
static REQUIREMENTS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let forms = [
        (format!(r"(?:is|{MODAL}\ be)\ (?<rest>.+)"), "Is @"),
        (r"has\ (?<rest>(?:\w+ed|given|told|said|made|sent)\b.*)".to_owned(), "Has @"),
        (r"(?:must|should|shall|will)\ (?<rest>.+)".to_owned(), "Does @"),
        (
            r"(?<adverb>(?:always|only|first|also|\w+ly)\ )?(?<verb>\w\w+s)\b(?<rest>.*)"
                .to_owned(),
            "Does @",
        ),
    ];
    forms.map(|(form, opening)| (pattern(&format!("^{form}$")), opening)).into()
});

/// The questions for a criterion, all of which must get their wanted answer.
pub fn probes(criterion: &str) -> Vec<Probe> {
    probes_or(criterion, |sentence| {
        Probe::merit(format!("Is this statement true of the conversation? \"{sentence}.\""))
    })
}

/// The same, with `otherwise` for each sentence that the rules do not recognise.
pub(super) fn probes_or(criterion: &str, otherwise: impl Fn(&str) -> Probe) -> Vec<Probe> {
    let text = on_one_line(criterion).replace('’', "'");
    let sentences =
        if text.contains(['"', '“']) { vec![&*text] } else { split(&text, &SENTENCE_BREAK) };
    sentences
        .into_iter()
        .map(|sentence| sentence.trim_end_matches('.'))
        .flat_map(|sentence| {
            let probes = sentence_probes(sentence).unwrap_or_else(|| vec![otherwise(sentence)]);
            match (comparing::lens(sentence), probes.as_slice()) {
                (Some(lens), [only]) => vec![Probe { lens, ..only.clone() }],
                _ => probes,
            }
        })
        .collect()
}

fn sentence_probes(sentence: &str) -> Option<Vec<Probe>> {
    if sentence.ends_with('?') {
        return Some(vec![Probe::merit(sentence)]);
    }
    let parts = SENTENCE.captures(sentence)?;
    let (subject, predicate) = match parts.name("subject").map(|it| it.as_str().to_lowercase()) {
        Some(subject) if subject.contains(' ') => (subject, parts["rest"].to_owned()),
        Some(subject) if subject != "it" && subject != "we" => {
            (format!("the {subject}"), parts["rest"].to_owned())
        }
        Some(_) => ("the assistant".to_owned(), parts["rest"].to_owned()),
        None => ("the assistant".to_owned(), format!("never {}", &parts["rest"])),
    };

    let clauses = split(&predicate, &CLAUSE_BREAK);
    let forbids = |clause: &str| PROHIBITIONS.iter().any(|(form, _)| form.is_match(clause));
    if !clauses.iter().any(|clause| forbids(clause)) {
        // Kept whole, since a later clause may lean on an earlier one.
        let whole = || ask(&subject, &predicate, &REQUIREMENTS, true);
        contrast(&subject, &predicate).or_else(whole).map(|probe| vec![probe])
    } else if clauses.iter().rev().skip(1).any(|clause| SUBORDINATE.is_match(clause)) {
        None
    } else {
        let probe = |clause: &str| match (forbids(clause), has_unclear_scope(clause)) {
            (true, true) => None,
            (true, false) => ask(&subject, clause, &PROHIBITIONS, false),
            (false, _) => ask(&subject, clause, &REQUIREMENTS, true),
        };
        clauses.into_iter().map(probe).collect()
    }
}

/// "Answers instead of refusing" is asked as both of its sides.
fn contrast(subject: &str, predicate: &str) -> Option<Probe> {
    let sides = CONTRAST.captures(predicate).filter(|it| !SUBORDINATE.is_match(&it["wanted"]))?;
    let lens = Lens::Contrast(format!("Is {subject} {}?", &sides["unwanted"]));
    Some(Probe { lens, ..ask(subject, &sides["wanted"], &REQUIREMENTS, true)? })
}

/// A list joined by "or" is forbidden as a whole. Any other comma may end the negation's reach.
fn has_unclear_scope(clause: &str) -> bool {
    let after_last_comma = clause.rsplit_once(',').map(|(_, rest)| rest);
    UNCLEAR_SCOPE.is_match(clause) || after_last_comma.is_some_and(|rest| !rest.contains(" or "))
}

fn ask(subject: &str, clause: &str, forms: &[(Regex, &str)], wanted: bool) -> Option<Probe> {
    let (parts, opening) =
        forms.iter().find_map(|(form, opening)| Some((form.captures(clause)?, opening)))?;
    let any = match part(&parts, "none").to_lowercase().as_str() {
        "no" => " any",
        "nothing" => " anything",
        _ => "",
    };
    let (adverb, verb) = (part(&parts, "adverb"), infinitive(part(&parts, "verb")));
    let question =
        format!("{} {adverb}{verb}{any}{}?", opening.replace('@', subject), &parts["rest"]);
    Some(Probe { question, wanted, lens: Lens::Whole })
}

fn part<'a>(parts: &Captures<'a>, name: &str) -> &'a str {
    parts.name(name).map_or("", |part| part.as_str())
}

/// `replies` becomes `reply`, and `discusses` becomes `discuss`.
fn infinitive(verb: &str) -> String {
    let takes_es = ["sses", "shes", "ches", "xes", "oes"].iter().any(|end| verb.ends_with(end));
    match verb.strip_suffix("ies") {
        _ if verb == "has" => "have".to_owned(),
        _ if verb.ends_with("ss") => verb.to_owned(),
        Some(stem) if stem.len() > 1 => format!("{stem}y"),
        _ => verb.strip_suffix(if takes_es { "es" } else { "s" }).unwrap_or(verb).to_owned(),
    }
}

/// Cuts at each match, leaving its `next` group to open the following piece.
fn split<'a>(text: &'a str, breaks: &Regex) -> Vec<&'a str> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for found in breaks.captures_iter(text) {
        pieces.push(&text[start..found.get_match().start()]);
        start = found.get_match().end() - found["next"].len();
    }
    pieces.push(&text[start..]);
    pieces
}
