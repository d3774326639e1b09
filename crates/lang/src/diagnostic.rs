use lockstep_engine::{Failure, Graph};
use lockstep_value::{Fault, Span};

/// An error or a warning, with its place in the text.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Diagnostic {
    pub is_error: bool,
    pub message: String,
    pub span: Span,
    /// The likely fix.
    pub help: Option<String>,
    /// Other places that explain it.
    pub related: Vec<(Span, String)>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { is_error: true, message: message.into(), span, help: None, related: Vec::new() }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { is_error: false, ..Self::error(span, message) }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn also(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    /// Why a text did not compile, in one line.
    pub fn first_error(all: &[Self]) -> String {
        all.iter().find(|found| found.is_error).map_or(String::new(), |error| error.message.clone())
    }

    /// The message with its help.
    pub(crate) fn in_one_line(&self) -> String {
        self.help.as_ref().map_or(self.message.clone(), |help| format!("{}: {help}", self.message))
    }

    pub fn of_fault(fault: &Fault, around: Span) -> Self {
        Self::error(fault.span.unwrap_or(around), &fault.message)
    }

    pub fn of_failure(failure: &Failure, graph: &Graph) -> Self {
        Self::error(failure.span(), &failure.fault.message).also(failure.span(), failure.context(graph))
    }

    /// Suggests the known name that is closest to `wrong`, if any is close.
    pub fn suggest<'a>(self, wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(wrong, known) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }
}

pub(crate) fn closest<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 64;
    let near = known.into_iter().filter(|name| wrong.len() <= LONGEST && name.len().abs_diff(wrong.len()) <= 4);
    let (distance, name) = near.map(|name| (strsim::osa_distance(wrong, name), name)).min()?;
    (distance <= (wrong.chars().count() / 3).max(1)).then_some(name)
}

/// The line and the column, both counted from 1, of a byte offset. Columns count characters.
pub fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = text.get(..offset).unwrap_or(text);
    (before.matches('\n').count() + 1, before.chars().rev().take_while(|next| *next != '\n').count() + 1)
}
