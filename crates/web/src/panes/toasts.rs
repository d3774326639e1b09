use crate::dispatch::use_dispatch;
use crate::widgets::{Icon, button, icon_button, prose};
use lockstep_view::page::dialogs::Prompting;
use lockstep_view::page::{Action, Arranging, Toast, ToastOffer};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub toast: Option<Toast>,
}

#[function_component]
pub fn Toasts(props: &Props) -> Html {
    let dispatch = use_dispatch();
    let offer = |offer: &ToastOffer| match offer {
        ToastOffer::Undo(_) => button("primary", "Undo", dispatch.on(Action::Undo)),
        ToastOffer::Gallery => button("primary", "See the examples", dispatch.on(Prompting::Gallery)),
    };
    html! {
        <div class="toasts" role="alert">
            if let Some(toast) = &props.toast {
                <div class="toast">
                    <span>{ prose(&toast.text) }</span>
                    { toast.offer.as_ref().map(offer) }
                    { icon_button(Icon::CLOSE, "Dismiss", dispatch.on(Arranging::DismissToast)) }
                </div>
            }
        </div>
    }
}
