//! Saving the open document, which another tab may have open too.
//!
//! A link or an example keeps its own address until it is changed. It then becomes a stored document, `#d=ID`.

use super::receipt::Receipt;
use super::{Context, Files, Stored};
use crate::run::{Difference, Run};
use crate::{DocumentId, Effect, Timer, Trouble};

#[derive(Default)]
pub struct OpenDocument {
    pub id: Option<DocumentId>,
    pub is_embedded: bool,
    /// Why the last save failed.
    pub trouble: Option<Trouble>,
    /// The name that the user or a file gave it. Without one it goes by its title.
    pub(super) name: String,
    /// What this tab last read or wrote.
    pub(super) base: Option<Stored>,
    pub(super) receipt: Option<Receipt>,
    pub(super) is_unsaved: bool,
    is_save_due: bool,
}

pub(super) fn shown_name(name: &str, title: Option<&str>) -> String {
    lockstep_value::abridged(&Some(name).filter(|name| !name.is_empty()).or(title).unwrap_or("Untitled"), 80)
}

impl OpenDocument {
    pub(crate) fn named(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    pub(crate) fn stored_as(id: DocumentId, stored: Stored) -> Self {
        Self { id: Some(id), name: stored.name.clone(), base: Some(stored), ..Self::default() }
    }

    pub(crate) fn of_link(is_embedded: bool) -> Self {
        Self { is_embedded, ..Self::default() }
    }

    /// A text with no title goes by its file's name, and so does one with no members, which is there to be imported.
    pub(crate) fn name_after_file(&mut self, file_name: &str, run: &Run) {
        if self.name.is_empty() && (run.document().title.is_none() || run.graph().members.is_empty()) {
            self.name = file_name.strip_suffix(".flow").unwrap_or(file_name).into();
        }
    }
}

impl Files {
    pub fn name(&self, run: &Run) -> String {
        shown_name(&self.open.name, run.document().title.as_deref())
    }

    /// Whether closing the page now would lose something.
    pub fn has_unsaved_work(&self) -> bool {
        (self.open.is_unsaved && self.open.trouble.is_some()) || !self.shelf.rescued.is_empty()
    }
}

impl Context<'_> {
    /// Looking through a link or an example does not make it a document of one's own, and nor do the steps of a lesson.
    pub(crate) fn note_change(&mut self, difference: Difference, is_in_lesson: bool) {
        let is_worth_saving = match self.files.open.id {
            Some(_) => difference.is_work_changed || difference.has_moved,
            None => difference.is_work_changed && !is_in_lesson,
        };
        if is_worth_saving {
            self.save_soon();
        }
    }

    pub(crate) fn save_soon(&mut self) {
        let open = &mut self.files.open;
        if open.is_embedded {
            return;
        }
        open.is_unsaved = true;
        if !std::mem::replace(&mut open.is_save_due, true) {
            // A save writes every step, so a long run is saved less often.
            let delay = (self.run.work.step_count() / 2).clamp(1_000, 5_000);
            self.shell.effects.push(Effect::After(Timer::Save, delay as u32));
        }
    }

    /// The open document, if another tab has changed it and this one has not.
    pub(crate) fn changed_elsewhere(&self) -> Option<DocumentId> {
        let id = self.files.open.id.as_ref()?;
        let base = self.files.open.base.as_ref()?;
        let theirs = Stored::read(&*self.shell.browser, id).ok()??;
        (!theirs.has_content_of(base) && self.stored().has_content_of(base)).then(|| id.clone())
    }

    /// A new document gets its address at once, so that Back and a reload lead to it.
    pub(crate) fn save_if_urgent(&mut self) {
        if self.files.open.id.is_none() && self.files.open.trouble.is_none() {
            self.save();
        }
    }

    pub(crate) fn save(&mut self) {
        let known = self.files.open.id.clone();
        self.store();
        if let Some(id) = self.files.open.id.as_ref().filter(|_| self.files.open.id != known) {
            self.shell.effects.extend([Effect::ReplaceAddress(format!("d={}", id.0)), Effect::Persist]);
        }
    }

    /// The save that comes while the user works. Any other leaves the document whole.
    pub(crate) fn save_in_passing(&mut self) {
        self.files.open.is_save_due = false;
        let open = &self.files.open;
        let allows_sequel = open.receipt.as_ref().is_some_and(|receipt| receipt.allows_sequel(&self.run.work));
        if open.is_unsaved && allows_sequel && self.is_as_saved() {
            self.store_sequel();
        }
        if self.files.open.is_unsaved {
            self.save();
        }
    }

    /// If that fails, the document stays unsaved.
    fn store_sequel(&mut self) {
        let ours = self.stored();
        let open = &mut self.files.open;
        let Some((id, receipt)) = open.id.as_ref().zip(open.receipt.as_mut()) else { return };
        if receipt.write_sequel(&*self.shell.browser, id, &ours).is_ok() {
            *open = OpenDocument { receipt: open.receipt.take(), ..OpenDocument::stored_as(id.clone(), ours) };
        }
    }

    /// Whether storage still has the open document as this tab last saved it.
    fn is_as_saved(&self) -> bool {
        let saved = self.files.open.id.as_ref().zip(self.files.open.receipt.as_ref());
        saved.is_some_and(|(id, receipt)| receipt.is_current(&*self.shell.browser, id))
    }

    /// Saves, and leaves the address alone.
    pub(crate) fn store(&mut self) {
        self.files.open.is_save_due = false;
        let has_sequel = self.files.open.receipt.as_ref().is_some_and(|receipt| receipt.has_sequel);
        if !self.files.open.is_unsaved && !has_sequel {
            return;
        }
        let (mut ours, mut id) = (self.stored(), self.files.open.id.clone());
        if let Some(id) = id.clone().filter(|_| self.is_as_saved()) {
            return self.write_whole(id, ours, None);
        }
        let theirs = id.as_ref().map_or(Ok(None), |id| Stored::read(&*self.shell.browser, id));
        let is_base = |stored: &Stored| self.files.open.base.as_ref().is_some_and(|base| base.has_content_of(stored));
        let remark = match theirs {
            Ok(Some(theirs)) if is_base(&theirs) || theirs.has_content_of(&ours) => {
                ours.name = theirs.name;
                None
            }
            // It was changed or deleted elsewhere, and here it was only looked through.
            _ if is_base(&ours) => {
                self.files.open.is_unsaved = false;
                return;
            }
            Ok(None) => {
                id.is_some().then_some("Another tab had deleted this document. Your change has brought it back.")
            }
            Ok(Some(_)) | Err(_) => {
                (id, ours.name) = (None, format!("{} (copy)", self.files.name(self.run)));
                Some("Another tab has changed this document, so yours is now a copy. Both are under Files.")
            }
        };
        let id = id.unwrap_or_else(|| self.fresh_document_id());
        self.write_whole(id, ours, remark);
    }

    fn write_whole(&mut self, id: DocumentId, ours: Stored, remark: Option<&str>) {
        match Receipt::write(&*self.shell.browser, &id, &ours, &self.run.work) {
            Ok(receipt) => {
                self.files.open = OpenDocument { receipt: Some(receipt), ..OpenDocument::stored_as(id, ours) };
                remark.into_iter().for_each(|remark| self.shell.warn(remark));
            }
            Err(trouble) => self.files.open.trouble = Some(trouble),
        }
    }
}
