//! The bar at the top: the document, its parameters and runs, and the ways out.

use crate::app::App;
use crate::dialogs::Dialog;
use crate::documents::base_address;
use crate::host;
use crate::widgets::{Icon, button, checkbox, choice, field, icon_button, tag, text};
use lockstep_engine::Value;
use lockstep_lang::{Param, read_value};
use yew::prelude::*;

const MAX_PARAMS: usize = 40;

pub fn view(app: &App) -> Html {
    let brand = html! {
        <span class="brand">
            <svg viewBox="0 0 24 24" aria-hidden="true"><path d="M3 8h18M3 16h18M9 8l6 8" /><circle cx="9" cy="8" r="2.6" /><circle cx="15" cy="16" r="2.6" /></svg>
            <span>{ "Lockstep" }</span>
        </span>
    };
    let title = text("h1", "", &app.name());
    let actions = if app.paper.is_embedded {
        let href = app.session.link().url(&base_address());
        html! { <a class="button" {href} target="_blank" rel="noopener">{ "Open in playground" }</a> }
    } else {
        Html::from_iter([
            button("quiet", "Examples", app.on(|app| app.dialog = Some(Dialog::Gallery))),
            button("quiet", "Files", app.on(App::list_files)),
            button("quiet", "Tour", app.on(App::start_tour)),
            button("quiet", "Help", app.on(|app| app.dialog = Some(Dialog::Help))),
            icon_button(Icon::THEME, "Switch between light and dark", Callback::from(|_| host::switch_theme())),
            button("", "Find bugs", app.on(App::search_everything)),
            button("primary", "Share", app.on(App::share)),
        ])
    };
    let params = app.document().params.iter().take(MAX_PARAMS).map(|param| control(app, param));
    let is_set = !app.session.branch().settings.is_empty();
    let reset = is_set.then(|| {
        icon_button(Icon::UNDO, "Use the parameters of the text", app.on(|app| app.work().set_settings(Vec::new())))
    });
    let settings = tag("div", "settings", [runs(app)].into_iter().chain(params).chain(reset));
    tag("header", "", [brand, title, settings, tag("div", "actions", [actions])])
}

fn runs(app: &App) -> Html {
    let runs = &app.document().runs[..app.document().runs.len().min(500)];
    if runs.is_empty() {
        return Html::default();
    }
    let chosen = runs.iter().position(|run| run.name == app.session.branch().name).map_or(0, |index| index + 1);
    let options =
        ["Saved runs…".into()].into_iter().chain(runs.iter().map(|run| lockstep_value::abridged(&run.name, 60)));
    choice(
        "Saved run",
        "bare runs",
        options.collect(),
        chosen,
        app.with(|app, index: usize| {
            if let Some(name) =
                index.checked_sub(1).and_then(|index| app.document().runs.get(index)).map(|run| run.name.clone())
            {
                app.load_run(&name, 0);
                app.focus = Some(("#forward".into(), true));
            }
        }),
    )
}

fn control(app: &App, param: &Param) -> Html {
    let name = param.name.clone();
    // The setting, where there is one: the document may be stale because of it.
    let value = app.session.branch().settings.iter().rfind(|set| set.0 == name).map_or(&param.value, |set| &set.1);
    let set = move |app: &mut App, value: Value| {
        let mut settings = app.session.branch().settings.clone();
        settings.retain(|set| set.0 != name);
        settings.push((name.clone(), value));
        app.work().set_settings(settings);
    };
    if let &Value::Bool(is_on) = value {
        return checkbox(&param.name, param.note.as_deref(), is_on, app.on(move |app| set(app, Value::Bool(!is_on))));
    }
    let on_commit = app.with(move |app, typed: String| match read_value(&typed) {
        Ok(value) => set(app, value),
        Err(why) => app.warn(format!("That is not a value: {why}.")),
    });
    let input = field(
        &param.name,
        if matches!(value, Value::Int(_)) { "number" } else { "short" },
        &value.brief(2000),
        on_commit,
    );
    html! { <span title={param.note.clone()}>{ input }</span> }
}
