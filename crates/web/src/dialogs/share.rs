//! The link to this moment, the code to embed it, and exports for other tools.

use super::Dialog;
use crate::app::App;
use crate::documents::base_address;
use crate::host;
use crate::widgets::{button, hint, row, text};
use lockstep_draw::Format;
use lockstep_lang::Link;
use lockstep_lang::link::COMFORTABLE_LENGTH;
use lockstep_lang::source::MAX_TEXT_BYTES;
use wasm_bindgen::closure::Closure;
use web_sys::HtmlInputElement;
use yew::prelude::*;

pub struct Share {
    link: Link,
    url: String,
    status: &'static str,
}

impl App {
    pub fn share(&mut self) {
        let link = self.session.link();
        let url = link.url(&base_address());
        if link.text.len() <= MAX_TEXT_BYTES {
            self.copy(&url, "The link is copied.");
        }
        self.dialog = Some(Dialog::Share(Share { link, url, status: "" }));
    }

    fn copy(&self, words: &str, done: &'static str) {
        let post = self.post.clone();
        host::copy(
            words,
            Closure::once_into_js(move |is_copied: bool| {
                post.send(move |app| {
                    if let Some(Dialog::Share(share)) = &mut app.dialog {
                        share.status = if is_copied {
                            done
                        } else {
                            "This browser did not allow copying. Copy it from its field."
                        };
                    }
                })
            }),
        );
    }
}

fn copyable(app: &App, label: &'static str, words: String, done: &'static str) -> Html {
    let onfocus = Callback::from(|focus: FocusEvent| focus.target_unchecked_into::<HtmlInputElement>().select());
    let field = html! { <label class="field grow"><span>{ label }</span><input readonly=true value={words.clone()} {onfocus} /></label> };
    row([field, button("", "Copy", app.on(move |app| app.copy(&words, done)))])
}

pub fn view(app: &App, share: &Share) -> Html {
    let (name, whole) = (app.file_name("flow"), share.link.text.clone());
    let file = button("", "The .flow file, with these steps", Callback::from(move |_| host::download(&name, &whole)));
    let exports = Format::ALL.map(|format| {
        button(
            "",
            format.describe(),
            app.on(move |app| {
                host::download(
                    &app.file_name(format.extension()),
                    &format.write(app.document(), &app.session.timeline.trace),
                )
            }),
        )
    });
    let downloads = [text("h3", "", "Download"), row([file].into_iter().chain(exports))];
    if share.link.text.len() > MAX_TEXT_BYTES {
        let too_long = "With these steps the text passes the limit of 1 MiB, so neither a link nor a file could open it. Share a shorter branch.";
        return [text("p", "refusal", too_long)].into_iter().chain(downloads).collect();
    }
    let embedded =
        Link { is_embedded: true, ..share.link.clone() }.url(&base_address()).replace('&', "&amp;").replace('"', "%22");
    let frame = format!(
        "<iframe src=\"{embedded}\" title=\"Lockstep\" width=\"100%\" height=\"560\" style=\"border: 0\"></iframe>"
    );
    let long = (share.url.len() > COMFORTABLE_LENGTH).then(|| {
        text(
            "p",
            "refusal",
            &format!(
                "This link has {} characters, and some programs cut those past 8,000. The .flow file below is safer.",
                share.url.len()
            ),
        )
    });
    let parts = [
        html! { <p class="copied" role="status">{ share.status }</p> },
        copyable(app, "Link", share.url.clone(), "The link is copied."),
        long.unwrap_or_default(),
        hint("It holds the text, the parameters and the steps, and never reaches a server."),
        copyable(app, "Embed", frame, "The code to embed it is copied."),
    ];
    parts.into_iter().chain(downloads).collect()
}
