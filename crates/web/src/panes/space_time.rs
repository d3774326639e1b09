//! What the space-time diagram draws: lanes, steps, messages, faults, a loop, and calls.

use super::grid::{Grid, NAMES, TOP};
use crate::host;
use crate::widgets::svg::{circle, path, rect, text, title};
use crate::widgets::{location_and_number, tint};
use lockstep_draw::{Fate, Labels, fault_label, fault_sign, lifeline};
use lockstep_engine::{FaultKind, Name, Pace};
use lockstep_page::Snapshot;
use lockstep_page::screen::timeline::{Arrow, Emphasis, FaultMark, Mark, Timeline};
use lockstep_value::abridged;
use lockstep_view::explain::CallBar;
use yew::prelude::*;

/// Of a call's label, in pixels.
const LETTER_WIDTH: i32 = 6;
/// Of a time on the axis, with the room after it.
const TIME_WIDTH: i32 = 34;

fn emphasis(emphasis: Emphasis) -> Option<&'static str> {
    match emphasis {
        Emphasis::Plain => None,
        Emphasis::Future => Some("future"),
        Emphasis::Cause => Some("cause"),
        Emphasis::Faint => Some("faint"),
    }
}

pub fn picture(timeline: &Timeline, grid: &Grid, width: i32) -> Html {
    let members = &timeline.lanes;
    let (colour, bottom) = (|member: usize| tint(members[member].1), grid.y(members.len().max(1) - 1));
    let lane = |member: usize| {
        let restarts = timeline.faults.iter().filter(|own| (own.spot.member, own.kind) == (member, FaultKind::Restart));
        let end = timeline.crashes[member].map_or(width - 8, |step| grid.x(step).max(NAMES));
        let d = lifeline(grid.y(member), [NAMES, end], restarts.map(|restart| grid.x(restart.spot.step)));
        html! { <path class={classes!("lifeline", colour(member))} {d} /> }
    };
    let arrow = |arrow: &Arrow| {
        let from = (grid.x(arrow.from.step), grid.y(arrow.from.member));
        let to = arrow_end(arrow, grid, timeline.length);
        html! { <Flight key={arrow.message} arrow={arrow.clone()} colour={colour(arrow.from.member)} {from} {to} /> }
    };
    let mark = |mark: &Mark| {
        let place = (grid.x(mark.spot.step), grid.y(mark.spot.member));
        html! { <Dot key={mark.event} mark={mark.clone()} colour={colour(mark.spot.member)} {place} /> }
    };
    let fault = |fault: &FaultMark| {
        let (x, y) = (grid.x(fault.spot.step), grid.y(fault.spot.member));
        // The labels of two faults in a row would touch.
        let label_y = if fault.spot.step.is_multiple_of(2) || fault.spot.member == 0 { y + 17 } else { y - 10 };
        html! {
            <g key={format!("{} {}", fault.spot.step, fault.spot.member)} class={classes!("fault", emphasis(fault.emphasis))}>
                { title(&fault.words) }{ path("sign", fault_sign(fault.kind, x, y)) }{ text("", x, label_y, fault_label(fault.kind)) }
            </g>
        }
    };
    let calls = timeline.calls.iter().flatten();
    let cross = |(step, property): &(usize, String)| {
        html! {
            <g class="broken" data-broken={step.to_string()}>
                { title(&format!("Broken: {property}. Click to see what led to it.")) }
                { circle("", grid.x(*step), 10, 8) }{ text("", grid.x(*step), 14, "✗") }
            </g>
        }
    };
    let heal = |step: &usize| {
        let x = grid.x(*step);
        html! { <g class="healed">{ path("", format!("M{x} {}V{}", TOP - 8, bottom + 6)) }{ text("", x, bottom + 17, "heal") }</g> }
    };
    let greyed = grid.steps.clone().filter(|step| *step > timeline.length);
    html! {
        <>
            { timeline.loop_start.map(|start| round(grid, start, timeline.length, bottom)).unwrap_or_default() }
            <g>{ for calls.clone().filter_map(|call| bar(timeline, grid, call, false)) }</g>
            <g>{ for (0..members.len()).map(lane) }</g>
            { timeline.times.as_ref().map_or_else(|| step_axis(grid), |times| time_axis(timeline, grid, times, bottom)) }
            <g>{ for timeline.heals.iter().map(heal) }</g>
            <g>{ for greyed.map(|step| rect("greyed", [grid.x(step) - 5, TOP - 5, 10, bottom - TOP + 10], 5)) }</g>
            <g class={classes!(timeline.calls.is_some().then_some("behind-calls"))}>{ for timeline.arrows.iter().map(arrow) }</g>
            <g>{ for labels(timeline, grid) }</g>
            <g>{ for timeline.marks.iter().map(mark) }</g>
            <g>{ for timeline.faults.iter().map(fault) }</g>
            <g>{ for calls.filter_map(|call| bar(timeline, grid, call, true)) }</g>
            <g>{ for timeline.crosses.iter().map(cross) }</g>
            <Names lanes={members.clone()} row={grid.row} />
            { if timeline.omitted > 0 { text("omitted", 10, 14, &format!("{} not drawn", timeline.omitted)) } else { Html::default() } }
        </>
    }
}

fn step_axis(grid: &Grid) -> Html {
    let numbered = grid.steps.clone().filter(|step| grid.steps.end < 1_000 || step % 2 == 0);
    html! { <g>{ for numbered.map(|step| html! { <text key={step} class="number" x={grid.x(step).to_string()} y="14">{ step }</text> }) }</g> }
}

/// Work takes no time, so the steps of one instant share a band, and time passes between the bands.
fn time_axis(timeline: &Timeline, grid: &Grid, times: &[u64], bottom: i32) -> Html {
    let (mut first, mut free_from) = (grid.steps.start, 0);
    let instants = times.chunk_by(|one, other| one == other).map(|instant| {
        let (left, right) = (grid.x(first) - 6, grid.x(first + instant.len() - 1) + 6);
        let words = format!("t = {}", instant[0]);
        let width = TIME_WIDTH.max(words.len() as i32 * LETTER_WIDTH);
        // The cross of a broken property has the first claim to its place.
        let crosses = timeline.crosses.iter().map(|(step, _)| grid.x(*step));
        let start = crosses.filter(|x| (left..left + width).contains(x)).max().map_or(left, |x| x + 11);
        let has_room = start >= free_from;
        if has_room {
            free_from = start + width;
        }
        first += instant.len();
        html! {
            <g class="instant">
                { rect("", [left, TOP - 11, right - left, bottom - TOP + 22], 4) }
                { has_room.then(|| text("", start, 14, &words)) }
            </g>
        }
    });
    html! { <g>{ for instants }</g> }
}

#[derive(PartialEq, Properties)]
struct NamesProps {
    lanes: Snapshot<Vec<(Name, usize)>>,
    row: i32,
}

/// They cover what comes from before the first step that is drawn.
#[function_component]
fn Names(NamesProps { lanes, row }: &NamesProps) -> Html {
    host::count_drawing("Names");
    let name = |(member, (whole, location)): (i32, &(Name, usize))| {
        let (start, number) = location_and_number(whole);
        let name = abridged(&start, 13 - number.len()) + number;
        html! { <g class={tint(*location)}>{ text("member", 10, TOP + member * row + 4, &name) }</g> }
    };
    html! { <g>{ rect("cover", [0, 0, NAMES, TOP + lanes.len() as i32 * row], 0) }{ (0..).zip(lanes.iter()).map(name).collect::<Html>() }</g> }
}

#[derive(PartialEq, Properties)]
struct FlightProps {
    arrow: Arrow,
    colour: &'static str,
    from: (i32, i32),
    to: (i32, i32),
}

/// From send to delivery or loss. One for a member that has crashed, or over a cut link, ends in a cross of its own.
#[function_component]
fn Flight(FlightProps { arrow, colour, from, to }: &FlightProps) -> Html {
    host::count_drawing("Flight");
    let ArrowPaths { shaft, reach, head } = arrow_paths(*from, *to);
    let (hit, sign) = match arrow.fate {
        Fate::Undeliverable(_) | Fate::Severed(_) => (reach, Some(fault_sign(FaultKind::Lose, to.0, to.1))),
        Fate::Lost(_) => (reach, None),
        _ => (reach + &head, None),
    };
    let is_lost = matches!(arrow.fate, Fate::Lost(_) | Fate::Undeliverable(_) | Fate::Severed(_));
    let class = classes!(
        "arrow",
        *colour,
        arrow.is_waiting.then_some("waiting"),
        is_lost.then_some("lost"),
        emphasis(arrow.emphasis)
    );
    html! {
        <g {class} data-message={arrow.message.to_string()}>
            { path("hit", hit) }{ path("shaft", shaft) }{ sign.map(|sign| path("sign", sign)) }
        </g>
    }
}

#[derive(PartialEq, Properties)]
struct DotProps {
    mark: Mark,
    colour: &'static str,
    place: (i32, i32),
}

#[function_component]
fn Dot(DotProps { mark, colour, place: (x, y) }: &DotProps) -> Html {
    host::count_drawing("Dot");
    html! {
        <g class={classes!("mark", *colour, emphasis(mark.emphasis))} data-event={mark.event.to_string()}>
            { circle("hit", *x, *y, 12) }
            { circle(if mark.pace == Pace::Tick { "ticked" } else { "stuttered" }, *x, *y, 5) }
            { mark.has_output().then(|| path("output", format!("M{} {}l3.5 3.5-3.5 3.5-3.5-3.5z", x + 11, y - 13))) }
        </g>
    }
}

/// Older ones choose their place first, so that none jumps as the run goes on. Calls have labels of their own.
fn labels<'a>(timeline: &'a Timeline, grid: &Grid) -> Vec<Html> {
    let mut labels = Labels::default();
    let spots = timeline.marks.iter().map(|mark| mark.spot).chain(timeline.faults.iter().map(|fault| fault.spot));
    spots.for_each(|spot| labels.avoid((grid.x(spot.step), grid.y(spot.member)), 6));
    let arrows =
        timeline.arrows.iter().filter(|arrow| timeline.calls.is_none() && grid.steps.contains(&arrow.from.step));
    let mut last_labelled: Option<&Arrow> = None;
    let label = |arrow: &'a Arrow| {
        // The arrows of a broadcast fan out from one dot, and one label does for them all.
        let is_alike = |last: &Arrow| (last.from, &last.label, last.count) == (arrow.from, &arrow.label, arrow.count);
        if last_labelled.is_some_and(is_alike) {
            return None;
        }
        let words = if arrow.count > 1 { format!("{} ×{}", arrow.label, arrow.count) } else { arrow.label.clone() };
        let from = (grid.x(arrow.from.step), grid.y(arrow.from.member));
        let (x, y) = labels.place(&words, from, arrow_end(arrow, grid, timeline.length))?;
        last_labelled = Some(arrow);
        let class = classes!("label", emphasis(arrow.emphasis));
        Some(html! { <text key={arrow.message} {class} x={x.to_string()} y={(y + 3).to_string()}>{ words }</text> })
    };
    arrows.filter_map(label).collect()
}

/// The steps of a loop lie in a frame, with an arrow from its end back to its start.
fn round(grid: &Grid, start: usize, end: usize, bottom: i32) -> Html {
    let (left, right, low) = (grid.x(start) + grid.pitch / 2, grid.x(end) + grid.pitch / 2, bottom + 15);
    html! {
        <g class="loop">
            { rect("", [left, 18, (right - left).max(0), low - 18], 8) }
            { path("", format!("M{right} {}q14 0 14 8t-14 7H{}", low - 15, left + 8)) }
            { text("", right - 22, low + 3, "for ever") }
        </g>
    }
}

/// A call lies on its client's lane from its step to that of its return. Its label goes on top of the arrows.
fn bar(timeline: &Timeline, grid: &Grid, call: &CallBar, is_label: bool) -> Option<Html> {
    let last = call.returned.unwrap_or(timeline.at);
    let member = timeline.lanes.iter().position(|(name, _)| **name == *call.client)?;
    let (left, y) = (grid.x(call.called).max(NAMES), grid.y(member));
    let width = grid.x(last) - left + if call.returned.is_some() { 0 } else { grid.pitch / 2 };
    let place = call.place.map_or(String::new(), |place| format!("{place}. "));
    let label = format!("{place}{} → {}", call.operation, call.result.as_deref().unwrap_or("…"));
    let class = classes!("call", tint(timeline.lanes[member].1), call.is_culprit.then_some("culprit"));
    (last >= grid.steps.start && call.called < grid.steps.end).then(|| html! {
        <g {class}>
            { title(&call.describe()) }
            if is_label {
                { text("", left + 8, y - 3, &abridged(&label, (width.max(grid.pitch) / LETTER_WIDTH + 4) as usize)) }
            } else {
                { rect("", [left, y - 8, width, 16], 4) }
            }
        </g>
    })
}

fn arrow_end(arrow: &Arrow, grid: &Grid, length: usize) -> (i32, i32) {
    let y = grid.y(arrow.receiver);
    match arrow.fate {
        Fate::Taken(step) | Fate::Lost(step) => (grid.x(step), y),
        Fate::Undeliverable(step) => (grid.x(step.max(arrow.from.step)) + grid.pitch / 2, y),
        // It stops short of its receiver.
        Fate::Severed(step) => {
            (grid.x(step) + grid.pitch / 2, y - (y - grid.y(arrow.from.member)).signum() * grid.row / 3)
        }
        _ => (grid.horizon(length), y),
    }
}

struct ArrowPaths {
    shaft: String,
    /// The shaft there and back, for the pointer. It encloses nothing, and so can share a filled path with the head.
    reach: String,
    /// A marker would cost far more to paint.
    head: String,
}

fn arrow_paths((x1, y1): (i32, i32), (x2, y2): (i32, i32)) -> ArrowPaths {
    // One to the sender itself bends over the lane.
    let bend = (y1 == y2).then_some(((x1 + x2) / 2, y1 - 22));
    let (last_x, last_y) = bend.unwrap_or((x1, y1));
    let (dx, dy) = (f64::from(x2 - last_x), f64::from(y2 - last_y));
    let length = dx.hypot(dy);
    // A point so far back from the end, and so far aside.
    let point = |back: f64, aside: f64| {
        let x = f64::from(x2) - (dx * back + dy * aside) / length;
        let y = f64::from(y2) - (dy * back - dx * aside) / length;
        format!("{x:.1} {y:.1}")
    };
    let end = point(10.0, 0.0);
    let by = bend.map_or("L".into(), |(x, y)| format!("Q{x} {y} "));
    let shaft = format!("M{x1} {y1}{by}{end}");
    ArrowPaths {
        reach: format!("{shaft}{by}{x1} {y1}"),
        shaft,
        head: format!("M{}L{}L{}z", point(6.0, 0.0), point(13.0, 3.5), point(13.0, -3.5)),
    }
}
