use super::Icon;
use yew::prelude::*;

pub fn flag(is_on: bool) -> &'static str {
    if is_on { "true" } else { "false" }
}

pub fn button(class: &'static str, label: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" {class} {onclick}>{ label }</button> }
}

pub fn icon_button(icon: Icon, label: &str, onclick: Callback<MouseEvent>) -> Html {
    icon_toggle(icon, label, None, onclick)
}

pub fn icon_toggle(icon: Icon, label: &str, is_on: Option<bool>, onclick: Callback<MouseEvent>) -> Html {
    let label = AttrValue::from(label.to_string());
    html! {
        <button type="button" class="quiet square" aria-label={label.clone()} title={label} aria-pressed={is_on.map(flag)} {onclick}>
            { icon.draw() }
        </button>
    }
}

/// One that is meant to be clicked in quick succession, so that the second of two clicks counts too.
pub fn repeating(icon: Icon, label: &'static str, is_enabled: bool, onclick: Callback<MouseEvent>) -> Html {
    html! {
        <button type="button" class="quiet square" data-repeats="" aria-label={label} title={label}
            aria-disabled={(!is_enabled).then_some("true")} {onclick}>
            { icon.draw() }
        </button>
    }
}

pub fn toggle(label: &str, is_on: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" class="quiet" aria-pressed={flag(is_on)} {onclick}>{ label }</button> }
}

pub fn checkbox(label: &str, title: Option<&str>, checked: bool, onclick: Callback<MouseEvent>) -> Html {
    html! {
        <label class="check" title={title.map(String::from)}><input type="checkbox" {checked} {onclick} />{ label }</label>
    }
}
