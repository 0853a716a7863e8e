//! Variables with several values, of which a case is played with each combination.

use std::collections::HashSet;
use std::rc::Rc;

use serde_json::Value;

use super::reader::{Fields, Reader};
use super::variables::{self, Variables};
use crate::keys::Shape;

/// Every axis has a value. With no axis there is one cell, which changes nothing.
#[derive(Default)]
pub struct Matrix(Vec<Rc<Axis>>);

struct Axis {
    name: String,
    values: Vec<Value>,
}

impl Matrix {
    pub fn read(reader: &mut Reader, owner: &Fields) -> Self {
        let Some(field) = owner.filled("matrix") else { return Self::default() };
        let fields = reader.fields(field, Shape::Data, "{ tier: [free, pro] }").unwrap_or_default();
        let axes = fields.iter().map(|(name, field)| {
            let mut seen = HashSet::new();
            let mut values = Vec::new();
            for item in field.items() {
                let value = variables::value(reader, &item);
                if seen.insert(shown(&value)) {
                    values.push(value);
                } else {
                    let message = format!("\"{name}\" already has this value; remove the copy");
                    reader.error(&item, message);
                }
            }
            if values.is_empty() {
                let cure = "list some, as in [free, pro], or remove it";
                reader.error(field, format!("\"{name}\" has no values in \"matrix\"; {cure}"));
                // A stand-in, so that the variable is not also reported as missing.
                values.push(Value::Null);
            }
            Rc::new(Axis { name: name.to_owned(), values })
        });
        Self(axes.collect())
    }

    /// The suite's axes and then a case's own. What the case gives a value or an axis is its own.
    pub fn under(&self, own: Self, variables: &Variables) -> Self {
        let names: HashSet<_> = own.0.iter().map(|axis| &axis.name).collect();
        let is_kept =
            |axis: &&Rc<Axis>| !names.contains(&axis.name) && !variables.contains_key(&axis.name);
        Self(self.0.iter().filter(is_kept).chain(&own.0).cloned().collect())
    }

    pub fn cells(&self) -> usize {
        self.0.iter().fold(1, |cells, axis| cells.saturating_mul(axis.values.len()))
    }

    /// Sets the variables of one cell, and describes it as in `tier=free`. The last axis turns
    /// fastest.
    pub fn fill(&self, mut cell: usize, variables: &mut Variables) -> Option<String> {
        let mut parts = Vec::new();
        for axis in self.0.iter().rev() {
            let value = &axis.values[cell % axis.values.len()];
            cell /= axis.values.len();
            parts.push(format!("{}={}", axis.name, shown(value)));
            variables.insert(axis.name.clone(), value.clone());
        }
        parts.reverse();
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}

fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
