//! The left view: the stage, or a card for each member.

use super::card::MemberCard;
use super::stage::{Props, Stage};
use super::tile::whole_facts;
use crate::dispatch::{Dispatch, use_dispatch};
use crate::widgets::{Icon, aside, button, checkbox, hint, icon_button, scroller, toggle};
use lockstep_view::page::{Arranging, Scene, Shown, Stepping};
use yew::prelude::*;

#[function_component]
pub fn Processes(props: &Props) -> Html {
    let (dispatch, scene, is_composing) = (use_dispatch(), &*props.scene, props.drafts.is_composing);
    let selected = scene.cards.iter().find(|shown| Some(&shown.card.member) == props.selected.as_ref());
    let body = match () {
        () if scene.cards.is_empty() => {
            scroller("cards", "The members", hint("Each process and each member of a cluster shows here."))
        }
        () if props.is_listed => list(&dispatch, props),
        () => {
            html! { <><Stage ..props.clone() />{ selected.map(|shown| drawer(&dispatch, props, shown)).unwrap_or_default() }</> }
        }
    };
    let composing = "Messages, inputs and timers wait for Tick or Stutter, so that one step can have several";
    let views = [("Stage", false), ("Cards", true)]
        .map(|(name, is_listed)| toggle(name, props.is_listed == is_listed, dispatch.on(Arranging::List(is_listed))));
    html! {
        <section class={classes!("pane", "processes", scene.is_stale.then_some("stale"))} aria-label="Processes">
            <div class="pane-head">
                <h2>{ "Processes" }</h2>
                { aside("each on its own") }
                <div class="switch">{ for views }</div>
                { checkbox("Compose", Some(composing), is_composing, dispatch.on(Stepping::Compose(!is_composing))) }
            </div>
            { body }
        </section>
    }
}

fn card(dispatch: &Dispatch, props: &Props, shown: &Shown) -> Html {
    let card = MemberCard {
        dispatch,
        scene: &props.scene,
        shown,
        pick: props.drafts.picks.get(&shown.member).cloned().unwrap_or_default(),
        restrictions: &props.restrictions,
        suggestion: props.suggestion,
        is_composing: props.drafts.is_composing,
        is_compact: props.is_embedded,
    };
    card.view()
}

fn list(dispatch: &Dispatch, props: &Props) -> Html {
    let locations = props.scene.graph().locations.iter().enumerate();
    let more =
        locations.filter(|(index, location)| props.scene.shown_members(*index) < location.size).map(|(_, location)| {
            let unfold = dispatch.on(Arranging::Unfold(Scene::members_key(&location.name)));
            button("link", &format!("Show all {} of {}", location.size, location.name), unfold)
        });
    let cards = props.scene.cards.iter().map(|shown| card(dispatch, props, shown));
    scroller("cards", "The members' cards", cards.chain(more).collect())
}

/// It lies on the side of the stage that its member is not on.
fn drawer(dispatch: &Dispatch, props: &Props, shown: &Shown) -> Html {
    let is_early = 2 * props.scene.graph().members[shown.member].location + 1 < props.scene.graph().locations.len();
    let onkeydown = Callback::from({
        let dispatch = dispatch.clone();
        move |key: KeyboardEvent| {
            if key.key() == "Escape" {
                dispatch.send(Arranging::Select(None));
            }
        }
    });
    let location = Some(props.scene.graph().members[shown.member].location);
    let has_shows = props.scene.document.shows.iter().any(|show| show.location == location);
    let facts = if has_shows { whole_facts(&props.scene.facts.by_member[shown.member]) } else { Html::default() };
    html! {
        <div class={classes!("drawer", is_early.then_some("right"))} {onkeydown}>
            <div class="row">{ aside("Its full card") }{ icon_button(Icon::CLOSE, "Close the card", dispatch.on(Arranging::Select(None))) }</div>
            { scroller("cards", "The selected member's card", html! { <>{ facts }{ card(dispatch, props, shown) }</> }) }
        </div>
    }
}
