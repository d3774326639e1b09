//! The fields of what is selected, and why an edit was refused.

use crate::dispatch::{Dispatch, use_dispatch};
use crate::widgets::{Field, Icon, aside, button, checkbox, icon_button, prose, repeating};
use lockstep_lang::edit::{Objection, Subject};
use lockstep_view::page::Snapshot;
use lockstep_view::page::board::{Board, Drawing, OnBlock, OnLane, Slot};
use yew::prelude::*;

const MAX_INPUTS: usize = 8;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub board: Snapshot<Board>,
}

#[function_component]
pub fn Inspector(Props { board }: &Props) -> Html {
    let dispatch = use_dispatch();
    let of_block = board.selected_block().map(|index| block(&dispatch, board, index));
    let fields = of_block.or_else(|| board.selected_lane().map(|location| lane(&dispatch, board, location)));
    html! {
        <>
            <div role="alert">{ board.objection.as_ref().map(|why| objection(&dispatch, why)) }</div>
            <div>
                if let Some(fields) = fields {
                    <div key={board.typing} class="inspector" role="group" aria-label="Selection">{ fields }</div>
                } else {
                    <p class="hint unselected">{ "Select a box or a location's name to change it." }</p>
                }
            </div>
        </>
    }
}

fn objection(dispatch: &Dispatch, objection: &Objection) -> Html {
    html! {
        <div class="refusal row">
            <span class="grow">{ prose(&format!("Not done: {}.", objection.why)) }</span>
            if let Some((adapter, _)) = &objection.fix {
                <button type="button" id="fix" class="primary" onclick={dispatch.on(Drawing::AcceptFix)}>{ format!("Add {adapter}") }</button>
            }
            { icon_button(Icon::CLOSE, "Dismiss", dispatch.on(Drawing::DismissObjection)) }
        </div>
    }
}

fn refused(board: &Board, slot: Slot) -> Option<String> {
    board.refused_in(slot).map(String::from)
}

fn ending(dispatch: &Dispatch, delete: Drawing) -> Html {
    html! {
        <span class="buttons">
            { icon_button(Icon::TRASH, "Delete", dispatch.on(delete)) }
            { icon_button(Icon::CLOSE, "Close the selection", dispatch.on(Drawing::Deselect)) }
        </span>
    }
}

fn lane(dispatch: &Dispatch, board: &Board, location: usize) -> Html {
    let name = &board.document.graph.locations[location].name;
    let act = |action: OnLane| Drawing::Lane(name.clone(), action);
    let typing = |action: fn(String) -> OnLane| {
        let name = name.clone();
        dispatch.with(move |typed| Drawing::Lane(name.clone(), action(typed)))
    };
    html! {
        <>
            <div class="row">
                <Field label="Name" class="grow" value={name.to_string()} on_commit={typing(OnLane::Rename)} keeps_refused=true
                    refused={refused(board, Slot::Name)} on_revert={dispatch.with(|()| Drawing::DismissObjection)} />
                { ending(dispatch, act(OnLane::Delete)) }
            </div>
            <div class="row">
                if let Some(size) = board.document.size_text(location) {
                    <span class="buttons">
                        <Field label="Members" class="short" value={size.to_string()} on_commit={typing(OnLane::Resize)} keeps_refused=true
                            refused={refused(board, Slot::Code)} on_revert={dispatch.with(|()| Drawing::DismissObjection)} />
                        if board.has_stepper(location) {
                            { repeating(Icon::MINUS, "Remove a member", true, dispatch.on(act(OnLane::AddMembers(-1)))) }
                            { repeating(Icon::PLUS, "Add a member", true, dispatch.on(act(OnLane::AddMembers(1)))) }
                        }
                    </span>
                }
                { button("primary", "Add an input…", dispatch.on(act(OnLane::AddSource))) }
            </div>
        </>
    }
}

fn block(dispatch: &Dispatch, board: &Board, index: usize) -> Html {
    let (document, id) = (&board.document, board.id(index));
    let (subject, wire) = (board.layout.blocks[index].subject, board.layout.blocks[index].wire);
    let (site, is_output) = (document.site(subject), document.graph.outputs.iter().any(|output| output.node == wire));
    let on = |action: OnBlock| dispatch.on(Drawing::Block(id, action));
    let typing = |action: fn(String) -> OnBlock| dispatch.with(move |typed| Drawing::Block(id, action(typed)));
    let (what, fold) = match subject {
        Subject::Call(call) => (&*document.calls[call].graph, Some("Unfold")),
        Subject::Node(node) => (
            document.origins[node].operator.map_or("script", |operator| operator.name),
            site.call.map(|_| "Fold its call"),
        ),
    };
    let inputs = document.inputs_of(subject).iter().enumerate().filter(|_| site.call.is_none()).take(MAX_INPUTS);
    let inputs = inputs.map(|(input, source)| {
        let label = &document.graph.nodes[*source].label;
        html! {
            <span class="buttons">
                { button("quiet code", &format!("Reads {label}…"), on(OnBlock::Rewire(input))) }
                { icon_button(Icon::PLUS, &format!("Insert after {label}"), on(OnBlock::InsertBefore(input))) }
            </span>
        }
    });
    let name = document.wire_name(wire).unwrap_or_default().to_string();
    html! {
        <>
            <div class="row">
                <Field label="Name" class="grow" value={name} on_commit={typing(OnBlock::Rename)} keeps_refused=true
                    refused={refused(board, Slot::Name)} on_revert={dispatch.with(|()| Drawing::DismissObjection)} />
                { checkbox("Output", Some("Watch this wire, and let properties name it"), is_output, on(OnBlock::SetOutput(!is_output))) }
                { button("primary", "Then…", on(OnBlock::Extend)) }
                { ending(dispatch, Drawing::Block(id, OnBlock::Delete)) }
            </div>
            <div class="row">
                if let Some(code) = site.arguments.and_then(|span| document.text.get(span.range())) {
                    <Field label={what.to_string()} class="grow" value={code.to_string()} on_commit={typing(OnBlock::SetArguments)}
                        is_multiline=true keeps_refused=true
                        refused={refused(board, Slot::Code)} on_revert={dispatch.with(|()| Drawing::DismissObjection)} />
                }
            </div>
            <div class="row">
                { fold.map(|label| button("", label, on(OnBlock::ToggleFold))) }
                { for inputs }
                { aside(&document.describe_wire(wire)) }
            </div>
        </>
    }
}
