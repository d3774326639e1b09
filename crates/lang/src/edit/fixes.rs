//! What could make a refused connection possible.

use super::{Change, Edit};
use crate::Document;
use lockstep_engine::Shape;

impl Document {
    /// Chains of operators that might fit a wire to its reader, the shortest first.
    pub(super) fn adapters(&self, change: &Change) -> Vec<String> {
        let (source, target) = match *change {
            Change::Edit(Edit::Apply { wire, other: Some(other), .. })
            | Change::Follow { wire, other: Some(other), .. } => (other, wire),
            Change::Edit(Edit::Apply { wire, location: Some(_), .. }) => (wire, wire),
            Change::Edit(Edit::Rewire { reader, input, source }) => (source, self.inputs_of(reader)[input]),
            _ => return Vec::new(),
        };
        let (from, to) = (&self.graph.nodes[source], &self.graph.locations[self.graph.nodes[target].location]);
        let hop = format!(".{}({})", if to.is_cluster { "broadcast" } else { "send" }, to.name);
        let leave = match from.kind {
            kind if kind.is_standing() => ".snapshot().all_ticks()",
            kind if kind.in_tick => ".all_ticks()",
            _ => "",
        };
        let unkey = if from.kind.shape == Shape::Keyed { ".entries()" } else { "" };
        let is_local = from.location == self.graph.nodes[target].location;
        let starts = if is_local { vec![String::new(), leave.into()] } else { vec![format!("{leave}{unkey}{hop}")] };
        let ends = [
            "",
            ".batch()",
            ".snapshot()",
            ".defer_tick()",
            ".defer_tick(0)",
            ".latest(None)",
            ".batch().last()",
            ".batch().defer_tick().all_ticks()",
        ];
        let chains = starts.iter().flat_map(|start| {
            ["", ".values()", ".into_keyed()"]
                .into_iter()
                .flat_map(move |middle| ends.map(|end| format!("{start}{middle}{end}")))
        });
        let mut chains: Vec<_> = chains.filter(|chain| !chain.is_empty()).collect();
        chains.sort_by_key(|chain| chain.matches('.').count());
        chains
    }
}
