//! Members' own states, interned, and their steps, each computed once and looked up ever after.

use super::action::{budgets_left, offers, scripts_left};
use super::deeds::{Deeds, Log};
use super::ids::{CellId, Interner, ValueId};
use super::mailbox::Taken;
use super::{Action, ChannelId, Id, Letter, LocalId, Mailbox, Offer, Source, ViewId};
use crate::Map;
use lockstep_engine::ops::Outside;
use lockstep_engine::{Cell, Failure, Given, Graph, History, Pace, Value, Workspace, World};
use smallvec::SmallVec;
use std::hash::Hash;
use std::sync::Arc;

/// What a value's part, and an entry in a table, are taken to cost where no allocator tells.
const PART_BYTES: usize = 24;
pub const ENTRY_BYTES: usize = 96;

/// All of one member's state except its queues.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Local {
    pub member: usize,
    pub(super) cells: Box<[CellId]>,
    /// What is left of each of its scripts, and of each of its timers' budgets.
    scripts: SmallVec<[usize; 2]>,
    budgets: SmallVec<[usize; 2]>,
    pub(super) clock: i64,
    pub view: ViewId,
}

/// The history of each of a member's watched outputs.
type View = SmallVec<[ValueId; 4]>;

pub struct Effect {
    pub local: LocalId,
    /// Each letter with its receiver, by receiver and channel, and then in the order of sending.
    pub sends: Box<[(usize, Letter)]>,
    /// Whether an item had an address that is no member.
    pub has_dropped: bool,
}

type StepKey = (LocalId, Action, Taken);
pub type Stepped = Result<Arc<Effect>, Arc<Failure>>;

/// What some tables have cost so far.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub estimated_bytes: usize,
    pub operations: usize,
}

impl Usage {
    /// Stands for work of unknown cost, so that whoever checks it looks at the clock.
    pub const UNCOUNTED: Self = Self { estimated_bytes: 0, operations: usize::MAX };
}

pub struct Locals {
    pub graph: Arc<Graph>,
    /// By location, the outputs whose histories are part of the state.
    pub(super) watched: Vec<Vec<usize>>,
    cells: Interner<CellId, Cell>,
    values: Interner<ValueId, Value>,
    pub(super) views: Interner<ViewId, View>,
    pub(super) locals: Interner<LocalId, Local>,
    steps: Map<StepKey, Stepped>,
    log: Option<Log>,
    /// Of the steps that have only been supposed. They count once a run takes them.
    supposed: Map<StepKey, Deeds>,
    forgetful: Map<LocalId, LocalId>,
    workspace: Workspace,
    pub usage: Usage,
}

fn intern<I: Id, T: Hash + Eq>(table: &mut Interner<I, T>, usage: &mut Usage, parts: usize, item: T) -> I {
    let (id, is_new) = table.intern(item);
    usage.operations += parts / 16;
    if is_new {
        usage.estimated_bytes += 2 * size_of::<T>() + ENTRY_BYTES + parts * PART_BYTES;
    }
    id
}

impl Locals {
    pub fn new(graph: &Arc<Graph>, watched: &[usize]) -> Self {
        let own = |outputs: &[usize]| outputs.iter().copied().filter(|output| watched.contains(output)).collect();
        Self {
            graph: graph.clone(),
            watched: graph.programs.iter().map(|program| own(&program.outputs)).collect(),
            cells: Interner::default(),
            values: Interner::default(),
            views: Interner::default(),
            locals: Interner::default(),
            steps: Map::default(),
            log: None,
            supposed: Map::default(),
            forgetful: Map::default(),
            workspace: Workspace::default(),
            usage: Usage::default(),
        }
    }

    pub fn writing_to(mut self, log: &Log) -> Self {
        self.workspace.eval.keep_trail();
        Self { log: Some(log.clone()), ..self }
    }

    pub fn local(&self, id: LocalId) -> &Local {
        &self.locals[id]
    }

    pub fn steps_computed(&self) -> usize {
        self.steps.len()
    }

    fn value_id(&mut self, value: Value) -> ValueId {
        intern(&mut self.values, &mut self.usage, value.parts(), value)
    }

    fn cell_id(&mut self, cell: Cell) -> CellId {
        intern(&mut self.cells, &mut self.usage, cell.parts(), cell)
    }

    fn view_id(&mut self, view: View) -> ViewId {
        intern(&mut self.views, &mut self.usage, 0, view)
    }

    fn local_id(&mut self, local: Local) -> LocalId {
        intern(&mut self.locals, &mut self.usage, local.cells.len() / 4, local)
    }

    /// A member's local state in a world, and the letters that wait for it.
    pub fn capture(&mut self, world: &mut World, member: usize) -> (LocalId, Mailbox) {
        let graph = self.graph.clone();
        let watched = self.watched[graph.members[member].location].clone();
        let view = watched.into_iter().map(|output| self.value_id(world.history_at(output, member))).collect();
        let local = Local {
            member,
            cells: world.processes[member].cells.iter().map(|cell| self.cell_id(cell.clone())).collect(),
            scripts: scripts_left(world, member).collect(),
            budgets: budgets_left(world, member).collect(),
            clock: if graph.program_of(member).reads_clock { world.director.schedule.clock(member) } else { 0 },
            view: self.view_id(view),
        };
        if let Some(log) = &self.log {
            // The code that gave the singletons their present values has run too.
            let cells = &mut world.processes[member].cells.clone();
            let _ = graph.program_of(member).run(&graph, member, cells, &Given::default(), &mut self.workspace, None);
            log.note_code(self.workspace.eval.take_trail());
        }
        let mut mailbox = Mailbox::default();
        for (channel, queue) in world.processes[member].inbox.iter().enumerate() {
            for message in &queue.pending {
                mailbox.post(Letter { channel: ChannelId::new(channel), message: self.value_id(message.clone()) });
            }
        }
        (self.local_id(local), mailbox)
    }

    /// An output's history, given each member's view.
    pub fn history(&self, output: usize, views: &[ViewId]) -> Value {
        let location = self.graph.nodes[self.graph.outputs[output].node].location;
        let position = self.watched[location].partition_point(|watched| *watched < output);
        self.graph.gather(output, |member| self.values[self.views[views[member]][position]].clone())
    }

    /// The same local state, had its streams and tick wires carried nothing yet. No step reads these histories.
    pub fn without_histories(&mut self, id: LocalId) -> LocalId {
        if let Some(known) = self.forgetful.get(&id) {
            return *known;
        }
        let (local, empty) = (self.local(id).clone(), self.value_id(Value::list([])));
        let (graph, mut view) = (&self.graph, self.views[local.view].clone());
        for (output, history) in self.watched[graph.members[local.member].location].iter().zip(&mut view) {
            if !graph.nodes[graph.outputs[*output].node].kind.is_standing() {
                *history = empty;
            }
        }
        let view = self.view_id(view);
        let forgetful = self.local_id(Local { view, ..local });
        self.forgetful.insert(id, forgetful);
        forgetful
    }

    pub fn offers<'a>(&'a self, local: LocalId, mailbox: &'a Mailbox) -> impl Iterator<Item = Offer> + 'a {
        let Local { member, scripts, budgets, .. } = self.local(local);
        offers(&self.graph, *member, mailbox.queues(), scripts.iter().copied(), budgets.iter().copied())
    }

    /// Whether a member is given nothing more unless a timer fires, and a bare tick leaves it as it is.
    /// A state is settled when all its members are at rest.
    pub fn is_at_rest(&mut self, local: LocalId, mailbox: &Mailbox) -> bool {
        let bare_tick = Action::bare(self.local(local).member, Pace::Tick);
        mailbox.is_empty()
            && self.local(local).scripts.iter().all(|left| *left == 0)
            && self.step(local, &bare_tick, Taken::new()).is_ok_and(|after| after.is_none_from(local))
    }

    /// What an enabled action does with the messages that it has taken.
    pub fn step(&mut self, local: LocalId, action: &Action, taken: Taken) -> Stepped {
        let key = (local, action.clone(), taken);
        let (effect, deeds) = self.look_up(&key);
        if let Some((log, deeds)) = self.log.as_ref().zip(deeds.or_else(|| self.supposed.remove(&key))) {
            log.note(deeds);
        }
        effect
    }

    /// The same, of a step that perhaps no run takes.
    pub fn suppose(&mut self, local: LocalId, action: &Action, taken: Taken) -> Stepped {
        let key = (local, action.clone(), taken);
        let (effect, deeds) = self.look_up(&key);
        if let Some((log, deeds)) = self.log.as_ref().zip(deeds) {
            // An ignored message may be left out of the search, and the code that ignores it must not seem dead.
            if effect.as_ref().is_ok_and(|effect| effect.is_none_from(local)) {
                log.note_code(deeds.code.clone());
            }
            self.supposed.insert(key, deeds);
        }
        effect
    }

    /// It has deeds only the first time.
    fn look_up(&mut self, key: &StepKey) -> (Stepped, Option<Deeds>) {
        if let Some(known) = self.steps.get(key) {
            return (known.clone(), None);
        }
        let (local, mut deeds) = (key.0, None);
        let effect = self.compute(key, &mut deeds).map(Arc::new).map_err(Arc::new);
        let (budget, sent) =
            (&self.workspace.eval.budget, effect.as_ref().map_or(0, |after| size_of_val(&*after.sends)));
        self.usage.operations += 1 + budget.operations_spent() + budget.bytes_spent() / 256;
        self.usage.operations += self.local(local).cells.len();
        self.usage.estimated_bytes += 3 * size_of_val(key) + ENTRY_BYTES + size_of_val(&key.2[..]) + sent;
        self.steps.insert(key.clone(), effect.clone());
        (effect, deeds)
    }

    fn compute(&mut self, (local, action, taken): &StepKey, deeds: &mut Option<Deeds>) -> Result<Effect, Failure> {
        let (graph, mut local) = (self.graph.clone(), self.local(*local).clone());
        let (program, me) = (graph.program_of(local.member), graph.members[local.member].index);
        let (mut delivered, mut feeds, mut pulses) = (Vec::new(), Vec::new(), Vec::new());
        for (source, count) in action.uses() {
            match source {
                Source::Queue(channel) => {
                    let messages = &taken[delivered.len()..][..count];
                    delivered.extend(messages.iter().map(|message| (channel.index(), self.values[*message].clone())));
                }
                Source::Input(at) => {
                    let (input, left) = (program.inputs[at as usize], &mut local.scripts[at as usize]);
                    let script = graph.inputs[input].script.items_at(me);
                    feeds.extend(script[script.len() - *left..][..count].iter().map(|item| (input, item.clone())));
                    *left -= count;
                }
                Source::Timer(at) => {
                    pulses.push(program.timers[at as usize]);
                    local.budgets[at as usize] -= 1;
                    local.clock = local.clock.saturating_add(program.reads_clock.into());
                }
            }
        }
        let outside = Outside { pace: action.pace, feeds: &feeds, pulses: &pulses, clock: local.clock };
        let given = Given { outside, delivered: &delivered, is_quiet: false };
        let mut cells: Vec<_> = local.cells.iter().map(|id| self.cells[*id].clone()).collect();
        let ran = program.run(&graph, local.member, &mut cells, &given, &mut self.workspace, None);
        let state_of = |node| self.cells[local.cells[graph.position(node)]].state.clone();
        *deeds = self.log.as_ref().map(|log| log.deeds(local.member, &mut self.workspace, state_of));
        ran?;

        for (id, cell) in local.cells.iter_mut().zip(cells) {
            if cell != self.cells[*id] {
                *id = self.cell_id(cell);
            }
        }
        local.view = self.view_after_step(local.member, local.view);
        let mut sends: Box<_> = std::mem::take(&mut self.workspace.sends)
            .into_iter()
            .map(|sent| {
                let channel = ChannelId::new(graph.channel(sent.hop, me));
                (sent.receiver, Letter { channel, message: self.value_id(sent.value) })
            })
            .collect();
        sends.sort_by_key(|(receiver, letter)| (*receiver, letter.channel));
        Ok(Effect { local: self.local_id(local), sends, has_dropped: !self.workspace.dropped.is_empty() })
    }

    /// Adds what the workspace's wires carried to a member's histories.
    fn view_after_step(&mut self, member: usize, before: ViewId) -> ViewId {
        let (graph, mut view) = (self.graph.clone(), self.views[before].clone());
        for (position, id) in view.iter_mut().enumerate() {
            let output = &graph.outputs[self.watched[graph.members[member].location][position]];
            let (node, increment) = (&graph.nodes[output.node], &self.workspace.wires[graph.position(output.node)]);
            let history = if node.kind.is_standing() {
                increment.items[0].clone()
            } else {
                let mut history = History::resume(self.values[*id].clone());
                history.record(node, increment);
                history.value(node)
            };
            if history != self.values[*id] {
                *id = self.value_id(history);
            }
        }
        if view == self.views[before] { before } else { self.view_id(view) }
    }
}

impl Effect {
    /// Whether a step from this local state changed nothing and sent nothing.
    pub fn is_none_from(&self, local: LocalId) -> bool {
        self.local == local && self.sends.is_empty()
    }
}
