//! The flags that name judges, and join them into a panel or a cascade.

use clap::Args;
use rehearsal_app::{Error, Result};
use rehearsal_core::{Band, JudgeSpec, ModelSpec, PERSON};

#[derive(Args)]
pub struct JudgeFlags {
    /// A model that grades; repeat it for several
    #[arg(long = "judge", value_name = "MODEL")]
    judges: Vec<ModelSpec>,
    /// Have the majority of the judges decide
    #[arg(long, requires = "judges", conflicts_with = "then")]
    panel: bool,
    /// Hand on what a local judge is unsure of, to this model or to `person`
    #[arg(long, value_name = "MODEL|person", requires = "judges", value_parser = second)]
    then: Option<Second>,
    /// The probabilities of a pass that are handed on, if not 0.1-0.9
    #[arg(long, value_name = "FROM-TO", requires = "then", value_parser = band)]
    uncertain: Option<Band>,
}

/// With no model, a person.
#[derive(Clone)]
struct Second(Option<Box<ModelSpec>>);

impl JudgeFlags {
    pub fn all(&self) -> Result<Vec<JudgeSpec>> {
        match (&self.then, &self.judges[..]) {
            (Some(Second(then)), [first]) => Ok(vec![JudgeSpec::Cascade {
                first: first.clone(),
                then: then.clone(),
                uncertain: self.uncertain.unwrap_or_default(),
            }]),
            (Some(_), _) => Err(Error::input("--then follows one judge; give --judge once")),
            (None, judges) if self.panel => Ok(vec![JudgeSpec::Panel { panel: judges.to_vec() }]),
            (None, judges) => Ok(judges.iter().cloned().map(JudgeSpec::Model).collect()),
        }
    }

    pub fn at_most_one(&self) -> Result<Option<JudgeSpec>> {
        match self.all()? {
            several if several.len() > 1 => Err(Error::input(
                "a run has one judge; add --panel to have the majority of these decide, or add \
                 the others afterwards with `rehearsal judge`",
            )),
            mut one => Ok(one.pop()),
        }
    }
}

fn second(text: &str) -> Result<Second, String> {
    match text.trim() {
        word if word.eq_ignore_ascii_case(PERSON) => Ok(Second(None)),
        word if !word.contains(':') => Err(format!("write {PERSON}, or a model as PROVIDER:NAME")),
        model => Ok(Second(Some(Box::new(model.parse()?)))),
    }
}

fn band(text: &str) -> Result<Band, &'static str> {
    let number = |part: &str| part.trim().parse().ok();
    let ends = text.split_once('-').and_then(|(from, to)| number(from).zip(number(to)));
    ends.map(|(from, to)| Band { from, to }).ok_or("write two probabilities, such as 0.2-0.8")
}
