//! The stage: every member as a tile, and every waiting message as a token on its way.

use super::tile::{Tile, lines, placed, whole_facts};
use crate::dispatch::{Dispatch, use_dispatch};
use crate::widgets::{Icon, flag, icon_toggle, tint, use_size};
use lockstep_engine::{FaultKind, Name};
use lockstep_explore::Restrictions;
use lockstep_view::page::{Arranging, Drafts, Scene, Snapshot, Stepping, Suggestion};
use lockstep_view::stage::{Convoy, Fact, Fitted, Seating, Token, convoys};
use yew::prelude::*;

/// More would be a tangle.
const MAX_TRAILS: usize = 40;
/// Below this scale, the full size is on offer.
const SMALL: f64 = 0.7;
const HELP: &str =
    "Click to deliver up to here. L loses it, R repeats it, F brings it forward, and its menu has all three.";

/// The pane around it has the same.
#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    pub scene: Snapshot<Scene>,
    pub drafts: Drafts,
    pub restrictions: Restrictions,
    pub suggestion: Option<Suggestion>,
    pub is_embedded: bool,
    pub is_listed: bool,
    pub selected: Option<Name>,
}

#[function_component]
pub fn Stage(props: &Props) -> Html {
    let (dispatch, frame, is_zoomed) = (use_dispatch(), use_node_ref(), use_state_eq(|| false));
    let (scene, room) = (&*props.scene, use_size(&frame));
    let seating = Seating::new(scene.graph(), room, *is_zoomed);
    let (convoys, unseen) = convoys(scene.world(), &seating);
    let groups = seating.groups.iter().enumerate().filter(|(location, _)| scene.graph().locations[*location].size > 0);
    let groups = groups
        .map(|(location, group)| html! { <div class={classes!("group", tint(location))} style={placed(*group)} /> });
    let trails = convoys.iter().take(MAX_TRAILS).map(|convoy| {
        html! { <path class={tint(scene.graph().members[convoy.sender].location)} d={convoy.trail.clone()} /> }
    });
    let seats = seating.seats.iter().enumerate().map(|(member, seat)| {
        let name = &scene.graph().members[member].name;
        let tile = Tile {
            dispatch: &dispatch,
            scene,
            member,
            frame: seat.tile,
            pick: props.drafts.is_composing.then(|| props.drafts.picks.get(&member).cloned().unwrap_or_default()),
            suggestion: props.suggestion,
            is_paused: props.restrictions.paused.contains(name),
            is_selected: props.selected.as_ref() == Some(name),
            unseen: unseen[member],
        };
        let own = &convoys[convoys.partition_point(|convoy| convoy.receiver < member)..];
        let own = own.iter().take_while(|convoy| convoy.receiver == member);
        let tokens = own.flat_map(|convoy| convoy.tokens.iter().map(|own| token(&dispatch, props, convoy, own)));
        html! { <><div>{ for tokens }</div>{ tile.view() }</> }
    });
    let zoom = (seating.scale < SMALL || *is_zoomed).then(|| {
        let (state, icon) = (is_zoomed.clone(), if *is_zoomed { Icon::MINUS } else { Icon::PLUS });
        html! { <span class="zoomer">{ icon_toggle(icon, "Tiles at full size", Some(*is_zoomed), Callback::from(move |_| state.set(!*state))) }</span> }
    });
    let style =
        format!("width:{}px;height:{}px;zoom:{}%", seating.width, seating.height, (seating.scale * 100.0) as i32);
    html! {
        <>
            if !scene.facts.overall.is_empty() {
                <Overall facts={scene.facts.overall.clone()} />
            }
            <div class="stage-room">
                <div class="scroller stage" ref={frame} role="group" aria-label="The stage" tabindex="0">
                    <div class="boards" {style} data-at={scene.at.to_string()} data-is-fault={flag(scene.world().fault.is_some())}>
                        <div>{ for groups }</div>
                        <svg class="trails" aria-hidden="true">{ for trails }</svg>
                        <div class="ghosts" aria-hidden="true"></div>
                        { for seats }
                    </div>
                </div>
                // An `Option` that comes or goes would have Yew replace the element that is being measured.
                { zoom.unwrap_or_default() }
            </div>
        </>
    }
}

#[derive(PartialEq, Properties)]
struct OverallProps {
    facts: Vec<Fact>,
}

/// The `show`s that are about the whole system.
#[function_component]
fn Overall(OverallProps { facts }: &OverallProps) -> Html {
    let frame = use_node_ref();
    let (width, _) = use_size(&frame);
    let fitted = Fitted::tight(facts, width, 2);
    let is_cut = fitted.lines.concat() != *facts;
    let label = if fitted.hidden > 0 { format!("+{}", fitted.hidden) } else { "All".into() };
    html! {
        <div class="overall" role="group" aria-label="The whole system">
            <div class="grow" ref={frame}>{ lines(&fitted) }</div>
            <button type="button" class={classes!("rest", (!is_cut).then_some("absent"))} popovertarget="overall"
                title="Shows all of these in full">{ label }</button>
            <div id="overall" popover="auto">{ is_cut.then(|| whole_facts(facts)) }</div>
        </div>
    }
}

fn token(dispatch: &Dispatch, props: &Props, convoy: &Convoy, token: &Token) -> Html {
    let (&Convoy { receiver, channel, sender, .. }, position) = (convoy, token.position);
    let (world, graph) = (props.scene.world(), props.scene.graph());
    let queue = (graph.members[receiver].name.clone(), graph.channel_name(receiver, channel));
    let value = world.processes[receiver].inbox[channel].pending[position].brief(200);
    let way = format!("from {} to {} on {}", graph.members[sender].name, queue.0, queue.1);
    let label = match token.is_count {
        true => format!("{}: show all {} messages {way}", token.label, position + 1),
        false => format!("{}: {value} {way}", token.label),
    };
    let is_held = props.restrictions.holds(world, receiver, channel);
    let is_chosen = props.drafts.is_composing.then(|| {
        let pick = props.drafts.picks.get(&receiver).cloned().unwrap_or_default();
        position < pick.taken(world, &props.restrictions, receiver, channel)
    });
    let is_suggested = position == 0 && props.suggestion == Some(Suggestion::Deliver(receiver, channel));
    let class = classes!(
        "token",
        tint(graph.members[sender].location),
        is_held.then_some("held"),
        is_suggested.then_some("suggested")
    );
    let menu = if token.is_count {
        Stepping::OfferFaults(queue.0.clone())
    } else {
        Stepping::OfferFaultsOf(queue.clone(), position)
    };
    let oncontextmenu = dispatch.with(move |click: MouseEvent| {
        click.prevent_default();
        menu.clone()
    });
    let (title, onclick) = match token.is_count {
        true => (format!("More {way}\nClick to see them."), dispatch.on(Arranging::Select(Some(queue.0.clone())))),
        false => (
            format!("{value} {way}{}\n{HELP}", if is_held { ", held" } else { "" }),
            dispatch.on(Stepping::Deliver(queue.clone(), position + 1)),
        ),
    };
    let onkeydown = Callback::from({
        let dispatch = dispatch.clone();
        let is_count = token.is_count;
        move |key: KeyboardEvent| {
            if is_count || key.ctrl_key() || key.meta_key() || key.alt_key() || key.repeat() {
                return;
            }
            let has_key = |kind: &&FaultKind| kind.description().keys.contains(&&*key.key());
            let Some(&kind) = FaultKind::ALL.iter().find(has_key) else { return };
            dispatch.send(Stepping::Strike(queue.clone(), position, kind));
        }
    });
    let message = props.scene.messages[receiver][channel].get(position).filter(|_| !token.is_count);
    let key = message.map_or(format!("{channel} at {position}"), usize::to_string);
    html! {
        <button type="button" {key} {class} style={placed(token.frame)} data-steps="" data-message={message.map(usize::to_string)}
            data-from={sender.to_string()} data-to={receiver.to_string()} aria-pressed={is_chosen.map(flag)}
            {title} aria-label={label} {onclick} {oncontextmenu} {onkeydown}>{ &token.label }</button>
    }
}
