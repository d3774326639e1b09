//! The canvas over the stage, on which a worker draws the tokens that are on the move.

use super::tokens::look;
use crate::host;
use crate::widgets::tint;
use lockstep_page::Snapshot;
use lockstep_page::screen::stage::{Course, Flight, Urgency};
use web_sys::Element;
use yew::prelude::*;

/// Gives the canvas, and starts the flights whenever they are others.
#[hook]
pub fn use_sky(flights: Snapshot<Vec<Flight>>, scale: f64) -> Html {
    let canvas = use_node_ref();
    use_effect_with((canvas.clone(), flights), move |(canvas, flights)| {
        flights.iter().for_each(announce);
        host::fly(canvas.cast::<Element>().expect("it has been drawn"), scale);
    });
    html! { <canvas class="sky" ref={canvas} aria-hidden="true" /> }
}

fn announce(flight: &Flight) {
    let token = &flight.message.token;
    let course = match flight.course {
        Course::Comes => "comes",
        Course::Shifts => "shifts",
        Course::Goes => "goes",
    };
    let (x, y) = flight.far_end;
    let places = [token.frame.x, token.frame.y, token.frame.width, token.frame.height, x, y];
    let badge = flight.message.urgency.map(Urgency::words).unwrap_or_default();
    host::add_flight(&token.label, &badge, course, &look(&flight.message).to_string(), tint(flight.ground), &places);
}
