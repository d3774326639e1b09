//! Members as operating-system processes on loopback. A supervisor starts them, and talks to each over its pipes.

mod deployment;
mod links;
mod member;
mod record;
mod supervisor;

#[allow(deprecated)]
pub use crate::released::{Summary, deploy};
pub use deployment::{Aftermath, Deployment, Ending, Happening, Plan};
pub use member::run_member;

use crate::Packed;
use crate::recording::Header;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Serialize, Deserialize)]
enum Order {
    Be {
        header: Header,
        member: usize,
        record: Option<PathBuf>,
        timer_ms: u64,
        step_ms: u64,
        skips_singletons: bool,
    },
    /// Each member's port, unless it has died.
    Connect(Vec<Option<u16>>),
    Report,
    /// Allows longer backlogs, to break a circle of members that each wait for the next to read.
    Widen,
}

#[derive(Serialize, Deserialize)]
enum News {
    Listening(u16),
    Outputs(Vec<Option<Packed>>),
    Status(Status),
    Failed(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Status {
    steps: usize,
    /// Its scripts and timers are used up, and its last tick changed nothing.
    is_quiet: bool,
    /// Messages, by peer.
    sent: Vec<usize>,
    received: Vec<usize>,
    /// The peers whose backlog keeps it from stepping.
    blocked_by: Vec<usize>,
}

fn block_on<T>(work: impl Future<Output = std::io::Result<T>>) -> std::io::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    // A read of standard input cannot be cancelled, and must not hold up the exit.
    runtime.shutdown_background();
    result
}
