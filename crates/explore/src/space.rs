//! The state space in tables. A slot is a member's local state with one column's queues, and a state is a row of slots.

use crate::choice::Style;
use crate::columns::Columns;
use crate::foresight::Foresight;
use crate::locals::{ENTRY_BYTES, Effect, Letter, Locals, Stimulus};
use crate::{Ending, Map, Options, Table, Variety};
use lockstep_engine::World;
use std::collections::BTreeMap;
use std::ops::Range;

const MAX_MOVES: usize = 1_000_000;
/// A column with this many slots, and this many for each local state, would be cheaper as two.
const CROWD: usize = 3000;
const CROWD_PER_LOCAL: usize = 16;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Slot {
    column: u32,
    local: u32,
    waiting: Box<[Letter]>,
}

/// What a step does to another column: it queues letters, and tells its own member's columns of a new local state.
#[derive(Default, PartialEq, Eq, Hash)]
struct Contents {
    local: Option<u32>,
    letters: Vec<Letter>,
}

/// One step from a slot. Steps that lead to the same state are one edge, and those that change nothing are none.
#[derive(Clone)]
pub struct Edge {
    pub slot: u32,
    pub stimulus: u32,
    parcels: Range<u32>,
    /// It uses up an item or a pulse, so it lies on no cycle.
    pub is_irreversible: bool,
}

/// What the search needs to know of a slot.
#[derive(Clone, Default)]
pub struct Facts {
    pub is_known: bool,
    edges: Range<u32>,
    pub failing: Option<u32>,
    pub view: u32,
    pub is_at_rest: bool,
    pub changes_view: bool,
    /// The members, by bit, whose messages could give it a step that it does not have now.
    pub waits_for: u64,
    /// Letters, folded into bits: those that could give it such a step, and those that it might still send.
    pub awaits: u128,
    pub may_send: u128,
}

pub struct Space {
    pub locals: Locals,
    pub styles: Vec<Style>,
    pub columns: Columns,
    foresight: Option<Foresight>,
    slots: Table<Slot>,
    facts: Vec<Facts>,
    edges: Vec<Edge>,
    pub stimuli: Table<Stimulus>,
    /// Columns, each with the id of all that an edge does to it.
    parcels: Vec<(u32, u32)>,
    contents: Table<Contents>,
    /// From a slot and a parcel's contents to the slot that has taken them in.
    arrivals: Map<u64, u32>,
    bytes: usize,
}

fn arrival_key(slot: u32, contents: u32) -> u64 {
    u64::from(slot) << 32 | u64::from(contents)
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Space {
    /// The space around a world, and that world's row. `spread` is the number of columns wanted, by location.
    pub fn new(world: &mut World, watched: &[usize], options: &Options, spread: &[usize]) -> (Self, Vec<u32>) {
        let (mut locals, styles) =
            (Locals::new(&world.graph, watched), Style::all(&world.graph, options.moves, options.reduce));
        let root = locals.capture(world);
        let foresight = options.reduce.then(|| Foresight::new(&mut locals, &styles, &root)).flatten();
        if foresight.is_none() {
            // A failed analysis leaves states that no run reaches, which would mislead the account of what varies.
            locals = Locals::new(&world.graph, watched);
        }
        let (slots, stimuli, contents, arrivals) = Default::default();
        let mut space = Self {
            columns: Columns::new(&world.graph, &styles, spread),
            locals,
            styles,
            foresight,
            slots,
            facts: Vec::new(),
            edges: Vec::new(),
            stimuli,
            parcels: Vec::new(),
            contents,
            arrivals,
            bytes: 0,
        };
        let row = space.row_of(world);
        (space, row)
    }

    pub fn row_of(&mut self, world: &mut World) -> Vec<u32> {
        let (captured, width) = (self.locals.capture(world), self.columns.len() as u32);
        let slot = |column: u32| {
            let member = self.columns.owner(column as usize);
            let (local, waiting) = &captured[member];
            let held = waiting.iter().filter(|letter| self.columns.holding(&world.graph, member, letter.0) == column);
            self.slot_id(column, *local, held.copied().collect())
        };
        (0..width).map(slot).collect()
    }

    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// The locations at which most slots differ only in their queues.
    pub fn crowded_locations(&self) -> Table<usize> {
        let mut tallies = vec![(0, Table::default()); self.columns.len()];
        for slot in &self.slots {
            let (slots, locals) = &mut tallies[slot.column as usize];
            *slots += 1;
            locals.insert(slot.local);
        }
        let crowded = tallies
            .iter()
            .enumerate()
            .filter(|(_, (slots, locals))| *slots > CROWD.max(CROWD_PER_LOCAL * locals.len()));
        crowded.map(|(column, _)| self.locals.graph.members[self.columns.owner(column)].location).collect()
    }

    pub fn bytes(&self) -> usize {
        let tables = self.facts.capacity() * size_of::<Facts>()
            + self.edges.capacity() * size_of::<Edge>()
            + self.parcels.capacity() * 8;
        self.bytes + self.locals.bytes + tables + self.arrivals.allocation_size()
    }

    #[inline]
    pub fn facts(&self, slot: u32) -> &Facts {
        &self.facts[slot as usize]
    }

    #[inline]
    pub fn edges(&self, slot: u32) -> &[Edge] {
        &self.edges[widen(&self.facts(slot).edges)]
    }

    /// Turns a copy of a state into its successor. It fails if an arrival has not been worked out yet.
    #[inline]
    pub fn follow(&self, row: &mut [u32], column: usize, edge: &Edge) -> Option<()> {
        row[column] = edge.slot;
        for &(receiver, contents) in &self.parcels[widen(&edge.parcels)] {
            let slot = &mut row[receiver as usize];
            *slot = *self.arrivals.get(&arrival_key(*slot, contents))?;
        }
        Some(())
    }

    /// Works out all that following a state's edges needs. `check` is asked between steps whether to go on.
    pub fn prepare(&mut self, row: &[u32], check: &mut dyn FnMut(&Self) -> Result<(), Ending>) -> Result<(), Ending> {
        for &slot in row {
            if !self.facts(slot).is_known {
                self.facts[slot as usize] = self.study(slot, check)?;
            }
            for edge in widen(&self.facts(slot).edges) {
                for parcel in widen(&self.edges[edge].parcels) {
                    let (receiver, contents) = self.parcels[parcel];
                    let key = arrival_key(row[receiver as usize], contents);
                    if !self.arrivals.contains_key(&key) {
                        let old = &self.slots[row[receiver as usize] as usize];
                        let Contents { local, letters } = &self.contents[contents as usize];
                        let slot =
                            self.slot_id(receiver, local.unwrap_or(old.local), [&old.waiting[..], letters].concat());
                        self.arrivals.insert(key, slot);
                        check(self)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Letters that the member will ignore for ever are left out.
    fn slot_id(&mut self, column: u32, local: u32, mut letters: Vec<Letter>) -> u32 {
        if let Some(foresight) = &self.foresight {
            let (local, member) = (self.locals.without_histories(local), self.columns.owner(column as usize));
            letters.retain(|letter| !foresight.is_ignored(local, member as u32, *letter));
        }
        letters.sort_by_key(|(channel, _)| *channel);
        let size = ENTRY_BYTES + size_of_val(&letters[..]);
        let (id, is_new) = self.slots.insert_full(Slot { column, local, waiting: letters.into() });
        if is_new {
            self.bytes += size;
            self.facts.push(Facts::default());
        }
        id as u32
    }

    fn study(&mut self, slot: u32, check: &mut dyn FnMut(&Self) -> Result<(), Ending>) -> Result<Facts, Ending> {
        let Slot { column, local, waiting } = self.slots[slot as usize].clone();
        let (member, view) = (self.locals.local(local).member, self.locals.local(local).view);
        let stimuli = self.styles[member]
            .stimuli(&self.locals.graph, self.locals.local(local), &waiting, MAX_MOVES)
            .ok_or(Ending::MoveLimit)?;
        let mut facts = Facts {
            is_known: true,
            view,
            is_at_rest: waiting.is_empty() && self.locals.is_at_rest(local),
            ..self.reach(column, local, &waiting)
        };
        let (first_edge, mut seen) = (self.edges.len() as u32, Table::from_iter([(slot, Vec::new())]));
        // Steps that take no message belong to the member's first column.
        for stimulus in stimuli.into_iter().filter(|step| column as usize == member || !step.delivered.is_empty()) {
            check(self)?;
            let Some(effect) = self.locals.step(local, &stimulus) else {
                facts.failing.get_or_insert_with(|| self.stimuli.insert_full(stimulus).0 as u32);
                continue;
            };
            let mut taken = stimulus.delivered.iter().peekable();
            let mut letters: Vec<_> =
                waiting.iter().filter(|letter| taken.next_if_eq(letter).is_none()).copied().collect();
            let mut changes = self.changes(column, local, &effect);
            letters.extend(changes.remove(&column).unwrap_or_default().letters);
            let parcels: Vec<_> =
                changes.into_iter().map(|(to, contents)| (to, self.contents.insert_full(contents).0 as u32)).collect();
            let next = self.slot_id(column, effect.local, letters);
            if seen.insert((next, parcels.clone())) {
                facts.changes_view |= self.locals.local(effect.local).view != view;
                let (first_parcel, is_irreversible) =
                    (self.parcels.len() as u32, !stimulus.feeds.is_empty() || !stimulus.pulses.is_empty());
                self.parcels.extend(parcels);
                let (stimulus, is_new) = self.stimuli.insert_full(stimulus);
                self.bytes += usize::from(is_new) * 2 * ENTRY_BYTES;
                self.edges.push(Edge {
                    slot: next,
                    stimulus: stimulus as u32,
                    parcels: first_parcel..self.parcels.len() as u32,
                    is_irreversible,
                });
            }
        }
        Ok(Facts { edges: first_edge..self.edges.len() as u32, ..facts })
    }

    /// By column, what a step from this local state does besides taking letters.
    fn changes(&self, column: u32, local: u32, effect: &Effect) -> BTreeMap<u32, Contents> {
        let mut changes = BTreeMap::<_, Contents>::new();
        for kin in self.columns.kin(column as usize).iter().filter(|_| effect.local != local) {
            changes.entry(*kin).or_default().local = Some(effect.local);
        }
        for &(receiver, letter) in &effect.sends {
            let holder = self.columns.holding(&self.locals.graph, receiver as usize, letter.0);
            changes.entry(holder).or_default().letters.push(letter);
        }
        changes
    }

    /// Whose messages could give a column new steps. Behind a queue's head, one matters only if steps take prefixes.
    fn reach(&mut self, column: u32, local: u32, waiting: &[Letter]) -> Facts {
        let local = if self.foresight.is_some() { self.locals.without_histories(local) } else { local };
        let (graph, member) = (&self.locals.graph, self.locals.local(local).member);
        let is_open = |channel: u32| {
            let is_empty = waiting.binary_search_by_key(&channel, |letter| letter.0).is_err();
            self.columns.holding(graph, member, channel) == column
                && (is_empty || self.styles[member] == Style::Product)
        };
        let senders = |open: &mut dyn Iterator<Item = u32>| {
            open.fold(0, |bits, channel| bits | 1 << (graph.sender_on(member, channel as usize) % 64))
        };
        let Some(foresight) = &self.foresight else {
            let waits_for =
                senders(&mut (0..graph.program_of(member).channels.len() as u32).filter(|channel| is_open(*channel)));
            return Facts { waits_for, awaits: !0, may_send: !0, ..Facts::default() };
        };
        let bits =
            |letters: &mut dyn Iterator<Item = usize>| letters.fold(0, |bits, letter| bits | 1 << (letter % 128));
        // A queue's head may come to be ignored after a step of this member, but not before one.
        let awaited = || foresight.heeded(local).filter(|(_, channel)| is_open(*channel));
        Facts {
            waits_for: senders(&mut awaited().map(|(_, channel)| channel)),
            awaits: bits(&mut awaited().map(|(letter, _)| letter)),
            may_send: bits(&mut foresight.still_sendable(local)),
            ..Facts::default()
        }
    }

    /// The parts of the state that have had the most distinct values.
    pub fn variety(&self) -> Vec<Variety> {
        let graph = &self.locals.graph;
        let mut contents = vec![Table::<&[Letter]>::default(); graph.hops.len()];
        for Slot { local, waiting, .. } in &self.slots {
            let channels = &graph.program_of(self.locals.local(*local).member).channels;
            waiting
                .chunk_by(|a, b| a.0 == b.0)
                .for_each(|queue| _ = contents[channels[queue[0].0 as usize].hop].insert(queue));
        }
        let queues = graph
            .hops
            .iter()
            .zip(contents)
            .map(|(hop, seen)| Variety { what: format!("the queues of `{}`", hop.name), values: seen.len() + 1 });
        let mut all: Vec<_> =
            self.locals.variety().into_iter().chain(queues).filter(|variety| variety.values > 1).collect();
        all.sort_by_key(|variety| std::cmp::Reverse(variety.values));
        all.truncate(5);
        all
    }
}
