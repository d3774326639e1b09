//! A message that waits is gone.

use super::{FaultAction, FaultDescription, FaultTarget};

pub(super) static DESCRIPTION: FaultDescription = FaultDescription {
    verb: "lose",
    nouns: ["loss", "losses"],
    outcome: "is lost",
    command: "Lose",
    keys: &["l", "L", "Delete"],
    label: "lost",
    sign: "m-5-5l10 10m0-10l-10 10",
    trial: "may lose all at most 1",
    target: FaultTarget::Message { first_position: 0, action: FaultAction::Lose },
    can_be_from_crashed: true,
    adds_messages: false,
};
