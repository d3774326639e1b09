//! A list to search and choose from.

use super::Dialog;
use crate::app::{Action, App};
use crate::widgets::{flag, hint, prose, tag, text};
use std::rc::Rc;
use web_sys::HtmlInputElement;
use yew::prelude::*;

pub struct Offer {
    title: String,
    help: String,
    action: Action,
}

impl Offer {
    pub fn new(title: String, help: &str, action: impl Fn(&mut App) + 'static) -> Self {
        Self { title, help: help.into(), action: Rc::new(action) }
    }
}

pub struct Palette {
    pub title: String,
    offers: Vec<Offer>,
    query: String,
    chosen: usize,
}

impl Dialog {
    pub fn palette(title: String, offers: Vec<Offer>) -> Self {
        Self::Palette(Palette { title, offers, query: String::new(), chosen: 0 })
    }
}

impl Palette {
    /// The very name first, then names that start with the query, then those that hold it, then help that does.
    fn matches(&self) -> Vec<&Offer> {
        let query = self.query.trim().to_ascii_lowercase();
        let rank = |offer: &Offer| {
            let title = offer.title.to_ascii_lowercase();
            [
                title.trim_end_matches('…') == query,
                title.starts_with(&query),
                title.contains(&query),
                offer.help.to_ascii_lowercase().contains(&query),
            ]
            .iter()
            .position(|fits| *fits)
        };
        (0..4).flat_map(|wanted| self.offers.iter().filter(move |offer| rank(offer) == Some(wanted))).collect()
    }
}

impl App {
    fn accept_offer(&mut self, action: &Action) {
        action(self);
        // The dialog gives the focus back to its opener. What was made should have it, or the next list.
        match (&self.dialog, &mut self.focus) {
            (Some(_), focus) => *focus = Some(("dialog input".into(), false)),
            (None, Some((_, only_if_lost))) => *only_if_lost = false,
            (None, None) => {}
        }
    }
}

pub fn view(app: &App, palette: &Palette) -> Html {
    let matches = palette.matches();
    let oninput = app.with(|app, event: InputEvent| {
        if let Some(Dialog::Palette(palette)) = &mut app.dialog {
            (palette.query, palette.chosen) = (event.target_unchecked_into::<HtmlInputElement>().value(), 0);
        }
    });
    let on_key = app.with(|app, key: String| {
        let Some(Dialog::Palette(palette)) = &mut app.dialog else { return };
        let (count, action) =
            (palette.matches().len().max(1), palette.matches().get(palette.chosen).map(|offer| offer.action.clone()));
        match (&*key, action) {
            ("Enter", Some(action)) => return app.accept_offer(&action),
            ("ArrowUp", _) => palette.chosen = (palette.chosen + count - 1) % count,
            _ => palette.chosen = (palette.chosen + 1) % count,
        }
        app.focus = Some((format!("#offer-{}", palette.chosen), false));
    });
    let onkeydown = Callback::from(move |key: KeyboardEvent| {
        if ["Enter", "ArrowUp", "ArrowDown"].contains(&&*key.key()) {
            key.prevent_default();
            on_key.emit(key.key());
        }
    });
    let options = matches.iter().enumerate().map(|(index, offer)| {
        let action = offer.action.clone();
        html! {
            <li role="option" id={format!("offer-{index}")} aria-selected={flag(index == palette.chosen)} onclick={app.on(move |app| app.accept_offer(&action))}>
                { text("code", "", &offer.title) }{ tag("span", "aside", [prose(&offer.help)]) }
            </li>
        }
    });
    html! {
        <div class="palette">
            <input role="combobox" aria-label="Search the list" aria-controls="offers" aria-expanded="true" placeholder="Type to search" autofocus=true
                aria-activedescendant={(!matches.is_empty()).then(|| format!("offer-{}", palette.chosen))} autocomplete="off" autocapitalize="off" spellcheck="false"
                value={palette.query.clone()} {oninput} {onkeydown} />
            <ul id="offers" role="listbox" aria-label="Choices" tabindex="-1">{ for options }</ul>
            { matches.is_empty().then(|| hint("Nothing fits.")) }
        </div>
    }
}
