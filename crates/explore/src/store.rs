//! Every state seen, stored exactly, in shards that threads can fill side by side.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

pub const SHARDS: usize = 16;
/// A state's id holds its shard in the low bits, and its index there in the rest.
pub const MAX_STATES: usize = 1 << 31;
pub const NO_PARENT: u32 = u32::MAX;

pub fn state_id(shard: usize, index: usize) -> u32 {
    (index * SHARDS + shard) as u32
}

/// Slot ids are small and dense, so each is spread over the whole word before the next comes in.
#[inline]
pub fn hash(row: &[u32]) -> u64 {
    let folded = row
        .iter()
        .fold(0_u64, |hash, slot| (hash.rotate_left(26) ^ u64::from(*slot)).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    (folded ^ folded >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93).rotate_left(26)
}

#[inline]
pub fn shard_of(hash: u64) -> usize {
    (hash >> 40) as usize % SHARDS
}

/// Rows are a few words long, for which a call to `memcmp` costs more than the comparison.
#[inline]
fn same(a: &[u32], b: &[u32]) -> bool {
    a.iter().zip(b).all(|(a, b)| a == b)
}

#[derive(Default)]
#[repr(align(128))]
pub struct Shard {
    width: usize,
    /// For each state its parent, and then its row.
    records: Vec<u32>,
    indices: HashTable<u32>,
    /// States before `expanded` are done. Those from `level_end` on belong to the next level.
    pub expanded: usize,
    pub level_end: usize,
}

impl Shard {
    pub fn new(members: usize) -> Self {
        Self { width: members + 1, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.indices.len()
    }

    pub fn bytes(&self) -> usize {
        self.records.capacity() * 4 + self.indices.allocation_size()
    }

    #[inline]
    pub fn row(&self, index: usize) -> &[u32] {
        &self.records[index * self.width + 1..(index + 1) * self.width]
    }

    pub fn parent(&self, index: usize) -> u32 {
        self.records[index * self.width]
    }

    pub fn find(&self, hash: u64, row: &[u32]) -> Option<usize> {
        self.indices.find(hash, |index| same(self.row(*index as usize), row)).map(|index| *index as usize)
    }

    /// Adds a record, unless its row is known.
    #[inline]
    pub fn insert(&mut self, record: &[u32]) {
        let Self { width, records, indices, .. } = self;
        let (row, count) = (|index: &u32| &records[*index as usize * *width + 1..][..*width - 1], indices.len());
        if let Entry::Vacant(place) =
            indices.entry(hash(&record[1..]), |index| same(row(index), &record[1..]), |index| hash(row(index)))
        {
            place.insert(count as u32);
            if records.len() == records.capacity() {
                // Doubling would leave up to half of the largest allocation unused.
                records.reserve_exact((count / 4 + 64) * *width);
            }
            records.extend_from_slice(record);
        }
    }
}
