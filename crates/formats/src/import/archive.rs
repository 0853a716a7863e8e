//! Zip archives: Inspect's `.eval` logs, exports of ChatGPT and Claude, and zipped JSON files.

use std::io::{BufRead, BufReader, Read, Seek};

use serde_json::Value;
use zip::ZipArchive;
use zip::result::ZipError;

use super::detect::is_json_name;
use super::reader::Reader;
use crate::{Problem, json, text};

/// Of the members that are read. `docs/privacy.md` gives the same figure.
const MAX_UNZIPPED_BYTES: u64 = 4 << 30;

pub(super) fn is_workbook(file: &mut (impl Read + Seek)) -> Result<bool, Problem> {
    let archive = ZipArchive::new(file).map_err(damaged)?;
    Ok(["[Content_Types].xml", "mimetype"].iter().any(|it| archive.index_for_name(it).is_some()))
}

pub(super) fn read(file: &mut (impl Read + Seek), reader: &mut Reader<'_>) -> Result<(), Problem> {
    let mut archive = ZipArchive::new(file).map_err(damaged)?;
    let header = ["header.json", "_journal/start.json"];
    let header = header.iter().find_map(|name| archive.index_for_name(name));
    let members = members(&archive, header.is_some());
    if members.is_empty() {
        return Err(Problem::of_file(
            "the archive holds no conversations in JSON; unzip it and choose one of its files",
        ));
    }
    let mut size = 0_u64;
    for (index, _) in &members {
        size = size.saturating_add(archive.by_index_raw(*index).map_err(damaged)?.size());
    }
    if size > MAX_UNZIPPED_BYTES {
        let limit = MAX_UNZIPPED_BYTES >> 30;
        return Err(Problem::of_file(format!("the archive unzips to over {limit} GiB; split it")));
    }
    let header = header.map(|index| outline(&mut archive, index)).transpose()?;
    for (index, name) in members {
        let own = if header.is_none() { outline(&mut archive, index)? } else { Value::Null };
        reader.read(open(&mut archive, index)?, header.as_ref().unwrap_or(&own), Some(&name))?;
        if reader.is_stopped() {
            break;
        }
    }
    Ok(())
}

/// The members that hold conversations, in the order of their names.
fn members(archive: &ZipArchive<impl Read + Seek>, is_inspect: bool) -> Vec<(usize, String)> {
    let named = |index| Some((index, archive.name_for_index(index)?.ok()?.into_owned()));
    let mut members: Vec<_> = (0..archive.len()).filter_map(named).collect();
    members.retain(|(_, name)| is_json_name(name) && !name.starts_with("__MACOSX/"));
    let is_export = |name: &str| {
        let name = name.rsplit('/').next().unwrap_or(name);
        name == "conversations.json" || name.starts_with("conversations-")
    };
    if is_inspect {
        members.retain(|(_, name)| name.starts_with("samples/"));
    } else if members.iter().any(|(_, name)| is_export(name)) {
        members.retain(|(_, name)| is_export(name));
    }
    // The shorter name first, so that sample 2 comes before sample 10.
    members.sort_by(|(_, one), (_, other)| (one.len(), one).cmp(&(other.len(), other)));
    members
}

fn outline(archive: &mut ZipArchive<impl Read + Seek>, index: usize) -> Result<Value, Problem> {
    json::outline(open(archive, index)?).map_err(text::problem)
}

fn open(archive: &mut ZipArchive<impl Read + Seek>, index: usize) -> Result<impl BufRead, Problem> {
    let member = archive.by_index(index).map_err(damaged)?;
    // The size is only a claim. The extra byte lets the reader reach the end, where it checks the sum.
    let size = member.size().min(MAX_UNZIPPED_BYTES) + 1;
    Ok(BufReader::new(member.take(size)))
}

fn damaged(error: ZipError) -> Problem {
    Problem::of_file(format!("the archive cannot be read ({error}); download or export it again"))
}
