//! The tokens in front of one member.

use super::tile::placed;
use crate::dispatch::{Dispatch, use_dispatch};
use crate::host;
use crate::widgets::{flag, tint};
use lockstep_engine::FaultKind;
use lockstep_page::screen::stage::{Approach, Message, Urgency};
use lockstep_page::{Arranging, Meddling, Snapshot, Stepping};
use yew::prelude::*;

const HELP: &str = "Click to deliver up to here. L loses it, R repeats it, F brings it forward, and its menu has all that can strike it.";

#[derive(PartialEq, Properties)]
pub struct Props {
    pub approach: Snapshot<Approach>,
}

#[function_component]
pub fn Tokens(Props { approach }: &Props) -> Html {
    host::count_drawing("Tokens");
    let dispatch = use_dispatch();
    html! { <div>{ for approach.messages.iter().map(|message| token(&dispatch, message)) }</div> }
}

/// The classes that a token also has in flight.
pub fn look(message: &Message) -> Classes {
    classes!("token", tint(message.location), message.is_held.then_some("held"), message.is_lie.then_some("lie"))
}

fn token(dispatch: &Dispatch, message: &Message) -> Html {
    let Message { token, queue, value, way, .. } = message;
    let position = token.position;
    let class = classes!(
        look(message),
        message.is_suggested.then_some("suggested"),
        (message.urgency == Some(Urgency::Left(0))).then_some("due")
    );
    let left = message.urgency.map(Urgency::words);
    let remarks = [message.is_lie.then_some("a lie"), left.as_deref()];
    let remarks: String = remarks.into_iter().flatten().map(|remark| format!(", {remark}")).collect();
    let (label, title, onclick, menu) = if token.is_count {
        (
            format!("{}: show all {} messages {way}", token.label, position + 1),
            format!("More {way}\nClick to see them."),
            dispatch.on(Arranging::Select(Some(queue.0.clone()))),
            Meddling::OfferFaults(queue.0.clone()),
        )
    } else {
        (
            format!("{}: {value} {way}{remarks}", token.label),
            format!("{value} {way}{remarks}{}\n{HELP}", if message.is_held { ", held" } else { "" }),
            dispatch.on(Stepping::Deliver(queue.clone(), position + 1)),
            Meddling::OfferFaultsOf(queue.clone(), position),
        )
    };
    let oncontextmenu = dispatch.with(move |click: MouseEvent| {
        click.prevent_default();
        menu.clone()
    });
    let onkeydown = (!token.is_count).then(|| {
        let dispatch = dispatch.clone();
        let queue = queue.clone();
        Callback::from(move |key: KeyboardEvent| {
            if key.ctrl_key() || key.meta_key() || key.alt_key() || key.repeat() {
                return;
            }
            let has_key = |kind: &&FaultKind| kind.description().keys.contains(&&*key.key());
            let Some(&kind) = FaultKind::ALL.iter().find(has_key) else { return };
            dispatch.send(Stepping::Strike(queue.clone(), position, kind));
        })
    });
    let number = message.number.map(|number| number.to_string());
    let key = number.clone().unwrap_or_else(|| format!("{} at {position}", queue.1));
    html! {
        <button type="button" {key} {class} style={placed(token.frame)} data-steps="" data-message={number} data-left={left}
            aria-pressed={message.is_chosen.map(flag)}
            {title} aria-label={label} {onclick} {oncontextmenu} {onkeydown}>{ &token.label }</button>
    }
}
