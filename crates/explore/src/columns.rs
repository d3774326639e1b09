//! Which column of a state's row holds each queue.
//!
//! Column `m` belongs to member `m`. The queues of many senders have too many combinations to number, so they can be
//! spread over further columns, each of which repeats the member's local state.

use crate::choice::Style;
use lockstep_engine::Graph;

/// The partial-order reduction has one bit for each column.
pub const MAX_COLUMNS: usize = 64;

pub struct Columns {
    owners: Vec<usize>,
    /// By member.
    owned: Vec<Vec<u32>>,
}

impl Columns {
    /// `wanted` is a number of columns for each location's members, which they get as far as that is possible.
    pub fn new(graph: &Graph, styles: &[Style], wanted: &[usize]) -> Self {
        let mut owners: Vec<_> = (0..graph.members.len()).collect();
        let owned = (0..graph.members.len()).map(|member| {
            // A step that takes from several queues has to see them together.
            let most = if styles[member] == Style::Product { 1 } else { graph.program_of(member).channels.len() };
            let first = owners.len();
            let further = wanted[graph.members[member].location].min(most).saturating_sub(1);
            owners.extend(std::iter::repeat_n(member, further.min(MAX_COLUMNS.saturating_sub(first))));
            [member].into_iter().chain(first..owners.len()).map(|column| column as u32).collect()
        });
        Self { owned: owned.collect(), owners }
    }

    pub fn len(&self) -> usize {
        self.owners.len()
    }

    pub fn owner(&self, column: usize) -> usize {
        self.owners[column]
    }

    /// All the columns of this one's member.
    pub fn kin(&self, column: usize) -> &[u32] {
        &self.owned[self.owners[column]]
    }

    /// One sender's queues stay together, since they tend to change together.
    pub fn holding(&self, graph: &Graph, member: usize, channel: u32) -> u32 {
        let owned = &self.owned[member];
        owned[graph.sender_on(member, channel as usize) % owned.len()]
    }
}
