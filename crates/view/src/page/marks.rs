//! What the editor marks in the text.

use super::State;
use crate::explain::Topic;
use lockstep_engine::Span;
use lockstep_lang::Diagnostic;

/// Of each source.
const MAX_MARKS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    pub span: Span,
    pub look: Look,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    Error,
    Warning,
    /// The last search never exercised it.
    Shaded,
    /// Nothing reads it.
    Dimmed,
}

fn of_diagnostic(found: &Diagnostic) -> Mark {
    let lines = [&found.message].into_iter().chain(found.related.iter().map(|(_, label)| label)).chain(&found.help);
    let look = if found.is_error { Look::Error } else { Look::Warning };
    Mark { span: found.span, look, message: lines.map(String::as_str).collect::<Vec<_>>().join("\n") }
}

impl State {
    pub fn marks(&self) -> Vec<Mark> {
        let mut marks: Vec<_> = self.session().diagnostics.iter().take(MAX_MARKS).map(of_diagnostic).collect();
        if self.scene.is_stale {
            return marks;
        }
        marks.extend(self.scene.document.run_slips.iter().map(of_diagnostic));
        let refusal = self.refused.as_ref().or(self.scene.blocked.as_ref());
        marks.extend(refusal.and_then(|why| why.place.as_ref()).map(of_diagnostic));
        let remarks =
            self.tools.search.task.current().into_iter().flat_map(|report| report.mistakes.iter().chain(&report.gaps));
        marks.extend(remarks.filter(|remark| remark.topic != Topic::Text).take(MAX_MARKS).map(|remark| Mark {
            span: remark.place.span(),
            look: if matches!(remark.topic, Topic::NotCommutative | Topic::Dropped) {
                Look::Warning
            } else {
                Look::Shaded
            },
            message: format!("In the last search, {}", remark.message),
        }));
        let unread = self.scene.document.unread().into_iter().take(MAX_MARKS);
        marks.extend(unread.map(|span| Mark { span, look: Look::Dimmed, message: "nothing reads this".into() }));
        marks
    }
}
