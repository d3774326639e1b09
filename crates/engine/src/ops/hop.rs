//! What a hop does to one item: where it goes, and how it looks on arrival.

use crate::Blueprint;
use lockstep_value::{Eval, Outcome, Value};
use std::ops::Range;

pub(crate) struct Route<'a> {
    /// Numbers within the receiving location. It is empty if the address is no member.
    pub receivers: Range<usize>,
    pub payload: &'a Value,
}

pub(crate) fn route<'a>(graph: &Blueprint, hop: usize, item: &'a Value, eval: &mut Eval) -> Outcome<Route<'a>> {
    let size = graph.locations[graph.receiving_location(hop)].size;
    let route = if graph.hops[hop].is_addressed {
        let (address, payload) = item.as_pair("a pair (member, item)")?;
        let member = if let Value::Int(number) = address { usize::try_from(*number).ok() } else { None };
        Route { receivers: member.filter(|member| *member < size).map_or(0..0, |member| member..member + 1), payload }
    } else {
        Route { receivers: 0..size, payload: item }
    };
    eval.budget.spend(route.payload.parts().saturating_mul(route.receivers.len()))?;
    eval.budget.allocate(route.receivers.len())?;
    Ok(route)
}

pub(crate) fn arrival(graph: &Blueprint, hop: usize, sender: usize, payload: &Value) -> Value {
    if graph.is_from_cluster(hop) { Value::pair(Value::count(sender), payload.clone()) } else { payload.clone() }
}
