//! The steps that a member can take in a state.

use crate::Moves;
use crate::blindness::{has_ticks, is_blind_to_batches};
use crate::locals::{Letter, Local, Stimulus};
use lockstep_engine::{Clause, Graph, Pace, Step};
use smallvec::SmallVec;

/// Which of a location's steps have to be tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Ticks with at most one message, item or pulse.
    Actor,
    /// Stutters with at most one message or item, and ticks with none.
    Split,
    /// Every combination of prefixes, as a tick and as a stutter.
    Product,
}

impl Style {
    /// By member.
    pub fn all(graph: &Graph, moves: Moves, reduce: bool) -> Vec<Self> {
        let of = |program| match moves {
            Moves::Single => Self::Actor,
            Moves::Any if !reduce || !is_blind_to_batches(graph, program) => Self::Product,
            Moves::Any if has_ticks(graph, program) => Self::Split,
            Moves::Any => Self::Actor,
        };
        let by_location: Vec<_> = graph.programs.iter().map(of).collect();
        graph.members.iter().map(|member| by_location[member.location]).collect()
    }

    /// The step that takes just this message.
    pub fn taking(self, letter: Letter) -> Stimulus {
        Stimulus {
            pace: if self == Self::Split { Pace::Stutter } else { Pace::Tick },
            delivered: [letter].into_iter().collect(),
            ..Stimulus::default()
        }
    }

    /// The steps of a member with these letters waiting, or `None` if there are more than `limit`.
    pub fn stimuli(self, graph: &Graph, local: &Local, waiting: &[Letter], limit: usize) -> Option<Vec<Stimulus>> {
        let program = graph.program_of(local.member);
        let mut all = vec![Stimulus { pace: Pace::Tick, ..Stimulus::default() }];
        // Adds a variant for each count: of the bare step alone, or of every step so far that allows it.
        let widen = |all: &mut Vec<Stimulus>, most: usize, needs_tick: bool, add: &dyn Fn(&mut Stimulus, usize)| {
            let (bases, most) = match self {
                Self::Actor => (0..1, most.min(1)),
                Self::Split if !needs_tick => (1..2, most.min(1)),
                _ => (0..all.len(), most),
            };
            if bases.len().saturating_mul(most).saturating_mul(1 + most / 16) + all.len() > limit {
                return None;
            }
            for (base, count) in bases.flat_map(|base| (1..=most).map(move |count| (base, count))) {
                if !needs_tick || all[base].pace == Pace::Tick {
                    let mut variant = all[base].clone();
                    add(&mut variant, count);
                    all.push(variant);
                }
            }
            Some(())
        };
        all.extend((self != Self::Actor).then(|| Stimulus { pace: Pace::Stutter, ..Stimulus::default() }));
        for queue in waiting.chunk_by(|a, b| a.0 == b.0) {
            widen(&mut all, queue.len(), false, &|step, count| step.delivered.extend_from_slice(&queue[..count]))?;
        }
        for (place, (input, left)) in program.inputs.iter().zip(&local.scripts).enumerate() {
            let in_tick = graph.nodes[graph.inputs[*input].node].kind.in_tick;
            widen(&mut all, if in_tick { (*left).min(1) } else { *left }, in_tick, &|step, count| {
                step.feeds.push((place as u32, count as u32))
            })?;
        }
        for (place, left) in local.budgets.iter().enumerate() {
            widen(&mut all, (*left).min(1), true, &|step, _| step.pulses.push(place as u32))?;
        }
        Some(all)
    }
}

/// A step by counts, which still means something when earlier steps have been removed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choice {
    pub member: usize,
    pub pace: Pace,
    /// Channels in order, each with a count.
    pub takes: SmallVec<[(u32, u32); 2]>,
    pub feeds: SmallVec<[(u32, u32); 1]>,
    pub pulses: SmallVec<[u32; 2]>,
}

impl Choice {
    pub fn of(member: usize, stimulus: &Stimulus) -> Self {
        let takes = stimulus
            .delivered
            .chunk_by(|a, b| a.0 == b.0)
            .map(|letters| (letters[0].0, letters.len() as u32))
            .collect();
        Self { member, pace: stimulus.pace, takes, feeds: stimulus.feeds.clone(), pulses: stimulus.pulses.clone() }
    }

    pub fn step(&self, graph: &Graph) -> Step {
        let (mut step, program) = (Step::bare(graph, self.member, self.pace), graph.program_of(self.member));
        let take = |(channel, count): &(u32, u32)| Clause::take(graph, self.member, *channel as usize, *count as usize);
        let feed = |(place, count): &(u32, u32)| Clause::Feed {
            input: graph.inputs[program.inputs[*place as usize]].name.clone(),
            count: *count as usize,
        };
        let fire = |place: &u32| Clause::Fire(graph.timers[program.timers[*place as usize]].name.clone());
        step.clauses = self
            .takes
            .iter()
            .map(take)
            .chain(self.feeds.iter().map(feed))
            .chain(self.pulses.iter().map(fire))
            .collect();
        step
    }

    /// One step that takes, feeds and fires what both do.
    pub fn merged(&self, other: &Self) -> Self {
        let sum = |a: &[(u32, u32)], b: &[(u32, u32)]| {
            let mut both = [a, b].concat();
            both.sort_unstable();
            both.chunk_by(|a, b| a.0 == b.0)
                .map(|same| (same[0].0, same.iter().map(|entry| entry.1).sum()))
                .collect::<Vec<_>>()
        };
        let mut pulses: SmallVec<_> = self.pulses.iter().chain(&other.pulses).copied().collect();
        pulses.sort_unstable();
        pulses.dedup();
        let pace = if other.pace == Pace::Tick { Pace::Tick } else { self.pace };
        Self {
            member: self.member,
            pace,
            takes: sum(&self.takes, &other.takes).into(),
            feeds: sum(&self.feeds, &other.feeds).into(),
            pulses,
        }
    }
}
