//! What a tab keeps of its last save, so that saving a long run costs what has been added to it, and not its length.

use super::Stored;
use crate::run::shared_steps;
use crate::{Branch, Browser, DocumentId, Snapshot, Trouble, Work};
use std::rc::Rc;

/// A shorter run is always written whole.
const LONG_RUN: usize = 2_000;
/// In steps. With more, the whole is written again.
const LONGEST_SEQUEL: usize = 500;

/// The document as this tab last wrote it whole.
pub(super) struct Receipt {
    json: String,
    work: Snapshot<Work>,
    /// By branch.
    printed: Vec<Vec<Rc<str>>>,
    saved_at: u64,
    /// A sequel has been written since.
    pub has_sequel: bool,
}

impl Receipt {
    /// `stored` is of `work`.
    pub fn write(
        browser: &dyn Browser,
        id: &DocumentId,
        stored: &Stored,
        work: &Snapshot<Work>,
    ) -> Result<Self, Trouble> {
        let json = stored.json();
        Stored::write_json(browser, id, &json)?;
        let printed = stored.branches.iter().map(|branch| branch.steps.clone()).collect();
        Ok(Self { json, work: work.clone(), printed, saved_at: stored.saved_at, has_sequel: false })
    }

    /// A tab writes a sequel only to a whole of its own. So if the whole is still ours, no other tab has written anything.
    pub fn is_current(&self, browser: &dyn Browser, id: &DocumentId) -> bool {
        Stored::is_stored_as(browser, id, &self.json)
    }

    /// The first steps of a branch, as far as the whole has them.
    pub fn printed_steps(&self, branch: &Branch) -> &[Rc<str>] {
        match self.work.branches.iter().zip(&self.printed).find(|(then, _)| then.id == branch.id) {
            Some((then, printed)) => &printed[..shared_steps(&then.steps, &branch.steps)],
            None => &[],
        }
    }

    /// Whether the run was long, and has only grown a little since.
    pub fn allows_sequel(&self, work: &Work) -> bool {
        let then = &self.work;
        let has_only_grown = |(old, new): (&Branch, &Branch)| shared_steps(&old.steps, &new.steps) == old.steps.len();
        then.step_count() >= LONG_RUN
            && work.step_count() <= then.step_count() + LONGEST_SEQUEL
            && work.text == then.text
            && work.branches.len() == then.branches.len()
            && then.branches.iter().zip(&work.branches).all(has_only_grown)
    }

    /// `stored` is of a work that allows one.
    pub fn write_sequel(&mut self, browser: &dyn Browser, id: &DocumentId, stored: &Stored) -> Result<(), Trouble> {
        let lengths = self.printed.iter().map(Vec::len);
        stored.sequel(self.saved_at, lengths).write_sequel(browser, id)?;
        self.has_sequel = true;
        Ok(())
    }
}
