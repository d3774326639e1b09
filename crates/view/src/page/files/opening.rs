//! Opening what an address names, or a file.

use super::stored::Stored;
use super::{Paper, trailer};
use crate::jobs::{Job, Response};
use crate::page::basis::Basis;
use crate::page::examples::FIRST_EXAMPLE;
use crate::page::history::History;
use crate::page::player::Player;
use crate::page::tools::failure;
use crate::page::work::Position;
use crate::page::{DocumentId, Drafts, Effect, Snapshot, State, Tab, Work};
use crate::saved::{read_run, read_settings};
use lockstep_lang::{Link, source};
use lockstep_net::recording;

const ELSEWHERE: &str =
    "this address names a document that was deleted, or is stored in another browser. To pass one on, use Share";

impl State {
    pub(in crate::page) fn visit(&mut self, fragment: &str) {
        self.save();
        self.effects.push(Effect::PushAddress(fragment.into()));
        self.open_fragment(fragment).unwrap_or_else(|why| self.warn(format!("Could not open that: {why}.")));
    }

    pub(super) fn navigated(&mut self, fragment: &str) {
        self.store();
        let is_first = self.opening == 0;
        if let Err(why) = self.open_fragment(fragment) {
            if is_first && fragment.contains("embed=1") {
                self.paper.is_embedded = true;
            } else if is_first {
                let _ = self.open_fragment(FIRST_EXAMPLE);
            }
            self.warn(format!("Could not open that: {why}."));
        }
        self.panes.selected = None;
        if is_first && !self.paper.is_embedded && self.lesson().is_none() {
            self.restore_panes();
        }
    }

    pub(super) fn open_fragment(&mut self, fragment: &str) -> Result<(), String> {
        match fragment.split_once('=').unwrap_or((fragment, "")) {
            _ if self.paper.is_embedded && self.browser.is_framed() && !fragment.contains("doc=") => {
                return Err("an embed shows only links".into());
            }
            ("", _) => {
                let latest = Stored::all(&*self.browser).into_iter().next().filter(|_| self.opening == 0);
                let fragment = latest.map_or(FIRST_EXAMPLE.into(), |(id, _)| format!("d={}", id.0));
                self.effects.push(Effect::ReplaceAddress(fragment.clone()));
                return self.open_fragment(&fragment);
            }
            ("new", _) => self.open_text(""),
            ("example", name) => self.open_example(name)?,
            ("lesson", number) => self.open_lesson(number)?,
            ("d", id) => {
                let id = DocumentId(id.into());
                let stored = Stored::read(&*self.browser, &id)?.ok_or(ELSEWHERE)?;
                self.open_stored(&stored)?;
                (self.paper.id, self.paper.base) = (Some(id), Some(stored));
            }
            _ => self.open_link(&Link::parse(fragment)?),
        }
        Ok(())
    }

    pub(in crate::page) fn open_example(&mut self, name: &str) -> Result<(), String> {
        let text = self.examples.text(name).ok_or("there is no example of that name")?.to_owned();
        self.open_text(&text);
        Ok(())
    }

    fn open_link(&mut self, link: &Link) {
        self.open_text(&link.text);
        self.paper.is_embedded = link.is_embedded;
        let first_run = link.step.and(self.document().saved_runs.first()).map(|run| run.name.clone());
        let Some(name) = link.run.clone().or(first_run) else { return };
        if let Some((_, error)) = self.first_error() {
            self.warn(format!("The link's text is here, but its steps cannot be shown, as {error}."));
        } else if let Err(why) = self.load_run(&name, link.step.unwrap_or(0)) {
            self.warn(format!("The link's graph is here, but {why}."));
        }
    }

    fn open_text(&mut self, text: &str) {
        let work = Work::new(&mut self.ids, text);
        let position = Position { branch: work.branches[0].id, step: 0 };
        self.open(work, position);
    }

    fn open_stored(&mut self, stored: &Stored) -> Result<(), String> {
        let (work, position) = stored.work(&mut self.ids)?;
        self.open(work, position);
        self.paper.name.clone_from(&stored.name);
        stored.attempt.iter().for_each(|score| self.resume_challenge(*score));
        Ok(())
    }

    /// If another tab has changed the open document, and this one has not, its version is opened here.
    pub(super) fn take_over_stored(&mut self) {
        let (Some(id), Some(base)) = (self.paper.id.clone(), &self.paper.base) else { return };
        let Ok(Some(theirs)) = Stored::read(&*self.browser, &id) else { return };
        if theirs.has_content_of(base) || !self.stored().has_content_of(base) {
            return;
        }
        if self.open_fragment(&format!("d={}", id.0)).is_ok() {
            self.refresh();
            self.tell("Another tab has changed this document. This is its latest version.");
        }
    }

    fn open(&mut self, work: Work, position: Position) {
        self.rescue_unsaved();
        self.clear_tools();
        self.clear_guide();
        self.shelf.replay.stop(&mut self.jobs);
        self.effects.extend([Effect::ResetText(work.text.to_string()), Effect::ShowStep]);
        (self.work, self.position, self.opening) = (Snapshot::new(work), position, self.opening + 1);
        (self.history, self.player, self.paper) = (History::default(), Player::default(), Paper::default());
        (self.drafts, self.dialog, self.toast) = (Drafts::default(), None, None);
        (self.panes.tab, self.panes.unfolded) = (Tab::Timeline, Vec::new());
        self.board.edit().clear();
        self.leave_moment(false);
        self.catch_up();
    }

    pub(super) fn open_file(&mut self, name: &str, bytes: Result<Vec<u8>, String>) {
        self.dialog = None;
        let opened = bytes.and_then(|bytes| {
            if bytes.starts_with(recording::MAGIC) {
                self.tell("Replaying the recording…");
                self.shelf.replay.start(Basis::default(), Job::Replay(bytes), &mut self.jobs);
                return Ok(());
            }
            self.open_flow(name, &bytes)
        });
        opened.unwrap_or_else(|why| self.warn(format!("Could not open {name}: {why}.")));
    }

    fn open_flow(&mut self, file_name: &str, bytes: &[u8]) -> Result<(), String> {
        let moment = trailer::read(bytes).filter(|stored| stored.work(&mut self.ids).is_ok());
        let text = if moment.is_some() { String::new() } else { source::decode(bytes)? };
        self.save();
        match &moment {
            Some(stored) => self.open_stored(stored)?,
            None => self.open_text(&text),
        }
        if self.paper.name.is_empty() && self.document().title.is_none() {
            self.paper.name = file_name.strip_suffix(".flow").unwrap_or(file_name).into();
        }
        self.adopt();
        Ok(())
    }

    /// Makes what has just been opened a stored document.
    fn adopt(&mut self) {
        self.effects.push(Effect::PushAddress("new".into()));
        self.work_has_changed();
    }

    pub(in crate::page) fn open_replayed(&mut self, response: Response) {
        self.shelf.replay.stop(&mut self.jobs);
        self.shelf.replay = Default::default();
        let opened = match response {
            Response::Replayed(run, verdict) => read_run(&run.steps).and_then(|steps| {
                let settings = read_settings(&run.settings)?;
                self.save();
                self.open_text(&run.text);
                self.load_steps("recording", settings, steps, usize::MAX);
                self.adopt();
                Ok(verdict)
            }),
            other => Err(failure(other)),
        };
        self.warn(opened.unwrap_or_else(|why| format!("Could not open the recording: {why}.")));
    }
}
