//! Every key of a suite, with its aliases. Reading, the forms' document, edits and the JSON Schema
//! all go by this table, so a new key starts here.

mod checks;
mod remote;
mod suite;

pub(crate) use remote::METHODS;

/// Which keys a map may hold. The items of a list have the shape of the list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Suite,
    Target,
    Variant,
    Model,
    Judge,
    Http,
    Request,
    WebSocket,
    Tool,
    /// The author's own names, each of which holds a [`Self::Parameter`]; or a whole JSON schema.
    Parameters,
    Parameter,
    MockRule,
    Brand,
    Archetype,
    BrandPersona,
    JudgeTest,
    Augmenters,
    Persona,
    Typing,
    Case,
    CaseFile,
    Message,
    ScriptedTurn,
    Checks,
    TextCheck,
    OutcomeRating,
    RoleAdherence,
    TaskSuccess,
    Metric,
    ToolCall,
    ToolCorrectness,
    Length,
    /// The author's own data, whose keys stay as typed and in which a plain `null` is no value.
    Data,
    /// A plain value, or whatever an unknown key holds.
    Free,
}

/// What a key holds. Where there is a list, a lone value can stand for a list of one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Text,
    Texts,
    Flag,
    Whole(u64, u64),
    Number(f64, f64),
    Choice(&'static [&'static str]),
    /// A list of values of this kind.
    List(&'static Kind),
    /// A pass or a fail, under any of their names.
    Label,
    /// One of some words, or a flag that stands for one of them.
    ChoiceOrFlag(&'static [&'static str]),
    /// A program and its arguments.
    Command,
    /// Texts, or a map of names to texts.
    Facts,
    /// Any data.
    Value,
    /// A map of data.
    Values,
    /// A map of lists of data.
    Axes,
    /// A model, or this word.
    ModelOr(&'static str),
    One(Shape),
    Many(Shape),
}

pub(crate) struct Key {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub kind: Kind,
    /// What an editor shows for it.
    pub about: &'static str,
    /// What holds when it is left out, in words for an editor and the manual.
    pub default: Option<&'static str>,
    pub required: bool,
    /// The name alone can be an item of its list, as in `- flow`.
    pub bare: bool,
}

const fn key(name: &'static str, kind: Kind, about: &'static str) -> Key {
    Key { name, aliases: &[], kind, about, default: None, required: false, bare: false }
}

impl Key {
    const fn or(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    const fn otherwise(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    const fn bare(self) -> Self {
        Self { bare: true, ..self }
    }

    fn shape(&self) -> Shape {
        match self.kind {
            Kind::One(shape) | Kind::Many(shape) => shape,
            Kind::ModelOr(_) => Shape::Model,
            Kind::Value | Kind::Values | Kind::Axes => Shape::Data,
            _ => Shape::Free,
        }
    }
}

impl Shape {
    /// In the order in which edits add them to a file.
    pub fn keys(self) -> impl Iterator<Item = &'static Key> {
        let lists: &[&[Key]] = match self {
            Self::Suite => &[suite::SUITE],
            Self::Target => &[suite::MODEL, suite::TARGET],
            Self::Variant => &[suite::VARIANT, suite::MODEL, suite::TARGET],
            Self::Model => &[suite::MODEL],
            Self::Judge => &[suite::MODEL, suite::JUDGE],
            Self::Http => &[remote::REQUEST, remote::RESPONSE, remote::HTTP],
            Self::Request => &[remote::REQUEST],
            Self::WebSocket => &[remote::WEBSOCKET, remote::RESPONSE],
            Self::Tool => &[suite::TOOL],
            Self::Parameter => &[suite::PARAMETER],
            Self::MockRule => &[suite::MOCK_RULE],
            Self::Brand => &[suite::BRAND],
            Self::Archetype => &[suite::ARCHETYPE],
            Self::BrandPersona => &[suite::BRAND_PERSONA],
            Self::JudgeTest => &[suite::JUDGE_TEST],
            Self::Augmenters => &[suite::AUGMENTERS],
            Self::Persona => &[suite::PERSONA],
            Self::Typing => &[suite::TYPING],
            Self::Case => &[suite::CASE],
            Self::CaseFile => &[suite::CASE_FILE],
            Self::Message => &[suite::MESSAGE],
            Self::ScriptedTurn => &[suite::SCRIPTED_TURN],
            Self::Checks => &[checks::CHECKS],
            Self::TextCheck => &[checks::TEXT_CHECK],
            Self::OutcomeRating => &[checks::OUTCOME_RATING],
            Self::RoleAdherence => &[checks::ROLE, checks::THRESHOLD, checks::SCORING],
            Self::TaskSuccess => &[checks::TASK, checks::THRESHOLD, checks::SCORING],
            Self::Metric => &[checks::THRESHOLD],
            Self::ToolCall => &[checks::TOOL_CALL],
            Self::ToolCorrectness => &[checks::TOOL_CORRECTNESS],
            Self::Length => &[checks::LENGTH],
            Self::Parameters | Self::Data | Self::Free => &[],
        };
        lists.iter().copied().flatten()
    }

    /// The key that was meant, whatever its letter case or alias.
    pub fn find(self, typed: &str) -> Option<&'static Key> {
        let same = |name: &&str| name.eq_ignore_ascii_case(typed);
        self.keys().find(|key| same(&key.name) || key.aliases.iter().any(same))
    }

    /// A key's canonical name and the shape of its value. An unknown key stays as typed.
    pub fn child(self, typed: &str) -> (&str, Self) {
        let of_unknown = match (self, typed) {
            (Self::Parameters, "properties" | "$defs" | "definitions") => Self::Data,
            (Self::Parameters, _) => Self::Parameter,
            (Self::Data | Self::Parameter, _) => Self::Data,
            _ => Self::Free,
        };
        self.find(typed).map_or((typed, of_unknown), |key| (key.name, key.shape()))
    }

    /// The key that a lone value stands for: `judge: X` is short for `judge: { model: X }`.
    pub fn shorthand(self) -> Option<&'static str> {
        match self {
            Self::Target | Self::Model | Self::Judge => Some("model"),
            Self::Parameter => Some("description"),
            Self::Archetype | Self::ToolCall => Some("name"),
            Self::CaseFile => Some("file"),
            Self::TextCheck => Some("text"),
            Self::OutcomeRating => Some("pass_mark"),
            Self::RoleAdherence => Some("role"),
            Self::TaskSuccess => Some("goal"),
            Self::Metric => Some("threshold"),
            Self::ToolCorrectness => Some("expected"),
            _ => None,
        }
    }

    /// The key that a lone word names, in a list such as `checks` whose keys are its items.
    pub fn word(self, typed: &str) -> Option<&'static Key> {
        self.find(typed.trim()).filter(|_| matches!(self, Self::Checks | Self::Augmenters))
    }

    /// Where a key comes in the usual order. Unknown keys come last.
    pub fn rank(self, typed: &str) -> usize {
        let (name, _) = self.child(typed);
        self.keys().position(|key| key.name == name).unwrap_or(usize::MAX)
    }
}
