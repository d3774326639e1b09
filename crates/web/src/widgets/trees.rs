//! A large value as a tree that folds.

use super::words::{aside, code};
use lockstep_page::screen::trees::Tree;
use yew::prelude::*;

pub fn tree(own: &Tree) -> Html {
    let key = if own.key.is_empty() { Html::default() } else { aside(&format!("{}: ", own.key)) };
    if own.parts.is_empty() {
        let old = own.old.as_ref().map(|old| html! { <><del>{ old }</del>{ " → " }</> });
        let value = if own.is_changed {
            html! { <mark>{ &own.value }</mark> }
        } else {
            html! { &own.value }
        };
        return html! { <div class="leaf">{ key }{ old.unwrap_or_default() }{ value }</div> };
    }
    html! {
        <details class={classes!("tree", own.is_changed.then_some("changed"))} open={own.is_changed}>
            <summary title={own.value.clone()}>{ key }{ code(&own.value) }</summary>
            { own.parts.iter().map(tree).collect::<Html>() }
            { if own.unlisted > 0 { aside(&format!("and {} more", own.unlisted)) } else { Html::default() } }
        </details>
    }
}
