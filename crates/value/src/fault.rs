use crate::Value;
use serde::{Deserialize, Serialize};

/// A range of bytes in the text that a piece of code came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn to(self, last: Span) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn touches(self, offset: usize) -> bool {
        (self.start as usize..=self.end as usize).contains(&offset)
    }

    pub fn encloses(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }
}

/// Why a computation gave no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub message: String,
    /// The innermost expression that failed.
    pub span: Option<Span>,
    /// What the failing closure was working on, printed.
    pub given: Option<String>,
    pub is_limit: bool,
}

pub type Outcome<T = Value> = Result<T, Box<Fault>>;

impl Fault {
    #[cold]
    pub fn new(message: impl Into<String>) -> Box<Self> {
        Box::new(Self { message: message.into(), span: None, given: None, is_limit: false })
    }

    #[cold]
    pub fn limit(message: &str) -> Box<Self> {
        Box::new(Self { is_limit: true, ..*Self::new(message) })
    }

    #[cold]
    pub fn expected(wanted: &str, found: &Value) -> Box<Self> {
        Self::new(format!("expected {wanted}, but got {}: {}", found.kind(), found.brief(80)))
    }

    /// Places the fault, unless something further in has done so.
    pub fn at(mut self: Box<Self>, span: Span) -> Box<Self> {
        self.span.get_or_insert(span);
        self
    }

    /// Of many faults, it keeps the first limit, since that leaves a verdict open, or else the first.
    #[doc(hidden)]
    pub fn keep_in(self: Box<Self>, kept: &mut Option<Box<Self>>) {
        if kept.as_ref().is_none_or(|earlier| self.is_limit && !earlier.is_limit) {
            *kept = Some(self);
        }
    }

    #[cold]
    pub fn given(mut self: Box<Self>, value: &Value) -> Box<Self> {
        self.given.get_or_insert_with(|| value.brief(160));
        self
    }
}
