//! Ways to walk the model. None lists moves, delivers messages or judges a property itself, or names a reduction.

mod atlas;
mod cycles;
mod exhaustive;
mod expand;
mod frontier;
mod investigation;
mod judging;
mod limits;
mod play;
mod race;
mod scouts;
mod shrink;

pub use atlas::Atlas;
pub use investigation::Investigation;
pub(crate) use play::random_act_with;
pub use play::{Restrictions, random_act, random_step};
pub use race::search_exhaustively;
pub use scouts::{Simulation, simulate};
