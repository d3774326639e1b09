//! The timeline: the diagram, the steps around the current one, and what can be done to that one.

use super::diagram::Diagram;
use crate::dispatch::{Dispatch, use_dispatch};
use crate::host;
use crate::widgets::{aside, button, code, hint, scroller, toggle, use_size};
use lockstep_page::screen::timeline;
use lockstep_page::screen::window::Window;
use lockstep_page::{Branching, Entry, Meddling, Snapshot, Travel};
use lockstep_value::abridged;
use std::rc::Rc;
use yew::prelude::*;

/// Of a line in the list of steps, in pixels.
const LINE: i32 = 24;
const MAX_CAPTIONS: usize = 12;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub timeline: Snapshot<timeline::Timeline>,
}

#[function_component]
pub fn Timeline(Props { timeline }: &Props) -> Html {
    host::count_drawing("Timeline");
    let dispatch = use_dispatch();
    let list = use_node_ref();
    let (_, height) = use_size(&list);
    let lines = (height / LINE).max(1) as usize;
    let timeline::Timeline { at, length, all_steps, .. } = &**timeline;

    // The list stays as it is while the current step is in it, so that a click does not move it.
    let window = use_mut_ref(Window::default);
    let current = at.saturating_sub(1);
    // A step that does not apply is to be seen too, and the one after it.
    let ahead = if at == length && timeline.is_blocked { 2.min(lines - 1) } else { 0 };
    let last_wanted = (current + ahead).min(all_steps.len().saturating_sub(1));
    let first = window.borrow_mut().follow(last_wanted, all_steps.len(), lines).start.min(current);
    let listed = all_steps.iter().enumerate().skip(first).take(lines).map(|(index, entry)| {
        let number = index + 1;
        let is_looped = timeline.loop_start.is_some_and(|start| number > start);
        html! { <Listed key={number} entry={entry.clone()} {number} is_current={number == *at} is_greyed={number > *length} {is_looped} /> }
    });
    let listed = match all_steps.is_empty() {
        true => hint("No steps yet. On the stage, feed an input, or press Tick."),
        false => listed.collect(),
    };
    let captions = timeline.captions.iter().take(MAX_CAPTIONS).map(|words| hint(words));
    let captions =
        (!timeline.captions.is_empty()).then(|| scroller("captions", "What the run shows", captions.collect()));
    html! {
        <div class="timeline">
            <div class="told"><Diagram timeline={timeline.clone()} />{ captions.unwrap_or_default() }</div>
            <div class="steps">
                { tools(&dispatch, timeline) }
                <div class="list" ref={list}>{ listed }</div>
            </div>
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct ListedProps {
    entry: Rc<Entry>,
    number: usize,
    is_current: bool,
    is_greyed: bool,
    is_looped: bool,
}

#[function_component]
fn Listed(props: &ListedProps) -> Html {
    host::count_drawing("Listed");
    let dispatch = use_dispatch();
    let words = abridged(&props.entry.step, 200);
    let class = classes!("step", props.is_greyed.then_some("greyed"), props.is_looped.then_some("looped"));
    html! {
        <button type="button" {class} aria-current={props.is_current.then_some("step")} title={words.clone()}
            onclick={dispatch.on(Travel::To(props.number))}>
            { aside(&props.number.to_string()) }{ code(&words) }
            { props.is_looped.then(|| html! { <span class="unseen">{ ", in the loop" }</span> }) }
        </button>
    }
}

fn tools(dispatch: &Dispatch, timeline: &timeline::Timeline) -> Html {
    let of_current = timeline.id_of(timeline.at).map(|step| {
        let mover = |label: &'static str, to: usize| {
            let to = timeline.id_of(to).filter(|_| to <= timeline.length);
            html! {
                <button type="button" class="quiet" aria-disabled={to.is_none().then_some("true")}
                    onclick={to.map(|to| dispatch.on(Meddling::MoveStep { step, to }))}>{ label }</button>
            }
        };
        let trace = if timeline.is_traced { Travel::Untrace } else { Travel::Trace(step, None) };
        html! {
            <>
                { toggle("Causes", timeline.is_traced, dispatch.on(trace)) }
                { mover("Earlier", timeline.at - 1) }
                { mover("Later", timeline.at + 1) }
                { button("quiet", "Delete step", dispatch.on(Branching::DeleteStep(step))) }
            </>
        }
    });
    let blocked = timeline.id_of(timeline.length + 1).filter(|_| timeline.is_blocked);
    let delete = |step| {
        button("quiet", &format!("Delete step {}", timeline.length + 1), dispatch.on(Branching::DeleteStep(step)))
    };
    html! { <div class="row">{ of_current.unwrap_or_default() }{ blocked.map(delete).unwrap_or_default() }</div> }
}
