//! What every part is handed: the browser, fresh ids, and the ways to tell the user or to ask for an effect.

mod browser;
pub mod dialogs;
mod ids;
mod toast;

pub use browser::{Browser, Trouble};
pub use dialogs::Dialog;
pub(crate) use ids::Ids;
pub use ids::{BranchId, DocumentId, JobId, OfferId, StepId};
pub use toast::{Toast, ToastOffer};

use crate::task::Jobs;
use crate::{Effect, Snapshot};

pub struct Shell {
    pub dialog: Option<Snapshot<Dialog>>,
    pub toast: Option<Toast>,
    pub(crate) ids: Ids,
    pub(crate) jobs: Jobs,
    pub(crate) effects: Vec<Effect>,
    pub(crate) browser: Box<dyn Browser>,
}

impl Shell {
    pub(crate) fn new(browser: Box<dyn Browser>) -> Self {
        Self { dialog: None, toast: None, ids: Ids::default(), jobs: Jobs::default(), effects: Vec::new(), browser }
    }

    pub(crate) fn show(&mut self, dialog: Dialog) {
        self.dialog = Some(Snapshot::new(dialog));
    }

    pub(crate) fn shows_files(&self) -> bool {
        matches!(self.dialog.as_deref(), Some(Dialog::Files(_)))
    }

    pub(crate) fn take_effects(&mut self) -> Vec<Effect> {
        self.effects.append(&mut self.jobs.effects);
        std::mem::take(&mut self.effects)
    }
}
