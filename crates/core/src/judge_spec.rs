//! Who grades: one model, or several that come to one verdict between them.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Judgment, ModelSpec};

/// How a cascade's second judge is written when it is a person.
pub const PERSON: &str = "person";

/// One model is stored as its bare [`ModelSpec`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(untagged)]
pub enum JudgeSpec {
    Model(ModelSpec),
    /// Every member votes, and the majority decides.
    Panel {
        panel: Vec<ModelSpec>,
    },
    /// A local judge decides what it is sure of, and hands on the rest.
    Cascade {
        first: ModelSpec,
        /// With none, the rest awaits a person's label.
        then: Option<Box<ModelSpec>>,
        #[serde(default)]
        #[ts(as = "Option<Band>", optional)]
        uncertain: Band,
    },
}

/// The probabilities of a pass that count as uncertain, both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
pub struct Band {
    pub from: f64,
    pub to: f64,
}

/// What a judgment is to the panel or cascade that it came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Teamwork {
    /// A member's own verdict, which decides nothing by itself.
    Vote,
    /// A panel's verdict.
    Majority,
    /// A cascade's verdict, of which its first judge was sure.
    Kept,
    /// A cascade's verdict, from its second judge.
    HandedOn,
    /// A cascade's error, which stands until a person gives a label.
    AwaitsLabel,
}

impl JudgeSpec {
    /// Every model that may be asked, in order.
    pub fn members(&self) -> Vec<&ModelSpec> {
        match self {
            Self::Model(model) => vec![model],
            Self::Panel { panel } => panel.iter().collect(),
            Self::Cascade { first, then, .. } => {
                [first].into_iter().chain(then.as_deref()).collect()
            }
        }
    }

    pub fn members_mut(&mut self) -> Vec<&mut ModelSpec> {
        match self {
            Self::Model(model) => vec![model],
            Self::Panel { panel } => panel.iter_mut().collect(),
            Self::Cascade { first, then, .. } => {
                [first].into_iter().chain(then.as_deref_mut()).collect()
            }
        }
    }

    /// Whether it is a panel or a cascade.
    pub fn is_team(&self) -> bool {
        !matches!(self, Self::Model(_))
    }

    pub fn is_local(&self) -> bool {
        self.members().iter().all(|member| member.provider.is_local())
    }

    /// Has each member that names no server use that of its namesake in `known`, or else of the
    /// first there that has the same provider.
    pub fn share_servers(&mut self, known: &[&ModelSpec]) {
        for member in self.members_mut() {
            let kin = || known.iter().filter(|it| it.provider == member.provider);
            if let Some(other) = kin().find(|it| it.name == member.name).or_else(|| kin().next()) {
                member.share_server(other);
            }
        }
    }

    pub fn validate(&self) -> Result<(), String> {
        let names: Vec<_> = self.members().iter().map(ToString::to_string).collect();
        // Judgments are stored by their judge's name, so one vote would supersede the other.
        if let Some((_, twice)) = (0..).zip(&names).find(|(at, name)| names[..*at].contains(name)) {
            return Err(format!("{twice} is named twice, but has one vote; name different models"));
        }
        match self {
            Self::Panel { panel } if panel.len() < 2 => {
                Err("a panel needs several judges; name at least two, and better three".to_owned())
            }
            Self::Cascade { first, .. } if !first.provider.is_local() => Err(format!(
                "{first} cannot say how sure it is, so it cannot come first in a cascade; start \
                 with a local or a taught judge"
            )),
            Self::Cascade { uncertain, .. } => uncertain.validate(),
            _ => Ok(()),
        }
    }

    /// What a reader of its verdicts should know.
    pub fn caveat(&self) -> Option<String> {
        let Self::Panel { panel } = self else { return None };
        panel.len().is_multiple_of(2).then(|| {
            let size = panel.len();
            format!("A panel of {size} can tie, and a tie is an error. An odd number cannot tie.")
        })
    }
}

impl From<ModelSpec> for JudgeSpec {
    fn from(model: ModelSpec) -> Self {
        Self::Model(model)
    }
}

/// The name that its verdicts carry.
impl fmt::Display for JudgeSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.members().iter().map(ToString::to_string).collect();
        let names = names.join(", ");
        match self {
            Self::Model(_) => f.write_str(&names),
            Self::Panel { .. } => write!(f, "panel({names})"),
            Self::Cascade { then: Some(_), .. } => write!(f, "cascade({names})"),
            Self::Cascade { then: None, .. } => write!(f, "cascade({names}, {PERSON})"),
        }
    }
}

impl Judgment {
    /// The members' votes behind a panel's or a cascade's judgment.
    pub fn votes<'a>(&'a self, standing: &'a [Self]) -> impl Iterator<Item = &'a Self> {
        let place = |it: &'a Self| (&it.check, &it.kind, it.round);
        let is_teams = self.teamwork.is_some() && !self.is_vote();
        standing.iter().filter(move |it| is_teams && it.is_vote() && place(it) == place(self))
    }
}

impl Default for Band {
    fn default() -> Self {
        Self { from: 0.1, to: 0.9 }
    }
}

impl Band {
    pub fn contains(self, probability: f64) -> bool {
        (self.from..=self.to).contains(&probability)
    }

    /// A band that left out one half would trust the least certain verdicts of all.
    fn validate(self) -> Result<(), String> {
        let Self { from, to } = self;
        match (0.0..=0.5).contains(&from) && (0.5..=1.0).contains(&to) {
            true => Ok(()),
            false => Err(format!(
                "the uncertain probabilities cannot run from {from} to {to}; start between 0 and \
                 0.5, and end between 0.5 and 1"
            )),
        }
    }
}
