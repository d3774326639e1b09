//! What the canvas does, as changes to the text that leave the rest of it byte for byte the same.

mod changes;
mod fixes;
mod rewrite;

use crate::ast::Item;
use crate::{Diagnostic, Document, Operator, Site, compile};
use lockstep_engine::NodeId;
use lockstep_value::Span;

/// A box on the canvas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Node(NodeId),
    Call(usize),
}

#[derive(Clone, Debug)]
pub enum Edit {
    AddLocation {
        is_cluster: bool,
    },
    SetSize {
        location: usize,
        size: String,
    },
    RenameLocation {
        location: usize,
        name: String,
    },
    DeleteLocation(usize),
    AddInput {
        location: usize,
        is_tick: bool,
    },
    AddSource {
        location: usize,
        operator: &'static Operator,
    },
    /// A new `let` for an operator on a wire, with its destination or its second wire if it needs one.
    Apply {
        wire: NodeId,
        operator: &'static Operator,
        location: Option<usize>,
        other: Option<NodeId>,
    },
    /// Puts an operator between a subject and one of its inputs.
    Insert {
        reader: Subject,
        input: usize,
        operator: &'static Operator,
    },
    Rewire {
        reader: Subject,
        input: usize,
        source: NodeId,
    },
    Rename {
        wire: NodeId,
        name: String,
    },
    SetArguments {
        subject: Subject,
        text: String,
    },
    SetOutput {
        wire: NodeId,
        is_output: bool,
    },
    Delete(Subject),
    /// Adds a statement, such as a property or a run, at the end.
    Append(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edited {
    pub text: String,
    /// The name of the wire or location that the edit made or changed.
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub why: String,
    /// Operators that make the connection possible, and the edit with them.
    pub fix: Option<(String, Edited)>,
}

impl From<String> for Refusal {
    fn from(why: String) -> Self {
        Self { why, fix: None }
    }
}

impl Document {
    pub fn site(&self, subject: Subject) -> &Site {
        match subject {
            Subject::Node(node) => &self.origins[node].site,
            Subject::Call(call) => &self.calls[call].site,
        }
    }

    pub fn inputs_of(&self, subject: Subject) -> &[NodeId] {
        match subject {
            Subject::Node(node) => &self.graph.nodes[node].inputs,
            Subject::Call(call) => &self.calls[call].inputs,
        }
    }

    pub fn wire_name(&self, wire: NodeId) -> Option<&str> {
        let declared_with = |span: Span| self.statements[self.origins[wire].site.statement].span.encloses(span);
        self.wires
            .iter()
            .filter(|named| named.2 == wire)
            .max_by_key(|named| declared_with(named.1))
            .map(|named| &*named.0)
    }

    /// The expression of a cluster's size.
    pub fn size_text(&self, location: usize) -> Option<&str> {
        self.size_span(location).map(|span| &self.text[span.range()])
    }

    fn size_span(&self, location: usize) -> Option<Span> {
        match &self.statements[self.statement_at(self.graph.locations[location].span)].kind {
            Item::Location { size, .. } => size.as_ref().map(|size| size.span),
            _ => None,
        }
    }

    fn statement_at(&self, place: Span) -> usize {
        self.statements.partition_point(|statement| statement.span.end <= place.start)
    }

    /// The new text, which has no errors.
    pub fn edit(&self, edit: &Edit) -> Result<Edited, Refusal> {
        let edited = self.rewritten(edit, "")?;
        let Err(why) = self.verify(&edited) else { return Ok(edited) };
        let fix = self.adapters(edit).into_iter().find_map(|adapter| {
            let edited = self.rewritten(edit, &adapter).ok().filter(|edited| self.verify(edited).is_ok())?;
            Some((adapter, edited))
        });
        Err(Refusal { why, fix })
    }

    fn verify(&self, edited: &Edited) -> Result<(), String> {
        compile(&edited.text, &self.settings()).map(drop).map_err(|found| Diagnostic::first_error(&found))
    }
}

/// A text with a statement after it, and a blank line between them.
pub fn appended(text: &str, statement: &str) -> String {
    let gap = if text.is_empty() || text.ends_with("\n\n") {
        ""
    } else if text.ends_with('\n') {
        "\n"
    } else {
        "\n\n"
    };
    format!("{text}{gap}{statement}\n")
}
