//! Advice for what people bring from other languages. It only ever words an error, so these words stay free as names.

use super::Parser;
use crate::Diagnostic;

impl Parser<'_> {
    fn follows_expr(&self) -> bool {
        self.expr_end == Some(self.at) && !self.starts_line()
    }

    pub(super) fn slip(&self) -> Option<Diagnostic> {
        let (before, found) = (self.tokens[self.at.checked_sub(1)?], self.peek());
        let (span, message, help) = match (before.text, found.text) {
            (_, "and") if self.expr_end == Some(self.at) => (found.span, "`and` is not an operator", "write `&&`"),
            (_, "or") if self.expr_end == Some(self.at) => (found.span, "`or` is not an operator", "write `||`"),
            _ if !self.follows_expr() => return None,
            (_, "=") => (found.span, "`=` gives a name its value, and does not compare", "write `==`"),
            ("not", _) => (before.span, "`not` is not an operator", "write `!`"),
            _ => return None,
        };
        Some(Diagnostic::error(span, message).help(help))
    }

    /// Something follows where all should have ended.
    pub(super) fn left_over(&self, wanted: &str) -> Box<Diagnostic> {
        if self.sees(",") && self.follows_expr() {
            let error = Diagnostic::error(self.peek().span, "several values need brackets around them");
            return error.help("write a list as `[1, 2]`, and a tuple as `(1, 2)`").into();
        }
        self.unexpected(wanted)
    }
}
