//! Every state seen, stored exactly, in shards that threads can fill side by side.
//!
//! The table is not hashbrown's, because the time goes into waiting for memory: this one lets a group of look-ups
//! wait at once, and grows without reading the states.

use crate::rows::{Rows, extend_sparingly};
use std::hint::black_box;

pub const SHARDS: usize = 16;
/// A state's id holds its shard in the low bits, and its index there in the rest.
pub const MAX_STATES: usize = 1 << 31;
pub const NO_PARENT: u32 = u32::MAX;
/// A successor is its hash and its parent, and then its row.
pub const SUCCESSOR_HEAD: usize = 2;
/// How many look-ups fetch their memory together.
const GROUP: usize = 32;

pub fn state_id(shard: usize, index: usize) -> u32 {
    (index * SHARDS + shard) as u32
}

#[inline]
pub fn read_row(shards: &[Shard], id: u32, row: &mut Vec<u32>) {
    shards[id as usize % SHARDS].rows.read(id as usize / SHARDS, row);
}

/// No two members share a slot id, so a sum will do. Ids are dense, so each is mixed first.
#[inline]
pub fn hash(row: &[u32]) -> (usize, u32) {
    let mix = |word: u64| (word ^ word >> 29).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    let spread = |slot: &u32| mix(u64::from(*slot).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let whole = mix(row.iter().map(spread).fold(0, u64::wrapping_add));
    ((whole >> 60) as usize % SHARDS, (whole >> 28) as u32)
}

#[derive(Clone, Copy, Default)]
struct Bucket {
    hash: u32,
    /// The index of a state plus one, or zero.
    state: u32,
}

#[repr(align(128))]
pub struct Shard {
    /// The words in a successor.
    stride: usize,
    pub rows: Rows,
    parents: Vec<u32>,
    /// Probed in a line. Their number is a power of two.
    buckets: Vec<Bucket>,
    /// States before `expanded` are done. Those from `level_end` on belong to the next level.
    pub expanded: usize,
    pub level_end: usize,
}

impl Shard {
    pub fn new(columns: usize) -> Self {
        Self {
            stride: SUCCESSOR_HEAD + columns,
            rows: Rows::new(columns),
            parents: Vec::new(),
            buckets: vec![Bucket::default(); 2 * GROUP],
            expanded: 0,
            level_end: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn bytes(&self) -> usize {
        self.rows.bytes() + self.parents.capacity() * 4 + size_of_val(&self.buckets[..])
    }

    pub fn parent(&self, index: usize) -> u32 {
        self.parents[index]
    }

    /// The index of a state, or the bucket where it would go.
    #[inline(always)]
    pub fn find(&self, hash: u32, row: &[u32]) -> Result<usize, usize> {
        let mut place = hash as usize;
        loop {
            place &= self.buckets.len() - 1;
            match self.buckets[place] {
                Bucket { state: 0, .. } => return Err(place),
                found if found.hash == hash && self.rows.holds(found.state as usize - 1, row) => {
                    return Ok(found.state as usize - 1);
                }
                _ => place += 1,
            }
        }
    }

    /// Adds the successors whose rows are new.
    pub fn insert(&mut self, successors: &[u32]) {
        let stride = self.stride;
        for group in successors.chunks(GROUP * stride) {
            if 4 * (self.len() + GROUP) > 3 * self.buckets.len() {
                self.grow();
            }
            let mask = self.buckets.len() - 1;
            black_box(
                group.iter().step_by(stride).fold(0, |sum, hash| sum ^ self.buckets[*hash as usize & mask].state),
            );
            for successor in group.chunks_exact(stride) {
                if let Err(place) = self.find(successor[0], &successor[SUCCESSOR_HEAD..]) {
                    extend_sparingly(&mut self.parents, [successor[1]].into_iter());
                    self.rows.push(&successor[SUCCESSOR_HEAD..]);
                    self.buckets[place] = Bucket { hash: successor[0], state: self.len() as u32 };
                }
            }
        }
    }

    fn grow(&mut self) {
        let mut buckets = vec![Bucket::default(); 2 * self.buckets.len()];
        let mask = buckets.len() - 1;
        for bucket in self.buckets.iter().filter(|bucket| bucket.state != 0) {
            let mut place = bucket.hash as usize & mask;
            while buckets[place].state != 0 {
                place = (place + 1) & mask;
            }
            buckets[place] = *bucket;
        }
        self.buckets = buckets;
    }
}
