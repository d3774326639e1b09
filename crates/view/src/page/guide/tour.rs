//! Where the visitor is in the tour. A lesson is about its example, and about no other text.

use super::lessons::{LESSONS, Plan};
use crate::page::{State, Suggestion, ToastOffer};

/// Holds the lesson, and whether the tour is open.
const KEY: &str = "lockstep/tour";

pub struct Progress {
    index: usize,
    is_done: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lesson {
    pub index: usize,
    pub count: usize,
    pub title: &'static str,
    /// Its task, or once it is done its moral.
    pub words: &'static str,
    pub is_done: bool,
}

impl State {
    fn remembered(&self) -> (usize, bool) {
        let stored = self.browser.read(KEY).and_then(|json| serde_json::from_str::<(usize, bool)>(&json).ok());
        stored.filter(|(index, _)| *index < LESSONS.len()).unwrap_or_default()
    }

    /// If storage fails, the tour only starts from its first lesson next time.
    fn remember(&self, index: usize, is_open: bool) {
        let _ = self.browser.write(KEY, &format!("[{index},{is_open}]"));
    }

    pub(super) fn start_tour(&mut self) {
        self.open_lesson(self.guide.progress.as_ref().map_or(self.remembered().0, |progress| progress.index));
    }

    /// After a reload, if the address is still that of the lesson's example.
    pub(in crate::page) fn resume_tour(&mut self, fragment: &str) {
        let (index, is_open) = self.remembered();
        if is_open && fragment.strip_prefix("example=") == Some(LESSONS[index].example) {
            self.begin_lesson(index);
        }
    }

    pub(super) fn open_lesson(&mut self, index: usize) {
        match LESSONS.get(index) {
            Some(plan) => {
                self.visit(&format!("example={}", plan.example));
                self.begin_lesson(index);
            }
            None => {
                self.guide.progress = None;
                self.remember(0, false);
                self.offer("That was the tour. Many examples have a challenge.", ToastOffer::Gallery);
            }
        }
    }

    fn begin_lesson(&mut self, index: usize) {
        self.remember(index, true);
        (self.guide.progress, self.panes.enlarged) = (Some(Progress { index, is_done: false }), None);
        self.panes.is_listed = false;
        (LESSONS[index].prepare)(self);
    }

    pub(super) fn leave_tour(&mut self) {
        if let Some(progress) = self.guide.progress.take() {
            self.remember(progress.index, false);
        }
    }

    /// The lesson, while the text is its example's.
    fn plan(&self) -> Option<&'static Plan> {
        let plan = &LESSONS[self.guide.progress.as_ref()?.index];
        (*self.examples.text(plan.example)? == *self.work.text).then_some(plan)
    }

    pub(in crate::page) fn is_lesson_untouched(&self) -> bool {
        self.plan().is_some()
    }

    pub(in crate::page) fn is_in_lesson_on(&self, example: &str) -> bool {
        self.plan().is_some_and(|plan| plan.example == example)
    }

    pub(in crate::page) fn lesson_suggestion(&self) -> Option<Suggestion> {
        (self.plan().filter(|_| !self.scene.is_stale)?.suggest)(self)
    }

    pub(super) fn refresh_tour(&mut self) {
        let is_done = !self.scene.is_stale && self.plan().is_some_and(|plan| (plan.is_done)(self));
        self.guide.progress.iter_mut().for_each(|progress| progress.is_done |= is_done);
    }

    pub(in crate::page) fn lesson(&self) -> Option<Lesson> {
        let &Progress { index, is_done } = self.guide.progress.as_ref()?;
        let (words, is_done) = match self.plan() {
            Some(plan) if is_done => (plan.moral, true),
            Some(plan) => (plan.task, false),
            None => ("This lesson is about the example as it comes. Undo your change, or start again.", false),
        };
        Some(Lesson { index, count: LESSONS.len(), title: LESSONS[index].title, words, is_done })
    }
}
