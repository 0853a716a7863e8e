//! Every key of a suite, with its aliases. Reading, the forms' document and edits all go by this
//! table, so a new key starts here.

/// Which keys a map may hold. The items of a list have the shape of the list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Suite,
    Target,
    Model,
    Persona,
    Case,
    Message,
    Checks,
    TextCheck,
    /// A plain value, or the author's own data, whose keys stay as typed.
    Free,
}

pub(crate) struct Key {
    pub name: &'static str,
    aliases: &'static [&'static str],
    shape: Shape,
}

const fn key(name: &'static str) -> Key {
    Key { name, aliases: &[], shape: Shape::Free }
}

impl Key {
    const fn or(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    const fn holding(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }
}

// Each list is in the order in which edits add its keys to a file.

const SUITE: &[Key] = &[
    key("version"),
    key("name"),
    key("description"),
    key("target").holding(Shape::Target),
    key("simulator").holding(Shape::Model),
    key("judge").holding(Shape::Model),
    key("trials"),
    key("concurrency"),
    key("min_pass_rate"),
    key("seed"),
    key("explain"),
    key("variables"),
    key("personas").holding(Shape::Persona),
    key("criteria"),
    key("checks").holding(Shape::Checks),
    key("cases").holding(Shape::Case),
];

const MODEL: &[Key] = &[
    key("model").holding(Shape::Model),
    key("base_url"),
    key("api_key_env"),
    key("temperature"),
    key("top_p"),
    key("max_tokens"),
    key("reasoning_effort"),
    key("timeout"),
];

/// What a target holds besides the keys of a model.
const TARGET: &[Key] = &[key("system")];

const PERSONA: &[Key] = &[key("name"), key("goal"), key("style")];

const CASE: &[Key] = &[
    key("name").or(&["test_name"]),
    key("variables"),
    key("history").holding(Shape::Message),
    key("input").or(&["scenario"]),
    key("inputs"),
    key("user").or(&["user_context", "user_profile"]),
    key("persona"),
    key("max_turns"),
    key("criteria"),
    key("expected_outcome"),
    key("checks").holding(Shape::Checks),
];

const MESSAGE: &[Key] = &[key("role"), key("content")];

const CHECKS: &[Key] = &[
    key("contains").holding(Shape::TextCheck),
    key("not_contains").holding(Shape::TextCheck),
    key("regex"),
];

const TEXT_CHECK: &[Key] = &[key("text"), key("ignore_case")];

impl Shape {
    pub fn keys(self) -> impl Iterator<Item = &'static Key> {
        let own = match self {
            Self::Suite => SUITE,
            Self::Target | Self::Model => MODEL,
            Self::Persona => PERSONA,
            Self::Case => CASE,
            Self::Message => MESSAGE,
            Self::Checks => CHECKS,
            Self::TextCheck => TEXT_CHECK,
            Self::Free => &[],
        };
        own.iter().chain(if self == Self::Target { TARGET } else { &[] })
    }

    /// The key that was meant, whatever its letter case or alias.
    pub fn find(self, typed: &str) -> Option<&'static Key> {
        let same = |name: &&str| name.eq_ignore_ascii_case(typed);
        self.keys().find(|key| same(&key.name) || key.aliases.iter().any(same))
    }

    /// A key's canonical name and the shape of its value. An unknown key stays as typed.
    pub fn child(self, typed: &str) -> (&str, Self) {
        self.find(typed).map_or((typed, Self::Free), |key| (key.name, key.shape))
    }

    /// The key that a lone text stands for: `judge: X` is short for `judge: { model: X }`.
    pub fn shorthand(self) -> Option<&'static str> {
        match self {
            Self::Target | Self::Model => Some("model"),
            Self::TextCheck => Some("text"),
            _ => None,
        }
    }

    /// Where a key comes in the usual order. Unknown keys come last.
    pub fn rank(self, typed: &str) -> usize {
        let (name, _) = self.child(typed);
        self.keys().position(|key| key.name == name).unwrap_or(usize::MAX)
    }
}
