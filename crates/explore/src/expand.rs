//! One state's successors, read from the tables alone, so that threads can share them.

use crate::Table;
use crate::space::Space;
use crate::store::{SHARDS, SUCCESSOR_HEAD, Shard, hash, read_row};

/// What the questions need the partial-order reduction to keep.
#[derive(Clone, Copy)]
pub struct Keep {
    /// Every combination of histories, for `always` and `sometimes`.
    pub views: bool,
    pub settled_states: bool,
}

#[derive(Clone, Copy)]
pub struct Expander<'a> {
    pub space: &'a Space,
    pub shards: &'a [Shard],
    /// The views that have been judged, each followed by whether its state was settled.
    pub judged: &'a Table<Box<[u32]>>,
    pub reduction: Option<Keep>,
}

/// What came of expanding some states.
#[derive(Default)]
#[repr(align(128))]
pub struct Harvest {
    /// By shard.
    pub successors: [Vec<u32>; SHARDS],
    /// States that need something that the tables do not have yet.
    pub deferred: Vec<u32>,
    /// States whose views are new, or in which a step fails.
    pub notable: Vec<u32>,
    pub transitions: usize,
    pub settled: usize,
    row: Vec<u32>,
    scratch: Vec<u32>,
    /// Views that are known to have been judged. Neighbours mostly have the same.
    last_judged: Vec<u32>,
}

impl Expander<'_> {
    pub fn expand(&self, id: u32, harvest: &mut Harvest) {
        let (mut row, mut scratch) = (std::mem::take(&mut harvest.row), std::mem::take(&mut harvest.scratch));
        read_row(self.shards, id, &mut row);
        if self.try_expand(id, &row, &mut scratch, harvest).is_none() {
            harvest.deferred.push(id);
        }
        (harvest.row, harvest.scratch) = (row, scratch);
    }

    #[inline]
    fn try_expand(&self, id: u32, row: &[u32], scratch: &mut Vec<u32>, harvest: &mut Harvest) -> Option<()> {
        let (mut is_settled, mut fails) = (true, false);
        scratch.clear();
        for &slot in row {
            let facts = Some(self.space.facts(slot)).filter(|facts| facts.is_known)?;
            (is_settled, fails) = (is_settled && facts.is_at_rest, fails || facts.failing.is_some());
            scratch.push(facts.view);
        }
        scratch.push(is_settled.into());
        if !scratch.iter().eq(&harvest.last_judged) && self.judged.contains(&scratch[..]) {
            harvest.last_judged.clone_from(scratch);
        }
        let is_notable = fails || !scratch.iter().eq(&harvest.last_judged);

        let chosen = self.reduction.and_then(|keep| self.stubborn_set(row, keep));
        if chosen.is_none() || !self.successors(id, row, chosen, scratch)? {
            self.successors(id, row, None, scratch)?;
        }
        for successor in scratch.chunks_exact_mut(SUCCESSOR_HEAD + row.len()) {
            let shard;
            (shard, successor[0]) = hash(&successor[SUCCESSOR_HEAD..]);
            harvest.successors[shard].extend_from_slice(successor);
            harvest.transitions += 1;
        }
        harvest.settled += usize::from(is_settled);
        harvest.notable.extend(is_notable.then_some(id));
        Some(())
    }

    /// Writes the records for the chosen columns' steps, and tells whether one of them leads onward.
    /// If none does, the other members might be put off for ever around a cycle.
    #[inline]
    fn successors(&self, id: u32, row: &[u32], chosen: Option<u64>, records: &mut Vec<u32>) -> Option<bool> {
        let mut leads_onward = chosen.is_none();
        records.clear();
        for (column, &slot) in
            row.iter().enumerate().filter(|(column, _)| chosen.is_none_or(|bits| bits >> column & 1 == 1))
        {
            for edge in self.space.edges(slot) {
                records.extend_from_slice(&[0, id]);
                records.extend_from_slice(row);
                let first = records.len() - row.len();
                self.space.follow(&mut records[first..], column, edge)?;
                leads_onward = leads_onward || edge.is_irreversible || self.is_deeper(&records[first..]);
            }
        }
        Some(leads_onward)
    }

    fn is_deeper(&self, row: &[u32]) -> bool {
        let (shard, hash) = hash(row);
        self.shards[shard].find(hash, row).ok().is_none_or(|index| index >= self.shards[shard].level_end)
    }

    /// The columns, by bit, whose steps alone need trying: nothing that the others do can give them a new step, and
    /// steps of different members commute. Of such sets it gives the one with the fewest steps, unless that is all.
    fn stubborn_set(&self, row: &[u32], keep: Keep) -> Option<u64> {
        let facts = |column: usize| self.space.facts(row[column]);
        let columns = |mut bits: u64| {
            std::iter::from_fn(move || {
                let column = (bits != 0).then(|| bits.trailing_zeros() as usize);
                bits &= bits.wrapping_sub(1);
                column
            })
        };
        let steps = |bits: u64| columns(bits).map(|column| self.space.edges(row[column]).len()).sum::<usize>();
        let mut best = (row.iter().map(|slot| self.space.edges(*slot).len()).sum(), None);
        // On the way to a settled state, a member that is not at rest has to take a step.
        for seed in
            (0..row.len()).filter(|seed| steps(1 << seed) > 0 && !(keep.settled_states && facts(*seed).is_at_rest))
        {
            let (mut set, mut fresh) = (0_u64, 1 << seed);
            while fresh != 0 {
                set |= fresh;
                let wakers = |column: usize| {
                    columns(facts(column).waits_for & !set)
                        .filter(move |other| facts(*other).may_send & facts(column).awaits != 0)
                };
                let kin = columns(fresh).flat_map(|column| self.space.columns.kin(column)).map(|kin| *kin as usize);
                fresh = columns(fresh).flat_map(wakers).chain(kin).fold(0, |bits, other| bits | 1 << other) & !set;
            }
            if steps(set) < best.0 && !(keep.views && columns(set).any(|column| facts(column).changes_view)) {
                best = (steps(set), Some(set));
            }
        }
        best.1
    }
}
