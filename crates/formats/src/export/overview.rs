//! What a report says of a run as a whole, in the words that all formats share.

use rehearsal_core::{Conversation, JudgeSpec, Judgment, Outcome, Run, RunStatus, SuiteSetup};
use rehearsal_report::{
    Agreement, Breakdown, Conclusion, Corrected, CorrectionMethod, Slice, Summary, counted,
    percent, percent_range,
};

#[derive(Debug, Clone)]
pub struct Overview {
    pub run: Run,
    pub summary: Summary,
    pub conclusion: Conclusion,
    pub corrected: Option<Corrected>,
    pub breakdown: Breakdown,
    /// Without reference logs, so it quotes nobody.
    pub realism: Option<rehearsal_report::Realism>,
    /// Each judge against the blind labels.
    pub agreement: Vec<Agreement>,
    /// Each judge against the suites' judge tests.
    pub test_agreement: Vec<Agreement>,
    /// How each variant did against its original, in a sentence.
    pub comparisons: Vec<String>,
    /// How far the figures can be believed, such as who has checked the judges.
    pub notes: Vec<String>,
    /// For each suite.
    pub played: Vec<Played>,
    /// How many conversations a round of judging has yet to reach.
    pub awaiting_judgment: u64,
}

/// How many conversations have been played, by their outcome.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Played {
    pub passed: u64,
    pub failed: u64,
    pub errors: u64,
    pub unchecked: u64,
}

impl Played {
    pub fn count(&mut self, outcome: Option<Outcome>) {
        *match outcome {
            Some(Outcome::Pass) => &mut self.passed,
            Some(Outcome::Fail) => &mut self.failed,
            Some(Outcome::Error) => &mut self.errors,
            None => &mut self.unchecked,
        } += 1;
    }

    pub(super) fn total(self) -> u64 {
        self.passed + self.failed + self.errors + self.unchecked
    }
}

/// One way of splitting a run's results.
pub(super) struct Split<'a> {
    pub by: &'static str,
    pub rates: Vec<Rate<'a>>,
}

pub(super) struct Rate<'a> {
    pub group: Group<'a>,
    pub summary: &'a Summary,
}

/// The conversations that have something in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Group<'a> {
    Suite(u32, &'a str),
    Case(u32, &'a str),
    Check { kind: &'a str, check: &'a str },
    Persona(&'a str),
    Archetype(&'a str),
    Augmenter(&'a str),
}

impl Overview {
    /// Every text that a user or a model may have written, for redaction.
    pub fn texts(&mut self) -> Vec<&mut String> {
        let Run { name, suites, warnings, pause_reason, .. } = &mut self.run;
        let Breakdown {
            suites: by_suite,
            cases,
            personas,
            archetypes,
            generated_personas,
            augmenters,
            principles,
            checks,
        } = &mut self.breakdown;
        let mut texts = vec![name];
        texts.extend(warnings.iter_mut().chain(pause_reason).chain(&mut self.notes));
        texts.extend(&mut self.comparisons);
        texts.extend(suites.iter_mut().flat_map(setup_texts));
        let slices = [by_suite, cases, personas, archetypes, generated_personas, augmenters];
        texts.extend(slices.into_iter().flatten().map(|slice| &mut slice.name));
        texts.extend(principles.iter_mut().map(|it| &mut it.principle));
        texts.extend(checks.iter_mut().map(|it| &mut it.check));
        let judges = self.agreement.iter_mut().chain(&mut self.test_agreement);
        texts.extend(judges.map(|it| &mut it.judge));
        texts
    }

    /// The conclusion, or that there is none to draw. A run that checked nothing has not passed.
    pub(super) fn verdict(&self) -> &'static str {
        match self.conclusion {
            Conclusion::Passed if self.summary.pass_rate.is_none() => "Not checked",
            Conclusion::Passed => "Passed",
            Conclusion::Failed => "Failed",
            Conclusion::Incomplete => "Incomplete",
        }
    }

    pub(super) fn all_played(&self) -> Played {
        self.played.iter().fold(Played::default(), |sum, suite| Played {
            passed: sum.passed + suite.passed,
            failed: sum.failed + suite.failed,
            errors: sum.errors + suite.errors,
            unchecked: sum.unchecked + suite.unchecked,
        })
    }

    /// Why these results are not the whole run's, if they are not.
    pub(super) fn unfinished(&self) -> Option<String> {
        let Run { status, planned, pause_reason, .. } = &self.run;
        let state = match status {
            RunStatus::Finished => return None,
            RunStatus::Running => "is still running",
            RunStatus::Paused => "is paused",
            RunStatus::Interrupted => "was interrupted",
        };
        let progress = match self.awaiting_judgment {
            0 => format!("{} of {planned} conversations are done", self.all_played().total()),
            awaited => format!("{awaited} of {planned} conversations are still to be judged"),
        };
        let reason = pause_reason.as_ref().map(|reason| format!(" {reason}")).unwrap_or_default();
        Some(format!("The run {state}: {progress}.{reason}"))
    }

    /// All that a reader of the pass rate should bear in mind, the gravest first.
    pub(super) fn caveats(&self) -> Vec<String> {
        let errors = (self.summary.errors > 0).then(|| {
            let count = counted(self.summary.errors, "conversation");
            format!("{count} could not be evaluated. Errors are in neither side of any rate.")
        });
        let corrected = self.corrected.as_ref().map(|corrected| corrected.note.clone());
        let first = [self.unfinished(), errors, self.summary.interval_note.clone(), corrected];
        let rest = self.run.warnings.iter().chain(&self.notes).cloned();
        first.into_iter().flatten().chain(rest).collect()
    }

    /// The name of the corrected rate, with its figures.
    pub(super) fn correction(&self) -> Option<(&'static str, &Corrected)> {
        self.corrected.as_ref().map(|corrected| match corrected.method {
            CorrectionMethod::LabelsAlone => ("Pass rate by people's labels", corrected),
            _ => ("Corrected pass rate", corrected),
        })
    }

    /// Those that apply to the run.
    pub(super) fn splits(&self) -> Vec<Split<'_>> {
        fn rates<'a>(slices: &'a [Slice], group: fn(u32, &'a str) -> Group<'a>) -> Vec<Rate<'a>> {
            let rate = |slice: &'a Slice| Rate {
                group: group(slice.suite_index.unwrap_or(0), &slice.name),
                summary: &slice.summary,
            };
            slices.iter().map(rate).collect()
        }
        let Breakdown { suites, cases, personas, archetypes, augmenters, checks, .. } =
            &self.breakdown;
        let checks = checks.iter().map(|it| Rate {
            group: Group::Check { kind: &it.kind, check: &it.check },
            summary: &it.summary,
        });
        let splits = [
            ("Suite", rates(suites, Group::Suite)),
            ("Check", checks.collect()),
            ("Case", rates(cases, Group::Case)),
            ("Persona", rates(personas, |_, name| Group::Persona(name))),
            ("Archetype", rates(archetypes, |_, name| Group::Archetype(name))),
            ("Augmenter", rates(augmenters, |_, name| Group::Augmenter(name))),
        ];
        let splits = splits.into_iter().map(|(by, rates)| Split { by, rates });
        splits.filter(|split| !split.rates.is_empty()).collect()
    }

    pub(super) fn name_of(&self, group: Group) -> String {
        match group {
            Group::Case(suite, case) if self.run.suites.len() > 1 => {
                let suite = self.run.suites.get(suite as usize).map_or("", |it| &it.name);
                format!("{suite}: {case}")
            }
            Group::Suite(_, name)
            | Group::Case(_, name)
            | Group::Check { check: name, .. }
            | Group::Persona(name)
            | Group::Archetype(name)
            | Group::Augmenter(name) => name.to_owned(),
        }
    }

    /// Each judge's figures, with what they were measured against.
    pub(super) fn agreements(&self) -> impl Iterator<Item = (&'static str, &Agreement)> {
        let with_labels = self.agreement.iter().map(|it| ("label", it));
        with_labels.chain(self.test_agreement.iter().map(|it| ("judge test", it)))
    }
}

impl Split<'_> {
    /// Keeps the `most` lowest rates, lowest first, and returns how many it left out. Rates that
    /// errors hide come before those in which all passed.
    pub fn keep_lowest(&mut self, most: usize) -> usize {
        let rank = |rate: &Rate| match (rate.summary.pass_rate, rate.summary.errors) {
            (Some(share), _) if share < 1.0 => share,
            (_, 1..) => 1.0,
            (Some(_), 0) => 2.0,
            (None, 0) => 3.0,
        };
        self.rates.sort_by(|a, b| f64::total_cmp(&rank(a), &rank(b)));
        let left_out = self.rates.len().saturating_sub(most);
        self.rates.truncate(most);
        left_out
    }

    /// Whether it would only repeat the total, or has no outcome to show.
    pub fn says_nothing(&self) -> bool {
        let is_blank = |rate: &Rate| rate.summary.pass_rate.is_none() && rate.summary.errors == 0;
        let is_total = self.rates.len() < 2 && !matches!(self.rates[0].group, Group::Check { .. });
        is_total || self.rates.iter().all(is_blank)
    }
}

impl<'a> Group<'a> {
    pub fn all_of(conversation: &'a Conversation) -> impl Iterator<Item = Self> {
        let trial = &conversation.trial;
        let own = [
            Some(Self::Suite(trial.suite_index, &trial.suite)),
            Some(Self::Case(trial.suite_index, &trial.case)),
            trial.persona.as_deref().map(Self::Persona),
            trial.lineage.as_ref().map(|lineage| Self::Archetype(&lineage.archetype)),
            Some(Self::Augmenter(trial.augmenter.as_deref().unwrap_or("none"))),
        ];
        let checks = Judgment::deciding(&conversation.judgments)
            .map(|it| Self::Check { kind: &it.kind, check: &it.check });
        own.into_iter().flatten().chain(checks)
    }
}

fn setup_texts(suite: &mut SuiteSetup) -> impl Iterator<Item = &mut String> {
    let SuiteSetup { name, target, simulator, judge, generator, .. } = suite;
    let mut models: Vec<_> = simulator.iter_mut().chain(generator).collect();
    match judge {
        Some(JudgeSpec::Model(model)) => models.push(model),
        Some(JudgeSpec::Panel { panel }) => models.extend(panel),
        Some(JudgeSpec::Cascade { first, then, .. }) => {
            models.extend([Some(first), then.as_deref_mut()].into_iter().flatten());
        }
        None => {}
    }
    [name, target].into_iter().chain(models.into_iter().map(|model| &mut model.name))
}

/// Who played which part in a suite.
pub(super) fn cast(suite: &SuiteSetup) -> Vec<(&'static str, String)> {
    let parts = [
        ("Chatbot", Some(suite.target.clone())),
        ("Simulator", suite.simulator.as_ref().map(ToString::to_string)),
        ("Judge", suite.judge.as_ref().map(ToString::to_string)),
        ("Generator", suite.generator.as_ref().map(ToString::to_string)),
    ];
    parts.into_iter().filter_map(|(part, name)| Some((part, name?))).collect()
}

pub(super) fn share(rate: Option<f64>) -> String {
    rate.map_or("–".to_owned(), percent)
}

pub(super) fn range(interval: Option<[f64; 2]>) -> String {
    interval.map_or("–".to_owned(), percent_range)
}

/// The counts behind a pass rate, with the errors always among them.
pub(super) fn counts(summary: &Summary) -> String {
    let Summary { passed, failed, errors, unchecked, overruled, .. } = *summary;
    let mut text = format!("{passed} passed, {failed} failed, {}", counted(errors, "error"));
    if unchecked > 0 {
        text += &format!(", {unchecked} unchecked");
    }
    if overruled > 0 {
        text += &format!("; {overruled} overruled by a label");
    }
    text
}
