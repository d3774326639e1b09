//! A member's cells are as new, but for the durable ones. Its queues, scripts, timers and clock go on.

use super::{FaultAction, FaultDescription, FaultTarget};

pub(super) static DESCRIPTION: FaultDescription = FaultDescription {
    verb: "restart",
    nouns: ["restart", "restarts"],
    outcome: "starts afresh, with only its durable cells",
    command: "Restart",
    keys: &[],
    label: "restart",
    sign: "m-7 7l4-14m6 14l4-14",
    trial: "may restart all at most 1",
    target: FaultTarget::Member { action: |member| FaultAction::Restart { member } },
    can_be_from_crashed: false,
    adds_messages: false,
};
