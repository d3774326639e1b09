//! The statements that allow faults.

use super::{FaultAction, FaultKind, FaultMove, FaultTarget, QueuedMessage};
use crate::{Graph, World};
use lockstep_value::Span;

/// What one `may` allows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Allowance {
    pub kind: FaultKind,
    /// Sorted: hops for a fault that strikes a message, and else members.
    pub targets: Vec<usize>,
    /// Only the last message of a queue whose sender has crashed.
    pub is_from_crashed: bool,
    pub limit: Option<usize>,
    pub span: Span,
}

impl Allowance {
    pub fn new(kind: FaultKind, mut targets: Vec<usize>, limit: Option<usize>) -> Self {
        targets.sort();
        targets.dedup();
        Self { kind, targets, is_from_crashed: false, limit, span: Span::default() }
    }

    pub fn names(&self, target: usize) -> bool {
        self.targets.binary_search(&target).is_ok()
    }

    pub fn has_room_after(&self, spent: usize) -> bool {
        self.limit.is_none_or(|limit| spent < limit)
    }

    /// Its faults at a member whose queues have these lengths, whatever its limit and whoever has crashed.
    pub fn faults_at(&self, graph: &Graph, member: usize, queues: &[(usize, usize)]) -> Vec<FaultMove> {
        self.actions_at(graph, member, queues).into_iter().map(FaultMove::from).collect()
    }

    #[doc(hidden)]
    pub fn actions_at(&self, graph: &Graph, member: usize, queues: &[(usize, usize)]) -> Vec<FaultAction> {
        match self.kind.description().target {
            FaultTarget::Member { action } => Vec::from_iter(self.names(member).then(|| action(member))),
            FaultTarget::Message { first_position, action } => {
                let channels = &graph.program_of(member).channels;
                let mut faults = Vec::new();
                for &(channel, length) in queues.iter().filter(|(channel, _)| self.names(channels[*channel].hop)) {
                    let first = if self.is_from_crashed { length.saturating_sub(1) } else { first_position };
                    faults.extend((first..length).map(|position| action(QueuedMessage { member, channel, position })));
                }
                faults
            }
        }
    }

    /// Whether a fault that can happen in a world is one of its own, whatever its limit.
    pub fn covers(&self, world: &World, fault: FaultMove) -> bool {
        let Some((channel, position)) = fault.message else {
            return self.kind == fault.kind && self.names(fault.member);
        };
        let is_cut_short = || {
            world.is_crashed(world.graph.sender_on(fault.member, channel))
                && position + 1 == world.processes[fault.member].inbox[channel].pending.len()
        };
        self.kind == fault.kind
            && self.names(world.graph.program_of(fault.member).channels[channel].hop)
            && (!self.is_from_crashed || is_cut_short())
    }

    /// As in "at most 2 losses on `mail`".
    pub fn describe(&self, graph: &Graph) -> String {
        let [one, many] = self.kind.nouns();
        let count = match self.limit {
            None => format!("any number of {many}"),
            Some(limit) => format!("at most {limit} {}", if limit == 1 { one } else { many }),
        };
        let place = match self.kind.strikes_message() {
            true if self.targets.len() == graph.hops.len() && graph.hops.len() > 1 => "on any hop".into(),
            true => format!("on {}", listed(self.targets.iter().map(|hop| format!("`{}`", graph.hops[*hop].name)))),
            false => format!("of {}", listed(self.member_names(graph).into_iter())),
        };
        format!("{count} {place}{}", if self.is_from_crashed { ", of what a crashed member sent last" } else { "" })
    }

    /// A cluster goes by its own name if all its members are named.
    fn member_names(&self, graph: &Graph) -> Vec<String> {
        let mut names = Vec::new();
        for (index, location) in graph.locations.iter().enumerate() {
            let named = graph.members_of(index).filter(|member| self.names(*member));
            if location.size > 0 && named.clone().count() == location.size {
                names.push(location.name.to_string());
            } else {
                names.extend(named.map(|member| graph.members[member].name.to_string()));
            }
        }
        names
    }
}

fn listed(names: impl Iterator<Item = String>) -> String {
    let text = lockstep_value::abridged(&names.collect::<Vec<_>>().join(", "), 200);
    if text.is_empty() { "nothing".into() } else { text }
}
