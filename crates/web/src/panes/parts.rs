//! What several panes show alike.

use crate::dispatch::Dispatch;
use crate::widgets::{Icon, button, icon_toggle, prose};
use lockstep_engine::Span;
use lockstep_view::page::tools::Inquiring;
use lockstep_view::page::{Arranging, Pane};
use yew::prelude::*;

/// What each of the law's three equations says.
pub const EQUATIONS: [&str; 3] = [
    "The global state is the old one with this member's cells written back and its sends appended",
    "The machine's outputs at this member are the process's",
    "No other member has any output",
];

pub fn enlarger(dispatch: &Dispatch, pane: Pane, enlarged: Option<Pane>) -> Html {
    let label = match pane {
        Pane::Source => "Enlarge the graph and the text",
        Pane::Views => "Enlarge the two views",
        Pane::Dock => "Enlarge this panel",
    };
    let is_on = enlarged == Some(pane);
    let onclick = dispatch.on(Arranging::Enlarge((!is_on).then_some(pane)));
    html! { <span class="enlarge">{ icon_toggle(Icon::ENLARGE, label, Some(is_on), onclick) }</span> }
}

fn refusal(words: &str, way_out: Html) -> Html {
    html! { <div class="row refusal" role="alert"><span class="grow">{ prose(words) }</span>{ way_out }</div> }
}

/// Why a tool cannot work on the text as it is.
pub fn obstacle(dispatch: &Dispatch, lead: &str, error: Option<&(Span, String)>) -> Html {
    let Some((span, error)) = error else { return Html::default() };
    refusal(&format!("{lead}, as {error}."), button("", "Show the error", dispatch.on(Arranging::Reveal(*span))))
}

/// A worker that has failed has shown nothing about the graph.
pub fn failure(dispatch: &Dispatch, lead: &str, why: Option<&str>) -> Html {
    let Some(why) = why else { return Html::default() };
    refusal(&format!("{lead}: {why}."), button("", "Try again", dispatch.on(Inquiring::Retry)))
}
