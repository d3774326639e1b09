//! The tools of Check, each on a tab.

mod atlas;
mod branches;
mod bytes;
mod cost;
mod explanation;
mod hypotheses;
mod laws;
mod parts;
mod program;
mod search;
mod table;
mod walkthrough;
mod watch;

use crate::dispatch::use_dispatch;
use crate::host;
use crate::panes::Timeline;
use crate::widgets::flag;
use lockstep_page::{Arranging, State, Tab};
use yew::prelude::*;

const TABS: [(Tab, &str); 7] = [
    (Tab::Search, "Search"),
    (Tab::Timeline, "Timeline"),
    (Tab::Watch, "Watch"),
    (Tab::Laws, "Why they agree"),
    (Tab::Cost, "Cost"),
    (Tab::Branches, "Branches"),
    (Tab::Bytes, "Bytes"),
];

pub fn tools(state: &State) -> Html {
    let open = state.panes.tab;
    html! {
        <section class="pane tools" aria-label="Tools">
            <h2 class="unseen">{ "Tools" }</h2>
            <Tabs {open} branches={state.run.work.branches.len()} />
            <div role="tabpanel" tabindex="0" aria-labelledby={format!("tab-{}", open as usize)}>{ panel(state) }</div>
        </section>
    }
}

fn panel(state: &State) -> Html {
    let State { run, tools, .. } = state;
    let scene = run.scene.clone();
    let document = scene.document.clone();
    let obstacle = tools.obstacle.clone();
    match state.panes.tab {
        Tab::Search => {
            let here = tools.search.charted_state(scene.at);
            html! { <search::Search {document} {here} search={tools.search.clone()} {obstacle} /> }
        }
        Tab::Timeline => state
            .screen
            .timeline
            .get()
            .map(|timeline| html! { <Timeline timeline={timeline.clone()} /> })
            .unwrap_or_default(),
        Tab::Watch => {
            html! { <watch::Watch watcher={tools.watch.clone()} at={scene.at} length={scene.length} {obstacle} /> }
        }
        Tab::Laws => html! { <laws::Laws {scene} laws={tools.laws.clone()} watched={state.canvas.watched.clone()} /> },
        Tab::Cost => html! { <cost::Cost {document} cost={tools.cost.clone()} {obstacle} /> },
        Tab::Branches => html! {
            <branches::Branches {document} branches={run.work.branches.clone()} current={run.position.branch}
                comparison={tools.comparison.clone()} {obstacle} />
        },
        Tab::Bytes => html! { <bytes::Bytes {scene} channel={tools.channel.clone()} /> },
    }
}

#[derive(PartialEq, Properties)]
struct TabsProps {
    open: Tab,
    branches: usize,
}

#[function_component]
fn Tabs(props: &TabsProps) -> Html {
    host::count_drawing("Tabs");
    let dispatch = use_dispatch();
    let open = props.open;
    let tabs = TABS.map(|(tab, label)| {
        html! {
            <button type="button" role="tab" id={format!("tab-{}", tab as usize)} aria-selected={flag(tab == open)}
                tabindex={if tab == open { "0" } else { "-1" }} onclick={dispatch.on(Arranging::Tab(tab))}>
                { label }
                if tab == Tab::Branches && props.branches > 1 {
                    <span class="count">{ props.branches }</span>
                }
            </button>
        }
    });
    let onkeydown = Callback::from({
        let dispatch = dispatch.clone();
        move |key: KeyboardEvent| {
            let next = match &*key.key() {
                "ArrowRight" => (open as usize + 1) % TABS.len(),
                "ArrowLeft" => (open as usize + TABS.len() - 1) % TABS.len(),
                _ => return,
            };
            host::focus(&format!("#tab-{next}"), false);
            dispatch.send(Arranging::Tab(TABS[next].0));
        }
    });
    html! { <div role="tablist" aria-label="Tools" {onkeydown}>{ for tabs }</div> }
}
