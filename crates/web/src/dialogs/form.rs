//! A few fields to fill in. If what was typed is refused, it stays there with the reason.

use super::Dialog;
use crate::app::App;
use crate::widgets::{prose, tag};
use std::rc::Rc;
use web_sys::HtmlInputElement;
use yew::prelude::*;

type Submit = Rc<dyn Fn(&mut App, &[String]) -> Result<(), String>>;

pub struct Form {
    pub title: String,
    verb: &'static str,
    labels: Vec<&'static str>,
    typed: Vec<String>,
    error: Option<String>,
    submit: Submit,
}

impl Dialog {
    /// `fields` are labels, each with its first value.
    pub fn ask(
        title: &str,
        verb: &'static str,
        fields: &[(&'static str, &str)],
        submit: impl Fn(&mut App, &[String]) -> Result<(), String> + 'static,
    ) -> Self {
        let (labels, typed) = fields.iter().map(|(label, value)| (*label, value.to_string())).unzip();
        Self::Form(Form { title: title.into(), verb, labels, typed, error: None, submit: Rc::new(submit) })
    }
}

pub fn view(app: &App, form: &Form) -> Html {
    let fields = form.labels.iter().zip(&form.typed).enumerate().map(|(index, (label, value))| {
        let oninput = app.with(move |app, event: InputEvent| {
            if let Some(Dialog::Form(form)) = &mut app.dialog {
                form.typed[index] = event.target_unchecked_into::<HtmlInputElement>().value();
            }
        });
        html! {
            <label class="field stacked">
                <span>{ label }</span>
                <input value={value.clone()} {oninput} autofocus={index == 0} autocomplete="off" autocapitalize="off" spellcheck="false" />
            </label>
        }
    });
    let submit = app.with(|app, ()| {
        if let Some(Dialog::Form(form)) = app.dialog.take() {
            app.dialog =
                (form.submit)(app, &form.typed).err().map(|why| Dialog::Form(Form { error: Some(why), ..form }));
        }
    });
    html! {
        <form onsubmit={submit.reform(|event: SubmitEvent| event.prevent_default())}>
            { for fields }
            <div role="alert">{ form.error.as_ref().map(|why| tag("p", "refusal", [prose(why)])) }</div>
            <button class="primary">{ form.verb }</button>
        </form>
    }
}
