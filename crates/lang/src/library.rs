//! The graphs that every file can call.

use crate::ast::{Item, Statement};
use lockstep_value::Span;
use std::sync::LazyLock;

pub const TEXT: &str = include_str!("library.flow");

/// The library's spans start here, far past the end of any file.
const BASE: usize = 1 << 30;

pub(crate) fn statements() -> &'static [Statement] {
    static STATEMENTS: LazyLock<Vec<Statement>> = LazyLock::new(|| crate::parse::parse(TEXT, BASE).0);
    &STATEMENTS
}

pub(crate) fn holds(span: Span) -> bool {
    span.start as usize >= BASE
}

pub struct Entry {
    pub name: &'static str,
    /// The parameters after the receiver.
    pub parameters: String,
    pub help: &'static str,
}

pub fn entries() -> impl Iterator<Item = Entry> {
    statements().iter().filter_map(|statement| {
        let Item::Graph(graph) = &statement.kind else { return None };
        let parameters: Vec<_> = graph.parameters[1..].iter().map(|parameter| &*parameter.name).collect();
        Some(Entry { name: &graph.name.name, parameters: parameters.join(", "), help: statement.note.as_deref()? })
    })
}
