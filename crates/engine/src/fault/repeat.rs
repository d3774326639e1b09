//! A message waits twice in a row.

use super::{FaultAction, FaultDescription, FaultTarget};

pub(super) static DESCRIPTION: FaultDescription = FaultDescription {
    verb: "repeat",
    nouns: ["repeat", "repeats"],
    outcome: "will arrive twice",
    command: "Repeat",
    keys: &["r", "R"],
    label: "twice",
    sign: "m-6-5l5 5-5 5m6-10l5 5-5 5",
    trial: "may repeat all at most 1",
    target: FaultTarget::Message { first_position: 0, action: FaultAction::Repeat },
    can_be_from_crashed: false,
    adds_messages: true,
};
