//! What a picture needs to know of its elements.

use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, ResizeObserver};
use yew::prelude::*;

/// An element's width and height, whenever they change.
#[hook]
pub fn use_size(node: &NodeRef) -> (i32, i32) {
    let size = use_state_eq(|| (0, 0));
    let setter = size.setter();
    use_effect_with(node.clone(), move |node| {
        let element = node.cast::<Element>().expect("it has been drawn");
        let measure = {
            let element = element.clone();
            move || setter.set((element.client_width(), element.client_height()))
        };
        measure();
        let callback = Closure::<dyn Fn()>::new(measure);
        let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).expect("it is given a function");
        observer.observe(&element);
        move || {
            observer.disconnect();
            drop(callback);
        }
    });
    *size
}

/// The number in a `data-` attribute of an element, or of the nearest one around it that has it.
pub fn marked(element: Option<&Element>, attribute: &str) -> Option<usize> {
    element?.closest(&format!("[{attribute}]")).ok()??.get_attribute(attribute)?.parse().ok()
}
