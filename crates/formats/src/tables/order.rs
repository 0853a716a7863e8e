//! Puts the rows of a conversation in order, by a column of numbers or times.

use jiff::Timestamp;
use jiff::civil::DateTime;
use rehearsal_core::preview;

/// Rows keep the file's order among equals, and wherever some cell is neither number nor time.
pub(super) fn sort<T>(rows: &mut Vec<T>, cell: impl Fn(&T) -> &str) -> Result<(), String> {
    let ranking = |day_first: bool| {
        let moments = rows.iter().map(|row| moment(cell(row), day_first));
        let moments: Vec<f64> = moments.collect::<Option<_>>()?;
        let mut ranking: Vec<usize> = (0..rows.len()).collect();
        ranking.sort_by(|&one, &other| moments[one].total_cmp(&moments[other]));
        Some(ranking)
    };
    let ranking = match (ranking(true), ranking(false)) {
        (Some(one), Some(other)) if one != other => {
            return Err(format!(
                "\"{}\" may give its day or its month first, which changes the order of the \
                 messages; write dates as 2026-01-31, or keep the file's order \
                 (command line: `--map order=`)",
                preview(cell(&rows[0]))
            ));
        }
        (Some(ranking), _) | (_, Some(ranking)) => ranking,
        (None, None) => return Ok(()),
    };
    let mut unsorted: Vec<_> = rows.drain(..).map(Some).collect();
    rows.extend(ranking.into_iter().filter_map(|index| unsorted[index].take()));
    Ok(())
}

fn moment(cell: &str, day_first: bool) -> Option<f64> {
    if let Ok(number) = cell.replace(',', ".").parse::<f64>() {
        return number.is_finite().then_some(number);
    } else if let Ok(moment) = cell.parse::<Timestamp>() {
        return Some(moment.as_duration().as_secs_f64());
    }
    let local = cell.parse::<DateTime>().ok().or_else(|| as_shown(cell, day_first))?;
    Some(local.duration_since(DateTime::default()).as_secs_f64())
}

/// A date as a spreadsheet shows it, such as `31.01.2026 14:05` or `1/31/26 2:05 PM`.
fn as_shown(cell: &str, day_first: bool) -> Option<DateTime> {
    let date = cell.split_whitespace().next()?;
    if date.contains(|c: char| c == ':' || c.is_alphabetic()) {
        return None;
    }
    let numbers = cell.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let numbers: Vec<i16> = numbers.take(6).map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let (year, month, day) = match *numbers.get(..3)? {
        [year @ (100..), month, day] => (year, month, day),
        [day, month, year] if day_first => (year, month, day),
        [month, day, year] => (year, month, day),
        _ => return None,
    };
    let small = |number: i16| i8::try_from(number).ok();
    let part = |index: usize| small(numbers.get(index).copied().unwrap_or(0));
    let hour = match cell.to_ascii_lowercase() {
        words if words.contains("pm") => part(3)? % 12 + 12,
        words if words.contains("am") => part(3)? % 12,
        _ => part(3)?,
    };
    DateTime::new(year, small(month)?, small(day)?, hour, part(4)?, part(5)?, 0).ok()
}
