//! Small controls that many panes use.

use lockstep_view::Change;
use web_sys::{Element, HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

/// Path data on a grid of 16, drawn as an outline.
#[derive(Clone, Copy)]
pub struct Icon(&'static str);

impl Icon {
    pub const START: Self = Self("M4 3v10M12 3.5v9L6 8z");
    pub const BACK: Self = Self("M10 3.5 5.5 8l4.5 4.5");
    pub const FORWARD: Self = Self("M6 3.5 10.5 8 6 12.5");
    pub const END: Self = Self("M12 3v10M4 3.5v9L10 8z");
    pub const PLAY: Self = Self("M5 3v10l8-5z");
    pub const PAUSE: Self = Self("M5.5 3.5v9M10.5 3.5v9");
    pub const CLOSE: Self = Self("m4 4 8 8M12 4l-8 8");
    pub const PLUS: Self = Self("M8 3.5v9M3.5 8h9");
    pub const MINUS: Self = Self("M3.5 8h9");
    pub const FIT: Self = Self("M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10");
    pub const ENLARGE: Self = Self("M9.5 2.5h4v4M13.5 2.5 9 7M6.5 13.5h-4v-4M2.5 13.5 7 9");
    pub const UNDO: Self = Self("M5.5 3 2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7");
    pub const REDO: Self = Self("m10.5 3 3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3");
    pub const THEME: Self = Self("M13.5 9.5A5.7 5.7 0 0 1 6.5 2.5a5.7 5.7 0 1 0 7 7z");
    pub const TRASH: Self = Self("M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9");
    pub const EDIT: Self = Self("m3 13 .7-3L11 2.7 13.3 5 6 12.3z");
    pub const HOLD: Self = Self("M8 2.5a5.5 5.5 0 1 0 .01 0zM4.2 11.8l7.6-7.6");

    pub fn draw(self) -> Html {
        html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={self.0} /></svg> }
    }
}

pub fn flag(is_on: bool) -> &'static str {
    if is_on { "true" } else { "false" }
}

/// The class that gives an element its location's colour.
pub fn tint(location: usize) -> &'static str {
    ["at-0", "at-1", "at-2", "at-3", "at-4", "at-5"][location % 6]
}

pub fn button(class: &'static str, label: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" {class} {onclick}>{ label }</button> }
}

pub fn explained_button(label: &str, title: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" {title} {onclick}>{ label }</button> }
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

pub fn toggle(label: &str, is_on: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" class="quiet" aria-pressed={flag(is_on)} {onclick}>{ label }</button> }
}

pub fn checkbox(label: &str, title: Option<&str>, checked: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <label class="check" title={title.map(String::from)}><input type="checkbox" {checked} {onclick} />{ label }</label> }
}

/// An element that holds others. Most markup is no more than this, and one function for it keeps the wasm small.
pub fn tag(name: &'static str, class: &'static str, children: impl IntoIterator<Item = Html>) -> Html {
    fn build(name: &'static str, class: &'static str, children: Html) -> Html {
        html! { <@{name} {class}>{ children }</@> }
    }
    build(name, class, children.into_iter().collect())
}

pub fn text(name: &'static str, class: &'static str, text: &str) -> Html {
    tag(name, class, [Html::from(text)])
}

pub fn row(children: impl IntoIterator<Item = Html>) -> Html {
    tag("div", "row", children)
}

pub fn hint(words: &str) -> Html {
    text("p", "hint", words)
}

/// A node's name, which may break after a dot or a slash.
pub fn label(name: &'static str, class: &'static str, words: &str) -> Html {
    tag(name, class, words.split_inclusive(['.', '/']).flat_map(|part| [Html::from(part), html! { <wbr /> }]))
}

/// Text in which `this` is code.
pub fn prose(words: &str) -> Html {
    words
        .split('`')
        .enumerate()
        .map(|(index, part)| if index % 2 == 1 { text("code", "", part) } else { Html::from(part) })
        .collect()
}

/// A verdict, as a sign and a colour: true, false or open.
pub fn verdict(standing: Option<bool>, label: &str, title: &str) -> Html {
    let (class, sign, spoken) = match standing {
        Some(true) => ("verdict good", "✓", "holds: "),
        Some(false) => ("verdict bad", "✗", "broken: "),
        None => ("verdict", "○", "open: "),
    };
    html! {
        <span {class} title={title.to_string()}>
            <b aria-hidden="true">{ sign }</b>{ text("span", "unseen", spoken) }{ label }
        </span>
    }
}

pub fn change(change: &Change) -> Html {
    match &change.old {
        Some(old) => tag("code", "change", [text("del", "", old), Html::from(" → "), text("ins", "", &change.value)]),
        None => text("code", "", &change.value),
    }
}

/// Something that lights up with a node, in every pane.
pub fn of_node(name: &'static str, class: &'static str, node: usize, children: impl IntoIterator<Item = Html>) -> Html {
    fn build(name: &'static str, class: &'static str, node: usize, children: Html) -> Html {
        html! { <@{name} {class} data-node={node.to_string()}>{ children }</@> }
    }
    build(name, class, node, children.into_iter().collect())
}

pub fn table(headings: &[&str], rows: Html) -> Html {
    let head = tag("tr", "", headings.iter().map(|heading| text("th", "", heading)));
    tag("table", "", [tag("thead", "", [head]), tag("tbody", "", [rows])])
}

/// A box that scrolls, and that the keyboard can reach.
pub fn scroller(class: &'static str, label: &str, content: Html) -> Html {
    html! { <div class={classes!("scroller", class)} role="group" aria-label={label.to_string()} tabindex="0">{ content }</div> }
}

/// The number in a `data-` attribute of an element, or of the nearest one around it that has it.
pub fn marked(element: Option<&Element>, attribute: &str) -> Option<usize> {
    element?.closest(&format!("[{attribute}]")).ok()??.get_attribute(attribute)?.parse().ok()
}

#[derive(PartialEq, Properties)]
struct FieldProps {
    label: String,
    class: &'static str,
    value: String,
    on_commit: Callback<String>,
}

/// What is being typed stays as it is while the page is drawn again.
#[function_component]
fn Field(props: &FieldProps) -> Html {
    let input = use_node_ref();
    let own = input.clone();
    use_effect_with(props.value.clone(), move |value| {
        own.cast::<HtmlInputElement>().into_iter().for_each(|input| input.set_value(value))
    });
    let onchange = props.on_commit.reform(|event: Event| event.target_unchecked_into::<HtmlInputElement>().value());
    let kind = if props.class.contains("number") { "number" } else { "text" };
    html! {
        <label class={classes!("field", props.class)}>
            <span>{ &props.label }</span>
            <input ref={input} type={kind} {onchange} spellcheck="false" autocomplete="off" autocapitalize="off" />
        </label>
    }
}

/// With the class `bare` its label is only heard, and with `number` it takes a number.
pub fn field(label: &str, class: &'static str, value: &str, on_commit: Callback<String>) -> Html {
    html! { <Field label={label.to_string()} {class} value={value.to_string()} {on_commit} /> }
}

#[derive(PartialEq, Properties)]
struct ChoiceProps {
    label: String,
    class: &'static str,
    options: Vec<String>,
    chosen: usize,
    on_choose: Callback<usize>,
}

#[function_component]
fn Choice(props: &ChoiceProps) -> Html {
    let select = use_node_ref();
    let (own, chosen) = (select.clone(), props.chosen as i32);
    use_effect(move || {
        let stale = own.cast::<HtmlSelectElement>().filter(|select| select.selected_index() != chosen);
        stale.into_iter().for_each(|select| select.set_selected_index(chosen));
    });
    let onchange = props
        .on_choose
        .reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().selected_index() as usize);
    html! {
        <label class={classes!("field", props.class)}>
            <span aria-hidden="true">{ &props.label }</span>
            <select ref={select} aria-label={props.label.clone()} {onchange}>
                { for props.options.iter().map(|option| text("option", "", option)) }
            </select>
        </label>
    }
}

pub fn choice(
    label: &str,
    class: &'static str,
    options: Vec<String>,
    chosen: usize,
    on_choose: Callback<usize>,
) -> Html {
    html! { <Choice label={label.to_string()} {class} {options} {chosen} {on_choose} /> }
}

pub fn words(options: &[&str]) -> Vec<String> {
    options.iter().map(|option| option.to_string()).collect()
}

pub fn slider(label: &'static str, value: usize, most: usize, on_slide: Callback<usize>) -> Html {
    let oninput = on_slide
        .reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize);
    // Set as a property after `max`, or the browser would cut it down to the old one.
    html! { <input type="range" aria-label={label} min="0" max={most.to_string()} ~value={value.to_string()} {oninput} /> }
}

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

pub fn svg_text(class: &'static str, x: i32, y: i32, words: &str) -> Html {
    html! { <text {class} x={x.to_string()} y={y.to_string()}>{ words }</text> }
}

pub fn rect(class: &'static str, [x, y, width, height]: [i32; 4], radius: i32) -> Html {
    html! { <rect {class} x={x.to_string()} y={y.to_string()} width={width.to_string()} height={height.to_string()} rx={radius.to_string()} /> }
}

pub fn circle(class: &'static str, x: i32, y: i32, radius: i32) -> Html {
    html! { <circle {class} cx={x.to_string()} cy={y.to_string()} r={radius.to_string()} /> }
}

/// A tooltip for the SVG element that holds it.
pub fn svg_title(words: &str) -> Html {
    text("title", "", words)
}
