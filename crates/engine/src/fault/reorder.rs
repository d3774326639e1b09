//! A message overtakes all that wait before it.

use super::{FaultAction, FaultDescription, FaultTarget};

pub(super) static DESCRIPTION: FaultDescription = FaultDescription {
    verb: "reorder",
    nouns: ["reordering", "reorderings"],
    outcome: "overtakes what was sent before it",
    command: "Bring forward",
    keys: &["f", "F"],
    label: "overtakes",
    sign: "m-6 3q6-14 12 0m-5-2l5 2 1-5",
    trial: "may reorder all at most 1",
    target: FaultTarget::Message { first_position: 1, action: FaultAction::Reorder },
    can_be_from_crashed: false,
    adds_messages: false,
};
