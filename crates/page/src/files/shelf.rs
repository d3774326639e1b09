//! The documents in this browser, those just deleted, and those that could not be stored.

use super::{Context, Stored};
use crate::shell::Dialog;
use crate::{DocumentId, Effect, Focus, Task, Trouble};

#[derive(Clone, Debug)]
pub enum Shelving {
    List,
    Rename(DocumentId, String),
    Delete(DocumentId),
    Undelete(DocumentId),
    /// A file's name, and its bytes or why they cannot be had.
    Opened(String, Result<Vec<u8>, String>),
    /// Of several, all have to be logs.
    Dropped(Vec<(String, Vec<u8>)>),
}

#[derive(Default)]
pub struct Shelf {
    /// They can be put back until the page closes.
    deleted: Vec<(DocumentId, Stored)>,
    /// They exist only here.
    pub(super) rescued: Vec<(DocumentId, Stored)>,
    pub(crate) replay: Task<()>,
}

impl Shelf {
    pub(crate) fn discard_rescued(&mut self, id: &DocumentId) {
        self.rescued.retain(|(known, _)| known != id);
    }

    pub fn rescued(&self) -> Vec<(DocumentId, String)> {
        self.rescued.iter().map(|(id, stored)| (id.clone(), stored.shown_name())).collect()
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct Listing {
    pub documents: Vec<Listed>,
    /// The one that was deleted last.
    pub last_deleted: Option<DocumentId>,
    pub problem: Option<String>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Listed {
    pub id: DocumentId,
    pub name: String,
    pub steps: usize,
    pub saved_at: u64,
    pub is_open: bool,
    /// It keeps its row, so that no other moves under the pointer.
    pub is_deleted: bool,
}

impl Context<'_> {
    pub(crate) fn list_documents(&mut self, problem: Option<String>) {
        self.save();
        let listed = |(id, stored): &(DocumentId, Stored), is_deleted| Listed {
            id: id.clone(),
            name: stored.shown_name(),
            steps: stored.branches.iter().map(|branch| branch.steps.len()).sum(),
            saved_at: stored.saved_at,
            is_open: self.files.open.id.as_ref() == Some(id),
            is_deleted,
        };
        let mut documents: Vec<_> = Stored::all(&*self.shell.browser).iter().map(|own| listed(own, false)).collect();
        for deleted in &self.files.shelf.deleted {
            let row = documents.partition_point(|known| known.saved_at > deleted.1.saved_at);
            documents.insert(row, listed(deleted, true));
        }
        let last_deleted = self.files.shelf.deleted.last().map(|(id, _)| id.clone());
        self.shell.show(Dialog::Files(Listing { documents, last_deleted, problem }));
    }

    fn find_stored(&self, id: &DocumentId) -> Option<Stored> {
        Stored::read(&*self.shell.browser, id).ok().flatten()
    }

    /// Another tab may have renamed the open document.
    pub(crate) fn follow_name(&mut self) {
        if let Some(stored) = self.files.open.id.as_ref().and_then(|id| self.find_stored(id)) {
            self.files.open.name = stored.name;
        }
    }

    pub(crate) fn rename_document(&mut self, id: &DocumentId, name: &str) {
        let renamed =
            self.find_stored(id).map(|stored| Stored { name: name.into(), ..stored }.write(&*self.shell.browser, id));
        self.follow_name();
        let problem = renamed.and_then(Result::err).map(|trouble| format!("{trouble}, so the name is as it was."));
        if problem.is_some() || self.shell.shows_files() {
            self.list_documents(problem);
        }
    }

    /// It tells whether there was such a document.
    pub(crate) fn delete_document(&mut self, id: &DocumentId) -> bool {
        let Some(stored) = self.find_stored(id) else { return false };
        Stored::remove(&*self.shell.browser, id);
        self.files.shelf.deleted.push((id.clone(), stored));
        self.shell.effects.push(Effect::Focus(Focus::Undelete));
        true
    }

    pub(crate) fn undelete(&mut self, id: &DocumentId) {
        let Some(index) = self.files.shelf.deleted.iter().rposition(|(known, _)| known == id) else { return };
        let (id, stored) = self.files.shelf.deleted.remove(index);
        let problem = self.put_back(&id, &stored).err().map(|trouble| {
            let problem = format!(
                "{trouble}. “{}” waits at the top of the page, to be saved or downloaded.",
                stored.shown_name()
            );
            self.rescue(stored);
            problem
        });
        self.list_documents(problem);
    }

    /// If another tab has stored something else there meanwhile, both stay.
    fn put_back(&self, id: &DocumentId, stored: &Stored) -> Result<(), Trouble> {
        match Stored::read(&*self.shell.browser, id) {
            Ok(None) => stored.write(&*self.shell.browser, id),
            Ok(Some(theirs)) if theirs.has_content_of(stored) => Ok(()),
            _ => {
                let copy = Stored { name: format!("{} (copy)", stored.shown_name()), ..stored.clone() };
                copy.write(&*self.shell.browser, &self.fresh_document_id())
            }
        }
    }

    fn rescue(&mut self, stored: Stored) {
        self.files.shelf.rescued.push((self.fresh_document_id(), stored));
    }

    /// Before another document takes the place of the open one.
    pub(crate) fn rescue_unsaved(&mut self) {
        if self.files.open.is_unsaved && self.files.open.trouble.is_some() {
            self.rescue(self.stored());
        }
    }

    fn find_rescued(&self, id: &DocumentId) -> Option<Stored> {
        self.files.shelf.rescued.iter().find(|(known, _)| known == id).map(|(_, stored)| stored.clone())
    }

    pub(crate) fn store_rescued(&mut self, id: &DocumentId) {
        let Some(stored) = self.find_rescued(id) else { return };
        match self.put_back(id, &stored) {
            Ok(()) => {
                self.files.shelf.discard_rescued(id);
                self.shell.tell(format!("“{}” is under Files.", stored.shown_name()));
            }
            Err(trouble) => self.shell.tell(format!("{trouble}.")),
        }
    }

    pub(crate) fn download_rescued(&mut self, id: &DocumentId) {
        self.find_rescued(id).into_iter().for_each(|stored| self.download(&stored));
    }
}
