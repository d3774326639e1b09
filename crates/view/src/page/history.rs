//! The one history. No action records itself: whatever has changed the work is noticed afterwards.

use super::state::Lasts;
use super::work::Position;
use super::{Effect, Snapshot, State, ToastOffer, Work};
use std::collections::VecDeque;

const MAX_REVISIONS: usize = 1_000;
/// Revisions share what did not change. This bounds the rest.
const MAX_BYTES: usize = 64 << 20;
/// Keys that come closer together than this are undone together.
const TYPING_PAUSE_MS: u64 = 700;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gesture {
    Single,
    Typing,
    Playing,
    Undoing,
}

#[derive(Clone)]
pub struct Revision {
    work: Snapshot<Work>,
    position: Position,
    /// Which of the documents opened so far it belongs to.
    opening: u64,
}

#[derive(Default)]
pub struct History {
    /// Each with the bytes that only it holds.
    past: VecDeque<(Revision, usize)>,
    future: Vec<Revision>,
    /// What made the latest revision, and when.
    latest: Option<(Gesture, u64)>,
}

impl History {
    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    /// The next change is a revision of its own, whatever makes it.
    pub(super) fn end_gesture(&mut self) {
        self.latest = None;
    }

    fn record(&mut self, before: Revision, now: &Work, gesture: Gesture, time: u64) {
        let goes_on = match self.latest.replace((gesture, time)) {
            Some((Gesture::Typing, then)) => gesture == Gesture::Typing && time.saturating_sub(then) < TYPING_PAUSE_MS,
            Some((Gesture::Playing, _)) => gesture == Gesture::Playing,
            _ => false,
        };
        self.future.clear();
        if !goes_on {
            self.push(before, now);
        }
    }

    fn push(&mut self, revision: Revision, next: &Work) {
        let old = &revision.work;
        let text = if old.text == next.text { 0 } else { old.text.len() };
        let lists = old.branches.iter().filter(|old| next.branch(old.id).is_none_or(|new| new.steps != old.steps));
        let bytes = text + lists.map(|branch| branch.steps.len() * size_of::<usize>()).sum::<usize>();
        self.past.push_back((revision, bytes));
        let mut total: usize = self.past.iter().map(|(_, bytes)| bytes).sum();
        while self.past.len() > MAX_REVISIONS || (total > MAX_BYTES && self.past.len() > 1) {
            total -= self.past.pop_front().map_or(0, |(_, bytes)| bytes);
        }
    }
}

impl State {
    pub(super) fn revision(&self) -> Revision {
        Revision { work: self.work.clone(), position: self.position, opening: self.opening }
    }

    pub(super) fn note_change(&mut self, before: Revision, gesture: Gesture) {
        if before.opening != self.opening {
            return;
        }
        let is_changed = before.work != self.work && *before.work != *self.work;
        let has_moved = before.position != self.position;
        let is_rewritten = before.work.text != self.work.text;
        if is_rewritten && gesture != Gesture::Typing {
            self.effects.push(Effect::ReplaceText(self.work.text.to_string()));
        }
        if has_moved || is_rewritten || before.work.branches != self.work.branches {
            self.leave_moment(gesture == Gesture::Playing);
        }
        if is_changed || has_moved {
            self.toast.take_if(|toast| toast.lasts == Lasts::SecondsAtMost);
        }
        if is_changed {
            // An offer to undo is about the change that made it, and no later one.
            let is_older = |made_from: &Snapshot<Work>| *made_from != before.work;
            self.toast.take_if(|toast| matches!(&toast.offer, Some(ToastOffer::Undo(from)) if is_older(from)));
            self.work_has_changed();
            if gesture != Gesture::Undoing {
                self.history.record(before, &self.work, gesture, self.browser.now());
            }
        } else if has_moved {
            self.position_has_changed();
        }
    }

    pub(super) fn undo(&mut self) {
        if let Some((revision, _)) = self.history.past.pop_back() {
            self.history.future.push(self.revision());
            self.restore(revision);
        }
    }

    pub(super) fn redo(&mut self) {
        if let Some(revision) = self.history.future.pop() {
            self.history.push(self.revision(), &revision.work);
            self.restore(revision);
        }
    }

    fn restore(&mut self, revision: Revision) {
        (self.work, self.position) = (revision.work, revision.position);
        self.history.end_gesture();
        self.board.edit().forget_typing();
    }
}
