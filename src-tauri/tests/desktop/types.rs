//! Writes the window's TypeScript types from the table of commands and the Rust types behind it.

use std::any::TypeId;
use std::collections::{BTreeMap, HashSet};
use std::{env, fs};

use ts_rs::{Config, TS, TypeVisitor};

const TYPES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../ui/src/backend/types.ts");
const REWRITE: &str = "REHEARSAL_WRITE_TYPES=1 cargo test --workspace --test desktop";

/// Reads the shell's table for its signatures alone.
macro_rules! commands {
    (|$shell:ident| $(
        $name:ident($($argument:ident: $type:ty),*) -> $output:ty => $body:expr;
    )* |$app:ident, $forecasts:ident| $($rest:tt)*) => {
        commands!(|$app, $forecasts| $($name($($argument: $type),*) -> $output => $body;)* $($rest)*);
    };
    (|$app:ident, $forecasts:ident| $(
        $name:ident($($argument:ident: $type:ty),*) -> $output:ty => $body:expr;
    )*) => {
        pub fn signatures(types: &mut super::Declarations) -> Vec<String> {
            vec![$({
                let input: &[String] =
                    &[$(format!("{}: {}", stringify!($argument), types.name::<$type>())),*];
                let input = match input {
                    [] => "undefined".to_owned(),
                    fields => format!("{{ {} }}", fields.join("; ")),
                };
                let output = types.name::<$output>();
                format!("  {}: {{ input: {input}; output: {output} }};\n", stringify!($name))
            }),*]
        }
    };
}

#[path = "../../src/commands.rs"]
mod table;

#[test]
fn the_windows_types_are_those_of_rust() {
    let generated = typescript();
    if env::var_os("REHEARSAL_WRITE_TYPES").is_some() {
        fs::write(TYPES, &generated).unwrap();
    }
    let committed = fs::read_to_string(TYPES).unwrap().replace("\r\n", "\n");
    assert!(committed == generated, "ui/src/backend/types.ts is stale; run `{REWRITE}`");
}

fn typescript() -> String {
    let mut types = Declarations {
        config: Config::new().with_large_int("number"),
        visited: HashSet::new(),
        by_name: BTreeMap::new(),
    };
    let commands = table::signatures(&mut types).concat();
    types.visit::<rehearsal_app::Event>();
    types.visit::<rehearsal_app::Error>();
    types.visit::<crate::wire::ShellEvent>();
    let declarations: String = types.by_name.into_values().collect();
    let text = format!(
        "// Generated from Rust. To rewrite it: {REWRITE}\n\n\
         export interface Commands {{\n{commands}}}\n{declarations}"
    );
    text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

struct Declarations {
    config: Config,
    visited: HashSet<TypeId>,
    by_name: BTreeMap<String, String>,
}

impl Declarations {
    /// How TypeScript refers to a type, which is declared along with all that it needs.
    fn name<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&self.config)
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.visited.insert(TypeId::of::<T>()) {
            return;
        }
        // Only named types have a path; lists, options and numbers are written in place.
        if T::output_path().is_some() {
            let docs = T::docs().unwrap_or_default();
            let declaration = format!("\n{docs}export {}\n", T::decl(&self.config));
            self.by_name.insert(T::ident(&self.config), declaration);
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}
