//! Questions about all runs of a graph: the search, random runs, shrinking, and what steps cost.
//! This crate knows no syntax. Its findings are lists of steps.

mod atlas;
mod blindness;
mod choice;
mod columns;
mod expand;
mod findings;
mod foresight;
mod locals;
pub mod profile;
mod random;
mod report;
mod rows;
mod search;
mod shrink;
mod space;
mod store;
mod walk;

pub use atlas::Atlas;
pub use random::{Restrictions, random_step};
pub use report::{Answer, Ending, Moves, Options, Outcome, Report, StepFailure, Variety, Verdict};
pub use search::search;
pub use walk::{Simulation, simulate};

/// Gives the same order on every run, so that a search always finds the same counterexample.
type Hasher = foldhash::fast::FixedState;
type Map<K, V> = hashbrown::HashMap<K, V, Hasher>;
type Table<T> = indexmap::IndexSet<T, Hasher>;
