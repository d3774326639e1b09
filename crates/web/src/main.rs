//! The playground. Components draw and hold no semantics: what they show comes from `lockstep-view`.

mod app;
mod assistant;
mod canvas;
mod dialogs;
mod documents;
mod errand;
mod guide;
mod host;
mod page;
mod panes;
mod stepping;
mod storage;
mod widgets;

fn main() {
    yew::set_custom_panic_hook(Box::new(|info| host::crash(&info.to_string())));
    let root = gloo::utils::document().get_element_by_id("app").expect("index.html has the root element");
    yew::Renderer::<page::Page>::with_root(root).render();
}
