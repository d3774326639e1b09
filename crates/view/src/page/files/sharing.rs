//! The link to this moment, the code to embed it, and downloads.

use super::stored::Stored;
use super::trailer;
use crate::jobs::Job;
use crate::page::dialogs::Dialog;
use crate::page::errand::{Errand, Picture};
use crate::page::{Effect, Snapshot, State};
use lockstep_draw::Format;
use lockstep_engine::Span;
use lockstep_lang::source::MAX_TEXT_BYTES;
use lockstep_lang::{Link, compile};
use std::ops::RangeInclusive;

#[derive(Clone, PartialEq, Eq)]
pub struct Share {
    /// With these steps the text may be too long for any link.
    pub url: Option<String>,
    pub frame: String,
    /// The error that whoever opens the link will get in place of this moment.
    pub error: Option<(Span, String)>,
    /// During a challenge, whether the link has the visitor's steps, which would give the solution away.
    pub has_attempt: Option<bool>,
    /// What only the file keeps.
    pub left_out: Vec<&'static str>,
    /// What is being copied, and once that is known, whether the browser allowed it.
    pub copied: Option<(Copying, Option<bool>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Copying {
    Link,
    Frame,
}

fn file_stem(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    let words: Vec<_> = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "graph".into() } else { words.join("-") }
}

impl State {
    pub fn link(&self) -> String {
        self.link_to_moment().url(&self.browser.base_address())
    }

    fn link_to_moment(&self) -> Link {
        let link = self.session().link();
        // A replay may not have got there yet.
        let step = if self.scene.is_replaying { self.position.step } else { self.scene.at };
        Link { step: link.step.map(|_| step), ..link }
    }

    fn left_out_of_links(&self) -> Vec<&'static str> {
        let restrictions = self.restrictions();
        let parts = [
            (!self.paper.name.is_empty(), "the document's name"),
            (self.work.branches.len() > 1, "the other branches"),
            (self.work.controls.seed != 0, "the seed"),
            (!restrictions.paused.is_empty(), "pauses"),
            (!restrictions.held.is_empty(), "holds"),
            (self.branch().steps.iter().any(|entry| entry.tail.is_some()), "half-read frames"),
        ];
        parts.into_iter().filter_map(|(is_there, part)| is_there.then_some(part)).collect()
    }

    pub(super) fn share(&mut self, with_attempt: bool) {
        let has_attempt = self.score().map(|_| with_attempt);
        let link = match has_attempt {
            Some(false) => Link { text: self.work.text.to_string(), ..Link::default() },
            _ => self.link_to_moment(),
        };
        let (base, error) = (self.browser.base_address(), self.first_error());
        let url = (link.text.len() <= MAX_TEXT_BYTES).then(|| link.url(&base));
        let source = Link { is_embedded: true, ..link }.url(&base).replace('&', "&amp;").replace('"', "%22");
        let frame =
            format!(r#"<iframe src="{source}" title="Lockstep" width="100%" height="560" style="border: 0"></iframe>"#);
        let is_faithful = error.is_none();
        self.show(Dialog::Share(Share {
            url,
            frame,
            error,
            has_attempt,
            left_out: self.left_out_of_links(),
            copied: None,
        }));
        if is_faithful {
            self.copy(Copying::Link);
        }
    }

    pub(super) fn copy(&mut self, what: Copying) {
        if let Some(Dialog::Share(Share { url: Some(url), frame, copied, .. })) =
            self.dialog.as_mut().map(Snapshot::edit)
        {
            *copied = Some((what, None));
            self.effects.push(Effect::Copy(if what == Copying::Link { url.clone() } else { frame.clone() }));
        }
    }

    pub(super) fn note_copied(&mut self, is_copied: bool) {
        if let Some(Dialog::Share(Share { copied: Some((_, done)), .. })) = self.dialog.as_mut().map(Snapshot::edit) {
            *done = Some(is_copied);
        }
    }

    pub(super) fn download(&mut self, stored: &Stored) {
        let (stem, document) = (file_stem(&stored.shown_name()), compile(&stored.text, &[]).ok());
        let text = trailer::write(stored, document.as_ref(), &stem);
        self.effects.push(Effect::Download { name: format!("{stem}.flow"), text });
    }

    /// With errors in the text there is no graph of it to export.
    /// With no format, it is the film.
    pub(in crate::page) fn export(&mut self, format: Option<Format>, range: Option<RangeInclusive<usize>>) {
        if !self.session().is_stale() {
            let whole_run = if self.scene.is_replaying { self.scene.steps.len() } else { self.scene.length };
            let steps = if format.is_none_or(Format::shows_run) { whole_run } else { 0 };
            let picture = match format {
                Some(format) => Picture::Still(format.name().into(), range),
                None => Picture::Film { loop_start: self.branch().loop_start },
            };
            let errand = Errand::Export(self.basis(steps).request(Job::WholeRun), picture);
            let name = format!("{}.{}", file_stem(&self.name()), format.map_or("animated.svg", Format::extension));
            self.effects.push(Effect::Export(name, errand.into()));
        }
    }
}
