//! Shapes.

use yew::prelude::*;

/// A marker that paths can end in.
pub fn arrowhead(id: &'static str) -> Html {
    html! {
        <marker {id} class="tip" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="7" markerHeight="7" markerUnits="userSpaceOnUse" orient="auto">
            <path d="M0 0L8 4L0 8z" />
        </marker>
    }
}

pub fn path(class: &'static str, d: String) -> Html {
    html! { <path {class} {d} /> }
}

pub fn text(class: &'static str, x: i32, y: i32, words: &str) -> Html {
    html! { <text {class} x={x.to_string()} y={y.to_string()}>{ words }</text> }
}

pub fn rect(class: &'static str, [x, y, width, height]: [i32; 4], radius: i32) -> Html {
    html! { <rect {class} x={x.to_string()} y={y.to_string()} width={width.to_string()} height={height.to_string()} rx={radius.to_string()} /> }
}

pub fn circle(class: &'static str, x: i32, y: i32, radius: i32) -> Html {
    html! { <circle {class} cx={x.to_string()} cy={y.to_string()} r={radius.to_string()} /> }
}

/// A tooltip for the SVG element that holds it.
pub fn title(words: &str) -> Html {
    html! { <title>{ words }</title> }
}
