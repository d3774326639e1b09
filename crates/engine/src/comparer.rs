//! Checks the one-step law at a cost that follows the steps, and not the size of the state.
//!
//! A small state is compared in full after every step. A large one is compared in full whenever the steps since have
//! cost as much as that does. In between, each step compares small values, new messages and new items in full, and
//! large values by their size. A difference that hides in a large value is thus found late, but found.

use crate::{Cell, Graph, Increment, Law, Machine, Pace, Process};
use lockstep_value::Value;
use std::collections::VecDeque;

/// The parts that each step may read besides what its own work pays for.
const PARTS_PER_STEP: usize = 512;
const SMALL: usize = 64;

#[derive(Clone, Default)]
pub(crate) struct Comparer {
    /// Earned since the last full comparison, and what that one cost.
    credit: usize,
    cost: usize,
}

impl Comparer {
    pub fn after_step(&mut self, graph: &Graph, processes: &[Process], machine: &Machine) -> Law {
        self.credit += PARTS_PER_STEP + machine.work;
        if self.credit < self.cost && processes.iter().all(|own| outlines_agree(graph, own, processes, machine)) {
            Law::default()
        } else {
            self.in_full(graph, processes, machine)
        }
    }

    pub fn is_behind(&self) -> bool {
        self.credit > 0
    }

    pub fn in_full(&mut self, graph: &Graph, processes: &[Process], machine: &Machine) -> Law {
        let law = Law::check(graph, processes, machine);
        let queued = processes.iter().flat_map(|process| &process.inbox).flat_map(|queue| &queue.pending);
        let values = processes.iter().flat_map(|process| &process.cells).flat_map(Cell::values).chain(queued);
        (self.credit, self.cost) = (0, if law.holds() { values.map(Value::parts).sum() } else { 0 });
        law
    }
}

fn alike(a: &Value, b: &Value) -> bool {
    a.parts() == b.parts() && (a.parts() > SMALL || a == b)
}

/// Queues change only at their ends.
fn ends_alike(a: &VecDeque<Value>, b: &VecDeque<Value>, newest: usize) -> bool {
    let heads = a.front().zip(b.front());
    a.len() == b.len() && a.iter().rev().zip(b.iter().rev()).take(newest).chain(heads).all(|(a, b)| alike(a, b))
}

fn outlines_agree(graph: &Graph, own: &Process, processes: &[Process], machine: &Machine) -> bool {
    let (member, program, me) = (own.member, graph.program_of(own.member), graph.members[own.member].index);
    let cells = own.cells.iter().zip(&program.nodes).all(|(cell, id)| {
        let global = &machine.cells[*id][me];
        alike(&cell.state, &global.state)
            && cell.queues.len() == global.queues.len()
            && cell.queues.iter().zip(&global.queues).all(|(a, b)| ends_alike(a, b, 1))
    });
    let queues = own.inbox.iter().zip(&program.channels).enumerate().all(|(index, (queue, channel))| {
        let (global, sender) = (&machine.channels[channel.hop][me][channel.sender], graph.sender_on(member, index));
        let sent = if machine.paces[sender] == Pace::Idle { 0 } else { processes[sender].last.sends.len() };
        queue.delivered == global.delivered && ends_alike(&queue.pending, &global.pending, sent)
    });
    let outputs = program.outputs.iter().map(|output| graph.outputs[*output].node).all(|id| {
        let (global, wire) = (&machine.wires[id][me], own.wire(graph, id));
        match (graph.nodes[id].kind.is_standing(), machine.paces[member]) {
            (true, Pace::Idle) => true,
            (true, _) => matches!((&global.items[..], &wire.items[..]), ([a], [b]) if alike(a, b)),
            (false, Pace::Idle) => *global == Increment::default(),
            (false, _) => global == wire,
        }
    });
    cells && queues && outputs && own.ticks == machine.ticks[member]
}
