//! Ways to visit fewer states. Each file says what it leaves out, when it applies, and why that is sound.
//!
//! None may change a verdict, a set of outcomes, or whether a step can fail. The plain search of the tests judges that.

pub mod batches;
mod dead_messages;
mod foresight;
mod partial_order;

pub use foresight::Foresight;
pub use partial_order::{Keep, PartialOrder};
