//! The stage: every member as a tile, and every waiting message as a token on its way.

use super::sky::use_sky;
use super::tile::{Tile, lines, placed, whole_facts};
use super::tokens::Tokens;
use crate::dispatch::{Dispatch, use_dispatch};
use crate::host;
use crate::widgets::svg::{path, title};
use crate::widgets::{Icon, icon_toggle, tint, use_resizing, use_size};
use lockstep_page::screen::stage;
use lockstep_page::{Arranging, Snapshot, Stepping};
use lockstep_view::stage::{Fact, Fitted, Seating, Wall};
use yew::prelude::*;

/// More would be a tangle.
const MAX_TRAILS: usize = 40;
/// Below this scale, the full size is on offer.
const SMALL: f64 = 0.7;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub stage: Snapshot<stage::Stage>,
}

#[function_component]
pub fn Stage(Props { stage }: &Props) -> Html {
    host::count_drawing("Stage");
    let dispatch = use_dispatch();
    let frame = use_node_ref();
    use_resizing(&frame, dispatch.with(|(width, height)| Arranging::FitStage(width, height)));
    let scale = stage.seating.as_ref().map_or(1.0, |seating| seating.scale);
    // The style sheet is given whole percents, and the flights must keep to those.
    let percent = (scale * 100.0) as i32;
    let sky = use_sky(stage.flights.clone(), f64::from(percent) / 100.0);
    let zoom = (scale < SMALL || stage.is_zoomed).then(|| {
        let icon = if stage.is_zoomed { Icon::MINUS } else { Icon::PLUS };
        let onclick = dispatch.on(Arranging::Zoom(!stage.is_zoomed));
        html! { <span class="zoomer">{ icon_toggle(icon, "Tiles at full size", Some(stage.is_zoomed), onclick) }</span> }
    });
    html! {
        <div class="stage-room">
            <div class="scroller stage" ref={frame} role="group" aria-label="The stage" tabindex="0">
                { stage.seating.as_deref().map(|seating| boards(&dispatch, stage, seating, percent)).unwrap_or_default() }
            </div>
            { sky }
            // An `Option` that comes or goes would have Yew replace the element that is being measured.
            { zoom.unwrap_or_default() }
        </div>
    }
}

/// The keyboard has Heal in the run's bar.
fn wall(dispatch: &Dispatch, wall: &Wall) -> Html {
    html! {
        <g class={classes!("wall", wall.is_one_way.then_some("one-way"))} onclick={dispatch.on(Stepping::Heal)}>
            { title("A cut link. Click to heal them all.") }{ path("hit", wall.crack.clone()) }{ path("crack", wall.crack.clone()) }
        </g>
    }
}

fn boards(dispatch: &Dispatch, stage: &stage::Stage, seating: &Seating, percent: i32) -> Html {
    let groups = seating.groups.iter().enumerate().filter(|(_, group)| group.width > 0 && group.height > 0);
    let groups = groups
        .map(|(location, group)| html! { <div class={classes!("group", tint(location))} style={placed(*group)} /> });
    let trails = stage.approaches.iter().flat_map(|approach| &approach.trails).take(MAX_TRAILS);
    let mut trails_by_location = vec![String::new(); seating.groups.len()];
    for (location, trail) in trails {
        trails_by_location[*location] += trail;
    }
    let trails =
        trails_by_location.into_iter().enumerate().map(|(location, d)| html! { <path class={tint(location)} {d} /> });
    let seats = stage.approaches.iter().zip(&stage.tiles).map(|(approach, tile)| {
        html! { <><Tokens approach={approach.clone()} /><Tile tile={tile.clone()} /></> }
    });
    let style = format!("width:{}px;height:{}px;zoom:{percent}%", seating.width, seating.height);
    html! {
        <div class="boards" {style}>
            <div>{ for groups }</div>
            <svg class="trails" aria-hidden="true"><g>{ for trails }</g><g>{ for stage.walls.iter().map(|own| wall(dispatch, own)) }</g></svg>
            { seats.collect::<Html>() }
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct OverallProps {
    pub facts: Vec<Fact>,
}

/// The `show`s that are about the whole system.
#[function_component]
pub fn Overall(OverallProps { facts }: &OverallProps) -> Html {
    host::count_drawing("Overall");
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
