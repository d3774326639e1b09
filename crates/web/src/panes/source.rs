//! The graph and its text, with the text's errors under them.

use super::parts::enlarger;
use crate::dispatch::use_dispatch;
use crate::widgets::{button, prose, scroller, toggle};
use lockstep_lang::{Diagnostic, line_and_column};
use lockstep_view::page::{Arranging, Pane, Showing};
use std::rc::Rc;
use yew::prelude::*;

const MAX_PROBLEMS: usize = 25;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub showing: Showing,
    pub enlarged: Option<Pane>,
    pub graph: Html,
    pub inspector: Html,
    pub problems: Html,
}

/// The inspector and the problems take their room from the text, so that the picture stays where it is.
#[function_component]
pub fn Source(props: &Props) -> Html {
    let (dispatch, showing) = (use_dispatch(), props.showing);
    let switch = [(Showing::Both, "Both"), (Showing::Graph, "Graph"), (Showing::Text, "Text")]
        .map(|(option, label)| toggle(label, showing == option, dispatch.on(Arranging::Show(option))));
    html! {
        <section class="pane source" aria-label="Source">
            <div class="pane-head">
                <h2>{ "Source" }</h2>
                <div class="switch">{ for switch }</div>
                <span class="grow" />
                { enlarger(&dispatch, Pane::Source, props.enlarged) }
            </div>
            <div class={classes!("halves", (showing == Showing::Graph).then_some("graph-only"))}>
                <div class="graph" hidden={showing == Showing::Text}>{ props.graph.clone() }</div>
                <div class="writing">
                    <div class="details" hidden={showing == Showing::Text}>{ props.inspector.clone() }</div>
                    <div id="editor" hidden={showing == Showing::Graph}></div>
                    { props.problems.clone() }
                </div>
            </div>
        </section>
    }
}

#[derive(PartialEq, Properties)]
pub struct ProblemsProps {
    pub text: Rc<str>,
    pub diagnostics: Vec<Diagnostic>,
}

#[function_component]
pub fn Problems(props: &ProblemsProps) -> Html {
    let dispatch = use_dispatch();
    let problem = |found: &Diagnostic| {
        let (line, column) = line_and_column(&props.text, found.span.start as usize);
        let (class, sort) = if found.is_error { ("error", "Error") } else { ("warning", "Warning") };
        let related = found.related.iter().take(12).map(|(place, label)| {
            match line_and_column(&props.text, place.start as usize) {
                (other, _) if other == line => label.clone(),
                (other, _) => format!("line {other}: {label}"),
            }
        });
        let more = related.chain(found.help.clone());
        html! {
            <li {class}>
                { button("link", &format!("{sort} {line}:{column}"), dispatch.on(Arranging::Reveal(found.span))) }
                { prose(&found.message) }
                { for more.map(|line| html! { <span class="more">{ prose(&line) }</span> }) }
            </li>
        }
    };
    let (errors, warnings): (Vec<_>, Vec<_>) = props.diagnostics.iter().partition(|found| found.is_error);
    if props.diagnostics.is_empty() {
        return Html::default();
    }
    scroller(
        "problems",
        "Problems in the text",
        html! { <ul>{ for errors.into_iter().chain(warnings).take(MAX_PROBLEMS).map(problem) }</ul> },
    )
}
