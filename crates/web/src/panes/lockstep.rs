//! The right view: the global state as nodes by members, beside the law's three verdicts.

use crate::dispatch::use_dispatch;
use crate::host;
use crate::widgets::{aside, breakable, button, flag, hint, location_and_number, scroller, tint, tree, verdict};
use lockstep_page::screen::queues::{Queued, Standing};
use lockstep_page::screen::table::{self, ALL_NODES_KEY, Column, Line, Table};
use lockstep_page::{Arranging, Snapshot, Tab};
use lockstep_value::plural;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub table: Snapshot<Table>,
    pub is_stale: bool,
    pub is_embedded: bool,
}

#[function_component]
pub fn Lockstep(Props { table, is_stale, is_embedded }: &Props) -> Html {
    host::count_drawing("Lockstep");
    let dispatch = use_dispatch();
    let sections = table.sections.iter().map(|section| html! { <Section section={section.clone()} /> });
    let fold = if table.is_whole { "Show fewer".into() } else { plural(table.folded, "more node") };
    let last = match () {
        () if table.sections.is_empty() => hint("One machine runs every member at once. Its state shows here."),
        () if table.folded == 0 && !table.is_whole => Html::default(),
        () => button("link fold", &fold, dispatch.on(Arranging::Unfold(ALL_NODES_KEY.into()))),
    };
    html! {
        <section class="pane lockstep" style={format!("--name-letters:{}", table.longest_word)} aria-label="Lock-step">
            <Heading heading={table.heading.clone()} {is_stale} {is_embedded} />
            { scroller("tables", "The global state", html! { <>{ sections.collect::<Html>() }{ last }</> }) }
        </section>
    }
}

#[derive(PartialEq, Properties)]
struct HeadingProps {
    heading: Snapshot<table::Heading>,
    is_stale: bool,
    is_embedded: bool,
}

#[function_component]
fn Heading(props: &HeadingProps) -> Html {
    host::count_drawing("Heading");
    let dispatch = use_dispatch();
    let table::Heading { agreement, equations } = &*props.heading;
    let remark = match props.is_stale {
        true => html! { <span class="aside warning">{ "out of date" }</span> },
        false => aside("one global machine"),
    };
    html! {
        <div class="pane-head">
            <h2>{ "Lock-step" }</h2>
            { remark }
            <div class="law">
                if props.is_embedded {
                    <span>{ agreement }</span>
                } else {
                    { button("link", agreement, dispatch.on(Arranging::Tab(Tab::Laws))) }
                }
                { for equations.iter().map(|(name, holds, meaning)| verdict(*holds, name, meaning)) }
            </div>
        </div>
    }
}

fn activity(has_run: bool) -> Classes {
    classes!(has_run.then_some("active"))
}

#[derive(PartialEq, Properties)]
struct SectionProps {
    section: Snapshot<table::Section>,
}

#[function_component]
fn Section(SectionProps { section }: &SectionProps) -> Html {
    host::count_drawing("Section");
    let dispatch = use_dispatch();
    let heading = |column: &Column| {
        let (location, number) = location_and_number(&column.member);
        html! { <th class={activity(column.has_run)}>{ location }<wbr />{ number }{ " " }<span class="pace">{ column.pace }</span></th> }
    };
    let unlisted = section.unlisted.as_ref().map(|(count, key)| {
        button("link fold", &plural(*count, "more member"), dispatch.on(Arranging::Unfold(key.clone())))
    });
    let letters = section.columns.first().map_or(0, |column| location_and_number(&column.member).0.chars().count());
    html! {
        <div class="section">
            <table class={tint(section.location)} style={format!("--columns:{};--letters:{letters}", section.columns.len())}>
                <colgroup><col />{ for section.columns.iter().map(|column| html! { <col class={activity(column.has_run)} /> }) }</colgroup>
                <thead><tr><th class="corner">{ "node" }</th>{ for section.columns.iter().map(heading) }</tr></thead>
                <tbody>{ for section.rows.iter().map(|row| html! { <Row key={row.node} row={row.clone()} /> }) }</tbody>
            </table>
            { unlisted.unwrap_or_default() }
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct RowProps {
    row: Snapshot<table::Row>,
}

#[function_component]
fn Row(RowProps { row }: &RowProps) -> Html {
    host::count_drawing("Row");
    let dispatch = use_dispatch();
    let name = match &row.pin {
        Some((is_pinned, key)) => html! {
            <button type="button" class="pin" aria-pressed={flag(*is_pinned)} title="Pin this row, so that it is always shown"
                onclick={dispatch.on(Arranging::Unfold(key.clone()))}><span>{ breakable(&row.name) }</span></button>
        },
        None => breakable(&row.name),
    };
    let title = match &row.state_in {
        Some(other) => format!("{}, whose state is in the row “{other}”", row.name),
        None => row.name.to_string(),
    };
    html! {
        <tr data-node={row.node.to_string()}>
            <th {title}>{ name }{ row.is_durable.then(|| aside(" durable")) }</th>
            { for row.entries.iter().map(|entry| html! { <Entry entry={entry.clone()} /> }) }
        </tr>
    }
}

#[derive(PartialEq, Properties)]
struct EntryProps {
    entry: Snapshot<table::Entry>,
}

#[function_component]
fn Entry(EntryProps { entry }: &EntryProps) -> Html {
    host::count_drawing("Entry");
    let unlisted = (entry.unlisted > 0).then(|| aside(&format!("and {} more", entry.unlisted)));
    let wire = entry.wire.as_ref().map(|wire| html! { <div class="leaf wire">{ format!("▸ {wire}") }</div> });
    let lines = entry.lines.iter().map(|line| match line {
        Line::Value(value) => html! { <key={value.key.as_str()}>{ tree(value) }</> },
        Line::Message(message) => queued(message),
    });
    html! { <td>{ lines.collect::<Html>() }{ unlisted.unwrap_or_default() }{ wire.unwrap_or_default() }</td> }
}

fn queued(message: &Queued) -> Html {
    let key = format!("{} {}", message.sender, message.number);
    let value = &message.value;
    let content = match message.standing {
        Standing::Taken => html! { <del>{ value }</del> },
        Standing::Waiting => html! { value },
        Standing::New => html! { <mark>{ value }</mark> },
    };
    html! { <div {key} class="leaf">{ aside(&format!("{}›", message.sender)) }{ content }</div> }
}
