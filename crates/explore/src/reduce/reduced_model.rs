//! The model with the reductions that are in use. It is all that a strategy sees of them.

use super::foresight::Foresight;
use super::{Kept, Reducer, Situation};
use crate::Termination;
use crate::model::{Check, Edge, Locals, Passage, Rules, Space, Start, State, Usage, ViewId};
use std::sync::Arc;

/// The steps that have been computed. A search that begins again keeps them if it can.
pub struct Tables {
    pub locals: Locals,
    pub root: State,
    pub start: Start,
    /// It goes by the ids of these tables.
    pub(super) foresight: Option<Arc<Foresight>>,
}

impl Tables {
    pub fn new(mut start: Start) -> Self {
        let (locals, root) = start.tables();
        Self { locals, root, start, foresight: None }
    }

    pub fn clear(&mut self) {
        (self.locals, self.root) = self.start.tables();
        self.foresight = None;
    }

    /// Such steps could refute a symmetry that every real step has.
    pub fn forget_supposed_steps(&mut self) {
        if self.foresight.is_some() {
            self.clear();
        }
    }
}

/// A model in the making.
pub struct Setup<'a, 'b> {
    pub situation: &'a Situation,
    pub rules: Rules,
    pub tables: Tables,
    pub check: &'a mut Check<'b>,
}

pub struct ReducedModel {
    pub space: Space,
    pub root: State,
    pub start: Start,
    foresight: Option<Arc<Foresight>>,
    pub(super) reducers: Vec<Box<dyn Reducer>>,
    /// The positions of those that are asked in every state.
    postponing: Option<usize>,
    merging: Vec<usize>,
}

impl ReducedModel {
    /// The reducers have been set up.
    pub fn new(Setup { rules, tables, .. }: Setup, reducers: Vec<Box<dyn Reducer>>) -> Self {
        let Tables { locals, root, start, foresight } = tables;
        let postponing = reducers.iter().position(|reducer| reducer.postpones_steps());
        let merging = (0..reducers.len()).filter(|at| reducers[*at].merges_states()).collect();
        Self { space: Space::new(locals, rules), root, start, foresight, reducers, postponing, merging }
    }

    pub fn into_parts(self) -> (Tables, Vec<Box<dyn Reducer>>) {
        let Self { space, root, start, foresight, reducers, .. } = self;
        (Tables { locals: space.locals, root, start, foresight }, reducers)
    }

    pub fn reducers(&self) -> impl Iterator<Item = &dyn Reducer> {
        self.reducers.iter().map(Box::as_ref)
    }

    /// Works out all that following a row's edges needs.
    pub fn prepare(&mut self, row: &[u32], check: &mut Check) -> Result<(), Termination> {
        for reducer in &mut self.reducers {
            reducer.choose_edges(&mut self.space, row, check)?;
        }
        self.space.prepare(row, check)?;
        for reducer in &mut self.reducers {
            reducer.prepare(&mut self.space, row, check)?;
        }
        Ok(())
    }

    /// Whether the stored states have turned out to be of no use.
    pub fn is_spoilt(&self) -> bool {
        self.reducers().any(Reducer::is_refuted)
    }

    pub fn postpones_steps(&self) -> bool {
        self.postponing.is_some()
    }

    #[inline]
    pub fn kept_columns(&self, row: &[u32]) -> Kept {
        self.postponing.map_or(Kept::All, |at| self.reducers[at].kept_columns(&self.space, row))
    }

    /// Turns a successor into the row that is stored for it. It fails if that has not been prepared.
    #[inline]
    pub fn represent(&self, row: &mut [u32]) -> Option<()> {
        self.merging.iter().try_for_each(|at| self.reducers[*at].represent(row))
    }

    /// Turns a copy of a row into its successor as that would be stored, if the passage is open.
    #[inline]
    pub fn lead_on(&self, row: &mut [u32], column: usize, edge: &Edge) -> Option<()> {
        if self.space.follow(row, column, edge)? == Passage::Open { self.represent(row) } else { None }
    }

    /// The views of all the states that a stored one stands for, its own first.
    pub fn images(&self, views: &[ViewId]) -> Vec<Vec<ViewId>> {
        self.reducers().find_map(|reducer| reducer.images(views)).unwrap_or_else(|| vec![views.to_vec()])
    }

    /// Whether a property has to be put to these views.
    pub fn is_new_to(&mut self, property: usize, views: &[ViewId]) -> bool {
        self.reducers.iter_mut().all(|reducer| reducer.is_new_to(&self.space.locals, property, views))
    }

    pub fn usage(&self) -> Usage {
        self.space.usage().and_bytes(self.reducers().map(Reducer::bytes).sum())
    }
}
