//! `show`. It is no part of the graph, so no run, state or verdict can depend on it.

use lockstep_engine::{Reading, World};
use lockstep_value::code::Function;
use lockstep_value::{Eval, Outcome, Value};
use std::sync::Arc;

#[derive(Debug)]
#[non_exhaustive]
pub struct Show {
    pub name: String,
    /// With none it is about the whole system.
    pub location: Option<usize>,
    pub(crate) function: Arc<Function>,
    pub(crate) readings: Vec<Reading>,
}

impl Show {
    /// One for each member of its location, or else one. They are paid for from the budget of `eval`.
    pub fn values(&self, world: &mut World, eval: &mut Eval) -> Vec<Outcome> {
        let arguments: Vec<Value> = self.readings.iter().map(|reading| world.read(*reading)).collect();
        let at_member = |me| {
            eval.me = Some(me);
            eval.call(&self.function, arguments.iter().cloned())
        };
        (0..self.location.map_or(1, |location| world.graph.locations[location].size)).map(at_member).collect()
    }
}
