//! The canvas's camera, and what the pointer and the keys do on it.

use super::camera::{Camera, MARGIN, Point, READABLE};
use super::drawing;
use crate::app::App;
use crate::host;
use crate::page::Shared;
use crate::widgets::{Icon, arrowhead, icon_button, marked, path, tag, text};
use lockstep_draw::{BLOCK_HEIGHT, BLOCK_WIDTH, Layout};
use lockstep_lang::edit::Edit;
use web_sys::Element;
use yew::prelude::*;

pub enum Input {
    Down(PointerEvent),
    Move(PointerEvent),
    Up(PointerEvent),
    Click(MouseEvent),
    Key(KeyboardEvent),
    Focus(FocusEvent),
    Wheel(WheelEvent),
    Zoom(f64),
    Fit,
    Measured(Point),
}

#[derive(Default)]
pub struct Canvas {
    frame: NodeRef,
    size: Point,
    /// With none, the picture is kept fitted.
    camera: Option<Camera>,
    opened_at: f64,
    /// The pointers that are down, each where it was last.
    pointers: Vec<(i32, Point)>,
    /// The block whose wire is being dragged.
    dragged: Option<usize>,
    has_moved: bool,
}

impl Canvas {
    fn camera(&self, app: &App) -> Camera {
        self.camera.unwrap_or_else(|| {
            let (layout, fitted) = (&app.board.layout, Camera::fitting(&app.board.layout, self.size, READABLE));
            // If it is too wide, it shows the lane of the member that ran.
            let lane = app
                .world()
                .moves
                .first()
                .and_then(|planned| layout.lanes.get(app.graph().members[planned.member].location));
            let overflow = (f64::from(layout.width) * fitted.zoom + 2.0 * MARGIN - self.size.0).max(0.0);
            let hidden = lane.map_or(0.0, |lane| f64::from(lane.x + lane.width / 2) * fitted.zoom - self.size.0 / 2.0);
            fitted.moved((-hidden.clamp(0.0, overflow), 0.0))
        })
    }

    fn point(&self, event: &MouseEvent) -> Point {
        let frame = self.frame.cast::<Element>().map(|frame| frame.get_bounding_client_rect());
        frame.map_or((0.0, 0.0), |frame| {
            (f64::from(event.client_x()) - frame.left(), f64::from(event.client_y()) - frame.top())
        })
    }

    fn drag(&mut self, app: &App, pointer: &PointerEvent) -> bool {
        let (now, camera) = (self.point(pointer), self.camera(app));
        let Some(own) = self.pointers.iter().position(|(id, _)| *id == pointer.pointer_id()) else { return false };
        let (last, distance) = (self.pointers[own].1, |a: Point, b: Point| (a.0 - b.0).hypot(a.1 - b.1));
        if !self.has_moved && distance(now, last) < 5.0 {
            return false;
        }
        // Capturing only now leaves a plain click its own target.
        self.frame.cast::<Element>().map(|frame| frame.set_pointer_capture(pointer.pointer_id()));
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

    /// Moves the camera just enough to show a block.
    fn bring_into_view(&mut self, app: &App, block: usize) {
        let (camera, Some(block)) = (self.camera(app), app.board.layout.blocks.get(block)) else { return };
        let shift = |start: i32, length: i32, corner: f64, room: f64| {
            let (first, last) =
                (f64::from(start) * camera.zoom + corner, f64::from(start + length) * camera.zoom + corner);
            (MARGIN - first).max(0.0) + (room - MARGIN - last).min(0.0)
        };
        let by = (
            shift(block.x, BLOCK_WIDTH, camera.corner.0, self.size.0),
            shift(block.y, BLOCK_HEIGHT + 8, camera.corner.1, self.size.1),
        );
        if by != (0.0, 0.0) {
            self.camera = Some(camera.moved(by));
        }
    }

    fn press(&mut self, app: &App, key: &KeyboardEvent) {
        let (target, name) = (key.target_dyn_into::<Element>(), key.key());
        let block = marked(target.as_ref(), "data-block").filter(|index| *index < app.board.layout.blocks.len());
        let direction = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"]
            .iter()
            .position(|arrow| *arrow == name)
            .map(|index| [(-1, 0), (1, 0), (0, -1), (0, 1)][index]);
        match (&*name, block, direction) {
            ("z", ..) if key.ctrl_key() || key.meta_key() => host::undo(),
            ("Z" | "y", ..) if key.ctrl_key() || key.meta_key() => host::redo(),
            (_, Some(block), Some(direction)) => {
                let next = neighbour(&app.board.layout, block, direction).unwrap_or(block);
                self.bring_into_view(app, next);
                app.post.send(move |app| app.focus = Some((format!("[data-block='{next}']"), false)));
            }
            (_, None, Some((x, y))) => {
                self.camera = Some(self.camera(app).moved((f64::from(-60 * x), f64::from(-60 * y))))
            }
            ("Enter", Some(block), _) => app.post.send(move |app| app.extend_block(block)),
            ("Delete" | "Backspace", Some(block), _) => {
                let edit = Edit::Delete(app.board.layout.blocks[block].subject);
                app.post.send(move |app| app.edit(&edit));
            }
            ("Enter" | " " | "F2", ..) => app.post.send(move |app| {
                app.activate(target.as_ref(), 1);
                app.focus = app.dialog.is_none().then(|| (".inspector input".into(), false));
            }),
            ("Escape", ..) => app.post.send(|app| app.board.selection = None),
            _ => {}
        }
    }
}

/// The nearest block in a direction, favouring those straight ahead.
fn neighbour(layout: &Layout, from: usize, (x, y): (i32, i32)) -> Option<usize> {
    let here = &layout.blocks[from];
    let offsets = layout
        .blocks
        .iter()
        .map(|block| (block.x - here.x, block.y - here.y))
        .map(|(dx, dy)| (dx * x + dy * y, (dx * y + dy * x).abs()));
    offsets
        .enumerate()
        .filter(|(_, (ahead, _))| *ahead > 0)
        .min_by_key(|(_, (ahead, aside))| ahead + 2 * aside)
        .map(|(index, _)| index)
}

impl Component for Canvas {
    type Message = Input;
    type Properties = Shared;

    fn create(_: &Context<Self>) -> Self {
        Self::default()
    }

    fn changed(&mut self, context: &Context<Self>, _: &Shared) -> bool {
        let opened_at = context.props().app.borrow().board.opened_at;
        self.camera.take_if(|_| self.opened_at != opened_at);
        self.opened_at = opened_at;
        true
    }

    fn update(&mut self, context: &Context<Self>, input: Input) -> bool {
        let app = &*context.props().app.borrow();
        self.opened_at = app.board.opened_at;
        match input {
            Input::Down(pointer) => {
                self.pointers.retain(|_| !pointer.is_primary());
                self.pointers.extend((pointer.button() == 0).then(|| (pointer.pointer_id(), self.point(&pointer))));
                let port = marked(pointer.target_dyn_into::<Element>().as_ref(), "data-port");
                (self.dragged, self.has_moved) = (port.filter(|_| pointer.is_primary()), false);
                return false;
            }
            Input::Move(pointer) => return self.drag(app, &pointer),
            Input::Up(pointer) => {
                self.pointers.retain(|(id, _)| *id != pointer.pointer_id());
                if let Some(from) = self.dragged.take().filter(|_| self.has_moved && pointer.type_() == "pointerup") {
                    let under = gloo::utils::document()
                        .element_from_point(pointer.client_x() as f32, pointer.client_y() as f32);
                    app.post.send(move |app| app.drop_wire(from, under.as_ref()));
                }
            }
            Input::Click(_) if std::mem::take(&mut self.has_moved) => {}
            Input::Click(click) => {
                app.post.send(move |app| app.activate(click.target_dyn_into::<Element>().as_ref(), click.detail()))
            }
            Input::Key(key) => self.press(app, &key),
            Input::Focus(focus) => {
                let block = marked(focus.target_dyn_into::<Element>().as_ref(), "data-block")
                    .filter(|_| self.pointers.is_empty());
                block.into_iter().for_each(|block| self.bring_into_view(app, block));
            }
            Input::Wheel(wheel) if wheel.ctrl_key() || wheel.meta_key() => {
                self.camera =
                    Some(self.camera(app).zoomed(1.0 - wheel.delta_y().clamp(-25.0, 25.0) / 150.0, self.point(&wheel)));
            }
            Input::Wheel(wheel) => self.camera = Some(self.camera(app).moved((-wheel.delta_x(), -wheel.delta_y()))),
            Input::Zoom(factor) => {
                self.camera = Some(self.camera(app).zoomed(factor, (self.size.0 / 2.0, self.size.1 / 2.0)))
            }
            Input::Fit => {
                self.camera =
                    Some(Camera::fitting(&app.board.layout, self.size, 0.02)).filter(|whole| whole.zoom < READABLE)
            }
            Input::Measured(size) => self.size = size,
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (app, link) = (&*context.props().app.borrow(), context.link());
        let (camera, layout) = (self.camera(app), &app.board.layout);
        // A margin is drawn too, so that the keyboard can reach what lies just outside.
        let (first, last) =
            (camera.in_graph((-400.0, -400.0)), camera.in_graph((self.size.0 + 400.0, self.size.1 + 400.0)));
        let rope = self
            .dragged
            .and_then(|block| layout.blocks.get(block))
            .zip(self.pointers.first())
            .filter(|_| self.has_moved)
            .map(|(block, pointer)| {
                let (x, y) = camera.in_graph(pointer.1);
                path("rope", format!("M{} {}L{x} {y}", block.x + BLOCK_WIDTH / 2, block.y + BLOCK_HEIGHT))
            });
        let onkeydown = link.batch_callback(|key: KeyboardEvent| {
            let is_ours = key.key().starts_with("Arrow")
                || ["Enter", " ", "F2", "Delete", "Backspace", "Escape", "z", "Z", "y"].contains(&&*key.key());
            is_ours.then(|| key.prevent_default()).map(|()| Input::Key(key))
        });
        let onwheel = link.callback(|wheel: WheelEvent| {
            wheel.prevent_default();
            Input::Wheel(wheel)
        });
        let (x, y, zoom) = (camera.corner.0 as i32, camera.corner.1 as i32, (camera.zoom * 1000.0) as u32);
        let notice = match () {
            () if app.session.is_stale() => text("p", "notice warning", "Out of date: the text has errors"),
            () if layout.lanes.is_empty() => {
                text("p", "notice middle", "Add a process or a cluster to begin, or type in the text.")
            }
            () if layout.blocks.is_empty() => text("p", "notice", "Press + in a location to give it an input."),
            () if layout.edges.is_empty() => text(
                "p",
                "notice",
                "Drag from the dot under a box: nearby to add an operator, or into another location to send.",
            ),
            () => Html::default(),
        };
        let zooms = [
            icon_button(Icon::PLUS, "Zoom in", link.callback(|_| Input::Zoom(1.25))),
            icon_button(Icon::MINUS, "Zoom out", link.callback(|_| Input::Zoom(0.8))),
            icon_button(Icon::FIT, "Fit the graph", link.callback(|_| Input::Fit)),
        ];
        html! {
            <div class={classes!("viewport", app.session.is_stale().then_some("stale"))}>
                <svg class="canvas" ref={self.frame.clone()} role="group" tabindex="0" aria-label="The graph. Enter on a box adds an operator, Space edits it, and arrows move."
                    onpointerdown={link.callback(Input::Down)} onpointermove={link.callback(Input::Move)} onpointerup={link.callback(Input::Up)}
                    onpointercancel={link.callback(Input::Up)} onclick={link.callback(Input::Click)} onfocusin={link.callback(Input::Focus)} {onkeydown} {onwheel}>
                    { arrowhead("canvas-tip") }
                    <g transform={format!("translate({x} {y}) scale({}.{:03})", zoom / 1000, zoom % 1000)}>
                        { drawing::view(app, [first.0, first.1, last.0, last.1]) }{ rope }
                    </g>
                </svg>
                { notice }{ tag("div", "zooms", zooms) }
            </div>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let size = self
            .frame
            .cast::<Element>()
            .map(|frame| (f64::from(frame.client_width()), f64::from(frame.client_height())));
        if let Some(size) = size.filter(|size| *size != self.size) {
            context.link().send_message(Input::Measured(size));
        }
    }
}
