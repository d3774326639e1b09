//! The state space in tables. A fragment is a member's local state with one column's queues, and a state is a row of
//! fragments. Once a row has been prepared, its successors are found by look-ups alone, which threads can share.

use super::ids::{ActionId, Interner, ParcelId};
use super::locals::{ENTRY_BYTES, Effect};
use super::{Action, Columns, FragmentId, Granularity, Id, Letter, LocalId, Locals, Mailbox, State, Usage, ViewId};
use crate::{Map, Table, Termination};
use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

const MAX_ACTIONS: usize = 1_000_000;

/// Asked between steps whether to go on.
pub type Check<'a> = dyn FnMut(Usage) -> Result<(), Termination> + 'a;

/// Leaves messages out of states.
pub trait Sieve: Send + Sync + RefUnwindSafe {
    fn sift(&self, locals: &mut Locals, local: LocalId, mailbox: &mut Mailbox);
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Fragment {
    pub column: u32,
    pub local: LocalId,
    pub mailbox: Mailbox,
}

/// What a step does to another column: it queues letters, and tells its own member's columns of a new local state.
#[derive(Default, PartialEq, Eq, Hash)]
struct Parcel {
    local: Option<LocalId>,
    letters: Vec<Letter>,
}

/// One step from a fragment. Steps that lead to the same state are one edge, and those that change nothing are none.
#[derive(Clone)]
pub struct Edge {
    pub target: FragmentId,
    action: ActionId,
    deliveries: Range<u32>,
    pub is_irreversible: bool,
}

/// What is known of a fragment once it has been studied.
#[derive(Clone, Default)]
pub struct Facts {
    pub is_known: bool,
    edges: Range<u32>,
    failing: Option<ActionId>,
    pub view: ViewId,
    pub is_at_rest: bool,
}

impl Facts {
    #[inline]
    pub fn has_failing_action(&self) -> bool {
        self.failing.is_some()
    }
}

pub struct Space {
    pub locals: Locals,
    /// By member.
    pub granularities: Vec<Granularity>,
    pub columns: Columns,
    sieve: Option<Arc<dyn Sieve>>,
    pub(super) fragments: Interner<FragmentId, Fragment>,
    facts: Vec<Facts>,
    edges: Vec<Edge>,
    actions: Interner<ActionId, Action>,
    /// Columns, each with all that an edge does to it.
    deliveries: Vec<(u32, ParcelId)>,
    parcels: Interner<ParcelId, Parcel>,
    /// From a fragment and a parcel to the fragment that has taken it in.
    arrivals: Map<u64, FragmentId>,
    estimated_bytes: usize,
}

fn arrival_key(fragment: u32, parcel: ParcelId) -> u64 {
    u64::from(fragment) << 32 | u64::from(parcel.0)
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Space {
    /// `spread` is the number of columns wanted, by location.
    pub fn new(
        locals: Locals,
        granularities: Vec<Granularity>,
        sieve: Option<Arc<dyn Sieve>>,
        spread: &[usize],
    ) -> Self {
        Self {
            columns: Columns::new(&locals.graph, &granularities, spread),
            locals,
            granularities,
            sieve,
            fragments: Interner::default(),
            facts: Vec::new(),
            edges: Vec::new(),
            actions: Interner::default(),
            deliveries: Vec::new(),
            parcels: Interner::default(),
            arrivals: Map::default(),
            estimated_bytes: 0,
        }
    }

    /// An empty space over other columns, which keeps the steps that have been computed.
    pub fn respread(self, spread: &[usize]) -> Self {
        Self::new(self.locals, self.granularities, self.sieve, spread)
    }

    /// A row has the number of a fragment for each column. The store keeps them as bare words.
    pub fn row_of(&mut self, state: &State) -> Vec<u32> {
        let graph = self.locals.graph.clone();
        let mut row = Vec::new();
        for column in 0..self.columns.len() {
            let member = self.columns.owner(column);
            let mut mailbox = state.mailboxes[member].clone();
            mailbox.retain(|letter| self.columns.holding(&graph, member, letter.channel) == column);
            row.push(self.fragment_id(column as u32, state.locals[member], mailbox).0);
        }
        row
    }

    pub fn fragment(&self, id: FragmentId) -> &Fragment {
        &self.fragments[id]
    }

    pub fn fragment_count(&self) -> usize {
        self.fragments.len()
    }

    /// The locations that have a column of over `crowd` fragments, and over `per_local` for each local state.
    pub fn crowded_locations(&self, crowd: usize, per_local: usize) -> Table<usize> {
        let mut tallies = vec![(0, Table::default()); self.columns.len()];
        for fragment in self.fragments.iter() {
            let (fragments, locals) = &mut tallies[fragment.column as usize];
            *fragments += 1;
            locals.insert(fragment.local);
        }
        let is_crowded = |column: &usize| tallies[*column].0 > crowd.max(per_local * tallies[*column].1.len());
        let crowded = (0..tallies.len()).filter(is_crowded);
        crowded.map(|column| self.locals.graph.members[self.columns.owner(column)].location).collect()
    }

    pub fn usage(&self) -> Usage {
        let lists = self.facts.capacity() * size_of::<Facts>()
            + self.edges.capacity() * size_of::<Edge>()
            + self.deliveries.capacity() * size_of::<(u32, ParcelId)>();
        let own = self.estimated_bytes + lists + self.arrivals.allocation_size();
        Usage { estimated_bytes: self.locals.usage.estimated_bytes + own, ..self.locals.usage }
    }

    #[inline]
    pub fn facts(&self, fragment: FragmentId) -> &Facts {
        &self.facts[fragment.index()]
    }

    #[inline]
    pub fn edges(&self, fragment: FragmentId) -> &[Edge] {
        &self.edges[widen(&self.facts(fragment).edges)]
    }

    /// Every edge of a prepared row, with its column.
    pub fn edges_from<'a>(&'a self, row: &'a [u32]) -> impl Iterator<Item = (usize, &'a Edge)> {
        let of_column = |column: usize| self.edges(FragmentId(row[column])).iter().map(move |edge| (column, edge));
        (0..row.len()).flat_map(of_column)
    }

    pub fn action(&self, edge: &Edge) -> &Action {
        &self.actions[edge.action]
    }

    /// An action that fails in a prepared row, with its column.
    pub fn failing_action(&self, row: &[u32]) -> Option<(usize, &Action)> {
        (0..row.len()).find_map(|column| Some((column, &self.actions[self.facts(FragmentId(row[column])).failing?])))
    }

    /// By member, in a prepared row.
    pub fn views(&self, row: &[u32]) -> Vec<ViewId> {
        row[..self.granularities.len()].iter().map(|id| self.facts(FragmentId(*id)).view).collect()
    }

    pub fn is_settled(&self, row: &[u32]) -> bool {
        row.iter().all(|id| self.facts(FragmentId(*id)).is_at_rest)
    }

    /// Turns a copy of a row into its successor. It fails if the row has not been prepared.
    #[inline]
    pub fn follow(&self, row: &mut [u32], column: usize, edge: &Edge) -> Option<()> {
        row[column] = edge.target.0;
        for &(receiver, parcel) in &self.deliveries[widen(&edge.deliveries)] {
            let fragment = &mut row[receiver as usize];
            *fragment = self.arrivals.get(&arrival_key(*fragment, parcel))?.0;
        }
        Some(())
    }

    /// Works out all that following a row's edges needs.
    pub fn prepare(&mut self, row: &[u32], check: &mut Check) -> Result<(), Termination> {
        for fragment in row.iter().copied().map(FragmentId) {
            if !self.facts(fragment).is_known {
                self.facts[fragment.index()] = self.study(fragment, check)?;
            }
            for edge in widen(&self.facts(fragment).edges) {
                for delivery in widen(&self.edges[edge].deliveries) {
                    let (column, parcel) = self.deliveries[delivery];
                    let key = arrival_key(row[column as usize], parcel);
                    if !self.arrivals.contains_key(&key) {
                        let arrived = self.arrive(FragmentId(row[column as usize]), parcel);
                        self.arrivals.insert(key, arrived);
                        check(self.usage())?;
                    }
                }
            }
        }
        Ok(())
    }

    fn arrive(&mut self, fragment: FragmentId, parcel: ParcelId) -> FragmentId {
        let (old, Parcel { local, letters }) = (&self.fragments[fragment], &self.parcels[parcel]);
        let mut mailbox = old.mailbox.with_room(letters.len());
        letters.iter().for_each(|letter| mailbox.post(*letter));
        self.fragment_id(old.column, local.unwrap_or(old.local), mailbox)
    }

    fn fragment_id(&mut self, column: u32, local: LocalId, mut mailbox: Mailbox) -> FragmentId {
        if let Some(sieve) = &self.sieve {
            sieve.sift(&mut self.locals, local, &mut mailbox);
        }
        let size = ENTRY_BYTES + mailbox.len() * size_of::<Letter>();
        let (id, is_new) = self.fragments.intern(Fragment { column, local, mailbox });
        if is_new {
            self.estimated_bytes += size;
            self.facts.push(Facts::default());
        }
        id
    }

    fn study(&mut self, id: FragmentId, check: &mut Check) -> Result<Facts, Termination> {
        let Fragment { column, local, mailbox } = self.fragments[id].clone();
        let member = self.columns.owner(column as usize);
        let actions = self.granularities[member].actions(member, self.locals.offers(local, &mailbox), MAX_ACTIONS);
        let mut actions = actions.ok_or(Termination::MoveLimit)?;
        // Steps that take no message belong to the member's first column.
        actions.retain(|action| column as usize == member || action.takes_messages());

        let (first_edge, mut failing) = (self.edges.len() as u32, None);
        let mut seen = Table::from_iter([(id, Vec::new())]);
        for action in actions {
            check(self.usage())?;
            let mut rest = mailbox.clone();
            let Ok(effect) = self.locals.step(local, &action, rest.deliver(&action)) else {
                failing.get_or_insert_with(|| self.actions.intern(action).0);
                continue;
            };
            let mut parcels = self.parcels_of(column, local, &effect);
            parcels.remove(&column).into_iter().flat_map(|own| own.letters).for_each(|letter| rest.post(letter));
            let deliveries: Vec<_> =
                parcels.into_iter().map(|(to, parcel)| (to, self.parcels.intern(parcel).0)).collect();
            let target = self.fragment_id(column, effect.local, rest);
            if seen.insert((target, deliveries.clone())) {
                self.add_edge(target, action, deliveries);
            }
        }
        Ok(Facts {
            is_known: true,
            edges: first_edge..self.edges.len() as u32,
            failing,
            view: self.locals.local(local).view,
            is_at_rest: self.locals.is_at_rest(local, &mailbox),
        })
    }

    fn add_edge(&mut self, target: FragmentId, action: Action, deliveries: Vec<(u32, ParcelId)>) {
        let (first, is_irreversible) = (self.deliveries.len() as u32, action.is_irreversible());
        self.deliveries.extend(deliveries);
        let (action, is_new) = self.actions.intern(action);
        self.estimated_bytes += usize::from(is_new) * 2 * ENTRY_BYTES;
        self.edges.push(Edge { target, action, deliveries: first..self.deliveries.len() as u32, is_irreversible });
    }

    /// By column, what a step from this local state does besides taking letters.
    fn parcels_of(&self, column: u32, local: LocalId, effect: &Effect) -> BTreeMap<u32, Parcel> {
        let mut parcels = BTreeMap::<_, Parcel>::new();
        if effect.local != local {
            for sibling in self.columns.siblings(column as usize).iter().filter(|other| **other != column as usize) {
                parcels.entry(*sibling as u32).or_default().local = Some(effect.local);
            }
        }
        for &(receiver, letter) in &effect.sends {
            let holder = self.columns.holding(&self.locals.graph, receiver, letter.channel);
            parcels.entry(holder as u32).or_default().letters.push(letter);
        }
        parcels
    }
}
