//! Values, their order and their printing, and the compiled closures that compute them.

mod budget;
pub mod code;
mod copies;
mod eval;
mod fault;
mod last_use;
mod methods;
mod operators;
mod pattern;
mod print;
mod shared;
mod sorting;
mod update;
mod value;

pub use budget::{Budget, MAX_DEPTH, MAX_NEW_BYTES, MAX_OPERATIONS, MAX_PARTS, Update};
pub use eval::Eval;
pub use fault::{Fault, Outcome, Span};
pub use methods::Method;
pub use print::{abridged, plural};
pub use shared::Shared;
pub use sorting::{sort_by, sort_by_key};
pub use value::{Items, Name, Record, Tag, Value};
