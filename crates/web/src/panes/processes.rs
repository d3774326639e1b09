//! The left view: a card for each member.

use super::card::MemberCard;
use crate::dispatch::use_dispatch;
use crate::widgets::{aside, button, checkbox, hint, scroller};
use lockstep_explore::Restrictions;
use lockstep_view::page::{Arranging, Drafts, Scene, Snapshot, Stepping, Suggestion};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub scene: Snapshot<Scene>,
    pub drafts: Drafts,
    pub restrictions: Restrictions,
    pub suggestion: Option<Suggestion>,
    pub is_embedded: bool,
}

#[function_component]
pub fn Processes(props: &Props) -> Html {
    let (dispatch, scene, is_composing) = (use_dispatch(), &*props.scene, props.drafts.is_composing);
    let cards = scene.cards.iter().map(|shown| {
        let card = MemberCard {
            dispatch: &dispatch,
            scene,
            shown,
            pick: props.drafts.picks.get(&shown.member).cloned().unwrap_or_default(),
            restrictions: &props.restrictions,
            suggestion: props.suggestion,
            is_composing,
            is_compact: props.is_embedded,
        };
        card.view()
    });
    let locations = scene.graph().locations.iter().enumerate();
    let more =
        locations.filter(|(index, location)| scene.shown_members(*index) < location.size).map(|(_, location)| {
            let unfold = dispatch.on(Arranging::Unfold(Scene::members_key(&location.name)));
            button("link", &format!("Show all {} of {}", location.size, location.name), unfold)
        });
    let body = match scene.cards.is_empty() {
        true => hint("Each process and each member of a cluster gets a card here."),
        false => cards.chain(more).collect(),
    };
    let composing = "Inputs and timers wait for Tick or Stutter, so that one step can have several";
    html! {
        <section class={classes!("pane", "processes", scene.is_stale.then_some("stale"))} aria-label="Processes">
            <div class="pane-head">
                <h2>{ "Processes" }</h2>
                { aside("each on its own") }
                { checkbox("Compose", Some(composing), is_composing, dispatch.on(Stepping::Compose(!is_composing))) }
            </div>
            { scroller("cards", "The members' cards", body) }
        </section>
    }
}
