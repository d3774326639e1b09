//! Documents: which is open, those in this browser, and files and links in and out.

mod opening;
mod saving;
mod sharing;
mod shelf;
mod stored;
mod trailer;

pub use saving::Paper;
pub use sharing::{Copying, Share};
pub use shelf::{Listed, Listing, Shelf};

use super::{DocumentId, State};
use lockstep_draw::Format;

#[derive(Clone, Debug)]
pub enum Filing {
    /// The browser has gone to this fragment.
    Navigated(String),
    /// Goes to a fragment, as a new entry in the browser's history.
    Visit(String),
    /// The page is being hidden or closed.
    Leaving,
    /// The user has come back from another tab or window.
    Returned,
    /// Another tab has written to storage.
    StorageChanged,
    /// A file's name, and its bytes or why they cannot be had.
    Opened(String, Result<Vec<u8>, String>),
    Download,
    Export(Format),
    ExportFilm,
    ExportFailed(String),
    ExportWarned(String),
    Share,
    /// Shares again, with or without the steps of an attempt at a challenge.
    ShareAttempt(bool),
    Copy(Copying),
    /// Whether the browser allowed it.
    Copied(bool),
    List,
    Rename(DocumentId, String),
    Delete(DocumentId),
    Undelete(DocumentId),
    /// These three are for a document that could not be stored, and is no longer open.
    StoreRescued(DocumentId),
    DownloadRescued(DocumentId),
    DiscardRescued(DocumentId),
}

impl State {
    pub(super) fn file(&mut self, filing: Filing) {
        if matches!(filing, Filing::Returned | Filing::Download | Filing::Share) {
            self.take_over_stored();
        }
        match filing {
            Filing::Returned => {}
            Filing::Navigated(fragment) => self.navigated(&fragment),
            Filing::Visit(fragment) => self.visit(&fragment),
            Filing::Leaving => self.save(),
            Filing::StorageChanged => self.follow_storage(),
            Filing::Opened(name, bytes) => self.open_file(&name, bytes),
            Filing::Download => self.download(&self.stored()),
            Filing::Export(format) => self.export(Some(format), None),
            Filing::ExportFilm => self.export(None, None),
            Filing::ExportFailed(why) => {
                self.dialog = None;
                self.warn(format!("Could not export: {why}."));
            }
            Filing::ExportWarned(warning) => {
                self.dialog = None;
                self.warn(format!("Downloaded, but {warning}."));
            }
            Filing::Share => self.share(false),
            Filing::ShareAttempt(with_attempt) => self.share(with_attempt),
            Filing::Copy(what) => self.copy(what),
            Filing::Copied(is_copied) => self.note_copied(is_copied),
            Filing::List => self.list_documents(None),
            Filing::Rename(id, name) => self.rename_document(&id, name.trim()),
            Filing::Delete(id) => self.delete_document(&id),
            Filing::Undelete(id) => self.undelete(&id),
            Filing::StoreRescued(id) => self.store_rescued(&id),
            Filing::DownloadRescued(id) => self.download_rescued(&id),
            Filing::DiscardRescued(id) => self.shelf.rescued.retain(|(known, _)| *known != id),
        }
    }
}
