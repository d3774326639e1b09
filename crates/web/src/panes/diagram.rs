//! The space-time diagram's frame, and what the pointer does in it. It draws only the window of steps that fits, however long the run is.

use super::grid::{Grid, NAMES, TOP};
use super::space_time::picture;
use crate::dispatch::{Dispatch, use_dispatch};
use crate::host;
use crate::widgets::svg::{arrowhead, rect};
use crate::widgets::{marked, use_listener, use_size};
use lockstep_page::screen::timeline::{Arrow, Mark, Timeline};
use lockstep_page::{Action, Arranging, Meddling, Snapshot, StepId, Travel};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

const MIN_PITCH: i32 = 44;
/// There are only a few, so that the picture seldom moves as a run grows.
const WIDER_PITCHES: [i32; 2] = [96, 64];
const POINTER_EVENTS: [&str; 6] = ["pointerover", "pointerdown", "pointermove", "pointerup", "pointercancel", "wheel"];

#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    pub timeline: Snapshot<Timeline>,
}

#[derive(Clone, Copy, PartialEq)]
struct Drag {
    /// The step that is being moved, and its number. With none, the pointer scrubs.
    step: Option<(StepId, usize)>,
    over: usize,
}

/// What the pointer does.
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
        self.grid.step_at(pointer.client_x() - left as i32).min(self.props.timeline.length)
    }

    fn press(&self, pointer: &PointerEvent) {
        let (target, timeline) = (pointer.target_dyn_into::<Element>(), &self.props.timeline);
        let [event, message, broken] =
            ["data-event", "data-message", "data-broken"].map(|name| marked(target.as_ref(), name));
        if pointer.button() != 0 {
            self.drag.set(None);
        } else if let Some(arrow) = message.and_then(|message| timeline.arrow(message)) {
            self.dispatch.send(Travel::Trace(arrow.from.id, Some(arrow.from.member)));
        } else if let Some(step) = broken {
            self.dispatch.send(Travel::To(step));
            self.dispatch.send(self.props.timeline.id_of(step).map_or(Travel::Untrace, |id| Travel::Trace(id, None)));
        } else {
            let spot = event.and_then(|event| timeline.mark(event)).map(|mark| mark.spot);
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
        let moved =
            self.drag.and_then(|drag| drag.step).zip(self.props.timeline.id_of(self.step_under(pointer).max(1)));
        self.drag.set(None);
        if let Some(((step, _), to)) = moved.filter(|((step, _), to)| step != to) {
            self.dispatch.send(Meddling::MoveStep { step, to });
        }
    }

    /// One tooltip serves all dots and arrows, so that a step words none.
    fn describe(&self, pointer: &PointerEvent) {
        let (target, timeline) = (pointer.target_dyn_into::<Element>(), &self.props.timeline);
        let of_mark = marked(target.as_ref(), "data-event").and_then(|event| timeline.mark(event)).map(Mark::words);
        let arrow = marked(target.as_ref(), "data-message").and_then(|message| timeline.arrow(message));
        let words = of_mark.or(arrow.map(Arrow::words)).unwrap_or_default();
        if let Some(frame) = self.frame.cast::<Element>() {
            frame.set_attribute("title", &words).expect("that is a valid name");
        }
    }

    fn turn(&self, wheel: &WheelEvent) {
        let sideways = if wheel.shift_key() { wheel.delta_y() + wheel.delta_x() } else { wheel.delta_x() };
        if sideways.abs() >= 20.0 {
            self.dispatch.send(Action::ScrollSteps((sideways / 20.0) as isize));
        }
    }

    fn follow(&self, event: &Event) {
        match &*event.type_() {
            "pointerdown" => self.press(event.unchecked_ref()),
            "pointermove" => self.slide(event.unchecked_ref()),
            "pointerup" => self.release(event.unchecked_ref()),
            "pointerover" => self.describe(event.unchecked_ref()),
            "wheel" => self.turn(event.unchecked_ref()),
            _ => self.drag.set(None),
        }
    }
}

#[function_component]
pub fn Diagram(props: &Props) -> Html {
    host::count_drawing("Diagram");
    let (dispatch, frame, drag) = (use_dispatch(), use_node_ref(), use_state_eq(|| None::<Drag>));
    let ((width, tallest), members) = (use_size(&frame), props.timeline.lanes.len().max(1));
    let room = (width - NAMES - 40).max(2 * MIN_PITCH);
    use_effect_with((width > 0).then_some(room / MIN_PITCH), {
        let dispatch = dispatch.clone();
        move |count| count.map_or((), |count| dispatch.send(Arranging::FitSteps(count as usize)))
    });
    let steps = props.timeline.steps.clone();
    let count = props.timeline.all_steps.len() + 1;
    let pitch = WIDER_PITCHES.into_iter().find(|pitch| (room / pitch) as usize >= count).unwrap_or(MIN_PITCH);
    let row = ((tallest - TOP - 20) / (members as i32 - 1).max(1)).clamp(14, 120);
    let grid = Grid::new(steps, props.timeline.times.as_deref(), pitch, row, room);
    let height = grid.y(members - 1) + 19;
    let moving = drag.filter(|drag| drag.step.is_some_and(|(_, number)| number != drag.over));
    let onkeydown = Callback::from({
        let drag = drag.clone();
        move |key: KeyboardEvent| {
            if key.key() == "Escape" {
                drag.set(None);
            }
        }
    });
    let pointing = Pointing { dispatch, props: props.clone(), grid: grid.clone(), frame: frame.clone(), drag };
    let svg = use_node_ref();
    use_listener(&svg, &POINTER_EVENTS, Callback::from(move |event| pointing.follow(&event)));
    let at = props.timeline.at;
    let now = grid.steps.contains(&at).then(|| rect("now", [grid.x(at) - 13, 2, 26, height - 4], 8));
    html! {
        <div class="diagram" ref={frame} tabindex="0" role="group" aria-label="Space-time diagram" {onkeydown}>
            <svg width={width.to_string()} height={height.to_string()} aria-hidden="true" ref={svg}>
                { arrowhead("diagram-tip") }
                { now.unwrap_or_default() }
                { moving.map(|drag| rect("target", [grid.x(drag.over) - 12, 2, 24, height - 4], 8)).unwrap_or_default() }
                { if width > 0 { picture(&props.timeline, &grid, width) } else { Html::default() } }
            </svg>
        </div>
    }
}
