//! The state graph of a small space, by depth from left to right.

use super::parts::failure;
use crate::dispatch::{Dispatch, use_dispatch};
use crate::host;
use crate::widgets::svg::{circle, path, title};
use crate::widgets::{hint, marked};
use lockstep_page::Task;
use lockstep_page::tools::Inquiring;
use lockstep_page::tools::search::Searching;
use lockstep_value::plural;
use lockstep_view::jobs::{Chart, Charted};
use web_sys::Element;
use yew::prelude::*;

/// In pixels. The picture scrolls, so that a dot is always large enough to click.
const ROW: i32 = 16;
const MIN_PITCH: i32 = 26;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub task: Task<Option<Chart>>,
    /// The state that the run is in.
    pub here: Option<usize>,
}

#[function_component]
pub fn Atlas(props: &Props) -> Html {
    host::count_drawing("Atlas");
    let dispatch = use_dispatch();
    let too_large =
        format!("No state graph is drawn: it has more than {} states.", lockstep_explore::Atlas::MAX_STATES);
    let content = match (props.task.failure(), props.task.latest()) {
        (Some(why), _) => failure(&dispatch, "No state graph is drawn", Some(why)),
        (_, Some((Some(chart), _))) => picture(&dispatch, chart, props.here),
        (_, Some((None, _))) => hint(&too_large),
        (_, None) => return Html::default(),
    };
    let is_drawn = matches!(props.task.latest(), Some((Some(_), _)));
    let class = classes!(if is_drawn { "atlas" } else { "no-atlas" }, props.task.is_running().then_some("renewing"));
    html! { <figure {class}>{ content }</figure> }
}

fn picture(dispatch: &Dispatch, chart: &Chart, current: Option<usize>) -> Html {
    let levels: Vec<_> =
        chart.states.chunk_by(|a, b| a.run.len() == b.run.len()).map(|level| level.len() as i32).collect();
    let height = (levels.iter().max().unwrap_or(&1) * ROW).max(130) + 8;
    let pitch = (380 / levels.len().max(1) as i32).max(MIN_PITCH);
    let place = |(depth, &count): (i32, &i32)| {
        (0..count).map(move |index| (pitch / 2 + depth * pitch, 4 + (height - 8) * (2 * index + 1) / (2 * count)))
    };
    let spots: Vec<_> = (0..).zip(&levels).flat_map(place).collect();
    let lines = |leaves_current: bool| {
        let edges = chart.edges.iter().filter(|(from, _)| (Some(*from) == current) == leaves_current);
        edges
            .map(|(from, to)| format!("M{} {}L{} {}", spots[*from].0, spots[*from].1, spots[*to].0, spots[*to].1))
            .collect()
    };
    let state = |(index, (state, &(x, y))): (usize, (&Charted, &(i32, i32)))| {
        let (dot, remark) = match (state.is_bad, state.is_settled) {
            (true, _) => (path("state bad", format!("M{x} {}l8 8-8 8-8-8z", y - 8)), " (a property is broken)"),
            (_, true) => (circle("state settled", x, y, 7), " (settled)"),
            _ => (circle("state", x, y, 5), ""),
        };
        let arrival = state.run.last().map_or("the start".into(), |step| format!("after {step}"));
        html! { <g data-state={index.to_string()}>{ title(&(arrival + remark)) }{ circle("hit", x, y, ROW / 2) }{ dot }</g> }
    };
    let dispatch = dispatch.clone();
    let onclick = Callback::from(move |click: MouseEvent| {
        if let Some(state) = marked(click.target_dyn_into::<Element>().as_ref(), "data-state") {
            dispatch.send(Inquiring::Search(Searching::Visit(state)));
        }
    });
    let count = plural(spots.len(), "state");
    html! {
        <>
            <figcaption class="hint">
                { format!("All {count}. The ring is where you are, ◆ breaks a property, and a large dot is settled. Click one to go there.") }
            </figcaption>
            <div class="scroller" role="group" aria-label="The state graph" tabindex="0">
                <svg width={(pitch * levels.len() as i32).to_string()} height={height.to_string()} aria-hidden="true" {onclick}>
                    { path("links", lines(false)) }{ path("links next", lines(true)) }
                    { current.map(|state| circle("here", spots[state].0, spots[state].1, 11)) }
                    { for chart.states.iter().zip(&spots).enumerate().map(state) }
                </svg>
            </div>
        </>
    }
}
