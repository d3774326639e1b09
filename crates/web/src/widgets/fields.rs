//! Fields. Enter or leaving commits what was typed, and Escape takes it back.

use crate::host;
use web_sys::{HtmlInputElement, HtmlSelectElement, HtmlTextAreaElement};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct FieldProps {
    pub label: AttrValue,
    /// With `bare` its label is only heard, and with `number` it is narrow. It takes any text, since a browser's own
    /// field for numbers drops the other keys in silence.
    #[prop_or_default]
    pub class: &'static str,
    pub value: AttrValue,
    pub on_commit: Callback<String>,
    /// Enter commits it, and Shift+Enter starts a line.
    #[prop_or_default]
    pub is_multiline: bool,
    /// What is refused stays, to be mended. Otherwise the field goes back to its value.
    #[prop_or_default]
    pub keeps_refused: bool,
    /// What was refused when it was last shown, which it starts with.
    #[prop_or_default]
    pub refused: Option<String>,
    /// The user has gone back from that to its value.
    #[prop_or_default]
    pub on_revert: Callback<()>,
}

#[derive(Clone)]
struct Control {
    node: NodeRef,
    is_multiline: bool,
}

impl Control {
    fn text(&self) -> String {
        let text = match self.is_multiline {
            true => self.node.cast().map(|area: HtmlTextAreaElement| area.value()),
            false => self.node.cast().map(|input: HtmlInputElement| input.value()),
        };
        text.unwrap_or_default()
    }

    fn set(&self, text: &str) {
        match self.is_multiline {
            true => self.node.cast().map(|area: HtmlTextAreaElement| area.set_value(text)),
            false => self.node.cast().map(|input: HtmlInputElement| input.set_value(text)),
        };
    }
}

#[function_component]
pub fn Field(props: &FieldProps) -> Html {
    host::count_drawing("Field");
    let control = Control { node: use_node_ref(), is_multiline: props.is_multiline };
    use_effect_with(props.value.clone(), {
        let (control, refused) = (control.clone(), props.refused.clone());
        move |value| control.set(refused.as_deref().unwrap_or(value))
    });
    let on_revert = if props.refused.is_some() { props.on_revert.clone() } else { Callback::noop() };
    let onchange = Callback::from({
        let (control, value, on_commit) = (control.clone(), props.value.clone(), props.on_commit.clone());
        let keeps_refused = props.keeps_refused;
        let on_revert = on_revert.clone();
        move |_: Event| {
            let typed = control.text();
            if !keeps_refused {
                control.set(&value);
            }
            if typed != *value {
                on_commit.emit(typed);
            } else {
                on_revert.emit(());
            }
        }
    });
    let onkeydown = Callback::from({
        let (control, value, commit) = (control.clone(), props.value.clone(), onchange.clone());
        move |key: KeyboardEvent| match &*key.key() {
            "Escape" if control.text() != *value => {
                // Or it would close the dialog around it too.
                key.prevent_default();
                control.set(&value);
                on_revert.emit(());
            }
            "Enter" if control.is_multiline && !key.shift_key() => {
                key.prevent_default();
                commit.emit(key.into());
            }
            _ => {}
        }
    });
    let value = props.value.clone();
    html! {
        <label class={classes!("field", props.class)}>
            <span>{ &props.label }</span>
            if props.is_multiline {
                <textarea ref={control.node} rows={value.lines().count().clamp(1, 3).to_string()} data-committed={value}
                    {onchange} {onkeydown} spellcheck="false" autocapitalize="off" />
            } else {
                <input ref={control.node} type="text" data-committed={value} {onchange} {onkeydown}
                    spellcheck="false" autocomplete="off" autocapitalize="off" />
            }
        </label>
    }
}

#[derive(PartialEq, Properties)]
struct ChoiceProps {
    label: &'static str,
    class: &'static str,
    options: Vec<String>,
    chosen: usize,
    on_choose: Callback<usize>,
}

#[function_component]
fn Choice(props: &ChoiceProps) -> Html {
    host::count_drawing("Choice");
    let (select, chosen) = (use_node_ref(), props.chosen as i32);
    use_effect({
        let select = select.clone();
        move || {
            let stale = select.cast::<HtmlSelectElement>().filter(|select| select.selected_index() != chosen);
            stale.into_iter().for_each(|select| select.set_selected_index(chosen));
        }
    });
    let on_choose = props.on_choose.clone();
    let onchange = Callback::from(move |event: Event| {
        let select = event.target_unchecked_into::<HtmlSelectElement>();
        let index = usize::try_from(select.selected_index());
        // It shows the new choice once the state has it.
        select.set_selected_index(chosen);
        index.into_iter().for_each(|index| on_choose.emit(index));
    });
    html! {
        <label class={classes!("field", props.class)}>
            <span aria-hidden="true">{ props.label }</span>
            <select ref={select} aria-label={props.label} {onchange}>
                { for props.options.iter().map(|option| html! { <option>{ option }</option> }) }
            </select>
        </label>
    }
}

/// Each option is a value and its words. If `chosen` is none of them, the first shows.
pub fn choice<T: Clone + PartialEq + 'static>(
    label: &'static str,
    class: &'static str,
    options: impl IntoIterator<Item = (T, String)>,
    chosen: &T,
    on_choose: Callback<T>,
) -> Html {
    let (values, options): (Vec<T>, Vec<String>) = options.into_iter().unzip();
    let chosen = values.iter().position(|value| value == chosen).unwrap_or(0);
    let on_choose =
        Callback::from(move |index: usize| values.get(index).cloned().map_or((), |value| on_choose.emit(value)));
    html! { <Choice {label} {class} {options} {chosen} {on_choose} /> }
}

pub fn worded<T, const N: usize>(options: [(T, &str); N]) -> [(T, String); N] {
    options.map(|(value, words)| (value, words.into()))
}

pub fn slider(label: &'static str, value: usize, most: usize, on_slide: Callback<usize>) -> Html {
    let oninput = on_slide
        .reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize);
    // Set as a property after `max`, or the browser would cut it down to the old one.
    html! { <input type="range" autocomplete="off" aria-label={label} min="0" max={most.to_string()} ~value={value.to_string()} {oninput} /> }
}
