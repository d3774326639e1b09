//! One member's tile.

use crate::dispatch::{Dispatch, use_dispatch};
use crate::host;
use crate::widgets::{Icon, code, flag, icon_button, location_and_number, ring, tint};
use lockstep_engine::Pace;
use lockstep_page::screen::stage::{self, SourceButton};
use lockstep_page::{Arranging, Meddling, Snapshot, Stepping, Suggestion};
use lockstep_view::stage::{Fact, Fitted, Frame, Look, Piece};
use yew::prelude::*;

pub fn placed(frame: Frame) -> String {
    format!("left:{}px;top:{}px;width:{}px;height:{}px", frame.x, frame.y, frame.width, frame.height)
}

fn piece(piece: &Piece) -> Html {
    let (class, style) = match piece.look {
        Look::Plain => ("plain", None),
        Look::Faint => ("aside", None),
        Look::Empty => ("aside empty", None),
        Look::Failure => ("failure", None),
        Look::Earlier(_) => ("earlier", None),
        Look::Badge(hue) => ("tag", Some(format!("--hue:{hue}"))),
        Look::Box(hue, letters) => ("item", Some(format!("--hue:{hue};--letters:{letters}"))),
    };
    html! { <span class={classes!(class, piece.is_changed.then_some("changed"))} {style}>{ &piece.text }</span> }
}

fn fact(fact: &Fact) -> Html {
    let title = fact.value.as_ref().map(|value| format!("{} {}", fact.name, value.brief(200)));
    let name = (!fact.name.is_empty()).then(|| html! { <span class="what">{ &fact.name }</span> });
    html! { <div class="shown" {title}>{ name }{ for fact.pieces.iter().map(piece) }</div> }
}

pub fn lines(fitted: &Fitted) -> Html {
    fitted.lines.iter().map(|line| html! { <div class="fact-line">{ for line.iter().map(fact) }</div> }).collect()
}

/// With all the room that they need.
pub fn whole_facts(facts: &[Fact]) -> Html {
    let whole = |fact: &Fact| {
        let value = match &fact.value {
            Some(value) => code(&value.brief(2_000)),
            None => fact.pieces.iter().map(piece).collect(),
        };
        html! { <><dt>{ &fact.name }</dt><dd>{ value }</dd></> }
    };
    html! { <dl class="whole-facts">{ for facts.iter().map(whole) }</dl> }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub tile: Snapshot<stage::Tile>,
}

#[function_component]
pub fn Tile(Props { tile }: &Props) -> Html {
    host::count_drawing("Tile");
    let dispatch = use_dispatch();
    let stage::Tile { name, hidden, .. } = &**tile;
    let class = classes!("tile", tint(tile.location), tile.condition, tile.has_run.then_some("ran"));
    let (location, number) = location_and_number(name);
    let select = dispatch.on(Arranging::Select((!tile.is_selected).then(|| name.clone())));
    let rest = (*hidden > 0).then(|| html! {
        <button type="button" class="rest" title="These have no room here, and are on its card"
            aria-label={format!("+{hidden} more of {name}")} onclick={select.clone()}>{ format!("+{hidden}") }</button>
    });
    let lies = (tile.condition == Some("lying"))
        .then(|| icon_button(Icon::FAULT, "Lies: forge a message", dispatch.on(Meddling::OfferFaults(name.clone()))));
    let remark =
        tile.remark.as_ref().map(|remark| html! { <span class="condition" title={remark.clone()}>{ remark }</span> });
    html! {
        <div {class} style={placed(tile.frame)} role="group" aria-label={name.to_string()}>
            <div class="tile-head">
                <button type="button" class="who" aria-label={name.to_string()} title="Opens its full card" aria-expanded={flag(tile.is_selected)} onclick={select}>
                    <span>{ location }</span><span>{ number }</span>
                </button>
                { rest.unwrap_or_default() }
                { if tile.is_alive { moves(&dispatch, tile) } else { lies.unwrap_or_default() } }
            </div>
            <div class="facts">{ lines(&tile.facts) }</div>
            <div class="sources">{ for tile.sources.iter().map(|source| source_button(&dispatch, tile, source)) }</div>
            { remark.unwrap_or_default() }
        </div>
    }
}

fn moves(dispatch: &Dispatch, tile: &stage::Tile) -> Html {
    let pace_button = |class: &'static str, word: &'static str, pace: Pace, suggestion: Suggestion| {
        let label = format!("{word} {}", tile.name);
        html! {
            <button type="button" class={classes!(class, (tile.suggestion == Some(suggestion)).then_some("suggested"))} data-steps=""
                title={label.clone()} aria-label={label} onclick={dispatch.on(Stepping::Run(tile.name.clone(), pace))}>{ word }</button>
        }
    };
    let stutter =
        tile.has_stutter.then(|| pace_button("stutter", "Stutter", Pace::Stutter, Suggestion::Stutter(tile.member)));
    let offer_faults = dispatch.on(Meddling::OfferFaults(tile.name.clone()));
    html! {
        <>
            { icon_button(Icon::FAULT, "Faults: crash, restart, or strike a message", offer_faults) }
            { stutter.unwrap_or_default() }
            { pace_button("tick", "Tick", Pace::Tick, Suggestion::Tick(tile.member)) }
        </>
    }
}

fn source_button(dispatch: &Dispatch, tile: &stage::Tile, source: &SourceButton) -> Html {
    let ripeness = source.ring.as_ref().map(|own| if own.is_ripe { "alarm ripe" } else { "alarm" });
    let class = classes!(
        "chip",
        "feed",
        ripeness,
        source.is_used_up.then_some("absent"),
        source.is_suggested.then_some("suggested")
    );
    let content = match &source.ring {
        Some(own) => html! { <>{ ring(own.share) }<span>{ &source.words }</span><b>{ own.left }</b></> },
        None => html! { &source.words },
    };
    html! {
        <button type="button" {class} data-steps="" title={source.label.clone()} aria-label={source.label.clone()}
            aria-pressed={source.is_chosen.map(flag)} onclick={dispatch.on(Stepping::Add(tile.name.clone(), source.addition.clone()))}>
            { content }
        </button>
    }
}
