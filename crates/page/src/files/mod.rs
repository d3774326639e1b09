//! Documents: which is open, those in this browser, and files and links out.

mod receipt;
mod saving;
mod sharing;
mod shelf;
mod stored;
pub(crate) mod trailer;

pub use saving::OpenDocument;
pub use sharing::{Copying, Share, Sharing, link_to_moment};
pub use shelf::{Listed, Listing, Shelf, Shelving};
pub(crate) use stored::Stored;

use crate::DocumentId;
use crate::guide::Score;
use crate::run::Run;
use crate::shell::Shell;

#[derive(Default)]
pub struct Files {
    pub open: OpenDocument,
    pub shelf: Shelf,
}

/// What keeps the user's work safe. None of it waits for the deferred code.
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
    Download,
    /// These three are for a document that could not be stored, and is no longer open.
    StoreRescued(DocumentId),
    DownloadRescued(DocumentId),
    DiscardRescued(DocumentId),
}

/// What the files are handed. They only read the run.
pub(crate) struct Context<'a> {
    pub files: &'a mut Files,
    pub run: &'a Run,
    /// That of an attempt at the text's challenge.
    pub score: Option<Score>,
    pub shell: &'a mut Shell,
}
