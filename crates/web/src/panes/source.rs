//! The graph and its text, with the text's errors under them.

use super::Enlarged;
use crate::app::App;
use crate::canvas::{self, Canvas};
use crate::page::Shared;
use crate::widgets::{Icon, button, icon_button, prose, scroller, tag, text, toggle};
use crate::{assistant, host};
use lockstep_engine::Span;
use lockstep_lang::{Diagnostic, line_and_column};
use yew::prelude::*;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Showing {
    #[default]
    Both,
    Graph,
    Text,
}

pub fn view(app: &App, shared: &Shared) -> Html {
    let showing = app.panes.showing;
    let switch = [(Showing::Both, "Both"), (Showing::Graph, "Graph"), (Showing::Text, "Text")]
        .map(|(option, label)| toggle(label, showing == option, app.on(move |app| app.panes.showing = option)));
    let head = tag(
        "div",
        "pane-head",
        [
            text("h2", "", "Source"),
            tag("div", "switch", switch),
            tag("span", "grow", []),
            icon_button(Icon::UNDO, "Undo", Callback::from(|_| host::undo())),
            icon_button(Icon::REDO, "Redo", Callback::from(|_| host::redo())),
            Enlarged::Source.button(app),
        ],
    );
    html! {
        <section class="pane source" aria-label="Source">
            { head }
            <div class="halves">
                <div class="graph" hidden={showing == Showing::Text}>
                    { canvas::toolbar(app) }
                    <Canvas ..shared.clone() />
                    { canvas::inspector(app) }
                </div>
                <div id="editor" hidden={showing == Showing::Graph}></div>
            </div>
            { problems(app) }
        </section>
    }
}

impl App {
    /// Selects a place in the text.
    pub fn reveal(&mut self, span: Span) {
        if self.panes.showing == Showing::Graph {
            self.panes.showing = Showing::Both;
        }
        self.panes.enlarged.take_if(|pane| *pane != Enlarged::Source);
        let (from, to) = assistant::units(&self.session.text, span);
        host::reveal(from, to);
    }
}

fn problems(app: &App) -> Html {
    let diagnostics = &app.session.diagnostics;
    let problem = |found: &Diagnostic| {
        let (span, (line, column)) = (found.span, line_and_column(&app.session.text, found.span.start as usize));
        let place = button(
            "link",
            &format!("{} {line}:{column}", if found.is_error { "Error" } else { "Warning" }),
            app.on(move |app| app.reveal(span)),
        );
        let more = found
            .related
            .iter()
            .take(12)
            .map(|(_, label)| label)
            .chain(&found.help)
            .map(|line| tag("span", "more", [prose(line)]));
        tag(
            "li",
            if found.is_error { "error" } else { "warning" },
            [place, prose(&found.message)].into_iter().chain(more),
        )
    };
    let errors_first =
        diagnostics.iter().filter(|found| found.is_error).chain(diagnostics.iter().filter(|found| !found.is_error));
    if diagnostics.is_empty() {
        Html::default()
    } else {
        scroller("problems", "Problems in the text", tag("ul", "", errors_first.take(25).map(problem)))
    }
}
