//! The right view: the global state as nodes by members, read from the lock-step machine alone.

use crate::{Change, Detail, Moment};
use lockstep_engine::ops::Op;
use lockstep_engine::{Machine, Name, NodeId, Pace, Queue};
use serde::Serialize;

/// One location's part of the table. A node has no entry at another location's members.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Section {
    pub location: Name,
    pub members: Vec<Column>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Column {
    pub member: Name,
    pub pace: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Row {
    pub name: Name,
    pub node: NodeId,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Entry {
    /// What the wire carried in the last step.
    pub wire: Option<String>,
    /// The node's cell, or for a hop its queues by sender.
    pub cell: Option<Change>,
}

#[derive(PartialEq)]
struct Queues<'a>(&'a [Queue]);

impl std::fmt::Display for Queues<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0
            .iter()
            .enumerate()
            .try_for_each(|(sender, queue)| write!(out, "{}{:?}", if sender == 0 { "" } else { " " }, queue.pending))
    }
}

impl Moment {
    fn machines(&self) -> (&Machine, Option<&Machine>) {
        (
            self.now.machine.as_ref().expect("a moment has both evaluators"),
            self.before.as_ref().and_then(|before| before.machine.as_ref()),
        )
    }

    /// Whether the last step changed a node's cell, or put something on its wire, at any member.
    pub fn is_lively(&self, id: NodeId) -> bool {
        let ((machine, before), node) = (self.machines(), &self.now.graph.nodes[id]);
        before.is_some_and(|before| match node.op {
            Op::Hop(hop) => machine.channels[hop] != before.channels[hop],
            _ => {
                machine.cells[id] != before.cells[id]
                    || machine.wires[id].iter().zip(&before.wires[id]).any(|(now, before)| {
                        !now.items.is_empty() && (!node.kind.is_standing() || (now != before && !before.is_empty()))
                    })
            }
        })
    }

    /// The rows of some of a location's nodes, for at most `columns` members.
    pub fn section(&self, location: usize, nodes: &[NodeId], columns: usize, detail: Detail) -> Section {
        let ((machine, before), graph) = (self.machines(), &self.now.graph);
        let members = || graph.members_of(location).take(columns);
        let entry = |id: NodeId, (me, member): (usize, usize)| {
            let node = &graph.nodes[id];
            let cell = match node.op {
                Op::Hop(hop) => Some(detail.change(
                    &Queues(&machine.channels[hop][me]),
                    before.map(|before| Queues(&before.channels[hop][me])).as_ref(),
                )),
                _ => node
                    .has_cell()
                    .then(|| detail.change(&machine.cells[id][me], before.map(|before| &before.cells[id][me]))),
            };
            let wire = machine.wires[id][me].value(node.kind.shape).filter(|_| machine.paces[member] != Pace::Idle);
            Entry { wire: wire.map(|value| detail.print(&value)), cell }
        };
        let row = |id: &NodeId| Row {
            name: graph.nodes[*id].label.clone(),
            node: *id,
            entries: members().enumerate().map(|member| entry(*id, member)).collect(),
        };
        Section {
            location: graph.locations[location].name.clone(),
            members: members()
                .map(|member| Column { member: graph.members[member].name.clone(), pace: machine.paces[member].name() })
                .collect(),
            rows: nodes.iter().map(row).collect(),
        }
    }
}
