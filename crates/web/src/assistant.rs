//! What the editor asks of the language, and the keys that work anywhere. It counts in UTF-16 units, where spans count bytes.

use crate::dispatch::Dispatch;
use lockstep_engine::{NodeId, Span};
use lockstep_lang::{Document, imports};
use lockstep_net::recording;
use lockstep_page::files::{Filing, Shelving};
use lockstep_page::marks::{Look, Mark, marks};
use lockstep_page::writing::Writing;
use lockstep_page::{Action, Snapshot, State};
use serde::Serialize;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

const MAX_FOLDS: usize = 100;

/// What takes shapes, and so is deferred.
#[derive(Clone, Copy)]
pub struct Language {
    pub marks: fn(&State) -> Vec<Mark>,
    pub diagnostics: fn(&str, &[Mark]) -> JsValue,
    complete: fn(&State, &str, usize, usize) -> JsValue,
    describe: fn(&State, usize) -> Option<Vec<String>>,
}

pub const LANGUAGE: Language =
    Language { marks: |state| marks(&state.run, &state.tools), diagnostics, complete, describe };

pub fn units(text: &str, span: Span) -> (usize, usize) {
    let before = |offset: u32| text.get(..offset as usize).unwrap_or(text).encode_utf16().count();
    (before(span.start), before(span.end))
}

fn bytes(text: &str, units: usize) -> usize {
    let mut passed = 0;
    let mut ends = text.char_indices().skip_while(|(_, letter)| {
        passed += letter.len_utf16();
        passed <= units
    });
    ends.next().map_or(text.len(), |(offset, _)| offset)
}

/// One long string reaches JavaScript much sooner than hundreds of short ones.
fn plain(value: &impl Serialize) -> JsValue {
    let json = serde_json::to_string(value).expect("it is plain data");
    js_sys::JSON::parse(&json).expect("it is JSON")
}

/// As CodeMirror takes them.
fn diagnostics(text: &str, marks: &[Mark]) -> JsValue {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Diagnostic<'a> {
        from: usize,
        to: usize,
        severity: &'static str,
        mark_class: &'static str,
        message: &'a str,
    }
    let diagnostics = marks.iter().map(|mark| {
        let (from, to) = units(text, mark.span);
        let (severity, mark_class) = match mark.look {
            Look::Error => ("error", ""),
            Look::Warning => ("warning", ""),
            Look::Shaded => ("info", "cm-shaded"),
            Look::Dimmed => ("hint", "cm-dimmed"),
        };
        Diagnostic { from, to, severity, mark_class, message: &mark.message }
    });
    plain(&diagnostics.collect::<Vec<_>>())
}

/// CodeMirror ranks them. It gets only those that it could match, as the word is now or with more letters.
fn complete(state: &State, text: &str, from: usize, to: usize) -> JsValue {
    let word = bytes(text, from)..bytes(text, to);
    let mut completions = state.run.document().completions(text, word.start, word.end);
    let typed = text[word].to_lowercase();
    completions.retain(|completion| has_letters_in_order(&completion.label.to_lowercase(), &typed));
    plain(&completions)
}

fn has_letters_in_order(label: &str, letters: &str) -> bool {
    let mut rest = label.chars();
    letters.chars().all(|wanted| rest.any(|letter| letter == wanted))
}

fn describe(state: &State, position: usize) -> Option<Vec<String>> {
    let document = current(state)?;
    let described = document.describe_at(bytes(&document.text, position))?;
    let now = described.wire.and_then(|wire| {
        let watched = state.canvas.watched.as_ref();
        let member = state.run.scene.watched_member(document.graph.nodes[wire].location, watched)?;
        let carried = state.run.scene.increment(wire, watched).unwrap_or("nothing".into());
        Some(format!("In this step at {}: {carried}", document.graph.members[member].name))
    });
    Some([described.heading].into_iter().chain(described.lines).chain(now).collect())
}

/// Places mean something only while the document is that of the text.
fn current(state: &State) -> Option<Snapshot<Document>> {
    (!state.run.scene.is_stale).then(|| state.run.scene.document.clone())
}

#[wasm_bindgen]
pub struct Assistant {
    state: Rc<RefCell<State>>,
    dispatch: Dispatch,
    language: Rc<Cell<Option<Language>>>,
}

impl Assistant {
    pub fn new(state: Rc<RefCell<State>>, dispatch: Dispatch, language: Rc<Cell<Option<Language>>>) -> Self {
        Self { state, dispatch, language }
    }

    fn current(&self) -> Option<Snapshot<Document>> {
        current(&self.state.borrow())
    }
}

#[wasm_bindgen]
impl Assistant {
    pub fn changed(&self, text: String) {
        self.dispatch.send(Action::Typed(text));
    }

    pub fn undo(&self) {
        self.dispatch.send(Action::Undo);
    }

    pub fn redo(&self) {
        self.dispatch.send(Action::Redo);
    }

    pub fn download(&self) {
        self.dispatch.send(Filing::Download);
    }

    pub fn dropped(&self, names: Vec<String>, contents: Vec<js_sys::Uint8Array>) {
        let size: f64 = contents.iter().map(|bytes| f64::from(bytes.length())).sum();
        self.dispatch.send(match size <= recording::MAX_BYTES as f64 {
            true => Shelving::Dropped(names.into_iter().zip(contents.iter().map(js_sys::Uint8Array::to_vec)).collect()),
            false => Shelving::Opened(names.join(", "), Err("that passes the limit of 256 MiB".into())),
        });
    }

    pub fn format(&self) {
        self.dispatch.send(Writing::Format);
    }

    /// The start and the end of each, with its braces, one after the other.
    #[wasm_bindgen(js_name = importBodies)]
    pub fn import_bodies(&self, text: &str) -> Vec<usize> {
        let bodies = imports::find(text).into_iter().filter_map(|import| import.body).take(MAX_FOLDS);
        bodies.flat_map(|body| <[usize; 2]>::from(units(text, body))).collect()
    }

    pub fn complete(&self, text: &str, from: usize, to: usize) -> JsValue {
        match self.language.get() {
            Some(language) => (language.complete)(&self.state.borrow(), text, from, to),
            None => js_sys::Array::new().into(),
        }
    }

    /// A heading, and lines to go under it.
    pub fn describe(&self, position: usize) -> Option<Vec<String>> {
        (self.language.get()?.describe)(&self.state.borrow(), position)
    }

    pub fn definition(&self, position: usize) -> Option<Vec<usize>> {
        let document = self.current()?;
        let declared = document
            .definition(bytes(&document.text, position))
            .filter(|span| span.range().end <= document.text.len())?;
        Some(<[usize; 2]>::from(units(&document.text, declared)).into())
    }

    #[wasm_bindgen(js_name = nodeAt)]
    pub fn node_at(&self, position: usize) -> Option<NodeId> {
        self.current().and_then(|document| document.node_at(bytes(&document.text, position)))
    }

    #[wasm_bindgen(js_name = rangeOf)]
    pub fn range_of(&self, node: NodeId) -> Option<Vec<usize>> {
        let document = self.current()?;
        Some(<[usize; 2]>::from(units(&document.text, document.graph.nodes.get(node)?.span)).into())
    }
}
