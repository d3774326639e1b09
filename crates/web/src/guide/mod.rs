//! The line under the header, which says what this is or what to do next: a note, a lesson or a challenge.

mod challenge;
mod tour;

use crate::app::App;
use crate::widgets::{button, prose, tag, text};
use yew::prelude::*;

#[derive(Default)]
pub struct Guide {
    lesson: Option<tour::Progress>,
    pub challenge: Option<challenge::Attempt>,
}

impl App {
    pub fn refresh_guide(&mut self) {
        self.refresh_tour();
        self.refresh_challenge();
    }
}

pub fn view(app: &App) -> Html {
    let content = tour::view(app).or_else(|| challenge::view(app)).unwrap_or_else(|| introduction(app));
    let trouble = app.paper.trouble.map(|why| {
        let download = app.on(|app| crate::host::download(&app.file_name("flow"), &app.session.link().text));
        tag(
            "div",
            "row refusal",
            [
                text("span", "grow", &format!("{why}, so your work is not being saved.")),
                button("primary", "Download it", download),
            ],
        )
    });
    html! { <section class="guide" aria-label="Guide"><div role="alert">{ trouble }</div>{ content }</section> }
}

fn introduction(app: &App) -> Html {
    let (document, session) = (app.document(), &app.session);
    let next = match () {
        () if session.at() > 0 || app.graph().members.is_empty() => "",
        () if session.length() > 0 => "Press Play or Forward to go through this run.",
        () if app.seen.suggested.is_some() => "Click the highlighted button to take a step.",
        () => "Fire a timer, or press Tick.",
    };
    let words = session
        .note()
        .or(document.summary.as_deref())
        .map(|words| lockstep_value::abridged(&words, 600))
        .unwrap_or_default();
    let class = if session.note().is_some() { "grow narrated" } else { "grow" };
    let challenge = document.challenge.as_ref().map(|_| button("", "Take the challenge", app.on(App::start_challenge)));
    tag(
        "div",
        "row",
        [tag("p", class, [prose(&words), Html::from(" "), text("span", "aside", next)])].into_iter().chain(challenge),
    )
}
