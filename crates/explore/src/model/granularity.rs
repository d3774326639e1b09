//! How much one step may take, and the steps that this allows.

use super::{ChannelId, EventSource, MemberStep, Offer};
use lockstep_engine::Pace;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Moves {
    /// A step ticks or stutters, and takes any prefix of each queue and script.
    #[default]
    Any,
    /// A step ticks, with at most one message, item or pulse: the actor model.
    Single,
}

/// How much one of a member's steps may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Granularity {
    /// Ticks with at most one message, item or pulse.
    Actor,
    /// Stutters with at most one message or item, and ticks with only what needs a tick.
    Split,
    /// Every combination of prefixes, as a tick and as a stutter.
    Product,
}

impl Granularity {
    pub fn of(moves: Moves) -> Self {
        match moves {
            Moves::Any => Self::Product,
            Moves::Single => Self::Actor,
        }
    }

    /// The step that takes just one message.
    pub fn taking(self, member: usize, channel: ChannelId) -> MemberStep {
        MemberStep::bare(member, if self == Self::Split { Pace::Stutter } else { Pace::Tick })
            .with(EventSource::Queue(channel), 1)
    }

    /// The steps that are enabled, or `None` if there are more than `limit`.
    pub fn steps(self, member: usize, offers: impl Iterator<Item = Offer>, limit: usize) -> Option<Vec<MemberStep>> {
        const BARE_TICK: std::ops::Range<usize> = 0..1;
        const BARE_STUTTER: std::ops::Range<usize> = 1..2;
        let mut all = vec![MemberStep::bare(member, Pace::Tick)];
        if self != Self::Actor {
            all.push(MemberStep::bare(member, Pace::Stutter));
        }
        for offer in offers {
            // The steps so far that get a variant for each count.
            let (bases, most) = match self {
                Self::Actor => (BARE_TICK, 1),
                Self::Split if !offer.needs_tick => (BARE_STUTTER, 1),
                _ => (0..all.len(), offer.most),
            };
            // A step that takes many messages costs as much as several.
            if bases.len().saturating_mul(most).saturating_mul(1 + most / 16) + all.len() > limit {
                return None;
            }
            for base in bases {
                if all[base].pace == Pace::Tick || !offer.needs_tick {
                    for count in 1..=most {
                        all.push(all[base].clone().with(offer.source, count));
                    }
                }
            }
        }
        Some(all)
    }
}
