//! What can happen that is no member's step.
//!
//! Whoever applies a fault matches [`FaultAction`] in full, so the compiler finds each place that a new kind needs.
//! Whoever only parses, offers, draws or tells of one reads its kind's [`FaultDescription`], which has a file here.

mod allowance;
mod crash;
mod lose;
mod reorder;
mod repeat;
mod restart;

pub use allowance::Allowance;

use std::collections::VecDeque;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FaultKind {
    Lose,
    Repeat,
    Reorder,
    Crash,
    Restart,
}

/// A fault with every name resolved. It is exhaustive on purpose, and so is no part of this crate's promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub enum FaultAction {
    Lose(QueuedMessage),
    Repeat(QueuedMessage),
    Reorder(QueuedMessage),
    Crash { member: usize },
    Restart { member: usize },
}

/// A message that waits for a member, in one of its channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct QueuedMessage {
    pub member: usize,
    pub channel: usize,
    /// Counted from 0.
    pub position: usize,
}

/// All that is said of a kind of fault, short of applying it.
#[doc(hidden)]
pub struct FaultDescription {
    /// As in a `may` and in a run.
    pub verb: &'static str,
    /// For one, and for several.
    pub nouns: [&'static str; 2],
    /// What a story says of the message or the member.
    pub outcome: &'static str,
    /// Its button, and the keys that cause it on the stage.
    pub command: &'static str,
    pub keys: &'static [&'static str],
    /// Its word in a diagram, and its sign there, as path data around a point.
    pub label: &'static str,
    pub sign: &'static str,
    /// The statements that allow just one of it, anywhere.
    pub trial: &'static str,
    pub target: FaultTarget,
    /// Whether a `may` can narrow it to what a crashed member sent last.
    pub can_be_from_crashed: bool,
    /// Whether it can make a queue longer, so that with no limit there is no end of states.
    pub adds_messages: bool,
}

/// What a kind of fault strikes, with the way to make one.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum FaultTarget {
    /// It does something only from this position in a queue on.
    Message {
        first_position: usize,
        action: fn(QueuedMessage) -> FaultAction,
    },
    Member {
        action: fn(usize) -> FaultAction,
    },
}

impl FaultKind {
    pub const ALL: &[Self] = &[Self::Lose, Self::Repeat, Self::Reorder, Self::Crash, Self::Restart];

    #[doc(hidden)]
    pub fn description(self) -> &'static FaultDescription {
        match self {
            Self::Lose => &lose::DESCRIPTION,
            Self::Repeat => &repeat::DESCRIPTION,
            Self::Reorder => &reorder::DESCRIPTION,
            Self::Crash => &crash::DESCRIPTION,
            Self::Restart => &restart::DESCRIPTION,
        }
    }

    pub fn name(self) -> &'static str {
        self.description().verb
    }

    /// For one, and for several.
    pub fn nouns(self) -> [&'static str; 2] {
        self.description().nouns
    }

    pub fn strikes_message(self) -> bool {
        self.can_strike_position(usize::MAX)
    }

    /// Whether it does something to a message at this position in its queue.
    #[doc(hidden)]
    pub fn can_strike_position(self, position: usize) -> bool {
        match self.description().target {
            FaultTarget::Message { first_position, .. } => position >= first_position,
            FaultTarget::Member { .. } => false,
        }
    }
}

impl FaultAction {
    pub fn kind(self) -> FaultKind {
        match self {
            Self::Lose(_) => FaultKind::Lose,
            Self::Repeat(_) => FaultKind::Repeat,
            Self::Reorder(_) => FaultKind::Reorder,
            Self::Crash { .. } => FaultKind::Crash,
            Self::Restart { .. } => FaultKind::Restart,
        }
    }

    /// The one that it strikes, or for which its message waits.
    pub fn member(self) -> usize {
        match self {
            Self::Lose(message) | Self::Repeat(message) | Self::Reorder(message) => message.member,
            Self::Crash { member } | Self::Restart { member } => member,
        }
    }

    pub fn message(self) -> Option<QueuedMessage> {
        match self {
            Self::Lose(message) | Self::Repeat(message) | Self::Reorder(message) => Some(message),
            Self::Crash { .. } | Self::Restart { .. } => None,
        }
    }

    /// The same kind of fault, at another member, and at what `moved` makes of its channel and position.
    pub fn redirected(self, member: usize, moved: impl FnOnce(QueuedMessage) -> (usize, usize)) -> Self {
        let redirected = FaultMove::new(member, self.kind(), self.message().map(moved));
        redirected.action().expect("it has a message if the first one has")
    }

    /// Does to a list that stands for its message's queue what it does to that queue.
    pub fn edit_queue<T: Clone>(self, queue: &mut VecDeque<T>) {
        match self {
            Self::Lose(message) => drop(queue.remove(message.position)),
            Self::Repeat(message) => queue.insert(message.position, queue[message.position].clone()),
            Self::Reorder(message) => queue.make_contiguous()[..=message.position].rotate_right(1),
            Self::Crash { .. } | Self::Restart { .. } => {}
        }
    }
}

/// A fault with every name resolved, as callers and recordings have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct FaultMove {
    pub member: usize,
    pub kind: FaultKind,
    /// One of the member's channels, and a position in its queue, counted from 0.
    pub message: Option<(usize, usize)>,
}

impl FaultMove {
    pub fn new(member: usize, kind: FaultKind, message: Option<(usize, usize)>) -> Self {
        Self { member, kind, message }
    }

    /// There is none if it lacks a message that its kind needs, or has one that its kind has no use for.
    #[doc(hidden)]
    pub fn action(self) -> Option<FaultAction> {
        let Self { member, kind, message } = self;
        match kind.description().target {
            FaultTarget::Message { action, .. } => {
                message.map(|(channel, position)| action(QueuedMessage { member, channel, position }))
            }
            FaultTarget::Member { action } => message.is_none().then(|| action(member)),
        }
    }
}

impl From<FaultAction> for FaultMove {
    fn from(action: FaultAction) -> Self {
        Self::new(action.member(), action.kind(), action.message().map(|message| (message.channel, message.position)))
    }
}
