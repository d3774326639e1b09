//! The playground without its browser: all that it remembers, what can be done to it, and what follows from that.
//!
//! It is public only for `lockstep-web`, and is no part of this crate's promises.

mod action;
mod basis;
pub mod board;
mod branching;
mod browser;
pub mod chips;
pub mod dialogs;
mod errand;
pub mod examples;
pub mod excerpt;
pub mod faults;
pub mod files;
pub mod guide;
mod history;
mod ids;
mod looping;
pub mod marks;
mod player;
mod scene;
mod snapshot;
mod state;
mod stepping;
mod time;
pub mod tools;
pub mod trees;
mod work;

pub use action::{Action, Effect, Focus, Timer};
pub use basis::{Outdated, Status, Task};
pub use branching::Branching;
pub use browser::{Browser, Trouble};
pub use errand::Errand;
pub use ids::{BranchId, DocumentId, JobId, OfferId, StepId};
pub use scene::{Scene, Shown, Suggestion};
pub use snapshot::Snapshot;
pub use state::{Arranging, Pane, Panes, Showing, State, Tab, Toast, ToastOffer};
pub use stepping::{Addition, Drafts, Stepping};
pub use time::Travel;
pub use work::{Branch, Controls, Entry, QueueName, Steps, Work};

/// Does what an action asks, brings all that is derived up to date, and gives what the browser must do.
pub fn update(state: &mut State, action: Action) -> Vec<Effect> {
    if !state.paper.is_embedded || action.is_for_embeds() {
        let (before, gesture) = (state.revision(), action.gesture());
        state.apply(action);
        state.note_change(before, gesture);
        state.refresh();
    }
    std::mem::take(&mut state.effects)
}

/// Adds an item to a list that lacks it, and removes it from one that has it.
fn flip<T: PartialEq>(set: &mut Vec<T>, item: T) {
    match set.iter().position(|known| *known == item) {
        Some(index) => drop(set.remove(index)),
        None => set.push(item),
    }
}
