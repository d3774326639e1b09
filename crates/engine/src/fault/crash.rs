//! A member is out of the run for good, with its queues, scripts and timers. What it has sent can still arrive.

use super::{FaultAction, FaultDescription, FaultTarget};

pub(super) static DESCRIPTION: FaultDescription = FaultDescription {
    verb: "crash",
    nouns: ["crash", "crashes"],
    outcome: "stops for good",
    command: "Crash",
    keys: &[],
    label: "crash",
    sign: "m0-8v16m4-16v16",
    trial: "may crash all at most 1\nmay lose all from crashed",
    target: FaultTarget::Member { action: |member| FaultAction::Crash { member } },
    can_be_from_crashed: false,
    adds_messages: false,
};
