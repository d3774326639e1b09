//! Which document is open: its address, opening another, and saving it.
//!
//! A link or an example keeps its own address until it is changed. It then becomes a stored document, `#d=ID`.

use crate::app::App;
use crate::errand::Errand;
use crate::{host, storage};
use gloo::file::callbacks::{FileReader, read_as_bytes};
use gloo::timers::callback::Timeout;
use gloo::utils::{history, window};
use lockstep_lang::{Link, gallery, source};
use lockstep_net::recording;
use lockstep_view::Session;
use lockstep_view::jobs::{Job, Request, Response};
use lockstep_view::saved::{Saved, read_settings, read_steps};
use wasm_bindgen::JsValue;

const FIRST_EXAMPLE: &str = "lost-update";

/// A save writes every step, so a long run is saved less often. Leaving or hiding the page saves at once.
fn save_after_ms(session: &Session) -> u32 {
    (session.branches.iter().map(|branch| branch.steps.len()).sum::<usize>() / 2).clamp(250, 5_000) as u32
}

/// All that a save needs to know of the stored version.
#[derive(serde::Deserialize)]
struct Stamp {
    saved_at: u64,
}

#[derive(Default)]
pub struct Paper {
    pub id: Option<String>,
    /// The name that the user or a file gave it. Without one it goes by its title.
    pub name: String,
    pub is_embedded: bool,
    /// Why it could not be saved.
    pub trouble: Option<&'static str>,
    /// That of the stored version which this one grew from.
    saved_at: u64,
    is_unsaved: bool,
    saving: Option<Timeout>,
    reading: Option<FileReader>,
    replaying: Option<Errand>,
}

pub fn base_address() -> String {
    window().location().href().unwrap_or_default().split('#').next().unwrap_or_default().into()
}

impl App {
    pub fn name(&self) -> String {
        let given = Some(&self.paper.name).filter(|name| !name.is_empty()).or(self.document().title.as_ref());
        lockstep_value::abridged(&given.map_or("Untitled", String::as_str), 80)
    }

    /// The session, to be changed and then saved.
    pub fn work(&mut self) -> &mut Session {
        if !self.paper.is_embedded {
            self.paper.is_unsaved = true;
            self.paper.saving.get_or_insert_with(|| self.post.after(save_after_ms(&self.session), Self::save));
        }
        self.controls.refused = None;
        &mut self.session
    }

    pub fn set_text(&mut self, text: &str) {
        if text != self.session.text {
            self.board.refusal = None;
            self.work().set_text(text);
        }
    }

    /// Changes the text from outside the editor, as one step that can be undone.
    pub fn rewrite(&mut self, text: &str) {
        host::replace_text(text);
        self.set_text(text);
    }

    pub fn save(&mut self) {
        self.store();
        if let (Some(id), None) = (&self.paper.id, self.paper.trouble) {
            let _ = history().replace_state_with_url(&JsValue::NULL, "", Some(&format!("#d={id}")));
        }
    }

    fn store(&mut self) {
        self.paper.saving = None;
        if !self.paper.is_unsaved {
            return;
        }
        let stored = self.paper.id.as_ref().and_then(|id| storage::read::<Stamp>(&storage::key_of(id)).ok().flatten());
        if stored.is_some_and(|stored| stored.saved_at != self.paper.saved_at) {
            (self.paper.id, self.paper.name) = (None, format!("{} (copy)", self.name()));
            self.warn("Another tab has changed this document, so yours is now a copy. Both are under Files.");
        }
        let id = self.paper.id.get_or_insert_with(storage::fresh_id).clone();
        let saved = Saved::of(
            &self.session,
            self.paper.name.clone(),
            (js_sys::Date::now() as u64).max(self.paper.saved_at + 1),
        );
        self.paper.trouble = storage::write(&storage::key_of(&id), &saved).err();
        if self.paper.trouble.is_none() {
            (self.paper.saved_at, self.paper.is_unsaved) = (saved.saved_at, false);
        }
    }

    /// Stops saving the open document, which has just been deleted.
    pub fn disown(&mut self) {
        self.paper = Paper { name: std::mem::take(&mut self.paper.name), ..Paper::default() };
        let _ = history().replace_state_with_url(&JsValue::NULL, "", Some("#new"));
        self.follow_address();
    }

    /// Opens what a fragment names, as a new entry in the browser's history.
    pub fn visit(&mut self, fragment: &str) {
        self.save();
        let _ = history().push_state_with_url(&JsValue::NULL, "", Some(fragment));
        self.follow_address();
    }

    pub fn visit_example(&mut self, name: &str) {
        self.visit(&format!("#example={name}"));
    }

    pub fn follow_address(&mut self) {
        let hash = window().location().hash().unwrap_or_default();
        if hash.len() > 1 {
            self.store();
        }
        if let Err(why) = self.open_fragment(hash.trim_start_matches('#')) {
            if self.session.text.is_empty() && !hash.contains("embed=1") {
                let _ = self.open_fragment(&format!("example={FIRST_EXAMPLE}"));
            }
            self.paper.is_embedded |= hash.contains("embed=1") && self.session.text.is_empty();
            self.warn(format!("Could not open that: {why}."));
        }
    }

    fn open_fragment(&mut self, fragment: &str) -> Result<(), String> {
        match fragment.split_once('=').unwrap_or((fragment, "")) {
            ("", _) => {
                self.store();
                let latest = storage::documents().into_iter().next().filter(|_| self.session.text.is_empty());
                let fragment = latest.map_or(format!("example={FIRST_EXAMPLE}"), |(id, _)| format!("d={id}"));
                let _ = history().replace_state_with_url(&JsValue::NULL, "", Some(&format!("#{fragment}")));
                return self.open_fragment(&fragment);
            }
            ("new", _) => self.open(Session::new("", Vec::new()), Paper::default()),
            ("example", name) => {
                let example = gallery::find(name).ok_or("there is no example of that name")?;
                self.open(Session::new(example.text, Vec::new()), Paper::default());
            }
            ("d", id) => {
                let elsewhere = "this address names a document that was deleted, or is stored in another browser. To pass one on, use Share";
                let saved: Saved = storage::read(&storage::key_of(id))?.ok_or(elsewhere)?;
                let session = saved.open()?;
                self.open(
                    session,
                    Paper { id: Some(id.into()), name: saved.name, saved_at: saved.saved_at, ..Paper::default() },
                );
            }
            _ => {
                let link = Link::parse(fragment)?;
                let (session, remark) = Session::of_link(&link);
                self.open(session, Paper { is_embedded: link.is_embedded, ..Paper::default() });
                remark.into_iter().for_each(|remark| self.warn(format!("The link's graph is here, but {remark}.")));
            }
        }
        Ok(())
    }

    fn open(&mut self, session: Session, paper: Paper) {
        let lost = (self.paper.is_unsaved && self.paper.trouble.is_some())
            .then(|| (self.file_name("flow"), self.session.link().text));
        host::reset_text(&session.text);
        self.board = crate::canvas::Board::new(&session.document);
        (self.session, self.paper, self.dialog, self.toast) = (session, paper, None, None);
        (self.controls, self.unfolded, self.guide.challenge) = Default::default();
        self.panes.forget_results();
        self.forget_the_last_document();
        if let Some((name, text)) = lost {
            self.offer("The document that was open could not be saved.", "Download it", move |_| {
                host::download(&name, &text)
            });
        }
    }

    pub fn file_name(&self, extension: &str) -> String {
        let name = self.name().to_ascii_lowercase();
        let words: Vec<_> = name
            .split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        format!("{}.{extension}", if words.is_empty() { "graph".into() } else { words.join("-") })
    }

    pub fn download_text(&self) {
        host::download(&self.file_name("flow"), &self.session.text);
    }

    /// Opens a `.flow` file or a recording.
    pub fn open_file(&mut self, file: gloo::file::File) {
        let (post, name) = (self.post.clone(), file.name());
        self.dialog = None;
        if file.size() > recording::MAX_BYTES as u64 {
            return self
                .warn(format!("Could not open {name}: a text has a limit of 1 MiB, and a recording of 256 MiB."));
        }
        self.paper.reading = Some(read_as_bytes(&file, move |bytes| {
            post.send(move |app| {
                let opened = bytes.map_err(|error| error.to_string()).and_then(|bytes| app.open_bytes(&bytes));
                opened.unwrap_or_else(|why| app.warn(format!("Could not open {name}: {why}.")));
            })
        }));
    }

    fn open_bytes(&mut self, bytes: &[u8]) -> Result<(), String> {
        if bytes.starts_with(recording::MAGIC) {
            let request = Request::new(&self.session, 0, Job::Replay(bytes.into()));
            self.tell("Replaying the recording…");
            self.paper.replaying = Some(Errand::start(&self.post, &request, |app, reply| {
                app.open_replayed(reply).unwrap_or_else(|why| app.warn(format!("Could not open the recording: {why}.")))
            }));
        } else {
            self.adopt(Session::new(&source::decode(bytes)?, Vec::new()));
        }
        Ok(())
    }

    fn adopt(&mut self, session: Session) {
        self.save();
        let _ = history().push_state_with_url(&JsValue::NULL, "", Some("#new"));
        self.open(session, Paper::default());
        self.work();
    }

    fn open_replayed(&mut self, reply: Response) -> Result<(), String> {
        self.paper.replaying = None;
        let (run, verdict) = match reply {
            Response::Replayed(run, verdict) => (run, verdict),
            Response::Failed(why) => return Err(why),
            _ => return Ok(()),
        };
        let (steps, settings) = (read_steps(&run.steps)?, read_settings(&run.settings)?);
        self.adopt(Session::new(&run.text, settings.clone()));
        self.load_steps("recording", steps, settings);
        self.warn(verdict);
        Ok(())
    }
}
