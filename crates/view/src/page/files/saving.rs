//! Saving the open document, which another tab may have open too.
//!
//! A link or an example keeps its own address until it is changed. It then becomes a stored document, `#d=ID`.

use super::stored::Stored;
use crate::page::{DocumentId, Effect, State, Timer, Trouble};

#[derive(Default)]
pub struct Paper {
    pub id: Option<DocumentId>,
    pub is_embedded: bool,
    /// Why the last save failed.
    pub trouble: Option<Trouble>,
    /// The name that the user or a file gave it. Without one it goes by its title.
    pub(super) name: String,
    /// What this tab last read or wrote.
    pub(super) base: Option<Stored>,
    pub(super) is_unsaved: bool,
    is_save_due: bool,
}

pub(super) fn shown_name(name: &str, title: Option<&str>) -> String {
    lockstep_value::abridged(&Some(name).filter(|name| !name.is_empty()).or(title).unwrap_or("Untitled"), 80)
}

impl State {
    pub fn name(&self) -> String {
        shown_name(&self.paper.name, self.document().title.as_deref())
    }

    /// Whether closing the page now would lose something.
    pub fn has_unsaved_work(&self) -> bool {
        (self.paper.is_unsaved && self.paper.trouble.is_some()) || !self.shelf.rescued.is_empty()
    }

    /// The steps of a lesson are not worth keeping, but a text that the user has changed is.
    pub(in crate::page) fn work_has_changed(&mut self) {
        if !self.paper.is_embedded && (self.paper.id.is_some() || !self.is_lesson_untouched()) {
            self.paper.is_unsaved = true;
            if !std::mem::replace(&mut self.paper.is_save_due, true) {
                // A save writes every step, so a long run is saved less often.
                self.effects.push(Effect::After(Timer::Save, (self.work.step_count() / 2).clamp(250, 5_000) as u32));
            }
        }
    }

    /// Looking through a link or an example does not make it a document of one's own.
    pub(in crate::page) fn position_has_changed(&mut self) {
        if self.paper.id.is_some() {
            self.work_has_changed();
        }
    }

    /// A new document gets its address at once, so that Back and a reload lead to it.
    pub(in crate::page) fn save_if_urgent(&mut self) {
        if self.paper.id.is_none() && self.paper.trouble.is_none() {
            self.save();
        }
    }

    pub(in crate::page) fn save(&mut self) {
        let known = self.paper.id.clone();
        self.store();
        if let Some(id) = self.paper.id.as_ref().filter(|_| self.paper.id != known) {
            self.effects.extend([Effect::ReplaceAddress(format!("d={}", id.0)), Effect::Persist]);
        }
    }

    /// Saves, and leaves the address alone.
    pub(super) fn store(&mut self) {
        self.paper.is_save_due = false;
        if !self.paper.is_unsaved {
            return;
        }
        let (mut ours, mut id) = (self.stored(), self.paper.id.clone());
        let theirs = id.as_ref().map_or(Ok(None), |id| Stored::read(&*self.browser, id));
        let is_base = |stored: &Stored| self.paper.base.as_ref().is_some_and(|base| base.has_content_of(stored));
        let remark = match theirs {
            Ok(Some(theirs)) if is_base(&theirs) || theirs.has_content_of(&ours) => {
                ours.name = theirs.name;
                None
            }
            // It was changed or deleted elsewhere, and here it was only looked through.
            _ if is_base(&ours) => {
                self.paper.is_unsaved = false;
                return;
            }
            Ok(None) => {
                id.is_some().then_some("Another tab had deleted this document. Your change has brought it back.")
            }
            Ok(Some(_)) | Err(_) => {
                (id, ours.name) = (None, format!("{} (copy)", self.name()));
                Some("Another tab has changed this document, so yours is now a copy. Both are under Files.")
            }
        };
        let id = id.unwrap_or_else(|| self.fresh_document_id());
        self.paper.trouble = ours.write(&*self.browser, &id).err();
        if self.paper.trouble.is_none() {
            self.paper = Paper { id: Some(id), name: ours.name.clone(), base: Some(ours), ..Paper::default() };
            remark.into_iter().for_each(|remark| self.warn(remark));
        }
    }
}
