//! The line under the header, which says what this is or what to do next: a note, a lesson or a challenge.

mod challenge;
mod lessons;
mod tour;

pub use challenge::{Challenge, Score, Solution};
pub use tour::Lesson;

use super::{State, Suggestion, Task};
use lockstep_value::abridged;

const MAX_LETTERS: usize = 600;

#[derive(Default)]
pub struct Guide {
    progress: Option<tour::Progress>,
    attempt: Option<challenge::Attempt>,
    /// What the search makes of the challenge.
    pub(super) solution: Task<Solution>,
}

#[derive(Clone, Debug)]
pub enum Guiding {
    /// Goes on where the visitor left off.
    StartTour,
    /// Past the last one, the tour ends.
    OpenLesson(usize),
    LeaveTour,
    StartChallenge,
    /// Shows so many hints.
    Hints(usize),
    LeaveChallenge,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Banner {
    /// The page is empty.
    Welcome,
    Introduction {
        words: String,
        is_note: bool,
        next: &'static str,
        has_challenge: bool,
        /// Before the first step, the saved run that has the challenge's bug switched on.
        bug_run: Option<String>,
    },
    Lesson(Lesson),
    Challenge(Challenge),
}

impl State {
    pub(super) fn follow_guide(&mut self, guiding: Guiding) {
        match guiding {
            Guiding::StartTour => self.start_tour(),
            Guiding::OpenLesson(index) => self.visit_lesson(index),
            Guiding::LeaveTour => self.leave_tour(),
            Guiding::StartChallenge => self.start_challenge(),
            Guiding::Hints(count) => self.show_hints(count),
            Guiding::LeaveChallenge => self.leave_challenge(),
        }
    }

    pub(super) fn refresh_guide(&mut self) {
        self.refresh_tour();
        self.refresh_challenge();
    }

    /// A lesson and an attempt belong to their document.
    pub(super) fn clear_guide(&mut self) {
        self.guide.solution.stop(&mut self.jobs);
        self.guide = Guide::default();
    }

    pub fn banner(&self) -> Banner {
        self.lesson()
            .map(Banner::Lesson)
            .or_else(|| self.challenge().map(Banner::Challenge))
            .unwrap_or_else(|| self.introduction())
    }

    fn introduction(&self) -> Banner {
        let (scene, document) = (&self.scene, self.document());
        if self.work.text.trim().is_empty() && !self.paper.is_embedded {
            return Banner::Welcome;
        }
        let next = match self.suggestion() {
            _ if scene.at > 0 || self.graph().members.is_empty() => "",
            _ if scene.length > 0 => "Press Play or Forward to go through this run.",
            Some(Suggestion::Feed(_) | Suggestion::Tick(_)) => "Click the highlighted button to take a step.",
            _ => "Fire a timer, or press Tick.",
        };
        let challenge = document.challenge.as_ref().filter(|_| !scene.is_stale && !self.paper.is_embedded);
        let bug = challenge.map(|challenge| &challenge.settings).filter(|bug| !bug.is_empty() && scene.length == 0);
        Banner::Introduction {
            words: abridged(&scene.note.as_deref().or(document.summary.as_deref()).unwrap_or_default(), MAX_LETTERS),
            is_note: scene.note.is_some(),
            next,
            has_challenge: challenge.is_some(),
            bug_run: document.saved_runs.iter().find(|run| Some(&run.settings) == bug).map(|run| run.name.clone()),
        }
    }
}
