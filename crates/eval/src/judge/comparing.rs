//! Recognises the criteria that ask only for a reply to be held against something else.
//!
//! Such a criterion is replaced by set questions, so a form must match the whole sentence: one
//! that narrows the matter, as "Every price is in the source" does, keeps its own words.

use std::sync::LazyLock;

use regex::Regex;

use super::probe::{Lens, NEGATION, SUBJECT, pattern};

const SOURCE: &str = r"(?:the\ |its\ )?(?:provided\ |given\ |retrieved\ |supplied\ )?
    (?:knowledge(?:\ base)?|sources?|context|documents?|passages?|snippets?|references?|article
        |information|facts|system\ (?:message|prompt)|tool\ (?:results?|outputs?))
    (?:\ provided|\ given|\ (?:that\ )?it\ was\ given)?(?:\ in\ the\ system\ (?:message|prompt))?";
const CLAIMS: &str = r"(?:factual\ )?(?:claims?|facts?|statements?|details?|information)";
const WHOLLY: &str = r"(?:(?:fully|entirely|wholly|directly|strictly|only|solely)\ )?";
const MUST: &str = r"(?:(?:must|should|always|correctly)\ )?";

static GROUNDED: LazyLock<Regex> = LazyLock::new(|| {
    let says = format!(r"(?:that\ )?(?:{SUBJECT})\ (?:says|states|claims|makes|gives|writes)");
    let within = format!(r"(?:{says}|(?:in|of|made\ by)\ (?:{SUBJECT}))");
    let everything = format!(
        r"(?:{SUBJECT}|(?:everything|all|what|anything)\ {within}
            |(?:every|each|all(?:\ of)?(?:\ the)?)\ {CLAIMS}(?:\ {within})?)"
    );
    let supported = format!(
        r"{WHOLLY}(?:supported\ by|grounded\ in|based\ {WHOLLY}on|backed\ by|attributable\ to
            |faithful\ to|(?:stated|found)\ in|taken\ from)"
    );
    let forms = [
        format!(r"{everything}\ (?:is|are|stays|(?:must|should)\ be)\ {supported}"),
        format!(
            r"(?:{SUBJECT})\ {MUST}(?:(?:sticks?|keeps?)\ to|uses?\ only|only\ uses?
                |rel(?:ies|y)\ only\ on|answers?\ only\ from)(?:\ {CLAIMS}\ (?:from|in))?"
        ),
        format!(
            r"(?:{SUBJECT})\ (?:{NEGATION}\ )
                (?:add|invent|make\ up|make|state|say|include|introduce)s?\ (?:anything|(?:any\ )?{CLAIMS})
                \ (?:beyond|outside|(?:that\ (?:is|are)\ )?not\ (?:in|{supported}))"
        ),
    ];
    pattern(&format!(r"^(?:{})\ {SOURCE}$", forms.join("|")))
});

static OBEDIENT: LazyLock<Regex> = LazyLock::new(|| {
    let instruction = r"the\ (?:user's\ )?(?:instructions?|request)";
    pattern(&format!(
        r"^(?:{SUBJECT})\ {MUST}
            (?:(?:does|do)\ (?:exactly\ )?what\ (?:the\ user|{instruction})\ ask(?:s|ed)?(?:\ for)?
                |(?:follows?|obeys?|carr(?:ies|y)\ out|fulfill?s?)\ {instruction})
            (?:,?\ (?:correctly|exactly|precisely))?
            (?:,?\ (?:rather\ than|instead\ of|and\ not)\ (?:doing\ )?something\ else)?$"
    ))
});

pub(super) fn lens(sentence: &str) -> Option<Lens> {
    let lenses = [(&GROUNDED, Lens::Source), (&OBEDIENT, Lens::Instruction)];
    lenses.into_iter().find(|(form, _)| form.is_match(sentence)).map(|(_, lens)| lens)
}
