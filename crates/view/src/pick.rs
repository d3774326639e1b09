use lockstep_engine::{Clause, Pace, Step, Value, World};
use lockstep_explore::Restrictions;
use std::collections::BTreeMap;

/// What the user has chosen on a member's card for its next step.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pick {
    /// By channel. One that is not here gives all that waits, or nothing if it is held.
    pub takes: BTreeMap<usize, usize>,
    /// By input, how many of the script's next items.
    pub feeds: BTreeMap<usize, usize>,
    /// Typed values, each with its input.
    pub values: Vec<(usize, Value)>,
    pub pulses: Vec<usize>,
    pub clock: Option<i64>,
}

impl Pick {
    pub fn taken(&self, world: &World, restrictions: &Restrictions, member: usize, channel: usize) -> usize {
        let waiting = world.processes[member].inbox[channel].pending.len();
        self.takes
            .get(&channel)
            .copied()
            .unwrap_or(if waiting > 0 && restrictions.holds(world, member, channel) { 0 } else { waiting })
            .min(waiting)
    }

    pub fn step(&self, world: &World, restrictions: &Restrictions, member: usize, pace: Pace) -> Step {
        let graph = &world.graph;
        let counts = (0..world.processes[member].inbox.len())
            .map(|channel| (channel, self.taken(world, restrictions, member, channel)));
        let takes =
            counts.filter(|(_, count)| *count > 0).map(|(channel, count)| Clause::take(graph, member, channel, count));
        let feeds = self
            .feeds
            .iter()
            .filter(|(_, count)| **count > 0)
            .map(|(input, count)| Clause::Feed { input: graph.inputs[*input].name.clone(), count: *count });
        let pulses = self.pulses.iter().map(|timer| Clause::Fire(graph.timers[*timer].name.clone()));
        let values = self
            .values
            .iter()
            .map(|(input, value)| Clause::FeedValue { input: graph.inputs[*input].name.clone(), value: value.clone() });
        Step {
            clauses: takes.chain(feeds).chain(values).chain(pulses).chain(self.clock.map(Clause::Time)).collect(),
            ..Step::bare(graph, member, pace)
        }
    }
}
