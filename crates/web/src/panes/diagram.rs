//! The space-time diagram. It draws only the window of steps that fits, however long the run is.

use crate::dispatch::{Dispatch, use_dispatch};
use crate::widgets::svg::{arrowhead, circle, path, rect, text, title};
use crate::widgets::{marked, tint, use_size};
use lockstep_engine::Pace;
use lockstep_value::abridged;
use lockstep_view::page::excerpt::{Arrow, Emphasis, Excerpt, Mark};
use lockstep_view::page::{Arranging, Branching, Scene, Snapshot, StepId, Travel};
use std::ops::Range;
use web_sys::Element;
use yew::prelude::*;

const NAMES: i32 = 104;
const TOP: i32 = 30;
const MIN_PITCH: i32 = 34;
const MAX_PITCH: i32 = 76;

#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    pub scene: Snapshot<Scene>,
    pub excerpt: Snapshot<Excerpt>,
}

#[derive(Clone, Copy, PartialEq)]
struct Drag {
    /// The step that is being moved, and its number. With none, the pointer scrubs.
    step: Option<(StepId, usize)>,
    over: usize,
}

/// Where steps and members lie.
#[derive(Clone)]
struct Grid {
    steps: Range<usize>,
    pitch: i32,
    row: i32,
}

impl Grid {
    /// A step outside the window lies just beyond its edge.
    fn x(&self, step: usize) -> i32 {
        let column =
            step.clamp(self.steps.start.saturating_sub(1), self.steps.end + 1) as i32 - self.steps.start as i32;
        NAMES + 14 + column * self.pitch
    }

    fn y(&self, member: usize) -> i32 {
        TOP + member as i32 * self.row
    }
}

/// What the pointer does.
#[derive(Clone)]
struct Pointing {
    dispatch: Dispatch,
    props: Props,
    grid: Grid,
    frame: NodeRef,
    drag: UseStateHandle<Option<Drag>>,
}

impl Pointing {
    fn step_under(&self, pointer: &PointerEvent) -> usize {
        let left = self.frame.cast::<Element>().map_or(0.0, |frame| frame.get_bounding_client_rect().left());
        let columns =
            (f64::from(pointer.client_x() - self.grid.x(self.grid.steps.start)) - left) / f64::from(self.grid.pitch);
        ((self.grid.steps.start as f64 + columns).round() as usize).min(self.props.scene.length)
    }

    fn id_of(&self, step: usize) -> Option<StepId> {
        Some(self.props.scene.steps.get(step.checked_sub(1)?)?.id)
    }

    fn press(&self, pointer: &PointerEvent) {
        let (target, excerpt) = (pointer.target_dyn_into::<Element>(), &self.props.excerpt);
        let [event, message, broken] =
            ["data-event", "data-message", "data-broken"].map(|name| marked(target.as_ref(), name));
        if pointer.button() != 0 {
            self.drag.set(None);
        } else if let Some(arrow) = excerpt.arrows.iter().find(|arrow| Some(arrow.message) == message) {
            self.dispatch.send(Travel::Trace(arrow.from.id, Some(arrow.from.member)));
        } else if let Some(step) = broken {
            self.dispatch.send(Travel::To(step));
            self.dispatch.send(self.id_of(step).map_or(Travel::Untrace, |id| Travel::Trace(id, None)));
        } else {
            let spot = excerpt.marks.iter().find(|mark| Some(mark.event) == event).map(|mark| mark.spot);
            let over = spot.map_or_else(|| self.step_under(pointer), |spot| spot.step);
            target
                .and_then(|target| target.closest("svg").ok()?)
                .map(|svg| svg.set_pointer_capture(pointer.pointer_id()));
            self.drag.set(Some(Drag { step: spot.map(|spot| (spot.id, spot.step)), over }));
            self.dispatch.send(Travel::To(over));
            self.dispatch.send(spot.map_or(Travel::Untrace, |spot| Travel::Trace(spot.id, Some(spot.member))));
        }
    }

    fn slide(&self, pointer: &PointerEvent) {
        let Some(drag) = *self.drag else { return };
        let over = self.step_under(pointer);
        self.drag.set(Some(Drag { over, ..drag }));
        if drag.step.is_none() && drag.over != over {
            self.dispatch.send(Travel::To(over));
        }
    }

    fn release(&self, pointer: &PointerEvent) {
        let moved = self.drag.and_then(|drag| drag.step).zip(self.id_of(self.step_under(pointer).max(1)));
        self.drag.set(None);
        if let Some(((step, _), to)) = moved.filter(|((step, _), to)| step != to) {
            self.dispatch.send(Branching::MoveStep { step, to });
        }
    }

    fn on(&self, handle: fn(&Self, &PointerEvent)) -> Callback<PointerEvent> {
        let own = self.clone();
        Callback::from(move |pointer| handle(&own, &pointer))
    }
}

#[function_component]
pub fn Diagram(props: &Props) -> Html {
    let (dispatch, frame, drag) = (use_dispatch(), use_node_ref(), use_state_eq(|| None::<Drag>));
    let ((width, tallest), members) = (use_size(&frame), props.scene.graph().members.len().max(1));
    let room = (width - NAMES - 40).max(2 * MIN_PITCH);
    use_effect_with(room / MIN_PITCH, {
        let dispatch = dispatch.clone();
        move |count| dispatch.send(Arranging::FitSteps(*count as usize))
    });
    let steps = props.excerpt.steps.clone();
    let pitch = (room / steps.len().max(1) as i32).clamp(MIN_PITCH, MAX_PITCH);
    let grid = Grid { steps, pitch, row: ((tallest - TOP - 18) / (members as i32 - 1).max(1)).clamp(19, 52) };
    let height = grid.y(members - 1) + 17;
    let moving = drag.filter(|drag| drag.step.is_some_and(|(_, number)| number != drag.over));
    let onkeydown = Callback::from({
        let drag = drag.clone();
        move |key: KeyboardEvent| {
            if key.key() == "Escape" {
                drag.set(None);
            }
        }
    });
    let pointing =
        Pointing { dispatch: dispatch.clone(), props: props.clone(), grid: grid.clone(), frame: frame.clone(), drag };
    let onwheel = Callback::from(move |wheel: WheelEvent| {
        let sideways = if wheel.shift_key() { wheel.delta_y() + wheel.delta_x() } else { wheel.delta_x() };
        if sideways.abs() >= 20.0 {
            dispatch.send(Arranging::ScrollSteps((sideways / 20.0) as isize));
        }
    });
    html! {
        <div class="diagram" ref={frame} tabindex="0" role="group" aria-label="Space-time diagram" {onkeydown}>
            <svg width={width.to_string()} height={height.to_string()} aria-hidden="true" {onwheel}
                onpointerdown={pointing.on(Pointing::press)} onpointermove={pointing.on(Pointing::slide)}
                onpointerup={pointing.on(Pointing::release)} onpointercancel={pointing.on(|own, _| own.drag.set(None))}>
                { arrowhead("diagram-tip") }
                { grid.steps.contains(&props.scene.at).then(|| rect("now", [grid.x(props.scene.at) - 13, 2, 26, height - 4], 8)) }
                { moving.map(|drag| rect("target", [grid.x(drag.over) - 12, 2, 24, height - 4], 8)) }
                { picture(&props.scene, &props.excerpt, &grid, width) }
            </svg>
        </div>
    }
}

fn emphasis(emphasis: Emphasis) -> Option<&'static str> {
    match emphasis {
        Emphasis::Plain => None,
        Emphasis::Future => Some("future"),
        Emphasis::Cause => Some("cause"),
        Emphasis::Faint => Some("faint"),
    }
}

fn picture(scene: &Scene, excerpt: &Excerpt, grid: &Grid, width: i32) -> Html {
    let members = &scene.graph().members;
    let (colour, bottom) = (|member: usize| tint(members[member].location), grid.y(members.len().max(1) - 1));
    let lifeline = |member: usize| {
        html! { <g class={colour(member)}>{ path("lifeline", format!("M{NAMES} {}H{}", grid.y(member), width - 8)) }</g> }
    };
    let name = |member: usize| {
        html! { <g class={colour(member)}>{ text("member", 10, grid.y(member) + 4, &abridged(&members[member].name, 13)) }</g> }
    };
    let arrow = |arrow: &Arrow| {
        let d = arrow_path(arrow, grid, scene.length);
        let class = classes!(
            "arrow",
            colour(arrow.from.member),
            arrow.is_waiting.then_some("waiting"),
            emphasis(arrow.emphasis)
        );
        html! {
            <g {class} data-message={arrow.message.to_string()}>
                { title(&arrow.words) }{ path("hit", d.clone()) }{ path("shaft", d) }
            </g>
        }
    };
    let mark = |mark: &Mark| {
        let (x, y) = (grid.x(mark.spot.step), grid.y(mark.spot.member));
        html! {
            <g class={classes!("mark", colour(mark.spot.member), emphasis(mark.emphasis))} data-event={mark.event.to_string()}>
                { title(&mark.words) }{ circle("hit", x, y, 12) }
                { circle(if mark.pace == Pace::Tick { "ticked" } else { "stuttered" }, x, y, 5) }
                { mark.has_output.then(|| path("output", format!("M{} {}l3.5 3.5-3.5 3.5-3.5-3.5z", x + 11, y - 13))) }
            </g>
        }
    };
    let cross = |(step, property): &(usize, String)| {
        html! {
            <g class="broken" data-broken={step.to_string()}>
                { title(&format!("Broken: {property}. Click to see what led to it.")) }
                { circle("", grid.x(*step), 10, 8) }{ text("", grid.x(*step), 14, "✗") }
            </g>
        }
    };
    let numbered = grid.steps.clone().filter(|step| grid.steps.end < 1_000 || step % 2 == scene.at % 2);
    let greyed = grid.steps.clone().filter(|step| *step > scene.length);
    html! {
        <>
            <g>{ for (0..members.len()).map(lifeline) }</g>
            <g>{ for numbered.map(|step| text("number", grid.x(step), 14, &step.to_string())) }</g>
            <g>{ for greyed.map(|step| rect("greyed", [grid.x(step) - 5, TOP - 5, 10, bottom - TOP + 10], 5)) }</g>
            <g>{ for excerpt.arrows.iter().map(arrow) }</g>
            <g>{ for excerpt.marks.iter().map(mark) }</g>
            <g>{ for excerpt.crosses.iter().map(cross) }</g>
            { rect("cover", [0, 0, NAMES, grid.y(members.len())], 0) }
            <g>{ for (0..members.len()).map(name) }</g>
            { (excerpt.omitted > 0).then(|| text("omitted", 10, 14, &format!("{} not drawn", excerpt.omitted))) }
        </>
    }
}

/// From send to delivery. A message that is never delivered points at its receiver's line just past the end.
fn arrow_path(arrow: &Arrow, grid: &Grid, length: usize) -> String {
    let (x1, y1, y2) = (grid.x(arrow.from.step), grid.y(arrow.from.member), grid.y(arrow.receiver));
    let x2 = arrow.taken_in.map_or(grid.x(length) + grid.pitch * 3 / 4, |step| grid.x(step));
    if y1 == y2 {
        return format!("M{x1} {y1}Q{} {} {} {}", (x1 + x2) / 2, y1 - 22, x2 - 5, y2 - 4);
    }
    let (dx, dy) = (f64::from(x2 - x1), f64::from(y2 - y1));
    let reach = 1.0 - 7.0 / dx.hypot(dy);
    format!("M{x1} {y1}l{:.0} {:.0}", dx * reach, dy * reach)
}
