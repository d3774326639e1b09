//! The whole state graph of a small space, for drawing.

use crate::choice::Choice;
use crate::space::Space;
use crate::{Ending, Moves, Options, Table};
use lockstep_engine::{Claim, Graph, Step, World};
use std::sync::Arc;

pub struct Atlas {
    pub states: Vec<Place>,
    pub edges: Vec<(usize, usize)>,
    rows: Table<Vec<u32>>,
    space: Space,
}

pub struct Place {
    /// The state before it on a shortest run, and the step from there.
    pub arrival: Option<(usize, Step)>,
    pub is_settled: bool,
    /// An `always` property is false here, or a `finally` one and the state is settled.
    pub is_bad: bool,
}

impl Atlas {
    pub const MAX_STATES: usize = 300;
    /// Bounds the time that giving up takes.
    const MAX_OPERATIONS: usize = 3_000_000;

    /// Gives nothing if the space is too large to draw.
    pub fn new(graph: &Arc<Graph>, moves: Moves) -> Option<Self> {
        let options = Options { moves, reduce: false, ..Options::default() };
        let one_column_each = vec![1; graph.locations.len()];
        let (mut space, root) =
            Space::new(&mut World::processes_only(graph).ok()?, &graph.judged_outputs(), &options, &one_column_each);
        let (mut rows, mut edges) = (Table::from_iter([root]), Vec::new());
        let mut states = vec![Place { arrival: None, is_settled: false, is_bad: false }];
        for at in 0.. {
            let Some(row) = rows.get_index(at).cloned() else { break };
            let is_costly =
                |space: &Space| space.locals.operations + 100 * space.locals.steps_computed() > Self::MAX_OPERATIONS;
            space.prepare(&row, &mut |space| if is_costly(space) { Err(Ending::TimeLimit) } else { Ok(()) }).ok()?;
            let views: Vec<_> = row.iter().map(|slot| space.facts(*slot).view).collect();
            let is_settled = row.iter().all(|slot| space.facts(*slot).is_at_rest);
            let mut tested = graph
                .properties
                .iter()
                .filter(|property| property.claim == Claim::Always || (property.claim == Claim::Finally && is_settled));
            states[at].is_bad =
                tested.any(|property| property.judge(|output| space.locals.history(output, &views)) != Ok(true));
            states[at].is_settled = is_settled;
            for (member, edge) in row
                .iter()
                .enumerate()
                .flat_map(|(member, slot)| space.edges(*slot).iter().map(move |edge| (member, edge)))
            {
                let mut next = row.clone();
                space.follow(&mut next, member, edge)?;
                let (to, is_new) = Some(rows.insert_full(next)).filter(|(to, _)| *to < Self::MAX_STATES)?;
                edges.push((at, to));
                if is_new {
                    let step = Choice::of(member, &space.stimuli[edge.stimulus as usize]).step(graph);
                    states.push(Place { arrival: Some((at, step)), is_settled: false, is_bad: false });
                }
            }
        }
        Some(Self { states, edges, rows, space })
    }

    /// Which state a world is in. Values that the user typed may have led it off the map.
    pub fn locate(&mut self, world: &mut World) -> Option<usize> {
        self.rows.get_index_of(&self.space.row_of(world))
    }

    pub fn run_to(&self, state: usize) -> Vec<Step> {
        let arrivals = std::iter::successors(self.states[state].arrival.as_ref(), |(before, _)| {
            self.states[*before].arrival.as_ref()
        });
        let mut steps: Vec<_> = arrivals.map(|(_, step)| step.clone()).collect();
        steps.reverse();
        steps
    }
}
