//! The space-time diagram. It draws only the window of steps that fits, however long the run is.

use crate::app::App;
use crate::page::Shared;
use crate::widgets::{arrowhead, circle, marked, path, rect, svg_text, svg_title, tag, tint};
use lockstep_engine::{Message, Pace};
use lockstep_value::abridged;
use std::ops::Range;
use web_sys::Element;
use yew::prelude::*;

const NAMES: i32 = 104;
const TOP: i32 = 30;
const MIN_PITCH: i32 = 34;
const MAX_PITCH: i32 = 76;
const MAX_ARROWS: usize = 400;
const MAX_MARKS: usize = 1_500;

pub enum Input {
    Down(PointerEvent),
    Move(PointerEvent),
    Up(PointerEvent),
    Cancel,
    Wheel(f64),
    Measured(i32, i32),
}

struct Drag {
    /// The step that is being moved. With none, the pointer scrubs.
    step: Option<usize>,
    over: usize,
}

#[derive(Default)]
pub struct Diagram {
    frame: NodeRef,
    size: (i32, i32),
    /// The first step in the window.
    first: usize,
    followed: usize,
    drag: Option<Drag>,
}

/// Where steps and members lie.
struct Grid {
    steps: Range<usize>,
    pitch: i32,
    row: i32,
}

impl Grid {
    fn x(&self, step: usize) -> i32 {
        NAMES + 14 + (step as i32 - self.steps.start as i32).clamp(-40, 4_000) * self.pitch
    }

    fn y(&self, member: usize) -> i32 {
        TOP + member as i32 * self.row
    }
}

impl Diagram {
    fn grid(&self, app: &App) -> Grid {
        let (room, count) = ((self.size.0 - NAMES - 40).max(2 * MIN_PITCH), app.session.branch().steps.len() + 1);
        let pitch = (room / count.min(10_000) as i32).clamp(MIN_PITCH, MAX_PITCH);
        let fitting = (room / pitch) as usize;
        let first = self.first.min(count.saturating_sub(fitting));
        let row = ((self.size.1 - TOP - 18) / (app.graph().members.len() as i32 - 1).max(1)).clamp(19, 52);
        Grid { steps: first..(first + fitting).min(count), pitch, row }
    }

    fn follow(&mut self, app: &App) {
        let (at, steps) = (app.session.at(), self.grid(app).steps);
        self.first = steps.start;
        if std::mem::replace(&mut self.followed, at) != at && !steps.contains(&at) {
            self.first = if at == steps.end { steps.start + 1 } else { at.saturating_sub(steps.len() / 2) };
        }
    }

    fn step_under(&self, app: &App, pointer: &PointerEvent) -> usize {
        let (grid, left) =
            (self.grid(app), self.frame.cast::<Element>().map_or(0.0, |frame| frame.get_bounding_client_rect().left()));
        let columns = (f64::from(pointer.client_x() - grid.x(grid.steps.start)) - left) / f64::from(grid.pitch);
        ((grid.steps.start as f64 + columns).round() as usize).min(app.session.length())
    }
}

impl Component for Diagram {
    type Message = Input;
    type Properties = Shared;

    fn create(_: &Context<Self>) -> Self {
        Self::default()
    }

    fn changed(&mut self, context: &Context<Self>, _: &Shared) -> bool {
        self.follow(&context.props().app.borrow());
        true
    }

    fn update(&mut self, context: &Context<Self>, input: Input) -> bool {
        let app = &*context.props().app.borrow();
        match input {
            Input::Measured(width, height) => {
                (self.size, self.followed) = ((width, height), usize::MAX);
                self.follow(app);
            }
            Input::Wheel(pixels) => {
                self.first = self.grid(app).steps.start.saturating_add_signed((pixels / 20.0) as isize)
            }
            Input::Down(pointer) if pointer.button() == 0 => {
                let (target, trace) = (pointer.target_dyn_into::<Element>(), &app.session.timeline.trace);
                let (event, over) = (marked(target.as_ref(), "data-event"), self.step_under(app, &pointer));
                if let Some(message) =
                    marked(target.as_ref(), "data-message").and_then(|index| trace.messages.get(index))
                {
                    let sending = message.sent_by;
                    app.post.send(move |app| app.panes.traced = Some(sending));
                    return false;
                }
                target.map(|target| {
                    target.closest("svg").ok().flatten().map(|svg| svg.set_pointer_capture(pointer.pointer_id()))
                });
                self.drag = Some(Drag { step: event.map(|_| over), over });
                app.post.send(move |app| {
                    app.go_to(over);
                    app.panes.traced = event;
                });
            }
            Input::Move(pointer) => {
                let over = self.step_under(app, &pointer);
                let Some(drag) = self.drag.as_mut().filter(|drag| drag.over != over) else { return false };
                drag.over = over;
                if drag.step.is_none() {
                    app.post.send(move |app| app.go_to(over));
                }
            }
            Input::Up(pointer) => {
                if let Some(Drag { step: Some(from), .. }) = self.drag.take() {
                    let to = self.step_under(app, &pointer).max(1);
                    app.post.send(move |app| app.move_step(from, to));
                }
            }
            Input::Down(_) | Input::Cancel => self.drag = None,
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (app, link) = (&*context.props().app.borrow(), context.link());
        let grid = self.grid(app);
        let height = grid.y(app.graph().members.len().max(1) - 1) + 17;
        let moving = self.drag.as_ref().filter(|drag| drag.step.is_some_and(|step| step != drag.over));
        let target = moving.map(|drag| rect("target", [grid.x(drag.over) - 12, 2, 24, height - 4], 8));
        let onwheel = link.batch_callback(|wheel: WheelEvent| {
            let sideways = if wheel.shift_key() { wheel.delta_y() + wheel.delta_x() } else { wheel.delta_x() };
            (sideways.abs() >= 20.0).then_some(Input::Wheel(sideways))
        });
        html! {
            <div class="diagram" ref={self.frame.clone()} tabindex="0" role="group" aria-label="Space-time diagram">
                <svg width={self.size.0.to_string()} height={height.to_string()} aria-hidden="true" {onwheel}
                    onpointerdown={link.callback(Input::Down)} onpointermove={link.callback(Input::Move)}
                    onpointerup={link.callback(Input::Up)} onpointercancel={link.callback(|_| Input::Cancel)}>
                    { arrowhead("diagram-tip") }
                    { rect("now", [grid.x(app.session.at()) - 13, 2, 26, height - 4], 8) }
                    { target }
                    { picture(app, &grid, self.size.0) }
                </svg>
            </div>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let size = self.frame.cast::<Element>().map(|frame| (frame.client_width(), frame.client_height()));
        if let Some((width, height)) = size.filter(|size| *size != self.size) {
            context.link().send_message(Input::Measured(width, height));
        }
    }
}

fn picture(app: &App, grid: &Grid, width: i32) -> Html {
    let (graph, trace, at) = (app.graph(), &app.session.timeline.trace, app.session.at());
    let causes = app.panes.traced.filter(|event| *event < trace.events.len()).map(|event| trace.causes(event));
    let emphasis = |event: usize| match &causes {
        Some(latest) if latest[trace.events[event].member] >= Some(event) => "cause",
        Some(_) => "faint",
        None if trace.events[event].step > at => "future",
        None => "",
    };
    let lines = (0..graph.members.len()).map(|member| {
        tag(
            "g",
            tint(graph.members[member].location),
            [path("lifeline", format!("M{NAMES} {}H{}", grid.y(member), width - 8))],
        )
    });
    let names = graph.members.iter().enumerate().map(|(index, member)| {
        tag("g", tint(member.location), [svg_text("member", 10, grid.y(index) + 4, &abridged(&member.name, 13))])
    });
    let numbers = grid
        .steps
        .clone()
        .filter(|step| grid.steps.end < 1_000 || step % 2 == at % 2)
        .map(|step| svg_text("number", grid.x(step), 14, &step.to_string()));

    let events = trace.events_of(grid.steps.clone());
    let from_earlier = trace.events[events.clone()]
        .iter()
        .flat_map(|event| &event.received)
        .copied()
        .filter(|message| trace.messages[*message].sent_by < events.start);
    let messages = trace.events[events.clone()].iter().flat_map(|event| event.sent.clone()).chain(from_earlier);
    let arrows = messages.take(MAX_ARROWS).map(|index| {
        let message = &trace.messages[index];
        let is_waiting = message.received_by.is_none_or(|event| trace.events[event].step > at);
        let lit = emphasis(message.received_by.filter(|_| causes.is_some()).unwrap_or(message.sent_by));
        let d = arrow(app, grid, message);
        html! {
            <g class={classes!("arrow", tint(graph.members[trace.events[message.sent_by].member].location), is_waiting.then_some("waiting"), lit)} data-message={index.to_string()}>
                { svg_title(&format!("{}: {}", graph.hops[message.hop].name, message.value.brief(200))) }
                { path("hit", d.clone()) }{ path(if message.received_by.is_some() { "shaft" } else { "shaft open" }, d) }
            </g>
        }
    });
    let marks = events.clone().take(MAX_MARKS).map(|index| {
        let event = &trace.events[index];
        let (x, y) = (grid.x(event.step), grid.y(event.member));
        let outputs = event.outputs.iter().take(6).map(|(output, value)| format!("\n{} = {}", graph.outputs[*output].name, value.brief(80)));
        let words = abridged(&app.session.timeline.steps()[event.step - 1], 200) + &outputs.collect::<String>();
        html! {
            <g class={classes!("mark", tint(graph.members[event.member].location), emphasis(index))} data-event={index.to_string()}>
                { svg_title(&words) }{ circle("hit", x, y, 12) }
                { circle(if event.pace == Pace::Tick { "ticked" } else { "stuttered" }, x, y, 5) }
                { (!event.outputs.is_empty()).then(|| path("output", format!("M{} {}l3.5 3.5-3.5 3.5-3.5-3.5z", x + 11, y - 13))) }
            </g>
        }
    });
    let greyed = grid.steps.clone().filter(|step| *step > app.session.length()).map(|step| {
        rect("greyed", [grid.x(step) - 5, TOP - 5, 10, grid.y(graph.members.len().max(1) - 1) - TOP + 10], 5)
    });
    let settled_badly = (app.seen.is_settled && app.has_broken_property()).then_some((at, None));
    let violations = trace.violations.iter().map(|(step, property)| (*step, Some(*property))).chain(settled_badly);
    let broken = violations.filter(|(step, _)| grid.steps.contains(step)).take(100).map(|(step, property)| {
        let name = property.map_or("a property", |property| &graph.properties[property].name);
        tag(
            "g",
            "broken",
            [
                svg_title(&format!("Broken: {name}")),
                circle("", grid.x(step), 10, 8),
                svg_text("", grid.x(step), 14, "✗"),
            ],
        )
    });
    let cover = rect("cover", [0, 0, NAMES, grid.y(graph.members.len())], 0);
    let layers = [
        lines.collect(),
        numbers.collect(),
        greyed.collect(),
        arrows.collect(),
        marks.collect(),
        broken.collect(),
        cover,
        names.collect(),
    ];
    layers.into_iter().map(|layer: Html| tag("g", "", [layer])).collect()
}

/// From send to delivery. A message that is never delivered points at its receiver's line just past the end.
fn arrow(app: &App, grid: &Grid, message: &Message) -> String {
    let events = &app.session.timeline.trace.events;
    let (x1, y1, y2) =
        (grid.x(events[message.sent_by].step), grid.y(events[message.sent_by].member), grid.y(message.receiver));
    let x2 = message
        .received_by
        .map_or(grid.x(app.session.length()) + grid.pitch * 3 / 4, |event| grid.x(events[event].step));
    if y1 == y2 {
        return format!("M{x1} {y1}Q{} {} {} {}", (x1 + x2) / 2, y1 - 22, x2 - 5, y2 - 4);
    }
    let (dx, dy) = (f64::from(x2 - x1), f64::from(y2 - y1));
    let reach = 1.0 - 7.0 / dx.hypot(dy);
    format!("M{x1} {y1}l{} {}", (dx * reach) as i32, (dy * reach) as i32)
}
