//! The documents in this browser, and files in and out.

use super::Dialog;
use crate::app::App;
use crate::storage;
use crate::widgets::{Icon, button, field, hint, icon_button, row, tag, text};
use lockstep_value::plural;
use lockstep_view::saved::Saved;
use web_sys::HtmlInputElement;
use yew::prelude::*;

#[derive(Default)]
pub struct Files {
    documents: Vec<(String, Saved)>,
    /// They can be put back until the dialog closes.
    deleted: Vec<(String, Saved)>,
}

fn name_of(saved: &Saved) -> &str {
    if saved.name.is_empty() { saved.title.as_deref().unwrap_or("Untitled") } else { &saved.name }
}

impl App {
    pub fn list_files(&mut self) {
        self.save();
        let deleted = if let Some(Dialog::Files(files)) = self.dialog.take() { files.deleted } else { Vec::new() };
        self.dialog = Some(Dialog::Files(Files { documents: storage::documents(), deleted }));
    }

    fn put(&mut self, id: &str, saved: &Saved) {
        storage::write(&storage::key_of(id), saved).unwrap_or_else(|why| self.warn(format!("{why}.")));
    }

    fn rename_document(&mut self, id: &str, name: String) {
        if self.paper.id.as_deref() == Some(id) {
            self.paper.name = name;
            self.work();
        } else if let Ok(Some(saved)) = storage::read::<Saved>(&storage::key_of(id)) {
            self.put(id, &Saved { name, ..saved });
        }
        self.list_files();
    }

    fn delete_document(&mut self, id: &str) {
        let Some(Dialog::Files(mut files)) = self.dialog.take() else { return };
        files.deleted.extend(storage::read(&storage::key_of(id)).ok().flatten().map(|saved| (id.to_string(), saved)));
        storage::remove(&storage::key_of(id));
        if self.paper.id.as_deref() == Some(id) {
            self.disown();
        }
        (self.dialog, self.focus) = (Some(Dialog::Files(files)), Some(("#undelete".into(), false)));
        self.list_files();
    }

    fn undelete(&mut self) {
        let Some(Dialog::Files(files)) = &mut self.dialog else { return };
        files.deleted.pop().into_iter().for_each(|(id, saved)| self.put(&id, &saved));
        self.focus = Some(("dialog button".into(), true));
        self.list_files();
    }
}

pub fn view(app: &App, files: &Files) -> Html {
    let onchange = app.with(|app, event: Event| {
        let file = event.target_unchecked_into::<HtmlInputElement>().files().and_then(|files| files.get(0));
        file.into_iter().for_each(|file| app.open_file(file.into()));
    });
    let actions = row([
        button("primary", "New", app.on(|app| app.visit("#new"))),
        html! { <label class="button">{ "Open a .flow file or a recording" }<input class="unseen" type="file" {onchange} /></label> },
        button("", "Download this one", app.on(|app| app.download_text())),
    ]);
    let undo = files.deleted.last().map(|(_, saved)| {
        let undo = html! { <button type="button" id="undelete" onclick={app.on(App::undelete)}>{ "Undo" }</button> };
        tag("div", "row note", [text("span", "grow", &format!("“{}” is deleted.", name_of(saved))), undo])
    });
    let line = |(id, saved): &(String, Saved)| {
        let (is_open, [a, b, c]) = (app.paper.id.as_ref() == Some(id), [(); 3].map(|()| id.clone()));
        let when = js_sys::Date::new(&(saved.saved_at as f64).into())
            .to_locale_string("default", &wasm_bindgen::JsValue::UNDEFINED);
        let steps = plural(saved.branches.iter().map(|branch| branch.steps.len()).sum(), "step");
        let parts = [
            field("Name", "bare grow", name_of(saved), app.with(move |app, name| app.rename_document(&a, name))),
            text(
                "span",
                "aside",
                &format!("{}{steps}, {}", if is_open { "open now, " } else { "" }, String::from(when)),
            ),
            button("", "Open", app.on(move |app| app.visit(&format!("#d={b}")))),
            icon_button(Icon::TRASH, "Delete", app.on(move |app| app.delete_document(&c))),
        ];
        html! { <div key={id.as_str()} class="row file" role="group" aria-label={name_of(saved).to_string()}>{ for parts }</div> }
    };
    let list = if files.documents.is_empty() {
        hint("Nothing yet. Whatever you change is kept here.")
    } else {
        tag("div", "", files.documents.iter().map(line))
    };
    Html::from_iter([actions, text("h3", "", "In this browser"), undo.unwrap_or_default(), list])
}
