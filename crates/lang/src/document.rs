//! What a text compiles to.

use crate::ast::{Item, Statement};
use crate::{Diagnostic, Operator};
use lockstep_engine::{Claim, Graph, NodeId, Step};
use lockstep_value::{Name, Span, Value};
use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

/// Values for parameters. Of two for one name, the later counts.
pub type Settings = Vec<(Name, Value)>;

/// A text that has no errors, with its graph.
#[derive(Debug)]
pub struct Document {
    pub text: String,
    pub title: Option<String>,
    /// The title's note.
    pub summary: Option<String>,
    pub graph: Arc<Graph>,
    pub params: Vec<Param>,
    pub runs: Vec<Run>,
    pub challenge: Option<Challenge>,
    pub warnings: Vec<Diagnostic>,
    /// Where each node came from.
    pub origins: Vec<Origin>,
    pub calls: Vec<Call>,
    /// The names of the file's own wires, each with the place where it is declared.
    pub wires: Vec<(Name, Span, NodeId)>,
    /// From each use of a name to its declaration.
    pub references: BTreeMap<Span, Span>,
    pub(crate) statements: Vec<Statement>,
    pub(crate) shapes: crate::shapes::Shapes,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    pub name: Name,
    pub value: Value,
    /// Whether a setting gave the value, and not the text.
    pub is_set: bool,
    pub note: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub name: String,
    pub note: Option<String>,
    pub span: Span,
    pub settings: Settings,
    pub steps: Vec<SavedStep>,
}

#[derive(Clone, Debug)]
pub struct SavedStep {
    pub step: Step,
    pub span: Span,
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Challenge {
    pub goal: String,
    pub settings: Settings,
    pub hints: Vec<String>,
}

/// A use of an operator or of a graph in the text.
#[derive(Clone, Debug, Default)]
pub struct Site {
    /// The statement of the file that it belongs to.
    pub statement: usize,
    /// The call that it lies in.
    pub call: Option<usize>,
    /// From its name to its closing bracket.
    pub span: Span,
    /// The same, with its receiver.
    pub whole: Span,
    /// From its first argument to its last, or an input's script.
    pub arguments: Option<Span>,
    /// The expressions of the wires that it reads.
    pub inputs: Vec<Span>,
}

#[derive(Clone, Debug)]
pub struct Origin {
    /// An input has none.
    pub operator: Option<&'static Operator>,
    /// The `let` or the `input` that names it.
    pub name: Option<Name>,
    pub site: Site,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// What the names of its hops start with.
    pub path: Name,
    pub graph: Name,
    pub site: Site,
    /// The nodes of its wire arguments, and of what it returns.
    pub inputs: Vec<NodeId>,
    pub results: Vec<NodeId>,
}

impl Document {
    pub fn run(&self, name: &str) -> Option<&Run> {
        self.runs.iter().find(|run| run.name == name)
    }

    /// The properties whose breaking solves the challenge: the one that it names, or else any `always` or `finally`.
    pub fn challenge_targets(&self) -> Vec<usize> {
        let target = self.statements.iter().find_map(|statement| match &statement.kind {
            Item::Challenge { target, .. } => Some(target),
            _ => None,
        });
        let counts = |index: &usize| {
            let property = &self.graph.properties[*index];
            matches!(property.claim, Claim::Always | Claim::Finally)
                && target.is_some_and(|target| target.as_ref().is_none_or(|(name, _)| *name == property.name))
        };
        (0..self.graph.properties.len()).filter(counts).collect()
    }

    /// The settings that it was compiled with.
    pub fn settings(&self) -> Settings {
        self.params.iter().filter(|param| param.is_set).map(|param| (param.name.clone(), param.value.clone())).collect()
    }

    /// The note of the statement that holds a place.
    pub fn note_at(&self, place: Span) -> Option<&str> {
        let statement =
            self.statements.get(self.statements.partition_point(|statement| statement.span.end <= place.start))?;
        statement.note.as_deref().filter(|_| statement.span.encloses(place))
    }

    /// A `run` statement, with this document's settings. Its name is new to the file, so it can be pasted there.
    pub fn run_block(&self, name: &str, steps: &[Step]) -> String {
        write_run(&self.free_run_name(name), &self.settings(), steps)
    }

    pub fn free_run_name(&self, wanted: &str) -> String {
        let numbered = (2..).map(|number| format!("{wanted} {number}"));
        std::iter::once(wanted.to_string()).chain(numbered).find(|name| self.run(name).is_none()).unwrap_or_default()
    }
}

pub fn write_run(name: &str, settings: &[(Name, Value)], steps: &[Step]) -> String {
    let mut block = format!("run {}", Value::string(name));
    for (index, (name, value)) in settings.iter().enumerate() {
        let _ = write!(block, "{} {name} = {value}", if index == 0 { " with" } else { "," });
    }
    block += " {\n";
    block.extend(steps.iter().map(|step| format!("    {step}\n")));
    block + "}"
}
