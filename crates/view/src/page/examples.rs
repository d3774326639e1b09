//! The gallery's texts. The first screen needs only one, so the others are fetched when an action first needs them.

use super::dialogs::Prompting;
use super::files::Filing;
use super::guide::Guiding;
use super::tools::Inquiring;
use super::tools::laws::Examining;
use super::{Action, Effect, Snapshot, State};
use lockstep_lang::gallery::FIRST_SCREEN;
use serde::Deserialize;

/// The address of the example that a newcomer sees.
pub(super) const FIRST_EXAMPLE: &str = "example=lost-update";

#[derive(Deserialize)]
pub struct Example {
    pub shelf: String,
    pub name: String,
    pub text: String,
}

#[derive(Default)]
pub struct Examples {
    /// Empty until they have come.
    pub all: Snapshot<Vec<Example>>,
    /// The action that waits for them, and how many documents had been opened before it.
    waiting: Option<(Action, u64)>,
}

impl Examples {
    pub(super) fn text(&self, name: &str) -> Option<&str> {
        if FIRST_EXAMPLE.strip_prefix("example=") == Some(name) {
            return Some(FIRST_SCREEN);
        }
        self.all.iter().find(|example| example.name == name).map(|example| &*example.text)
    }

    pub(super) fn are_missing_for(&self, action: &Action) -> bool {
        let needs_them = match action {
            Action::File(Filing::Navigated(fragment) | Filing::Visit(fragment)) => {
                (fragment.starts_with("example=") && fragment != FIRST_EXAMPLE) || fragment.starts_with("lesson=")
            }
            Action::Guide(Guiding::StartTour | Guiding::OpenLesson(_)) | Action::Prompt(Prompting::Gallery) => true,
            Action::Inquire(Inquiring::Laws(Examining::BreakInExample(_))) => true,
            _ => false,
        };
        needs_them && self.all.is_empty()
    }
}

impl State {
    /// Whether there is nothing to show yet, as the page's first document is on its way.
    pub fn is_starting(&self) -> bool {
        self.opening == 0 && self.examples.waiting.is_some()
    }

    pub(super) fn fetch_examples_for(&mut self, action: Action) {
        let earlier = self.examples.waiting.replace((action, self.opening));
        if earlier.is_none() {
            self.effects.push(Effect::FetchExamples);
        }
    }

    pub(super) fn note_examples(&mut self, json: Option<&str>) {
        let waiting = self.examples.waiting.take();
        let all: Vec<Example> = json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
        if all.is_empty() {
            if self.opening == 0 {
                self.file(Filing::Navigated(FIRST_EXAMPLE.into()));
            }
            return self.warn("The examples could not be fetched. Check your connection, and try again.");
        }
        self.examples.all = Snapshot::new(all);
        // A user who has opened something else meanwhile no longer wants it.
        if let Some((action, _)) = waiting.filter(|(_, opening)| *opening == self.opening) {
            self.apply(action);
        }
    }
}
