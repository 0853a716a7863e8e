//! What must hold in a conversation: the checks of the suite, of a case and of a judge test.

mod judged;
mod replies;
mod tool_use;

use std::collections::{HashMap, HashSet};

use rehearsal_core::{Brand, Check};

use super::reader::{Field, Fields, Reader};
use super::tools::Toolbox;
use crate::keys::Shape;

const EXAMPLE: &str = "\"contains: refund\" (a statement for the judge goes under \"criteria\")";

/// The suite's own checks, which every case starts from.
pub struct Checks<'a> {
    /// A role or an outcome that is left to each case is empty here.
    shared: Found<'a>,
    role: Option<String>,
    toolbox: &'a Toolbox<'a>,
    /// Compiling a pattern is slow, and cases often repeat one.
    valid_patterns: HashSet<String>,
    /// Whether some of them have mistakes, so that a broken one is not also reported as none.
    broken: bool,
}

type Found<'a> = Vec<(Field<'a>, Check)>;

impl<'a> Checks<'a> {
    pub fn read(
        reader: &mut Reader,
        suite: &Fields<'a>,
        brand: Option<&Brand>,
        toolbox: &'a Toolbox<'a>,
    ) -> Self {
        let errors = reader.errors();
        let role = reader.trimmed(suite, "role");
        let valid_patterns = HashSet::new();
        let mut checks = Self { shared: Vec::new(), role, toolbox, valid_patterns, broken: false };
        let mut found = Found::from_iter(suite.get("brand").zip(brand).map(|(field, brand)| {
            let (company, principles) = (brand.company.clone(), brand.principles.clone());
            (field.clone(), Check::Brand { company, principles })
        }));
        found.extend(checks.own(reader, suite));
        checks.shared = distinct(reader, found, 0);
        checks.broken = reader.errors() > errors;
        checks
    }

    /// The suite's checks, then the case's own.
    pub fn of_case(
        &mut self,
        reader: &mut Reader,
        case: &Field<'a>,
        fields: &Fields<'a>,
        name: &str,
    ) -> Vec<Check> {
        let errors = reader.errors();
        let role = reader.trimmed(fields, "role");
        let mut found = self.shared.clone();
        found.extend(self.own(reader, fields));
        if found.is_empty() && !self.broken && reader.errors() == errors {
            let message = "nothing is checked in this case, so it can neither pass nor fail; add \
                           \"criteria\", \"expected_outcome\" or \"checks\"";
            reader.warn(&case.missing("criteria"), message);
        }
        let is_adherence = |(_, check): &(_, Check)| matches!(check, Check::RoleAdherence { .. });
        if let Some(field) = fields.filled("role").filter(|_| !found.iter().any(is_adherence))
            && reader.errors() == errors
        {
            reader.warn(field, "nothing checks this role; add \"role_adherence\" to \"checks\"");
        }

        let outcome = fields.get("expected_outcome").and_then(|it| it.node.text()).map(str::trim);
        let role = role.as_deref().or(self.role.as_deref());
        for (index, (field, check)) in found.iter_mut().enumerate() {
            let Err((key, cure)) = complete(check, role, outcome) else { continue };
            if fields.get(key).is_none() {
                let place = if index < self.shared.len() { &case.missing(key) } else { &*field };
                let kind = check.kind();
                reader.error(place, format!("case \"{name}\" has no {key} for \"{kind}\"; {cure}"));
            }
        }
        let checks = distinct(reader, found, self.shared.len()).into_iter();
        let mut checks: Vec<_> = checks.map(|(_, check)| check).collect();
        let rates_it = |check: &Check| match check {
            Check::OutcomeRating { outcome: rated, .. } => Some(&**rated) == outcome,
            _ => false,
        };
        if checks.iter().any(rates_it) {
            checks.retain(|check| !matches!(check, Check::ExpectedOutcome { .. }));
        }
        checks
    }

    /// A judge test's own criteria, or else those of the suite's checks that a judge can grade
    /// without a case.
    pub fn of_judge_test(&self, reader: &mut Reader, test: &Field, fields: &Fields) -> Vec<Check> {
        if !fields.items("criteria").is_empty() {
            let own = criteria(reader, fields);
            return distinct(reader, own, 0).into_iter().map(|(_, check)| check).collect();
        }
        let judged = self.shared.iter().map(|(_, check)| check).filter(|it| it.needs_judge());
        let completed =
            |mut check| complete(&mut check, self.role.as_deref(), None).is_ok().then_some(check);
        let checks: Vec<_> = judged.cloned().filter_map(completed).collect();
        if checks.is_empty() && !self.broken {
            let message = "there is nothing to judge this test by; give it \"criteria\", or give \
                           the suite \"criteria\" or a \"brand\"";
            reader.error(&test.missing("criteria"), message);
        }
        checks
    }

    fn own(&mut self, reader: &mut Reader, owner: &Fields<'a>) -> Found<'a> {
        let mut found = criteria(reader, owner);
        if let Some(field) = owner.get("expected_outcome").cloned() {
            add(reader, &mut found, field, |text| Check::ExpectedOutcome {
                text: text.trim().into(),
            });
        }
        for item in owner.items("checks") {
            for named in reader.named(&item, Shape::Checks, EXAMPLE) {
                let (kind, field) = (named.key.name, &named.field);
                if named.key.bare {
                    found.extend(judged::read(reader, &named).map(|check| (field.clone(), check)));
                } else if kind.starts_with("tool_") {
                    tool_use::read(reader, &mut found, kind, field, self.toolbox);
                } else {
                    replies::read(reader, &mut found, kind, field, &mut self.valid_patterns);
                }
            }
        }
        found
    }
}

fn criteria<'a>(reader: &mut Reader, owner: &Fields<'a>) -> Found<'a> {
    let mut found = Found::new();
    reader.warn_of_split_sentence(owner, "criteria");
    for field in owner.items("criteria") {
        add(reader, &mut found, field, |text| Check::Criterion { text: text.trim().into() });
    }
    found
}

/// Fills in what a check leaves to its case. The error is the key that is missing, and the cure.
fn complete(
    check: &mut Check,
    role: Option<&str>,
    outcome: Option<&str>,
) -> Result<(), (&'static str, &'static str)> {
    match check {
        Check::RoleAdherence { role: own, .. } if own.is_empty() => {
            *own = role.ok_or(("role", "give the check, the case or the suite a \"role\""))?.into();
        }
        Check::OutcomeRating { outcome: own, .. } if own.is_empty() => {
            let cure = "add one, or give the check its own \"outcome\"";
            *own = outcome.ok_or(("expected_outcome", cure))?.into();
        }
        _ => {}
    }
    Ok(())
}

/// Reports know a check by its label, so two checks may not share one. The first `inherited` are
/// the suite's, whose settings a case may replace.
fn distinct<'a>(reader: &mut Reader, found: Found<'a>, inherited: usize) -> Found<'a> {
    let mut kept = Found::new();
    let mut by_label = HashMap::new();
    for (index, (field, check)) in found.into_iter().enumerate() {
        let is_own = index >= inherited;
        let (place, was_own) = by_label.entry(check.label()).or_insert((kept.len(), is_own));
        match kept.get_mut(*place) {
            None => kept.push((field, check)),
            Some((_, first)) if *first == check || first.kind() != check.kind() => {
                reader.warn(&field, "this check is already given, and runs once; remove the copy");
            }
            Some(first) if is_own && !*was_own => (*first, *was_own) = ((field, check), true),
            Some(_) => {
                reader.error(&field, "this check is already given with other settings; keep one");
            }
        }
    }
    kept
}

/// Adds the check that is made from the text in a field.
fn add<'a>(
    reader: &mut Reader,
    found: &mut Found<'a>,
    field: Field<'a>,
    check: impl FnOnce(&str) -> Check,
) {
    if let Some(text) = reader.text(&field) {
        found.push((field, check(text)));
    }
}
