//! Which part each deferred action is for.

use super::{DeferredCode, Rest};
use crate::files::{Sharing, Shelving};
use crate::guide::{Start, find_lesson};
use crate::shell::dialogs::{Dialog, Form, Prompting, Purpose, Reply};
use crate::{Addition, Arrangement, DeferredAction, DocumentId, Effect, JobId, State, canvas, guide, tools, writing};
use lockstep_draw::{Format, read_steps};
use lockstep_engine::experiment::Hypothesis;
use lockstep_engine::{Name, Value};
use lockstep_lang::{compile, gallery, read_value};
use lockstep_view::jobs::Response;
use std::rc::Rc;

impl DeferredCode {
    /// Each is linked into the file of whoever names it.
    pub const SHAPES: Self = Self { compiler: compile, write_link: None, rest: None };
    pub const LINKS: Self = Self { write_link: Some(State::link), ..Self::SHAPES };
    pub const ALL: Self = Self {
        rest: Some(Rest { apply, refresh, note_typing, open_lesson, find_example: gallery::find }),
        ..Self::LINKS
    };
}

fn canvas(state: &mut State) -> canvas::Context<'_> {
    let State { canvas, run, panes, shell, .. } = state;
    canvas::Context { canvas, run, panes, shell }
}

fn tools(state: &mut State) -> tools::Context<'_> {
    let State { tools, run, panes, shell, .. } = state;
    tools::Context { tools, run, panes, shell }
}

fn guide(state: &mut State) -> guide::Context<'_> {
    let State { guide, run, tools, panes, shell, files, .. } = state;
    guide::Context { guide, run, tools, panes, shell, is_stored: files.open.id.is_some() }
}

fn writing(state: &mut State) -> writing::Context<'_> {
    let State { imports, run, shell, files, .. } = state;
    writing::Context { name: files.name(run), imports, run, shell }
}

fn note_typing(state: &mut State, before: &str) {
    writing(state).fill_typed_imports(before);
}

fn apply(state: &mut State, action: DeferredAction) {
    match action {
        DeferredAction::Draw(drawing) => canvas(state).draw(drawing),
        DeferredAction::Write(action) => writing(state).write(action),
        DeferredAction::Meddle(meddling) => state.run.meddle(&mut state.shell, meddling),
        DeferredAction::Inquire(inquiring) => tools(state).inquire(inquiring),
        DeferredAction::Share(sharing) => {
            if matches!(sharing, Sharing::Share) {
                state.take_over_stored();
            }
            state.files().act_on_sharing(sharing);
        }
        DeferredAction::Shelve(shelving) => shelve(state, shelving),
        DeferredAction::Guide(guiding) => {
            if let Some(fragment) = guide(state).follow(guiding) {
                state.visit(&fragment);
            }
        }
        DeferredAction::Prompt(prompting) => prompt(state, prompting),
        DeferredAction::BreakInExample(hypothesis) => break_in_example(state, hypothesis),
        DeferredAction::Answered(job, response) => note_answer(state, job, Rc::unwrap_or_clone(response)),
    }
}

fn refresh(state: &mut State) {
    tools(state).refresh();
    guide(state).refresh();
    if state.panes.arrangement == Arrangement::Build {
        writing(state).refresh_imports();
    }
    let suggestion = state.suggestion();
    state.screen.refresh_cards(&mut state.run, &state.panes, suggestion);
}

fn open_lesson(state: &mut State, number: &str) -> Result<(), String> {
    let (index, plan) = find_lesson(number).ok_or("there is no lesson of that number")?;
    state.open_text(&state.deferral.example(plan.example)?);
    guide(state).begin_lesson(index);
    match plan.start {
        Start::Fresh => {}
        Start::EndOfRun(name) => state.run.load_run(&mut state.shell, name, usize::MAX)?,
        Start::Tampering => tools(state).prepare_tampering(),
    }
    Ok(())
}

fn break_in_example(state: &mut State, hypothesis: Hypothesis) {
    if state.guide.plan(&state.run).is_none_or(|plan| plan.example != "hypotheses") {
        state.visit("example=hypotheses");
        tools(state).prepare_tampering();
    }
    state.tools.laws.broken = Some(hypothesis);
}

fn note_answer(state: &mut State, job: JobId, response: Response) {
    if state.files.shelf.replay.awaits(job) {
        state.open_replayed(response);
    } else if state.guide.solution.awaits(job) {
        guide(state).note_solution(response);
    } else {
        tools(state).note_answer(job, response);
    }
}

fn shelve(state: &mut State, shelving: Shelving) {
    state.imports.forget();
    match shelving {
        Shelving::List => state.files().list_documents(None),
        Shelving::Rename(id, name) => state.files().rename_document(&id, name.trim()),
        Shelving::Delete(id) => delete_document(state, &id),
        Shelving::Undelete(id) => state.files().undelete(&id),
        Shelving::Opened(name, bytes) => state.open_file(&name, bytes),
        Shelving::Dropped(files) => state.open_files(files),
    }
}

fn delete_document(state: &mut State, id: &DocumentId) {
    if !state.files().delete_document(id) {
        return;
    }
    if state.files.open.id.as_ref() == Some(id) {
        state.shell.effects.push(Effect::ReplaceAddress("new".into()));
        state.open_text("");
    }
    state.files().list_documents(None);
}

fn prompt(state: &mut State, prompting: Prompting) {
    match state.shell.prompt(prompting) {
        Some(Reply::Offer(offer)) => canvas(state).take_offer(&offer),
        Some(Reply::Form(form, typed)) => {
            if let Err(why) = submit(state, &form.purpose, &typed) {
                state.shell.show(Dialog::Form(Form { error: Some(why), ..form }));
            }
        }
        None => {}
    }
}

fn submit(state: &mut State, purpose: &Purpose, typed: &[String]) -> Result<(), String> {
    match purpose {
        Purpose::Value(member, input) => {
            add_to_step(state, member, Addition::Value(input.clone(), read_value(&typed[0])?))
        }
        Purpose::Clock(member, _) => match read_value(&typed[0])? {
            Value::Int(time) => add_to_step(state, member, Addition::Clock(time)),
            _ => Err("a time is a whole number".into()),
        },
        Purpose::Steps(_) => {
            let steps = read_steps(&typed[0])?;
            state.files().export(Some(Format::RunMermaid), Some(steps));
            Ok(())
        }
        Purpose::Sweep(lists) => tools(state).sweep(lists.iter().map(|(name, _)| name.clone()).zip(typed.to_vec())),
        Purpose::Property => canvas(state).add_property(typed[0].trim(), typed[1].trim(), typed[2].trim()),
    }
}

/// The form says why a step is refused, and not the run.
fn add_to_step(state: &mut State, member: &Name, addition: Addition) -> Result<(), String> {
    state.run.refused = None;
    state.run.add_to_step(&mut state.shell, member, addition);
    state.run.refused.take().map_or(Ok(()), |why| Err(why.message))
}
