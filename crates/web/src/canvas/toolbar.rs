use crate::dispatch::use_dispatch;
use crate::widgets::{button, choice};
use lockstep_engine::Name;
use lockstep_lang::Document;
use lockstep_view::page::Snapshot;
use lockstep_view::page::board::Drawing;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub document: Snapshot<Document>,
    pub watched: Option<Name>,
}

#[function_component]
pub fn Toolbar(props: &Props) -> Html {
    let dispatch = use_dispatch();
    let members =
        props.document.graph.members.iter().map(|member| (Some(member.name.clone()), member.name.to_string()));
    let options = [(None, "whoever ran".into())].into_iter().chain(members);
    html! {
        <div class="toolbar">
            { button("", "+ Process", dispatch.on(Drawing::AddLocation { is_cluster: false })) }
            { button("", "+ Cluster", dispatch.on(Drawing::AddLocation { is_cluster: true })) }
            { button("", "+ Property", dispatch.on(Drawing::AskForProperty)) }
            <span class="grow" />
            { choice("Wires of", "", options, &props.watched, dispatch.with(Drawing::Watch)) }
        </div>
    }
}
