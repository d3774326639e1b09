//! Opening what an address names, or a file. Every part then begins afresh.

use crate::files::{OpenDocument, Stored, trailer};
use crate::run::Run;
use crate::task::Basis;
use crate::tools::failure;
use crate::{Arrangement, DocumentId, Effect, State};
use lockstep_lang::gallery::{FIRST_SCREEN, NAMES};
use lockstep_lang::{Link, source};
use lockstep_net::recording;
use lockstep_view::jobs::{Job, Response};
use lockstep_view::logs;
use lockstep_view::saved::{read_run, read_settings};

/// The address of the example that a newcomer sees.
pub(crate) const FIRST_EXAMPLE: &str = "example=lost-update";
const ELSEWHERE: &str =
    "this address names a document that was deleted, or is stored in another browser. To pass one on, use Share";

/// The example that an address names, unless the first screen has its text.
pub(crate) fn later_example(fragment: &str) -> Option<&str> {
    fragment.strip_prefix("example=").filter(|name| fragment != FIRST_EXAMPLE && NAMES.contains(name))
}

fn is_log(name: &str, bytes: &[u8]) -> bool {
    logs::job::is_log(bytes) || [".jsonl", ".ndjson", ".log"].iter().any(|ending| name.ends_with(ending))
}

impl State {
    pub(crate) fn visit(&mut self, fragment: &str) {
        self.files().save();
        self.shell.effects.push(Effect::PushAddress(fragment.into()));
        if let Err(why) = self.open_fragment(fragment) {
            self.shell.warn(format!("Could not open that: {why}."));
        }
    }

    pub(crate) fn navigated(&mut self, fragment: &str) {
        self.files().store();
        let is_first = self.opening == 0;
        if let Err(why) = self.open_fragment(fragment) {
            if is_first && fragment.contains("embed=1") {
                self.files.open.is_embedded = true;
            } else if is_first {
                self.open_text(FIRST_SCREEN);
            }
            self.shell.warn(format!("Could not open that: {why}."));
        }
        if is_first && !self.files.open.is_embedded && self.guide.plan(&self.run).is_none() {
            self.panes.restore_listing(&self.shell);
        }
        if is_first && self.files.open.id.is_some() {
            self.panes.restore_arrangement(&self.shell);
        }
    }

    pub(crate) fn open_fragment(&mut self, fragment: &str) -> Result<(), String> {
        let is_in_frame = self.files.open.is_embedded && self.shell.browser.is_framed();
        match fragment.split_once('=').unwrap_or((fragment, "")) {
            _ if is_in_frame && !fragment.contains("doc=") => return Err("an embed shows only links".into()),
            _ if fragment == FIRST_EXAMPLE => self.open_text(FIRST_SCREEN),
            ("example", name) => self.open_text(&self.deferral.example(name)?),
            ("lesson", number) => self.open_lesson(number)?,
            ("", _) => {
                let latest = Stored::latest(&*self.shell.browser).filter(|_| self.opening == 0);
                let fragment = latest.map_or(FIRST_EXAMPLE.into(), |id| format!("d={}", id.0));
                self.shell.effects.push(Effect::ReplaceAddress(fragment.clone()));
                return self.open_fragment(&fragment);
            }
            ("new", _) => self.open_text(""),
            ("d", id) => self.open_document(DocumentId(id.into()))?,
            _ => self.open_link(&Link::parse(fragment)?),
        }
        Ok(())
    }

    fn open_link(&mut self, link: &Link) {
        let run = Run::of_text(&mut self.shell.ids, &link.text, self.deferral.compiler());
        self.open(run, OpenDocument::of_link(link.is_embedded));
        let first_run = link.step.and(self.run.document().saved_runs.first()).map(|run| run.name.clone());
        let Some(name) = link.run.clone().or(first_run) else { return };
        if let Some((_, error)) = self.run.first_error() {
            self.shell.warn(format!("The link's text is here, but its steps cannot be shown, as {error}."));
        } else if let Err(why) = self.run.load_run(&mut self.shell, &name, link.step.unwrap_or(0)) {
            self.shell.warn(format!("The link's graph is here, but {why}."));
        }
    }

    pub(crate) fn open_text(&mut self, text: &str) {
        let run = Run::of_text(&mut self.shell.ids, text, self.deferral.compiler());
        self.open(run, OpenDocument::default());
    }

    fn open_document(&mut self, id: DocumentId) -> Result<(), String> {
        let stored = Stored::read(&*self.shell.browser, &id)?.ok_or(ELSEWHERE)?;
        self.open_stored(&stored, OpenDocument::stored_as(id, stored.clone()))
    }

    fn open_stored(&mut self, stored: &Stored, document: OpenDocument) -> Result<(), String> {
        let (work, position) = stored.work(&mut self.shell.ids)?;
        self.open(Run::new(work, position, self.deferral.compiler()), document);
        if let Some(score) = stored.attempt {
            self.guide.resume_challenge(&self.run, score);
        }
        Ok(())
    }

    /// If another tab has changed the open document, and this one has not, its version is opened here.
    pub(crate) fn take_over_stored(&mut self) {
        let Some(id) = self.files().changed_elsewhere() else { return };
        let panes = self.panes.clone();
        if self.open_document(id).is_ok() {
            self.panes = panes;
            self.refresh();
            self.shell.tell("Another tab has changed this document. This is its latest version.");
        }
    }

    fn open(&mut self, run: Run, document: OpenDocument) {
        self.files().rescue_unsaved();
        self.files.shelf.replay.stop(&mut self.shell.jobs);
        self.files.open = document;
        self.imports.forget();
        self.tools.clear(&mut self.shell.jobs);
        self.guide.clear(&mut self.shell.jobs);
        self.canvas.edit().clear();
        self.panes.clear();
        self.shell.dialog = None;
        self.shell.toast = None;
        self.opening += 1;

        self.run = run;
        self.shell.effects.extend([Effect::ResetText(self.run.work.text.to_string()), Effect::ShowStep]);
        self.run.catch_up(&mut self.shell);
        let needs_building = self.run.graph().members.is_empty() && !self.files.open.is_embedded;
        self.panes.show(&mut self.shell, if needs_building { Arrangement::Build } else { Arrangement::Step });
    }

    pub(crate) fn open_file(&mut self, name: &str, bytes: Result<Vec<u8>, String>) {
        self.shell.dialog = None;
        let opened = bytes.and_then(|bytes| {
            if bytes.starts_with(recording::MAGIC) {
                self.shell.tell("Replaying the recording…");
                self.files.shelf.replay.start(Basis::default(), Job::Replay(bytes), &mut self.shell.jobs);
                return Ok(());
            } else if is_log(name, &bytes) {
                return self.explain_logs(&[(name.into(), bytes)]);
            }
            self.open_flow(name, &bytes)
        });
        if let Err(why) = opened {
            self.shell.warn(format!("Could not open {name}: {why}."));
        }
    }

    pub(crate) fn open_files(&mut self, mut files: Vec<(String, Vec<u8>)>) {
        if let [(name, bytes)] = &mut files[..] {
            return self.open_file(name, Ok(std::mem::take(bytes)));
        }
        let opened = match files.iter().find(|(name, bytes)| !is_log(name, bytes)) {
            Some((name, _)) => Err(format!("only logs open together, and {name} is none")),
            None => self.explain_logs(&files),
        };
        if let Err(why) = opened {
            self.shell.warn(format!("Could not open those: {why}."));
        }
    }

    fn explain_logs(&mut self, files: &[(String, Vec<u8>)]) -> Result<(), String> {
        if let Some((_, error)) = self.run.first_error() {
            return Err(format!("a log needs its model, and {error}"));
        } else if self.run.graph().members.is_empty() {
            return Err("a log needs its model, so open that first".into());
        }
        self.files.shelf.replay.start(self.run.basis(0), logs::job::of(files)?, &mut self.shell.jobs);
        self.shell.dialog = None;
        self.shell.warn("Seeking a run that explains the log…");
        Ok(())
    }

    fn open_flow(&mut self, file_name: &str, bytes: &[u8]) -> Result<(), String> {
        let moment = trailer::read(bytes).filter(|stored| stored.work(&mut self.shell.ids).is_ok());
        let text = if moment.is_some() { String::new() } else { source::decode(bytes)? };
        self.files().save();
        match &moment {
            Some(stored) => self.open_stored(stored, OpenDocument::named(stored.name.clone()))?,
            None => {
                let filled = self.imports.fill(&*self.shell.browser, "", &text, |import| import.body.is_none());
                self.open_text(&filled);
            }
        }
        self.files.open.name_after_file(file_name, &self.run);
        self.adopt();
        Ok(())
    }

    /// Makes what has just been opened a stored document.
    fn adopt(&mut self) {
        self.shell.effects.push(Effect::PushAddress("new".into()));
        self.files().save_soon();
    }

    pub(crate) fn open_replayed(&mut self, response: Response) {
        self.files.shelf.replay.stop(&mut self.shell.jobs);
        let asked = std::mem::take(&mut self.files.shelf.replay).asked;
        // A recording brings its own text, so it was asked with none.
        let of_log = asked.map(|asked| asked.0.clone()).filter(|basis| !basis.text.is_empty());
        let opened = match response {
            Response::Replayed(..) if of_log.as_ref().is_some_and(|basis| basis.text != self.run.work.text) => {
                Err("the text has changed meanwhile".into())
            }
            Response::Replayed(run, verdict) => read_run(&run.steps).and_then(|steps| {
                let settings = read_settings(&run.settings)?;
                if of_log.is_some() {
                    self.run.load_steps(&mut self.shell, "log", settings, steps, usize::MAX);
                    self.panes.show(&mut self.shell, Arrangement::Step);
                    self.shell.effects.push(Effect::ShowStep);
                    return Ok(verdict);
                }
                self.files().save();
                self.open_text(&run.text);
                self.run.load_steps(&mut self.shell, "recording", settings, steps, usize::MAX);
                self.adopt();
                Ok(verdict)
            }),
            other => Err(failure(other)),
        };
        let what = if of_log.is_some() { "log" } else { "recording" };
        self.shell.warn(opened.unwrap_or_else(|why| format!("Could not open the {what}: {why}.")));
    }
}
