//! The bottom of the page: the controls of time, the properties, and a panel of tabs.

use super::{Enlarged, branches, bytes, cost, laws, search, timeline};
use crate::app::App;
use crate::page::Shared;
use crate::widgets::{Icon, button, explained_button, field, flag, icon_button, prose, slider, tag, text, verdict};
use lockstep_view::Standing;
use yew::prelude::*;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Timeline,
    Search,
    Laws,
    Cost,
    Branches,
    Bytes,
}

const TABS: [(Tab, &str); 6] = [
    (Tab::Timeline, "Timeline"),
    (Tab::Search, "Search"),
    (Tab::Laws, "Why they agree"),
    (Tab::Cost, "Cost"),
    (Tab::Branches, "Branches"),
    (Tab::Bytes, "Bytes"),
];

pub fn view(app: &App, shared: &Shared) -> Html {
    let open = app.panes.tab;
    let tabs = TABS.map(|(tab, label)| {
        let count = Some(app.session.branches.len()).filter(|count| tab == Tab::Branches && *count > 1);
        html! {
            <button type="button" role="tab" id={format!("tab-{}", tab as usize)} aria-selected={flag(tab == open)} tabindex={if tab == open { "0" } else { "-1" }}
                onclick={app.on(move |app| app.show_tab(tab))}>{ label }{ count.map(|count| text("span", "count", &count.to_string())) }</button>
        }
    });
    let onkeydown = app.with(move |app, key: KeyboardEvent| {
        if let Some(side) = ["ArrowRight", "ArrowLeft"].iter().position(|name| *name == key.key()) {
            let next = (open as usize + [1, TABS.len() - 1][side]) % TABS.len();
            (app.panes.tab, app.focus) = (TABS[next].0, Some((format!("#tab-{next}"), false)));
        }
    });
    let panel = match open {
        Tab::Timeline => timeline::view(app, shared),
        Tab::Search => search::view(app),
        Tab::Laws => laws::view(app),
        Tab::Cost => cost::view(app),
        Tab::Branches => branches::view(app),
        Tab::Bytes => bytes::view(app),
    };
    html! {
        <section class={classes!("pane", "dock", (open != Tab::Timeline).then_some("tall"))} aria-label="Time and tools">
            { transport(app) }
            { refusal(app) }
            <div class="tabs">
                <div role="tablist" aria-label="Tools" {onkeydown}>{ for tabs }</div>
                { properties(app) }
                { Enlarged::Dock.button(app) }
            </div>
            <div role="tabpanel" tabindex="0" aria-labelledby={format!("tab-{}", open as usize)}>{ panel }</div>
        </section>
    }
}

fn transport(app: &App) -> Html {
    let (at, length, is_playing) = (app.session.at(), app.session.length(), app.controls.is_playing());
    let forward = html! {
        <button type="button" id="forward" class={classes!("quiet", "square", (at < length).then_some("suggested"))} aria-label="Forward" title="Forward"
            onclick={app.on(|app| app.go_to(app.session.at() + 1))}>{ Icon::FORWARD.draw() }</button>
    };
    let play = html! {
        <button type="button" class="play" title="Plays the steps ahead, or at the end, random ones" onclick={app.on(App::toggle_play)}>
            { if is_playing { Icon::PAUSE } else { Icon::PLAY }.draw() }{ if is_playing { "Pause" } else { "Play" } }
        </button>
    };
    let place = if app.session.is_replaying() {
        format!("replaying step {length}…")
    } else {
        format!("step {at} of {length}")
    };
    tag(
        "div",
        "transport",
        [
            tag(
                "div",
                "buttons",
                [
                    icon_button(Icon::START, "Reset to the start", app.on(|app| app.go_to(0))),
                    icon_button(Icon::BACK, "Back", app.on(|app| app.go_to(app.session.at().saturating_sub(1)))),
                    play,
                    forward,
                    icon_button(Icon::END, "To the end", app.on(|app| app.go_to(usize::MAX))),
                ],
            ),
            slider("Step", at, length, app.with(App::go_to)),
            text("span", "place", &place),
            tag(
                "div",
                "buttons",
                [
                    explained_button(
                        "Everyone",
                        "Every member ticks at once, takes all that waits, and is fed its next items",
                        app.on(App::run_everyone),
                    ),
                    explained_button(
                        "Random step",
                        "Leaves paused members and held queues alone",
                        app.on(App::run_at_random),
                    ),
                    field(
                        "Seed",
                        "number",
                        &app.controls.seed.to_string(),
                        app.with(|app, typed: String| app.controls.seed = typed.parse().unwrap_or(0)),
                    ),
                ],
            ),
        ],
    )
}

fn refusal(app: &App) -> Html {
    let blocked = app.session.blocked.as_ref().map(|why| {
        let (first, last) = (app.session.length() + 1, app.session.branch().steps.len());
        let kept = if first == last { "It is kept".into() } else { format!("Steps {first} to {last} are kept") };
        format!("Step {first} does not apply: {}. {kept}, greyed.", why.message)
    });
    let refused = app.controls.refused.as_ref().map(|why| format!("That step was not taken: {}.", why.message));
    let held = app.is_replay_held().then(|| {
        let words = format!("These steps are costly, so the replay has stopped after step {}.", app.session.length());
        tag(
            "div",
            "row refusal",
            [text("span", "grow", &words), button("", "Replay the rest", app.on(App::resume_replay))],
        )
    });
    html! { <div role="alert">{ held }{ refused.or(blocked).map(|words| tag("p", "refusal", [prose(&words)])) }</div> }
}

fn properties(app: &App) -> Html {
    const MOST: usize = 12;
    let all = &app.seen.judgements;
    let is_broken = |judgement: &&lockstep_view::Judgement| judgement.standing == Standing::Broken;
    let late_broken = all.iter().skip(MOST).filter(is_broken).take(MOST);
    let chips = all.iter().take(MOST).chain(late_broken).map(|judgement| {
        let standing = Some(judgement.standing == Standing::Holds).filter(|_| judgement.standing != Standing::Open);
        verdict(
            standing,
            &lockstep_value::abridged(&judgement.name, 60),
            &format!("{}: {}", judgement.claim.keyword(), judgement.remark),
        )
    });
    let more = (all.len() > MOST).then(|| text("span", "aside", &format!("of {}", all.len())));
    let settled = (app.seen.is_settled && app.session.at() > 0).then(|| text("span", "aside", "settled"));
    html! { <div class="properties" role="status" aria-label="Properties">{ for settled.into_iter().chain(chips).chain(more) }</div> }
}
