//! What the page's one `<dialog>` can hold.

mod files;
mod form;
mod gallery;
mod help;
mod palette;
mod share;

pub use palette::Offer;

use crate::app::App;
use crate::widgets::{Icon, icon_button};
use yew::prelude::*;

pub enum Dialog {
    Gallery,
    Help,
    Files(files::Files),
    Share(share::Share),
    Palette(palette::Palette),
    Form(form::Form),
}

pub fn view(app: &App) -> Html {
    let (class, title, body) = match &app.dialog {
        None => return Html::default(),
        Some(Dialog::Gallery) => ("wide", "Examples", gallery::view(app)),
        Some(Dialog::Help) => ("wide", "Help", help::view(app)),
        Some(Dialog::Files(files)) => ("", "Files", files::view(app, files)),
        Some(Dialog::Share(share)) => ("", "Share this moment", share::view(app, share)),
        Some(Dialog::Palette(palette)) => ("", &*palette.title, palette::view(app, palette)),
        Some(Dialog::Form(form)) => ("", &*form.title, form::view(app, form)),
    };
    html! {
        <div class={classes!("sheet", class)}>
            <div class="sheet-head">
                <h2 id="dialog-title">{ title }</h2>
                { icon_button(Icon::CLOSE, "Close", app.on(|app| app.dialog = None)) }
            </div>
            <div class="sheet-body">{ body }</div>
        </div>
    }
}
