//! Checks of which tools were called, and of what they left in their state.

use rehearsal_core::{Check, ToolMatch};

use super::Found;
use crate::keys::Shape;
use crate::resolve::reader::{Field, Reader};
use crate::resolve::tools::Toolbox;
use crate::resolve::variables;

const USUAL_THRESHOLD: f64 = 0.5;

pub fn read<'a>(
    reader: &mut Reader,
    found: &mut Found<'a>,
    kind: &str,
    field: &Field<'a>,
    toolbox: &Toolbox,
) {
    let check = match kind {
        "tool_order" => {
            let items = reader.values(field);
            Some(Check::ToolOrder { names: names(reader, &items, toolbox) })
        }
        "tool_state" => state(reader, field, toolbox),
        "tool_correctness" => correctness(reader, field, toolbox),
        _ => {
            for item in reader.values(field) {
                let check = call(reader, &item, toolbox, kind == "tool_called");
                found.extend(check.map(|check| (item, check)));
            }
            return;
        }
    };
    found.extend(check.map(|check| (field.clone(), check)));
}

fn names(reader: &mut Reader, items: &[Field], toolbox: &Toolbox) -> Vec<String> {
    items.iter().filter_map(|item| toolbox.name(reader, item)).collect()
}

fn call(reader: &mut Reader, field: &Field, toolbox: &Toolbox, wanted: bool) -> Option<Check> {
    let fields = reader.fields(field, Shape::ToolCall, "{ name: book }")?;
    let arguments = variables::map(reader, &fields, "arguments");
    let name = reader.required(field, &fields, "name")?;
    let name = toolbox.name(reader, name)?;
    if let Some(arguments) = fields.get("arguments") {
        toolbox.check_arguments(reader, &name, arguments);
    }
    Some(match wanted {
        true => Check::ToolCalled { name, arguments },
        false => Check::ToolNotCalled { name, arguments },
    })
}

fn state(reader: &mut Reader, field: &Field, toolbox: &Toolbox) -> Option<Check> {
    if field.keys().next().is_none() {
        reader.error(field, "\"tool_state\" needs keys and values, as in { booked: true }");
        return None;
    }
    toolbox.check_state(reader, field);
    Some(Check::ToolState { state: variables::entries(reader, field) })
}

fn correctness(reader: &mut Reader, field: &Field, toolbox: &Toolbox) -> Option<Check> {
    let fields = reader.fields(field, Shape::ToolCorrectness, "{ expected: [search, book] }")?;
    let modes =
        [("any", ToolMatch::Any), ("ordered", ToolMatch::Ordered), ("exact", ToolMatch::Exact)];
    let mode = fields.filled("mode").and_then(|it| reader.choice(it, &modes)).unwrap_or_default();
    let threshold = reader.number(&fields, "threshold", 0.0..=1.0).unwrap_or(USUAL_THRESHOLD);
    let list = reader.required(field, &fields, "expected")?;
    if list.items().is_empty() && mode != ToolMatch::Exact {
        let cure = "list some, or add \"mode: exact\" to require that none is called";
        reader.warn(list, format!("no tool is expected, so this check always passes; {cure}"));
    }
    let expected = names(reader, &list.items(), toolbox);
    Some(Check::ToolCorrectness { expected, mode, threshold })
}
