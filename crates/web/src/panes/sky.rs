//! The canvas over the stage, on which a worker draws the tokens that are on the move.

use super::tokens::look;
use crate::host;
use crate::widgets::tint;
use lockstep_page::Snapshot;
use lockstep_page::screen::stage::{Course, Flight};
use web_sys::Element;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub flights: Snapshot<Vec<Flight>>,
    pub scale: f64,
}

#[function_component]
pub fn Sky(Props { flights, scale }: &Props) -> Html {
    host::count_drawing("Sky");
    let canvas = use_node_ref();
    use_effect_with((canvas.clone(), flights.clone(), *scale), |(canvas, flights, scale)| {
        flights.iter().for_each(announce);
        host::fly(canvas.cast::<Element>().expect("it has been drawn"), *scale);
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
    host::add_flight(&token.label, course, &look(&flight.message).to_string(), tint(flight.ground), &places);
}
