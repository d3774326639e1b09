//! One open file. The protocol counts lines and UTF-16 units, where spans count bytes.

use line_index::{LineIndex, TextSize, WideEncoding::Utf16, WideLineCol};
use lockstep_engine::Span;
use lockstep_lang::{Diagnostic, Document, compile};
use lsp_types::{
    CompletionItem, DiagnosticSeverity, DiagnosticTag, Documentation, Hover, HoverContents, MarkupContent, MarkupKind,
    Position, Range, TextEdit,
};
use serde_json::{Value as Json, json};

pub struct Buffer {
    /// As the editor has spelt it.
    pub uri: String,
    /// A byte-order mark is a space here, which keeps every column.
    text: String,
    has_mark: bool,
    lines: LineIndex,
    found: Vec<Diagnostic>,
    /// Of the last text that had no errors.
    document: Option<Document>,
}

impl Buffer {
    pub fn new(uri: String, text: String, earlier: Option<Self>) -> Self {
        let has_mark = text.starts_with('\u{feff}');
        let text = if has_mark { text.replacen('\u{feff}', " ", 1) } else { text };
        let (found, document) = match compile(&text, &[]) {
            Ok(document) => (document.warnings.clone(), Some(document)),
            Err(found) => (found, earlier.and_then(|earlier| earlier.document).or_else(|| compile("", &[]).ok())),
        };
        Self { uri, lines: LineIndex::new(&text), text, has_mark, found, document }
    }

    /// Places mean something only while the document is that of the text.
    fn current(&self) -> Option<&Document> {
        self.document.as_ref().filter(|document| document.text == self.text)
    }

    /// A place past the end of its line is that end.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(whole) = self.lines.line(line) else { return self.text.len() };
        let length = self.text[whole].trim_end_matches(['\r', '\n']).len() as u32;
        let column = self.lines.to_utf8(Utf16, WideLineCol { line, col: character.min(length) }).map_or(0, |at| at.col);
        let offset = usize::from(whole.start()) + column.min(length) as usize;
        (0..=offset).rfind(|offset| self.text.is_char_boundary(*offset)).unwrap_or_default()
    }

    fn range(&self, span: Span) -> Range {
        let [start, end] = [span.start, span.end].map(|offset| {
            let at = self.lines.try_line_col(TextSize::new(offset)).and_then(|at| self.lines.to_wide(Utf16, at));
            at.map_or(Position::default(), |at| Position::new(at.line, at.col))
        });
        Range { start, end }
    }

    fn location(&self, span: Span) -> Json {
        json!({"uri": self.uri, "range": self.range(span)})
    }

    pub fn diagnostics(&self) -> Vec<Json> {
        let mark = |span, severity, message| lsp_types::Diagnostic {
            severity: Some(severity),
            source: Some("lockstep".into()),
            ..lsp_types::Diagnostic::new_simple(self.range(span), message)
        };
        let found = self.found.iter().map(|found| {
            let severity = if found.is_error { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING };
            let message = found.help.iter().fold(found.message.clone(), |message, help| format!("{message}\n{help}"));
            let related =
                found.related.iter().map(|(span, label)| json!({"location": self.location(*span), "message": label}));
            let mut diagnostic = json!(mark(found.span, severity, message));
            diagnostic["relatedInformation"] = related.collect();
            diagnostic
        });
        let unread = self.current().into_iter().flat_map(Document::unread).map(|span| lsp_types::Diagnostic {
            tags: Some(vec![DiagnosticTag::UNNECESSARY]),
            ..mark(span, DiagnosticSeverity::HINT, "nothing reads this".into())
        });
        found.chain(unread.map(|hint| json!(hint))).collect()
    }

    pub fn hover(&self, offset: usize) -> Option<Hover> {
        let described = self.current()?.describe_at(offset)?;
        let value = format!("{}\n{}", described.heading, described.lines.join("\n"));
        Some(Hover {
            contents: HoverContents::Markup(MarkupContent { kind: MarkupKind::PlainText, value }),
            range: None,
        })
    }

    pub fn completions(&self, offset: usize) -> Vec<CompletionItem> {
        let start =
            self.text[..offset].trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_').len();
        let found = self.document.iter().flat_map(|document| document.completions(&self.text, start, offset));
        let item = |found: lockstep_lang::Completion| CompletionItem {
            insert_text: Some(found.apply),
            documentation: (!found.info.is_empty()).then_some(Documentation::String(found.info)),
            ..CompletionItem::new_simple(found.label, found.detail)
        };
        found.map(item).collect()
    }

    pub fn definition(&self, offset: usize) -> Option<Json> {
        Some(self.location(self.current()?.definition(offset)?))
    }

    pub fn rename(&self, offset: usize, name: &str) -> Result<TextEdit, String> {
        let renamed = self.current().ok_or("mend the errors in this file first")?.rename_at(offset, name)?;
        let start = usize::from(self.has_mark);
        Ok(TextEdit::new(self.range(Span::new(start, self.text.len())), renamed[start..].into()))
    }
}
