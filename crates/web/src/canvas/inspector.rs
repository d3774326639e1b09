//! The fields of what is selected, and why an edit was refused.

use super::Selection;
use crate::app::App;
use crate::widgets::{Icon, button, checkbox, field, icon_button, prose, row, tag, text};
use lockstep_draw::Block;
use lockstep_lang::edit::{Edit, Refusal, Subject};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

pub fn view(app: &App) -> Html {
    let lane = app
        .graph()
        .locations
        .iter()
        .position(|location| app.board.selection == Some(Selection::Lane(location.name.clone())));
    let fields = app
        .board
        .selected_block()
        .map(|(_, block)| of_block(app, block))
        .or_else(|| lane.map(|location| of_lane(app, location)));
    let fields =
        fields.map(|fields| html! { <div class="inspector" role="group" aria-label="Selection">{ fields }</div> });
    html! { <><div role="alert">{ app.board.refusal.as_ref().map(|why| refusal(app, why)) }</div>{ fields }</> }
}

fn refusal(app: &App, refusal: &Refusal) -> Html {
    let fix = refusal.fix.clone().map(|(adapter, edited)| {
        let onclick = app.on(move |app| app.accept(&edited));
        html! { <button type="button" id="fix" class="primary" {onclick}>{ format!("Add {adapter}") }</button> }
    });
    let dismiss = icon_button(Icon::CLOSE, "Dismiss", app.on(|app| app.board.refusal = None));
    tag(
        "div",
        "refusal row",
        [tag("span", "grow", [prose(&format!("Not done: {}.", refusal.why))])].into_iter().chain(fix).chain([dismiss]),
    )
}

fn ending(app: &App, delete: Edit) -> [Html; 2] {
    [
        icon_button(Icon::TRASH, "Delete", app.on(move |app| app.edit(&delete))),
        icon_button(
            Icon::CLOSE,
            "Close the selection",
            app.on(|app| (app.board.selection, app.focus) = (None, Some((".canvas".into(), true)))),
        ),
    ]
}

fn of_lane(app: &App, location: usize) -> Html {
    let name = field(
        "Name",
        "grow",
        &app.graph().locations[location].name,
        app.with(move |app, name: String| app.edit(&Edit::RenameLocation { location, name: name.trim().into() })),
    );
    let size = app.document().size_text(location).map(|size| {
        field("Members", "short", size, app.with(move |app, size| app.edit(&Edit::SetSize { location, size })))
    });
    let add = button("primary", "Add an input…", app.on(move |app| app.offer_sources(location)));
    row([name].into_iter().chain(size).chain([add]).chain(ending(app, Edit::DeleteLocation(location))))
}

fn of_block(app: &App, block: &Block) -> Html {
    let (document, subject, wire) = (app.document(), block.subject, block.wire);
    let (site, is_output) = (document.site(subject), app.graph().outputs.iter().any(|output| output.node == wire));
    let head = [
        field(
            "Name",
            "grow",
            document.wire_name(wire).unwrap_or_default(),
            app.with(move |app, name: String| app.edit(&Edit::Rename { wire, name: name.trim().into() })),
        ),
        checkbox(
            "Output",
            Some("Watch this wire, and let properties name it"),
            is_output,
            app.on(move |app| app.edit(&Edit::SetOutput { wire, is_output: !is_output })),
        ),
        button("primary", "Then…", app.on(move |app| app.offer_operators(wire))),
    ];
    let what = match subject {
        Subject::Call(call) => &*document.calls[call].graph,
        Subject::Node(node) => document.origins[node].operator.map_or("script", |operator| operator.name),
    };
    let arguments = site.arguments.and_then(|span| document.text.get(span.range())).map(|code| {
        let on_commit = app.with(move |app, text| app.edit(&Edit::SetArguments { subject, text }));
        html! { <Code label={what.to_string()} code={code.to_string()} {on_commit} /> }
    });
    let inputs = document.inputs_of(subject).iter().enumerate().filter(|_| site.call.is_none()).take(8).map(
        |(input, source)| {
            let (source, label) = (*source, &app.graph().nodes[*source].label);
            let rewire = app.on(move |app| {
                app.offer_wires("Read another wire".into(), source, &|source| Edit::Rewire {
                    reader: subject,
                    input,
                    source,
                })
            });
            let insert = icon_button(
                Icon::PLUS,
                &format!("Insert after {label}"),
                app.on(move |app| app.offer_insertions(subject, input)),
            );
            tag("span", "buttons", [button("quiet code", &format!("Reads {label}…"), rewire), insert])
        },
    );
    let fold = match subject {
        Subject::Call(_) => Some("Unfold"),
        Subject::Node(_) => site.call.map(|_| "Fold its call"),
    };
    let fold = fold.map(|label| button("", label, app.on(move |app| app.toggle_fold(subject))));
    let kind = text("span", "aside", &document.describe_wire(wire));
    Html::from_iter([
        row(head.into_iter().chain(ending(app, Edit::Delete(subject)))),
        row(arguments),
        row(fold.into_iter().chain(inputs).chain([kind])),
    ])
}

#[derive(PartialEq, Properties)]
struct CodeProps {
    label: String,
    code: String,
    on_commit: Callback<String>,
}

/// Arguments may span lines. Enter applies them, and Shift+Enter starts a line.
#[function_component]
fn Code(props: &CodeProps) -> Html {
    let area = use_node_ref();
    let own = area.clone();
    use_effect_with(props.code.clone(), move |code| {
        own.cast::<HtmlTextAreaElement>().into_iter().for_each(|area| area.set_value(code))
    });
    let (on_commit, code) = (props.on_commit.clone(), props.code.clone());
    let commit = Callback::from(move |event: Event| {
        Some(event.target_unchecked_into::<HtmlTextAreaElement>().value())
            .filter(|typed| *typed != code)
            .into_iter()
            .for_each(|typed| on_commit.emit(typed))
    });
    let on_enter = commit.clone();
    let onkeydown = Callback::from(move |key: KeyboardEvent| {
        if key.key() == "Enter" && !key.shift_key() {
            key.prevent_default();
            on_enter.emit(key.into());
        }
    });
    html! {
        <label class="field grow">
            <span>{ &props.label }</span>
            <textarea ref={area} rows={props.code.lines().count().clamp(1, 4).to_string()} onchange={commit} {onkeydown} spellcheck="false" autocapitalize="off" />
        </label>
    }
}
