//! Where the visitor is in the tour. A lesson is about its example, and about no other text.

use super::lessons::{LESSONS, Plan};
use crate::page::{Effect, State, Suggestion, ToastOffer};

/// Holds the lesson to go on from, and a flag that is no longer read.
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
    fn remembered(&self) -> usize {
        let stored = self.browser.read(KEY).and_then(|json| serde_json::from_str::<(usize, bool)>(&json).ok());
        stored.map(|(index, _)| index).filter(|index| *index < LESSONS.len()).unwrap_or(0)
    }

    /// If storage fails, the tour only starts from its first lesson next time.
    fn remember(&self, index: usize) {
        let _ = self.browser.write(KEY, &format!("[{index},false]"));
    }

    pub(super) fn start_tour(&mut self) {
        self.visit_lesson(self.guide.progress.as_ref().map_or(self.remembered(), |progress| progress.index));
    }

    pub(super) fn visit_lesson(&mut self, index: usize) {
        if index < LESSONS.len() {
            return self.visit(&format!("lesson={}", index + 1));
        }
        self.leave_tour();
        self.remember(0);
        self.offer("That was the tour. Many examples have a challenge.", ToastOffer::Gallery);
    }

    /// By its number in an address, from 1.
    pub(in crate::page) fn open_lesson(&mut self, number: &str) -> Result<(), String> {
        let index = (0..LESSONS.len()).find(|index| (index + 1).to_string() == number);
        let index = index.ok_or("there is no lesson of that number")?;
        self.open_example(LESSONS[index].example)?;
        self.remember(index);
        self.guide.progress = Some(Progress { index, is_done: false });
        self.panes.enlarged = None;
        self.panes.is_listed = false;
        (LESSONS[index].prepare)(self);
        Ok(())
    }

    /// Its example stays open.
    pub(super) fn leave_tour(&mut self) {
        if let Some(progress) = self.guide.progress.take().filter(|_| self.paper.id.is_none()) {
            self.effects.push(Effect::ReplaceAddress(format!("example={}", LESSONS[progress.index].example)));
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
