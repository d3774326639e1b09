//! The playground. It draws the state of `lockstep_page`, turns events into its actions, and carries out its effects.

mod assistant;
mod browser;
mod build;
mod cards;
mod check;
mod deferred;
mod dialogs;
mod dispatch;
mod host;
mod page;
mod panes;
mod runtime;
mod widgets;
mod worker;

/// It is smaller than the standard one.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    yew::set_custom_panic_hook(Box::new(|info| host::crash(&info.to_string())));
    let root = gloo::utils::document().get_element_by_id("app").expect("index.html has the root element");
    yew::Renderer::<page::Page>::with_root(root).render();
}
