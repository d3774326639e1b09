//! Members' own states, interned, and their steps, each computed once and looked up ever after.

use crate::{Map, Table, Variety};
use lockstep_engine::ops::Outside;
use lockstep_engine::{Cell, Given, Graph, History, Pace, Value, Workspace, World};
use smallvec::SmallVec;
use std::hash::Hash;
use std::sync::Arc;

/// A channel of some member, and the id of a message.
pub type Letter = (u32, u32);

/// What a value's part, and an entry in a table, are taken to cost. Sharing makes most cheaper.
const PART_BYTES: usize = 24;
pub const ENTRY_BYTES: usize = 96;

/// All of one member's state except its queues.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Local {
    pub member: usize,
    cells: Box<[u32]>,
    /// What is left of each of its scripts, and of each of its timers' budgets.
    pub scripts: SmallVec<[usize; 2]>,
    pub budgets: SmallVec<[usize; 2]>,
    clock: i64,
    /// The id of the list of its watched outputs' histories.
    pub view: u32,
}

/// All that a member is given in one step. Inputs and timers go by their place in its program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stimulus {
    pub pace: Pace,
    pub delivered: SmallVec<[Letter; 2]>,
    pub feeds: SmallVec<[(u32, u32); 1]>,
    pub pulses: SmallVec<[u32; 2]>,
}

pub struct Effect {
    pub local: u32,
    /// Receivers in order, each with a letter. A channel's letters are in the order of sending.
    pub sends: Box<[(u32, Letter)]>,
}

pub struct Locals {
    pub graph: Arc<Graph>,
    /// By location, the outputs whose histories are part of the state.
    watched: Vec<Vec<usize>>,
    cells: Table<Cell>,
    values: Table<Value>,
    locals: Table<Local>,
    /// A step that fails has no effect.
    steps: Map<(u32, Stimulus), Option<Arc<Effect>>>,
    forgetful: Map<u32, u32>,
    workspace: Workspace,
    pub bytes: usize,
    pub operations: usize,
}

fn intern<T: Hash + Eq>(table: &mut Table<T>, bytes: &mut usize, parts: usize, item: T) -> u32 {
    let (id, is_new) = table.insert_full(item);
    *bytes += usize::from(is_new) * (2 * size_of::<T>() + ENTRY_BYTES + parts * PART_BYTES);
    id as u32
}

impl Locals {
    pub fn new(graph: &Arc<Graph>, watched: &[usize]) -> Self {
        let own = |outputs: &[usize]| outputs.iter().copied().filter(|output| watched.contains(output)).collect();
        Self {
            graph: graph.clone(),
            watched: graph.programs.iter().map(|program| own(&program.outputs)).collect(),
            cells: Table::default(),
            values: Table::default(),
            locals: Table::default(),
            steps: Map::default(),
            forgetful: Map::default(),
            workspace: Workspace::default(),
            bytes: 0,
            operations: 0,
        }
    }

    pub fn local(&self, id: u32) -> &Local {
        &self.locals[id as usize]
    }

    pub fn value(&self, id: u32) -> &Value {
        &self.values[id as usize]
    }

    pub fn steps_computed(&self) -> usize {
        self.steps.len()
    }

    fn value_id(&mut self, value: Value) -> u32 {
        intern(&mut self.values, &mut self.bytes, value.parts(), value)
    }

    fn cell_id(&mut self, cell: Cell) -> u32 {
        intern(&mut self.cells, &mut self.bytes, cell.parts(), cell)
    }

    fn local_id(&mut self, local: Local) -> u32 {
        intern(&mut self.locals, &mut self.bytes, local.cells.len() / 4, local)
    }

    /// Each member's local state in a world, and the letters that wait for it.
    pub fn capture(&mut self, world: &mut World) -> Vec<(u32, Vec<Letter>)> {
        let graph = self.graph.clone();
        let capture = |member: usize| {
            let (program, me) = (graph.program_of(member), graph.members[member].index);
            let view = Value::list(
                self.watched[graph.members[member].location].iter().map(|output| world.history_at(*output, member)),
            );
            let (process, director) = (&world.processes[member], &world.director);
            let local = Local {
                member,
                cells: process.cells.iter().map(|cell| self.cell_id(cell.clone())).collect(),
                scripts: program.inputs.iter().map(|input| director.script_left(&graph, *input, me).len()).collect(),
                budgets: program.timers.iter().map(|timer| director.budget_left(&graph, *timer, me)).collect(),
                clock: if program.reads_clock { director.schedule.clock(member) } else { 0 },
                view: self.value_id(view),
            };
            let waiting = process
                .inbox
                .iter()
                .zip(0..)
                .flat_map(|(queue, channel)| queue.pending.iter().map(move |message| (channel, message)));
            (
                self.local_id(local),
                waiting.map(|(channel, message)| (channel, self.value_id(message.clone()))).collect(),
            )
        };
        (0..graph.members.len()).map(capture).collect()
    }

    /// An output's history, given each member's view.
    pub fn history(&self, output: usize, views: &[u32]) -> Value {
        let location = self.graph.nodes[self.graph.outputs[output].node].location;
        let place = self.watched[location].partition_point(|watched| *watched < output);
        self.graph.gather(output, |member| self.value(views[member]).as_list().unwrap_or_default()[place].clone())
    }

    /// The same local state, had its streams and slots carried nothing yet. No step reads these histories.
    pub fn without_histories(&mut self, id: u32) -> u32 {
        if let Some(known) = self.forgetful.get(&id) {
            return *known;
        }
        let (graph, local) = (&self.graph, self.local(id).clone());
        let histories = self.value(local.view).as_list().unwrap_or_default();
        let kept = self.watched[graph.members[local.member].location].iter().zip(histories).map(|(output, history)| {
            if graph.nodes[graph.outputs[*output].node].kind.is_standing() { history.clone() } else { Value::list([]) }
        });
        let view = self.value_id(Value::list(kept));
        let forgetful = self.local_id(Local { view, ..local });
        self.forgetful.insert(id, forgetful);
        forgetful
    }

    pub fn step(&mut self, local: u32, stimulus: &Stimulus) -> Option<Arc<Effect>> {
        let key = (local, stimulus.clone());
        if let Some(known) = self.steps.get(&key) {
            return known.clone();
        }
        let effect = self.compute(local, stimulus).map(Arc::new);
        self.operations += self.workspace.eval.budget.operations_spent() + self.local(local).cells.len();
        self.bytes += 3 * size_of_val(&key)
            + ENTRY_BYTES
            + 8 * stimulus.delivered.len()
            + effect.as_ref().map_or(0, |effect| size_of_val(&*effect.sends));
        self.steps.insert(key, effect.clone());
        effect
    }

    /// Whether a bare tick leaves it as it is, and its scripts are used up.
    pub fn is_at_rest(&mut self, local: u32) -> bool {
        self.local(local).scripts.iter().all(|left| *left == 0)
            && self
                .step(local, &Stimulus { pace: Pace::Tick, ..Stimulus::default() })
                .is_some_and(|effect| effect.local == local && effect.sends.is_empty())
    }

    fn compute(&mut self, local: u32, stimulus: &Stimulus) -> Option<Effect> {
        let (graph, mut local) = (self.graph.clone(), self.local(local).clone());
        let (program, me) = (graph.program_of(local.member), graph.members[local.member].index);
        let mut feeds = Vec::new();
        for &(place, count) in &stimulus.feeds {
            let (input, left) = (program.inputs[place as usize], &mut local.scripts[place as usize]);
            let script = graph.inputs[input].script.items_at(me);
            feeds.extend(script[script.len() - *left..][..count as usize].iter().map(|item| (input, item.clone())));
            *left -= count as usize;
        }
        stimulus.pulses.iter().for_each(|place| local.budgets[*place as usize] -= 1);
        let pulses: Vec<_> = stimulus.pulses.iter().map(|place| program.timers[*place as usize]).collect();
        local.clock = local.clock.saturating_add(if program.reads_clock { pulses.len() as i64 } else { 0 });
        let delivered: Vec<_> = stimulus
            .delivered
            .iter()
            .map(|(channel, message)| (*channel as usize, self.value(*message).clone()))
            .collect();
        let outside = Outside { pace: stimulus.pace, feeds: &feeds, pulses: &pulses, clock: local.clock };
        let mut cells: Vec<_> = local.cells.iter().map(|id| self.cells[*id as usize].clone()).collect();
        let given = Given { outside, delivered: &delivered, is_quiet: false };
        program.run(&graph, local.member, &mut cells, &given, &mut self.workspace, None).ok()?;

        for (id, cell) in local.cells.iter_mut().zip(cells) {
            if cell != self.cells[*id as usize] {
                *id = self.cell_id(cell);
            }
        }
        let earlier = self.value(local.view).as_list().unwrap_or_default();
        let histories =
            self.watched[graph.members[local.member].location].iter().zip(earlier).map(|(output, earlier)| {
                let id = graph.outputs[*output].node;
                let (node, increment) = (&graph.nodes[id], &self.workspace.wires[graph.position(id)]);
                let mut history = History::resume(earlier.clone());
                history.record(node, increment);
                if node.kind.is_standing() { increment.items[0].clone() } else { history.value(node) }
            });
        local.view = self.value_id(Value::list(histories));
        let sent = std::mem::take(&mut self.workspace.sends).into_iter();
        let mut sends: Box<_> = sent
            .map(|sent| (sent.receiver as u32, (graph.channel(sent.hop, me) as u32, self.value_id(sent.value))))
            .collect();
        sends.sort_by_key(|(receiver, (channel, _))| (*receiver, *channel));
        Some(Effect { local: self.local_id(local), sends })
    }

    /// How many distinct values each cell, clock and watched output has had.
    pub fn variety(&self) -> Vec<Variety> {
        let graph = &self.graph;
        let mut varieties = Vec::new();
        for (location, program) in graph.programs.iter().enumerate() {
            let locals: Vec<_> =
                self.locals.iter().filter(|local| graph.members[local.member].location == location).collect();
            let mut count = |what: String, part: &dyn Fn(&Local) -> Value| {
                let values = locals.iter().map(|local| part(local)).collect::<Table<_>>().len();
                varieties.push(Variety { what: format!("{what} at {}", graph.locations[location].name), values });
            };
            for (place, node) in
                program.nodes.iter().map(|id| &graph.nodes[*id]).enumerate().filter(|(_, node)| node.has_cell())
            {
                count(format!("the cell `{}`", node.label), &|local| Value::Int(local.cells[place].into()));
            }
            for (place, output) in self.watched[location].iter().enumerate() {
                count(format!("the output `{}`", graph.outputs[*output].name), &|local| {
                    self.value(local.view).as_list().unwrap_or_default()[place].clone()
                });
            }
            count("the clock".into(), &|local| Value::Int(local.clock));
        }
        varieties
    }
}
