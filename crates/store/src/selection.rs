//! Picks conversations as lists of their numbers. One pass then gives both a page and the total, and
//! no filter is tried again for each row of another.

use rehearsal_core::RunId;
use rusqlite::{Connection, Params, ToSql, params_from_iter};

use crate::columns::Word;
use crate::{OutcomeFilter, Page, Result};

/// In rising order, each once.
pub(crate) type Numbers = Vec<i64>;

/// What the rows of finished conversations must all satisfy.
#[derive(Default)]
pub(crate) struct Conditions<'a> {
    tests: Vec<&'static str>,
    values: Vec<Box<dyn ToSql + 'a>>,
}

impl<'a> Conditions<'a> {
    pub fn of_run(run: Option<&'a RunId>) -> Self {
        let mut conditions = Self::default();
        conditions.add("run = (SELECT number FROM runs WHERE id = ?)", run.map(|run| &run.0));
        conditions
    }

    /// The test has one `?`, and is left out if there is no value for it.
    pub fn add(&mut self, test: &'static str, value: Option<impl ToSql + 'a>) {
        if let Some(value) = value {
            self.tests.push(test);
            self.values.push(Box::new(value));
        }
    }

    pub fn add_outcome(&mut self, outcome: Option<OutcomeFilter>) {
        match outcome {
            Some(OutcomeFilter::Overruled) => self.tests.push("overruled"),
            _ => self.add("ifnull(outcome, 'unchecked') = ?", outcome.map(Word)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.tests.is_empty()
    }

    pub fn find(&self, db: &Connection) -> Result<Numbers> {
        let select = format!("SELECT number {}", self.source());
        numbers(db, &select, params_from_iter(&self.values))
    }

    /// Those that are also `among` these, or whose names or preview hold the text.
    pub fn find_either(&self, db: &Connection, among: &[i64], text: &str) -> Result<Numbers> {
        let mut query = db.prepare(&format!(
            "SELECT number, case_name, persona, preview {} ORDER BY number",
            self.source()
        ))?;
        let (text, mut line, mut found) = (text.to_lowercase(), String::new(), Vec::new());
        let mut rows = query.query(params_from_iter(&self.values))?;
        while let Some(row) = rows.next()? {
            let number = row.get(0)?;
            if among.binary_search(&number).is_err() {
                line.clear();
                for column in 1..=3 {
                    line.extend(row.get_ref(column)?.as_str().into_iter().flat_map(|it| [it, " "]));
                }
                if !line.to_lowercase().contains(&text) {
                    continue;
                }
            }
            found.push(number);
        }
        Ok(found)
    }

    fn source(&self) -> String {
        let tests = self.tests.iter().flat_map(|test| [" AND ", *test]).collect::<String>();
        format!("FROM conversations WHERE ending IS NOT NULL{tests}")
    }
}

pub(crate) fn numbers(db: &Connection, select: &str, values: impl Params) -> Result<Numbers> {
    let mut query = db.prepare(select)?;
    let numbers = query.query_map(values, |row| row.get(0))?;
    let mut numbers = numbers.collect::<rusqlite::Result<Numbers>>()?;
    numbers.sort_unstable();
    numbers.dedup();
    Ok(numbers)
}

/// Those that are among the others, or else those that are not.
pub(crate) fn retain(mut numbers: Numbers, others: &[i64], among: bool) -> Numbers {
    let mut others = others.iter().peekable();
    numbers.retain(|number| {
        while others.next_if(|other| *other < number).is_some() {}
        (others.peek() == Some(&number)) == among
    });
    numbers
}

pub(crate) fn page_of<T>(
    numbers: &[i64],
    offset: u64,
    limit: u64,
    read: impl FnMut(i64) -> Result<T>,
) -> Result<Page<T>> {
    let size = |count: u64| usize::try_from(count).unwrap_or(usize::MAX);
    let items = numbers.iter().copied().skip(size(offset)).take(size(limit)).map(read);
    Ok(Page { items: items.collect::<Result<_>>()?, total: numbers.len() as u64 })
}
