//! The Timeline tab: the diagram, the steps around the current one, and what can be done to that one.

use super::diagram::Diagram;
use crate::app::App;
use crate::page::Shared;
use crate::widgets::{button, hint, row, tag, text, toggle};
use lockstep_value::abridged;
use yew::prelude::*;

const LISTED: usize = 5;

pub fn view(app: &App, shared: &Shared) -> Html {
    let (session, at) = (&app.session, app.session.at());
    let steps = &session.branch().steps;
    let first = at.saturating_sub(LISTED / 2 + 1).min(steps.len().saturating_sub(LISTED));
    let listed = steps.iter().zip(1..).skip(first).take(LISTED).map(|(step, number): (_, usize)| {
        let (words, applies) = (abridged(step, 200), number <= session.length());
        html! {
            <button type="button" class={classes!("step", (!applies).then_some("greyed"))} aria-current={(number == at).then_some("step")} title={words.clone()}
                onclick={app.on(move |app| app.go_to(number))}>{ text("span", "aside", &number.to_string()) }{ text("code", "", &words) }</button>
        }
    });
    let list = if steps.is_empty() {
        hint("No steps yet. Use a card: feed an input, or press Tick.")
    } else {
        listed.collect()
    };
    let mut tools = Vec::new();
    if at > 0 {
        let event = session.timeline.trace.events_of(at..at + 1).start;
        let is_traced = app.panes.traced.is_some();
        tools.extend([
            toggle("Causes", is_traced, app.on(move |app| app.panes.traced = (!is_traced).then_some(event))),
            button("quiet", "Earlier", app.on(move |app| app.move_step(at, at - 1))),
            button("quiet", "Later", app.on(move |app| app.move_step(at, at + 1))),
            button("quiet", "Delete step", app.on(move |app| app.delete_step(at))),
        ]);
    }
    if session.blocked.is_some() {
        let next = session.length() + 1;
        tools.push(button("quiet", &format!("Delete step {next}"), app.on(move |app| app.delete_step(next))));
    }
    tag(
        "div",
        "timeline",
        [html! { <Diagram ..shared.clone() /> }, tag("div", "steps", [tag("div", "list", [list]), row(tools)])],
    )
}

impl App {
    pub fn move_step(&mut self, from: usize, to: usize) {
        let steps = 1..=self.session.length();
        if from != to && steps.contains(&from) && steps.contains(&to) {
            self.rearrange(&format!("Step {from} is now step {to}."), &|session| session.move_step(from, to));
        }
    }

    fn delete_step(&mut self, step: usize) {
        if step <= self.session.branch().steps.len() {
            self.rearrange(&format!("Step {step} is deleted."), &|session| {
                session.delete_step(step);
                Ok(())
            });
        }
    }
}
