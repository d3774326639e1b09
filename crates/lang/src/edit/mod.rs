//! What the canvas does, as changes to the text that leave the rest of it byte for byte the same.

mod changes;
mod fixes;
mod names;
mod recipes;
mod renames;
mod rewrite;
mod spliced;
mod tidy;

pub use recipes::Recipe;
pub use renames::Renames;

use crate::ast::Item;
use crate::{Document, Operator, Site};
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

/// All that can be done to a graph.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Change {
    Edit(Edit),
    /// A new `let` for a recipe on a wire, with a process or a second wire if it needs one.
    Follow {
        wire: NodeId,
        recipe: &'static Recipe,
        location: Option<usize>,
        other: Option<NodeId>,
    },
    /// Puts a recipe between a subject and one of its inputs.
    Insert {
        reader: Subject,
        input: usize,
        recipe: &'static Recipe,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changed {
    /// It has no errors.
    pub text: String,
    /// The name of the wire or location that the change made or changed.
    pub name: Option<String>,
    /// What steps must be told. The runs in the text have been.
    pub renames: Renames,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Objection {
    pub why: String,
    /// Operators that make the connection possible, and the change with them.
    pub fix: Option<(String, Box<Changed>)>,
}

impl From<String> for Objection {
    fn from(why: String) -> Self {
        Self { why, fix: None }
    }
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

    pub fn change(&self, change: &Change) -> Result<Changed, Objection> {
        self.finished(change, self.drafted(change, "")?).map_err(|why| {
            let fix = self.adapters(change).into_iter().find_map(|adapter| {
                let changed = self.finished(change, self.drafted(change, &adapter).ok()?).ok()?;
                Some((adapter, changed.into()))
            });
            Objection { why, fix }
        })
    }

    /// Like [`Self::change`], for a caller that keeps no steps of its own.
    pub fn edit(&self, edit: &Edit) -> Result<Edited, Refusal> {
        let edited = |Changed { text, name, .. }| Edited { text, name };
        self.change(&Change::Edit(edit.clone())).map(edited).map_err(|Objection { why, fix }| Refusal {
            why,
            fix: fix.map(|(adapter, changed)| (adapter, edited(*changed))),
        })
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

/// For telling whether an edit has taken one away.
#[doc(hidden)]
pub fn comment_count(text: &str) -> usize {
    crate::token::lex(text, 0).filter(|lexeme| lexeme.text.starts_with("//") || lexeme.text.starts_with("/*")).count()
}
