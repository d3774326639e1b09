//! "You are the network": break a property, in as few steps as the search needs.

use crate::app::App;
use crate::errand::Errand;
use crate::widgets::{button, prose, tag, text};
use lockstep_explore::Verdict;
use lockstep_value::{abridged, plural};
use lockstep_view::jobs::{Job, Question, Request, Response};
use yew::prelude::*;

#[derive(Default)]
pub struct Attempt {
    hints: usize,
    /// The fewest steps in which the visitor has done it.
    best: Option<usize>,
    shortest: Option<usize>,
    errand: Option<Errand>,
}

impl App {
    pub(super) fn start_challenge(&mut self) {
        let Some(settings) = self.document().challenge.as_ref().map(|challenge| challenge.settings.clone()) else {
            return;
        };
        self.load_steps("my attempt", Vec::new(), settings);
        let request =
            Request::new(&self.session, 0, Job::Search(Question { max_seconds: Some(10.0), ..Question::default() }));
        let errand = Errand::start(&self.post, &request, |app, reply| {
            let is_last = !matches!(reply, Response::Progress(_));
            let Some(attempt) = &mut app.guide.challenge else { return };
            if let Response::Progress(summary) | Response::Searched(summary) = reply {
                let broken = summary
                    .properties
                    .iter()
                    .filter(|property| property.verdict == Verdict::Fails && property.steps.len() == 1);
                attempt.shortest = broken.map(|property| property.steps[0].len()).min();
            }
            attempt.errand.take_if(|_| is_last);
        });
        self.guide.challenge = Some(Attempt { errand: Some(errand), ..Attempt::default() });
    }

    pub(super) fn refresh_challenge(&mut self) {
        // A step of everyone counts once for each member, as the search moves one at a time.
        let steps = self.session.timeline.trace.events_of(0..self.session.at() + 1).len();
        let is_broken = self.has_broken_property();
        if let Some(attempt) = self.guide.challenge.as_mut().filter(|_| is_broken) {
            attempt.best = Some(attempt.best.map_or(steps, |best| best.min(steps)));
        }
    }
}

pub fn view(app: &App) -> Option<Html> {
    let (attempt, challenge) = app.guide.challenge.as_ref().zip(app.document().challenge.as_ref())?;
    let hints =
        challenge.hints.iter().take(attempt.hints).map(|hint| tag("span", "more", [prose(&abridged(hint, 600))]));
    let goal = tag(
        "p",
        "grow",
        [text("strong", "", "You are the network. "), prose(&abridged(&challenge.goal, 600))].into_iter().chain(hints),
    );
    let shortest = attempt
        .shortest
        .map_or(String::new(), |steps| format!("The shortest that the search found has {}.", plural(steps, "step")));
    let score = match attempt.best {
        Some(best) => text("span", "verdict good", &format!("✓ Solved in {}. {shortest}", plural(best, "step"))),
        None => text("span", "aside", &shortest),
    };
    let more = (attempt.hints < challenge.hints.len()).then(|| {
        button("", "Hint", app.on(|app| app.guide.challenge.iter_mut().for_each(|attempt| attempt.hints += 1)))
    });
    let leave = button("quiet", "Leave the challenge", app.on(|app| app.guide.challenge = None));
    Some(tag(
        "div",
        "row lesson",
        [goal, html! { <span role="status">{ score }</span> }].into_iter().chain(more).chain([leave]),
    ))
}
