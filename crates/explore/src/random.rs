//! One random step of a world, for playing in the page and for profiles.

use fastrand::Rng;
use lockstep_engine::{Clause, Name, Pace, Step, World};

/// What random steps leave alone. Both go by name, so that they outlive an edit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Restrictions {
    pub paused: Vec<Name>,
    /// Receivers, each with one of its channels.
    pub held: Vec<(Name, String)>,
}

impl Restrictions {
    pub fn holds(&self, world: &World, member: usize, channel: usize) -> bool {
        !self.held.is_empty()
            && self
                .held
                .contains(&(world.graph.members[member].name.clone(), world.graph.channel_name(member, channel)))
    }
}

/// A step that changes something, or `None` if no member that may run has one.
pub fn random_step(world: &World, restrictions: &Restrictions, rng: &mut Rng) -> Option<Step> {
    let graph = &world.graph;
    let mut members: Vec<_> =
        (0..graph.members.len()).filter(|member| !restrictions.paused.contains(&graph.members[*member].name)).collect();
    rng.shuffle(&mut members);
    members.into_iter().find_map(|member| {
        let (program, me, director) = (graph.program_of(member), graph.members[member].index, &world.director);
        let queues = world.processes[member]
            .inbox
            .iter()
            .enumerate()
            .filter(|(channel, queue)| !queue.pending.is_empty() && !restrictions.holds(world, member, *channel));
        let mut clauses: Vec<_> = queues
            .map(|(channel, queue)| Clause::take(graph, member, channel, rng.usize(1..=queue.pending.len())))
            .collect();
        let inputs = program.inputs.iter().filter(|input| !director.script_left(graph, **input, me).is_empty());
        clauses.extend(inputs.map(|input| Clause::Feed { input: graph.inputs[*input].name.clone(), count: 1 }));
        let timers = program.timers.iter().filter(|timer| director.budget_left(graph, **timer, me) > 0);
        clauses.extend(timers.map(|timer| Clause::Fire(graph.timers[*timer].name.clone())));
        if clauses.is_empty() {
            return world.is_restless(member, &[]).then(|| Step::bare(graph, member, Pace::Tick));
        }
        let (certain, mut index) = (rng.usize(..clauses.len()), 0..);
        clauses.retain(|_| index.next() == Some(certain) || rng.u8(..3) == 0);
        let may_stutter = clauses.iter().all(|clause| matches!(clause, Clause::Take { .. }));
        Some(Step {
            clauses,
            ..Step::bare(graph, member, if may_stutter && rng.u8(..4) == 0 { Pace::Stutter } else { Pace::Tick })
        })
    })
}
