//! The state graph of a small space, by depth from left to right.

use crate::app::App;
use crate::errand::Errand;
use crate::widgets::{circle, marked, path, svg_title, tag, text};
use lockstep_value::plural;
use lockstep_view::jobs::{Chart, Job, Request, Response};
use lockstep_view::saved::read_steps;
use web_sys::Element;
use yew::prelude::*;

/// No more steps than this are followed on the graph.
const MAX_STEPS: usize = 1_000;

#[derive(Default)]
pub struct State {
    asked: Option<Request>,
    errand: Option<Errand>,
    chart: Option<Chart>,
}

impl App {
    pub(super) fn refresh_atlas(&mut self) {
        let request = Request::new(&self.session, MAX_STEPS, Job::Chart(self.panes.search.question.moves));
        let state = &mut self.panes.search.atlas;
        let is_same_space = state.asked.as_ref().is_some_and(|asked| {
            (&asked.text, &asked.settings, &asked.job) == (&request.text, &request.settings, &request.job)
        });
        let is_too_large = is_same_space && state.errand.is_none() && state.chart.is_none();
        state.chart.take_if(|_| !is_same_space);
        if !is_too_large && !self.session.is_replaying() && state.asked.as_ref() != Some(&request) {
            state.errand = Some(Errand::start(&self.post, state.asked.insert(request), |app, reply| {
                let state = &mut app.panes.search.atlas;
                (state.errand, state.chart) = (None, if let Response::Charted(chart) = reply { chart } else { None });
            }));
        }
    }
}

pub fn view(app: &App) -> Html {
    let Some(atlas) = &app.panes.search.atlas.chart else { return Html::default() };
    let current = atlas.way.get(app.session.at()).copied().flatten();
    let levels: Vec<_> = atlas.states.chunk_by(|a, b| a.run.len() == b.run.len()).map(<[_]>::len).collect();
    let height = (levels.iter().max().unwrap_or(&1) * 13).max(170) as i32;
    let pitch = (520 / levels.len() as i32).max(height * 2 / levels.len() as i32).max(14);
    let place = |(depth, count): (usize, &usize)| {
        let count = *count as i32;
        (0..count).map(move |index| (pitch / 2 + depth as i32 * pitch, height * (2 * index + 1) / (2 * count)))
    };
    let spots: Vec<_> = levels.iter().enumerate().flat_map(place).collect();
    let lines = |leaves_current: bool| {
        let edges = atlas.edges.iter().filter(|(from, _)| (Some(*from) == current) == leaves_current);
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
        let arrival = state.run.last().map_or("the start".into(), |step| format!("after {step}"));
        let dot = if state.is_bad {
            path(class, format!("M{x} {}l6 6-6 6-6-6z", y - 6))
        } else {
            circle(class, *x, *y, if state.is_settled { 5 } else { 4 })
        };
        html! { <g data-state={index.to_string()}>{ svg_title(&(arrival + remark)) }{ dot }</g> }
    });
    let onclick = app.with(|app, click: MouseEvent| {
        let state = marked(click.target_dyn_into::<Element>().as_ref(), "data-state");
        let run = state
            .zip(app.panes.search.atlas.chart.as_ref())
            .and_then(|(state, chart)| read_steps(&chart.states.get(state)?.run).ok());
        if let Some(steps) = run {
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
