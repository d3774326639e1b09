//! What a verdict means: why a property is false, the story of its run, and what the search never exercised.

mod reason;
mod remarks;
mod story;

pub use reason::Reason;
pub use remarks::{Remark, Topic};
pub(crate) use remarks::{gaps, mistakes};
pub(crate) use story::tell;
pub use story::{Counterexample, Told};

use lockstep_engine::Span;
use lockstep_lang::{Document, line_and_column};
use serde::{Deserialize, Serialize};

/// A stretch of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Place {
    pub line: usize,
    pub column: usize,
    /// In bytes.
    pub start: u32,
    pub end: u32,
}

impl Place {
    fn of(document: &Document, span: Span) -> Self {
        let (line, column) = line_and_column(&document.text, span.start as usize);
        Self { line, column, start: span.start, end: span.end }
    }

    pub fn span(self) -> Span {
        Span { start: self.start, end: self.end }
    }
}

/// Some of the user's code on one line.
fn quoted(document: &Document, span: Span) -> String {
    let words: Vec<_> = document.text.get(span.range()).unwrap_or_default().split_whitespace().take(100).collect();
    lockstep_value::abridged(&words.join(" "), 100)
}
