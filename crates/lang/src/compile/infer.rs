//! Works out each node's location, kind and grade, also around cycles.

use super::Compiler;
use super::wires::Draft;
use crate::operators::{Argument, Gives};
use lockstep_engine::{Grade, Kind, NodeId, Shape};
use std::collections::VecDeque;

/// For each node its inputs. One whose `let` has an error is `None`.
pub(super) type Inputs = Vec<Vec<Option<NodeId>>>;

/// What is known of a node so far. Knowledge is only ever added, and a grade only ever weakened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Type {
    pub location: Option<usize>,
    pub in_tick: Option<bool>,
    pub shape: Option<Shape>,
    pub grade: Grade,
}

const UNKNOWN: Type = Type { location: None, in_tick: None, shape: None, grade: Grade::STRONGEST };

impl Type {
    pub fn kind(&self) -> Option<Kind> {
        Some(Kind { shape: self.shape?, in_tick: self.in_tick? })
    }
}

impl Compiler<'_> {
    pub(super) fn resolve_inputs(&mut self) -> Inputs {
        (0..self.drafts.len())
            .map(|id| self.drafts[id].inputs.clone().into_iter().map(|wire| self.resolve(wire)).collect())
            .collect()
    }

    pub(super) fn infer(&self, inputs: &Inputs) -> Vec<Type> {
        let mut readers = vec![Vec::new(); inputs.len()];
        inputs.iter().enumerate().for_each(|(id, own)| own.iter().flatten().for_each(|input| readers[*input].push(id)));
        let mut types = vec![UNKNOWN; inputs.len()];
        let (mut forward, mut is_queued) = ((0..inputs.len()).collect::<VecDeque<_>>(), vec![true; inputs.len()]);
        let mut backward = Vec::new();
        loop {
            let changed = if let Some(id) = forward.pop_front() {
                is_queued[id] = false;
                let given: Vec<_> =
                    inputs[id].iter().map(|input| input.map_or(UNKNOWN, |input| types[input])).collect();
                let found = self.type_of(&self.drafts[id], &given, types[id]);
                if found.location != types[id].location && self.drafts[id].location.is_none() {
                    backward.extend(inputs[id].iter().flatten().map(|input| (*input, found.location)));
                }
                (std::mem::replace(&mut types[id], found) != found).then_some(id)
            } else if let Some((id, location)) = backward.pop() {
                // A loop with no source of its own lives where it is used.
                types[id].location.is_none().then(|| {
                    types[id].location = location;
                    backward.extend(inputs[id].iter().flatten().map(|input| (*input, location)));
                    id
                })
            } else {
                return types;
            };
            let affected = changed.iter().flat_map(|id| &readers[*id]);
            forward.extend(affected.filter(|reader| !std::mem::replace(&mut is_queued[**reader], true)));
        }
    }

    fn type_of(&self, draft: &Draft, given: &[Type], known: Type) -> Type {
        let location = known.location.or(draft.location).or_else(|| given.iter().find_map(|input| input.location));
        let Some(operator) = draft.origin.operator else {
            let shape = if draft.is_tick_input { Shape::Singleton } else { Shape::Stream };
            return Type { location, in_tick: Some(draft.is_tick_input), shape: Some(shape), ..UNKNOWN };
        };
        let receiver = given.first().unwrap_or(&UNKNOWN);
        let shared_tick =
            given.iter().find_map(|input| input.in_tick).or((operator.name == "defer_tick").then_some(true));
        let (shape, in_tick) = match operator.gives {
            Gives::Same if operator.arguments == [Argument::Twin] => {
                (given.iter().find_map(|input| input.shape), shared_tick)
            }
            Gives::Same => (receiver.shape, shared_tick),
            Gives::Shape(shape) => (Some(shape), shared_tick),
            Gives::Kind(shape, in_tick) => (Some(shape), Some(in_tick)),
            Gives::IntoTick => (receiver.shape, Some(true)),
            Gives::OutOfTick => {
                (receiver.shape.map(|shape| if shape == Shape::Keyed { shape } else { Shape::Stream }), Some(false))
            }
            Gives::Hop => (
                receiver
                    .location
                    .map(|from| if self.locations[from].is_cluster { Shape::Keyed } else { Shape::Stream }),
                Some(false),
            ),
        };
        let (shape, grading) = (known.shape.or(shape), operator.grading());
        let counted = if grading.ignores_arguments { &given[..1] } else { given };
        let weakest = counted.iter().fold(known.grade, |grade, input| grade.weaker(input.grade));
        let grade = match operator.gives {
            Gives::Shape(Shape::Singleton) | Gives::Kind(..) => Grade::STRONGEST,
            _ => Grade {
                ordered: grading.ordered.unwrap_or(weakest.ordered),
                exactly_once: grading.exactly_once.unwrap_or(weakest.exactly_once),
            },
        };
        Type { location, in_tick: known.in_tick.or(in_tick), shape, grade }
    }
}
