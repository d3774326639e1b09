//! The bar at the top: the document, its parameters and runs, and the ways out.

use super::parameters::parameters;
use crate::dispatch::{Dispatch, use_dispatch};
use crate::host;
use crate::widgets::{Icon, button, choice, flag, icon_button, repeating};
use lockstep_lang::{Document, Param, Settings};
use lockstep_page::files::{Sharing, Shelving};
use lockstep_page::guide::Guiding;
use lockstep_page::shell::dialogs::Prompting;
use lockstep_page::tools::Inquiring;
use lockstep_page::tools::search::Searching;
use lockstep_page::{Action, Arrangement, Arranging, Branching, State};
use lockstep_value::abridged;
use yew::prelude::*;

const MAX_RUNS: usize = 500;

#[derive(PartialEq, Properties)]
struct Props {
    name: String,
    params: Vec<Param>,
    settings: Settings,
    saved_runs: Vec<String>,
    /// The saved run that the branch is.
    run: Option<String>,
    is_embedded: bool,
    /// An embed has no button but this link.
    way_out: Option<String>,
    arrangement: Arrangement,
    can_undo: bool,
    can_redo: bool,
}

pub fn header(state: &State) -> Html {
    let State { run, files, panes, .. } = state;
    let Document { params, saved_runs, .. } = &*run.scene.document;
    let saved_runs: Vec<_> = saved_runs.iter().take(MAX_RUNS).map(|run| run.name.clone()).collect();
    html! {
        <Header name={state.name()} params={params.clone()} settings={run.branch().settings.clone()} {saved_runs}
            run={run.scene.run.clone()} is_embedded={files.open.is_embedded} way_out={state.way_out()}
            arrangement={panes.arrangement} can_undo={run.history.can_undo()} can_redo={run.history.can_redo()} />
    }
}

#[function_component]
fn Header(props: &Props) -> Html {
    host::count_drawing("Header");
    let dispatch = use_dispatch();
    html! {
        <header>
            <span class="brand">
                <svg viewBox="0 0 24 24" aria-hidden="true">
                    <path d="M3 8h18M3 16h18M9 8l6 8" /><circle cx="9" cy="8" r="2.6" /><circle cx="15" cy="16" r="2.6" />
                </svg>
                <span>{ "Lockstep" }</span>
            </span>
            { if props.is_embedded { Html::default() } else { arrangements(&dispatch, props.arrangement) } }
            <h1 title={props.name.clone()}>{ &props.name }</h1>
            <div class={classes!("history", (!props.can_undo && !props.can_redo).then_some("absent"))}>
                { repeating(Icon::UNDO, "Undo", props.can_undo, dispatch.on(Action::Undo)) }
                { repeating(Icon::REDO, "Redo", props.can_redo, dispatch.on(Action::Redo)) }
            </div>
            <div class="settings">
                { runs(&dispatch, props) }
                { parameters(&dispatch, &props.params, &props.settings) }
            </div>
            <div class="actions">
                if let Some(href) = props.way_out.clone() {
                    <a class="button" {href} target="_blank" rel="noopener">{ "Open in playground" }</a>
                } else if !props.is_embedded {
                    // Only a narrow screen has this button. On any other, the menu lies open in the bar.
                    <button type="button" class="quiet square opens-menu" popovertarget="menu" aria-label="Menu">{ Icon::MENU.draw() }</button>
                    <div id="menu" popover="auto">
                        { button("quiet", "Examples", dispatch.on(Prompting::Gallery)) }
                        { button("quiet", "Files", dispatch.on(Shelving::List)) }
                        { button("quiet", "Tour", dispatch.on(Guiding::StartTour)) }
                        { button("quiet", "Help", dispatch.on(Prompting::Help)) }
                        { icon_button(Icon::THEME, "Switch between light and dark", Callback::from(|_| host::switch_theme())) }
                        { button("", "Find bugs", dispatch.on(Inquiring::Search(Searching::FindBugs))) }
                    </div>
                    { button("primary", "Share", dispatch.on(Sharing::Share)) }
                }
            </div>
        </header>
    }
}

fn arrangements(dispatch: &Dispatch, shown: Arrangement) -> Html {
    // `keys.ts` presses the button that names the key.
    let option = |(number, arrangement): (usize, Arrangement)| {
        let name = arrangement.name();
        let key = format!("Alt+{number}");
        let subject = match arrangement {
            Arrangement::Build => "The graph and its text",
            Arrangement::Step => "The processes beside the lock-step machine",
            Arrangement::Check => "The search, and the other tools",
        };
        html! {
            <button type="button" class="quiet" aria-pressed={flag(arrangement == shown)} aria-keyshortcuts={key.clone()}
                title={format!("{subject} ({key})")} onclick={dispatch.on(Arranging::Show(arrangement))}>{ name }</button>
        }
    };
    html! { <nav class="switch arrangements" aria-label="Arrangement">{ for (1..).zip(Arrangement::ALL).map(option) }</nav> }
}

fn runs(dispatch: &Dispatch, props: &Props) -> Html {
    if props.saved_runs.is_empty() {
        return Html::default();
    }
    let runs = props.saved_runs.iter().map(|name| (Some(name.clone()), abridged(name, 60)));
    let dispatch = dispatch.clone();
    let load =
        Callback::from(move |name: Option<String>| name.map_or((), |name| dispatch.send(Branching::LoadRun(name))));
    choice("Saved run", "bare runs", [(None, "Saved runs…".into())].into_iter().chain(runs), &props.run, load)
}
