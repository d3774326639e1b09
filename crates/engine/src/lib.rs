//! Dataflow graphs over clusters of members, three evaluators for them, and the laws that tie those together.
//!
//! - [`Process`] is one deployed member, running its location's compiled [`Program`].
//! - [`Machine`] is the lock-step machine, with one global state.
//! - [`denote`] gives every wire its whole history.
//!
//! A [`World`] plays [`Step`]s on the first two and checks the one-step [`Law`]. This crate knows no syntax.

mod comparer;
mod denotation;
mod director;
pub mod experiment;
mod graph;
mod history;
mod law;
mod machine;
pub mod ops;
mod process;
mod program;
mod property;
mod step;
mod timeline;
mod trace;
mod wire;
mod world;

pub use denotation::{Denoted, WholeRun, denote};
pub use director::{Director, Impossible, Move, Schedule};
pub use graph::{Blueprint, Channel, Graph, Hop, Input, Location, Member, Node, NodeId, Output, PerMember, Timer};
pub use history::History;
pub use law::{Law, Mismatch};
pub use lockstep_value::{Name, Span, Value};
pub use machine::Machine;
pub use process::{Oracle, Process, exchange};
pub use program::{Action, Dropped, Given, Instruction, Observer, Program, Sent, Workspace};
pub use property::{Claim, Property};
pub use step::{Clause, Step, Who};
pub use timeline::Timeline;
pub use trace::{Event, Message, Trace};
pub use wire::{Cell, Grade, Increment, Kind, Pace, Queue, Shape};
pub use world::{Failure, StepError, World};

pub const MAX_STEPS: usize = 1_000_000;
