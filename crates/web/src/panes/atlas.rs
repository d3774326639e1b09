//! The state graph of a small space, by depth from left to right.

use crate::app::App;
use crate::widgets::{circle, marked, path, svg_title, tag, text};
use lockstep_explore::{Atlas, Moves};
use lockstep_lang::Document;
use lockstep_value::plural;
use std::rc::Rc;
use web_sys::Element;
use yew::prelude::*;

#[derive(Default)]
pub struct State {
    drawn_for: Option<(Rc<Document>, Moves)>,
    atlas: Option<Atlas>,
    current: Option<usize>,
}

impl App {
    pub(super) fn refresh_atlas(&mut self) {
        let (document, moves) = (&self.session.document, self.panes.search.question.moves);
        let state = &mut self.panes.search.atlas;
        if !state.drawn_for.as_ref().is_some_and(|drawn| Rc::ptr_eq(&drawn.0, document) && drawn.1 == moves) {
            (state.drawn_for, state.atlas) = (Some((document.clone(), moves)), Atlas::new(&document.graph, moves));
        }
        state.current = state.atlas.as_mut().and_then(|atlas| atlas.locate(&mut self.session.moment.now));
    }
}

pub fn view(app: &App) -> Html {
    let State { atlas: Some(atlas), current, .. } = &app.panes.search.atlas else { return Html::default() };
    let levels: Vec<_> = atlas.states.chunk_by(|a, b| a.depth == b.depth).map(<[_]>::len).collect();
    let height = (levels.iter().max().unwrap_or(&1) * 13).max(170) as i32;
    let pitch = (520 / levels.len() as i32).max(height * 2 / levels.len() as i32).max(14);
    let place = |(depth, count): (usize, &usize)| {
        let count = *count as i32;
        (0..count).map(move |index| (pitch / 2 + depth as i32 * pitch, height * (2 * index + 1) / (2 * count)))
    };
    let spots: Vec<_> = levels.iter().enumerate().flat_map(place).collect();
    let lines = |leaves_current: bool| {
        let edges = atlas.edges.iter().filter(|(from, _)| (Some(*from) == *current) == leaves_current);
        edges
            .map(|(from, to)| format!("M{} {}L{} {}", spots[*from].0, spots[*from].1, spots[*to].0, spots[*to].1))
            .collect()
    };
    let states = atlas.states.iter().zip(&spots).enumerate().map(|(index, (state, (x, y)))| {
        let (class, remark) = match (state.is_bad, state.is_settled) {
            (true, _) => ("state bad", " (a property is broken)"),
            (_, true) => ("state settled", " (settled)"),
            _ => ("state", ""),
        };
        let arrival = state.arrival.as_ref().map_or("the start".into(), |(_, step)| format!("after {step}"));
        let dot = if state.is_bad {
            path(class, format!("M{x} {}l6 6-6 6-6-6z", y - 6))
        } else {
            circle(class, *x, *y, if state.is_settled { 5 } else { 4 })
        };
        html! { <g data-state={index.to_string()}>{ svg_title(&(arrival + remark)) }{ dot }</g> }
    });
    let onclick = app.with(|app, click: MouseEvent| {
        let state = marked(click.target_dyn_into::<Element>().as_ref(), "data-state");
        if let Some(steps) = state.zip(app.panes.search.atlas.atlas.as_ref()).map(|(state, atlas)| atlas.run_to(state))
        {
            app.load_steps("from the state graph", steps, app.document().settings());
        }
    });
    let caption = format!(
        "All {}. The ring is where you are, ◆ breaks a property, and a large dot is settled. Click one to go there.",
        plural(spots.len(), "state")
    );
    let picture = html! {
        <svg viewBox={format!("0 0 {} {height}", pitch * levels.len() as i32)} role="img" aria-label="The state graph" {onclick}>
            { path("links", lines(false)) }{ path("links next", lines(true)) }
            { current.map(|state| circle("here", spots[state].0, spots[state].1, 9)) }
            { for states }
        </svg>
    };
    tag("figure", "atlas", [picture, text("figcaption", "hint", &caption)])
}
