//! A member's waiting messages.

use super::ids::ValueId;
use super::{Action, ChannelId, EventSource, Id, MemberStep};
use lockstep_engine::{FaultAction, QueuedMessage};
use smallvec::SmallVec;
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Letter {
    pub channel: ChannelId,
    pub message: ValueId,
}

/// The messages that one step takes, in the order of their channels.
pub type Taken = SmallVec<[ValueId; 4]>;

/// All of a member's queues end to end, in the order of their channels, so that an empty one costs nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mailbox(VecDeque<Letter>);

impl Mailbox {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn letters(&self) -> impl Iterator<Item = Letter> {
        self.0.iter().copied()
    }

    fn start_of(&self, channel: ChannelId) -> usize {
        self.0.partition_point(|letter| letter.channel < channel)
    }

    fn end_of(&self, channel: ChannelId) -> usize {
        self.0.partition_point(|letter| letter.channel <= channel)
    }

    pub fn head(&self, channel: ChannelId) -> Option<Letter> {
        self.0.get(self.start_of(channel)).copied().filter(|letter| letter.channel == channel)
    }

    /// The queues that are not empty, each with its length.
    pub fn queues(&self) -> impl Iterator<Item = (ChannelId, usize)> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let channel = self.0.get(start)?.channel;
            let end = self.end_of(channel);
            Some((channel, end - std::mem::replace(&mut start, end)))
        })
    }

    /// A copy with room for just so many more letters, since most mailboxes are stored for good.
    pub fn with_room(&self, more: usize) -> Self {
        let mut letters = VecDeque::with_capacity(self.len() + more);
        letters.extend(&self.0);
        Self(letters)
    }

    pub fn post(&mut self, letter: Letter) {
        self.0.insert(self.end_of(letter.channel), letter);
    }

    /// What an enabled step would take.
    pub fn peek(&self, step: &MemberStep) -> Taken {
        let mut taken = Taken::new();
        for (source, count) in step.uses() {
            if let EventSource::Queue(channel) = source {
                taken.extend(self.0.range(self.start_of(channel)..).take(count).map(|letter| letter.message));
            }
        }
        taken
    }

    /// Removes what an enabled step takes, or does to the queues what a fault does.
    pub fn apply(&mut self, action: &Action) {
        match action {
            Action::Step(step) => {
                for (source, count) in step.uses() {
                    if let EventSource::Queue(channel) = source {
                        let start = self.start_of(channel);
                        self.0.drain(start..start + count);
                    }
                }
            }
            Action::Fault(allowed) => self.suffer(allowed.fault),
        }
    }

    fn suffer(&mut self, fault: FaultAction) {
        match fault {
            FaultAction::Lose(message) => drop(self.0.remove(self.index_of(message))),
            FaultAction::Repeat(message) => {
                let at = self.index_of(message);
                self.0.insert(at, self.0[at]);
            }
            FaultAction::Reorder(message) => {
                let at = self.index_of(message);
                self.0.make_contiguous()[at - message.position..=at].rotate_right(1);
            }
            FaultAction::Crash { .. } => self.0.clear(),
            FaultAction::Restart { .. } => {}
        }
    }

    fn index_of(&self, message: QueuedMessage) -> usize {
        self.start_of(ChannelId::new(message.channel)) + message.position
    }

    pub fn retain(&mut self, mut keep: impl FnMut(Letter) -> bool) {
        self.0.retain(|letter| keep(*letter));
    }
}

impl FromIterator<Letter> for Mailbox {
    fn from_iter<I: IntoIterator<Item = Letter>>(letters: I) -> Self {
        let mut mailbox = Self::default();
        letters.into_iter().for_each(|letter| mailbox.post(letter));
        mailbox
    }
}
