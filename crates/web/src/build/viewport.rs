//! The canvas's camera, and what the pointer and the keys do to it.

use super::camera::{Camera, Point, READABLE};
use super::drawing::{Boxes, Window, labels};
use super::gestures;
use crate::dispatch::{Dispatch, use_dispatch};
use crate::host;
use crate::widgets::svg::{arrowhead, path};
use crate::widgets::{Icon, icon_button, marked, repeating, take_wheel, use_size};
use gloo::events::EventListener;
use lockstep_draw::{BLOCK_HEIGHT, BLOCK_WIDTH, LANE_HEADER};
use lockstep_page::Snapshot;
use lockstep_page::canvas::{BlockId, Canvas, Drawing, OnBlock};
use lockstep_page::screen::traffic::Traffic;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

/// So much around the view is drawn too, so that the keyboard can reach what lies just outside.
const SURROUND: f64 = 200.0;
/// What is drawn ends at multiples of this, so that most moves of the camera draw no box again.
const GRID: i32 = 256;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub canvas: Snapshot<Canvas>,
    pub traffic: Snapshot<Traffic>,
    pub is_stale: bool,
}

#[function_component]
pub fn GraphEditor(props: &Props) -> Html {
    host::count_drawing("GraphEditor");
    let (dispatch, frame) = (use_dispatch(), use_node_ref());
    let (width, height) = use_size(&frame);
    let layout = &props.canvas.layout;
    let notice = match () {
        () if props.is_stale => Some(("warning", "Out of date: the text has errors")),
        () if layout.lanes.is_empty() => Some(("middle", "Add a process or a cluster to begin, or type in the text.")),
        () if layout.blocks.is_empty() => Some(("", "Press + in a location to give it an input.")),
        () if layout.edges.is_empty() => {
            Some(("", "Drag from the dot under a box: nearby to add an operator, or into another location to send."))
        }
        () => None,
    };
    html! {
        <div ref={frame.clone()} class={classes!("viewport", props.is_stale.then_some("stale"))}>
            <Viewport canvas={props.canvas.clone()} traffic={props.traffic.clone()} size={(f64::from(width), f64::from(height))} {dispatch} />
            { notice.map(|(class, words)| html! { <p class={classes!("notice", class)}>{ words }</p> }).unwrap_or_default() }
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct ViewportProps {
    canvas: Snapshot<Canvas>,
    traffic: Snapshot<Traffic>,
    size: Point,
    dispatch: Dispatch,
}

enum Input {
    Down(PointerEvent),
    Move(PointerEvent),
    Up(PointerEvent),
    Click(MouseEvent),
    DoubleClick(MouseEvent),
    Key(KeyboardEvent),
    Escape,
    Focus(FocusEvent),
    Wheel(WheelEvent),
    Zoom(f64),
    Fit,
}

struct Viewport {
    svg: NodeRef,
    /// With none, the picture is kept fitted.
    camera: Option<Camera>,
    /// A selection that an edit has made, which a fitted picture keeps in view.
    follows_selection: bool,
    /// The pointers that are down, each where it was last.
    pointers: Vec<(i32, Point)>,
    /// The block whose wire is being dragged.
    dragged: Option<BlockId>,
    has_moved: bool,
    _escape: EventListener,
    _wheel: Option<EventListener>,
}

fn block_area(canvas: &Canvas, index: usize) -> Option<[i32; 4]> {
    canvas.layout.blocks.get(index).map(|block| [block.x, block.y, BLOCK_WIDTH, BLOCK_HEIGHT + 8])
}

fn selected_area(canvas: &Canvas) -> Option<[i32; 4]> {
    let lane =
        canvas.selected_lane().map(|lane| canvas.layout.lanes[lane]).map(|lane| [lane.x, 0, lane.width, LANE_HEADER]);
    lane.or_else(|| block_area(canvas, canvas.selected_block()?))
}

impl Viewport {
    fn camera(&self, ViewportProps { canvas, size, .. }: &ViewportProps) -> Camera {
        self.camera.unwrap_or_else(|| {
            let fitted = Camera::fitting(&canvas.layout, *size, READABLE);
            selected_area(canvas).filter(|_| self.follows_selection).map_or(fitted, |area| fitted.showing(area, *size))
        })
    }

    fn point(&self, event: &MouseEvent) -> Point {
        let frame = self.svg.cast::<Element>().map(|svg| svg.get_bounding_client_rect());
        frame.map_or((0.0, 0.0), |frame| {
            (f64::from(event.client_x()) - frame.left(), f64::from(event.client_y()) - frame.top())
        })
    }

    fn drag(&mut self, props: &ViewportProps, pointer: &PointerEvent) -> bool {
        let Some(own) = self.pointers.iter().position(|(id, _)| *id == pointer.pointer_id()) else { return false };
        let (now, last, camera) = (self.point(pointer), self.pointers[own].1, self.camera(props));
        let distance = |a: Point, b: Point| (a.0 - b.0).hypot(a.1 - b.1);
        if !self.has_moved && distance(now, last) < 5.0 {
            return false;
        }
        // Capturing only now leaves a plain click its own target.
        self.svg.cast::<Element>().map(|svg| svg.set_pointer_capture(pointer.pointer_id()));
        (self.has_moved, self.pointers[own].1) = (true, now);
        match self.pointers.iter().find(|(id, _)| *id != pointer.pointer_id()) {
            Some((_, other)) => {
                self.camera = Some(camera.zoomed(distance(now, *other) / distance(last, *other).max(1.0), *other))
            }
            None if self.dragged.is_none() => self.camera = Some(camera.moved((now.0 - last.0, now.1 - last.1))),
            None => {}
        }
        true
    }

    fn bring_into_view(&mut self, props: &ViewportProps, area: Option<[i32; 4]>) {
        let camera = self.camera(props);
        self.camera =
            area.map(|area| camera.showing(area, props.size)).filter(|moved| *moved != camera).or(self.camera);
    }

    fn press(&mut self, props: &ViewportProps, key: &KeyboardEvent) {
        let (canvas, target) = (&props.canvas, key.target_dyn_into::<Element>());
        let direction = match &*key.key() {
            "ArrowLeft" => (-1, 0),
            "ArrowRight" => (1, 0),
            "ArrowUp" => (0, -1),
            "ArrowDown" => (0, 1),
            other => {
                return gestures::key(canvas, target.as_ref(), other).map_or((), |action| props.dispatch.send(action));
            }
        };
        match marked(target.as_ref(), "data-block") {
            Some(block) => {
                let next = gestures::neighbour(&canvas.layout, block, direction).unwrap_or(block);
                self.bring_into_view(props, block_area(canvas, next));
                // It may be drawn only now.
                let selector = format!("[data-block='{next}']");
                gloo::timers::callback::Timeout::new(0, move || host::focus(&selector, false)).forget();
            }
            None => {
                self.camera =
                    Some(self.camera(props).moved((f64::from(-60 * direction.0), f64::from(-60 * direction.1))))
            }
        }
    }
}

impl Component for Viewport {
    type Message = Input;
    type Properties = ViewportProps;

    fn create(context: &Context<Self>) -> Self {
        // During a drag the keyboard may be anywhere.
        let link = context.link().clone();
        let _escape = EventListener::new(&gloo::utils::window(), "keydown", move |event| {
            if event.dyn_ref::<KeyboardEvent>().is_some_and(|key| key.key() == "Escape") {
                link.send_message(Input::Escape);
            }
        });
        let svg = NodeRef::default();
        Self {
            svg,
            camera: None,
            follows_selection: false,
            pointers: Vec::new(),
            dragged: None,
            has_moved: false,
            _escape,
            _wheel: None,
        }
    }

    fn changed(&mut self, context: &Context<Self>, old: &ViewportProps) -> bool {
        let props = context.props();
        // The press that starts a drag also leaves a field, which may have changed the text.
        self.dragged = self.dragged.and_then(|block| props.canvas.successor(&old.canvas, block));
        if props.canvas.layout != old.canvas.layout || props.size != old.size {
            self.follows_selection = true;
            self.bring_into_view(props, selected_area(&props.canvas));
        } else if props.canvas.selection != old.canvas.selection {
            // A click must not move what was clicked.
            let before = self.camera(old);
            self.follows_selection = false;
            self.camera = self.camera.or(Some(before).filter(|before| *before != self.camera(props)));
        }
        // An error in the text gives new traffic with the same labels.
        props.canvas != old.canvas || props.size != old.size || *props.traffic != *old.traffic
    }

    fn update(&mut self, context: &Context<Self>, input: Input) -> bool {
        let props = context.props();
        let (canvas, target) = (&props.canvas, |event: &Event| event.target_dyn_into::<Element>());
        match input {
            Input::Down(pointer) => {
                self.pointers.retain(|_| !pointer.is_primary());
                self.pointers.extend((pointer.button() == 0).then(|| (pointer.pointer_id(), self.point(&pointer))));
                let port = marked(target(&pointer).as_ref(), "data-port").filter(|_| pointer.is_primary());
                (self.dragged, self.has_moved) = (port.map(|index| canvas.id(index)), false);
                return false;
            }
            Input::Move(pointer) => return self.drag(props, &pointer),
            Input::Up(pointer) => {
                self.pointers.retain(|(id, _)| *id != pointer.pointer_id());
                if let Some(from) = self.dragged.take().filter(|_| self.has_moved && pointer.type_() == "pointerup") {
                    let under = gloo::utils::document()
                        .element_from_point(pointer.client_x() as f32, pointer.client_y() as f32);
                    gestures::drop_wire(canvas, from, under.as_ref())
                        .into_iter()
                        .for_each(|action| props.dispatch.send(action));
                }
            }
            Input::Escape if self.dragged.take().is_some() => (self.pointers, self.has_moved) = (Vec::new(), true),
            Input::Escape => return false,
            Input::Click(_) if std::mem::take(&mut self.has_moved) => {}
            Input::Click(click) => props.dispatch.send(gestures::click(canvas, target(&click).as_ref())),
            Input::DoubleClick(click) => {
                let block = marked(target(&click).as_ref(), "data-block").map(|index| canvas.id(index));
                block.into_iter().for_each(|block| props.dispatch.send(Drawing::Block(block, OnBlock::ToggleFold)));
            }
            Input::Key(key) => self.press(props, &key),
            Input::Focus(focus) => {
                let block = marked(target(&focus).as_ref(), "data-block").filter(|_| self.pointers.is_empty());
                self.bring_into_view(props, block.and_then(|index| block_area(canvas, index)));
            }
            Input::Wheel(wheel) if wheel.ctrl_key() || wheel.meta_key() => {
                self.camera = Some(
                    self.camera(props).zoomed(1.0 - wheel.delta_y().clamp(-25.0, 25.0) / 150.0, self.point(&wheel)),
                );
            }
            Input::Wheel(wheel) => self.camera = Some(self.camera(props).moved((-wheel.delta_x(), -wheel.delta_y()))),
            Input::Zoom(factor) => {
                self.camera = Some(self.camera(props).zoomed(factor, (props.size.0 / 2.0, props.size.1 / 2.0)))
            }
            Input::Fit => {
                self.camera =
                    Some(Camera::fitting(&canvas.layout, props.size, 0.02)).filter(|whole| whole.zoom < READABLE)
            }
        }
        true
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        if is_first {
            self._wheel = Some(take_wheel(&self.svg, context.link().callback(Input::Wheel)));
        }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        host::count_drawing("Viewport");
        let (props, link) = (context.props(), context.link());
        let ViewportProps { canvas, traffic, .. } = props;
        let camera = self.camera(props);
        let (left, top) = camera.in_graph((-SURROUND, -SURROUND));
        let (right, bottom) = camera.in_graph((props.size.0 + SURROUND, props.size.1 + SURROUND));
        let pulled =
            self.dragged.and_then(|block| canvas.block(block)).zip(self.pointers.first()).filter(|_| self.has_moved);
        let rope = pulled.map(|(block, pointer)| {
            let (x, y) = camera.in_graph(pointer.1);
            path("rope", format!("M{} {}L{x} {y}", block.x + BLOCK_WIDTH / 2, block.y + BLOCK_HEIGHT))
        });
        let onkeydown = link.batch_callback(|key: KeyboardEvent| {
            let name = key.key();
            let is_ours =
                name.starts_with("Arrow") || ["Enter", " ", "F2", "Delete", "Backspace", "Escape"].contains(&&*name);
            is_ours.then(|| key.prevent_default()).map(|()| Input::Key(key))
        });
        let down = |edge: i32| edge.div_euclid(GRID) * GRID;
        let window = Window([down(left), down(top), down(right) + GRID, down(bottom) + GRID]);
        let picture = html! {
            <>
                <Boxes picture={canvas.picture.clone()} {window} selected_block={canvas.selected_block()} selected_lane={canvas.selected_lane()} />
                { labels(&canvas.picture, traffic, window) }
            </>
        };
        html! {
            <>
                <svg class="canvas" ref={self.svg.clone()} role="group" tabindex="0"
                    aria-label="The graph. Enter on a box adds an operator, Space edits it, and arrows move."
                    onpointerdown={link.callback(Input::Down)} onpointermove={link.callback(Input::Move)}
                    onpointerup={link.callback(Input::Up)} onpointercancel={link.callback(Input::Up)}
                    onclick={link.callback(Input::Click)} ondblclick={link.callback(Input::DoubleClick)}
                    onfocusin={link.callback(Input::Focus)} {onkeydown}>
                    { arrowhead("canvas-tip") }
                    <g transform={format!("translate({:.0} {:.0}) scale({:.3})", camera.corner.0, camera.corner.1, camera.zoom)}>
                        { if props.size.0 > 0.0 { picture } else { Html::default() } }{ rope.unwrap_or_default() }
                    </g>
                </svg>
                <div class="zooms">
                    { repeating(Icon::PLUS, "Zoom in", true, link.callback(|_| Input::Zoom(1.25))) }
                    { repeating(Icon::MINUS, "Zoom out", true, link.callback(|_| Input::Zoom(0.8))) }
                    { icon_button(Icon::FIT, "Fit the graph", link.callback(|_| Input::Fit)) }
                </div>
            </>
        }
    }
}
