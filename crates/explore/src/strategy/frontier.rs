//! Breadth first, a batch at a time. Each batch is expanded and then stored, both by all threads at once.

use super::Investigation;
use super::expand::{Appearance, Expander, Successors};
use super::judging::judge;
use crate::model::Action;
use crate::reduce::{Finish, ReducedModel};
use crate::store::{MAX_STATES, SHARDS, StateId, Store, Workers};
use crate::{Findings, Table, Termination};

/// The fewest and the most words of state that each shard adds to a batch. That is the same for any number of threads,
/// and so is the result.
const BATCH_WORDS: (usize, usize) = (512, 6144);

pub struct Frontier {
    pub store: Store,
    pub transitions: usize,
    /// States in which steps were put off.
    pub narrowed: usize,
    may_postpone: bool,
    /// One for each shard, and one for the states that had to wait for the tables.
    successors: Vec<Successors>,
}

impl Frontier {
    pub fn new(model: &mut ReducedModel, may_postpone: bool) -> Self {
        let root = model.space.row_of(&model.root);
        let store = Store::new(&root, model.space.id_count());
        Self {
            store,
            transitions: 0,
            narrowed: 0,
            may_postpone,
            successors: (0..=SHARDS).map(|_| Successors::default()).collect(),
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.store.expanded() == self.store.len()
    }

    pub fn bytes(&self) -> usize {
        let buffers: usize = self.successors.iter().map(|successors| successors.records.bytes()).sum();
        self.store.bytes() + buffers
    }

    /// Batches grow with the space and shrink with the fan-out, which keeps the buffers a small part of the memory.
    pub fn batch_size(&self) -> usize {
        let words = (self.store.len() / 256).clamp(BATCH_WORDS.0, BATCH_WORDS.1);
        let fan_out = self.transitions / self.store.expanded().max(1);
        (words / self.store.record_words / (1 + fan_out / 16)).max(1)
    }

    /// Expands, stores and judges up to `size` states of each shard.
    pub fn advance(
        &mut self,
        model: &mut ReducedModel,
        judged: &mut Table<Appearance>,
        size: usize,
        run: &mut Investigation,
    ) -> Result<(), Termination> {
        let batch = self.store.next_batch(size);
        let is_large = batch.iter().map(ExactSizeIterator::len).sum::<usize>() >= run.search.tuning.worth_threads;
        let workers = if is_large { run.workers.clone() } else { Workers::default() };
        let expander =
            Expander { model, store: &self.store, judged, may_postpone: self.may_postpone, tuning: &run.search.tuning };
        workers.for_each(self.successors.iter_mut().zip(&batch).enumerate(), |(shard, (out, range))| {
            range.clone().for_each(|index| expander.expand(StateId::new(shard, index), out));
        });
        let prepared = self.expand_unprepared(model, judged, run);
        if model.is_spoilt() {
            return prepared;
        }

        let mut to_judge = Vec::new();
        let before = self.transitions;
        for successors in &mut self.successors {
            to_judge.append(&mut successors.to_judge);
            self.transitions += std::mem::take(&mut successors.transitions);
            self.narrowed += std::mem::take(&mut successors.narrowed);
            run.findings().settled += std::mem::take(&mut successors.settled);
            let Findings { allowed, bounds, .. } = run.findings();
            allowed.iter_mut().zip(successors.tally.faults.drain(..)).for_each(|(allowed, more)| allowed.uses += more);
            bounds.iter_mut().zip(successors.tally.cuts.drain(..)).for_each(|(cut, more)| cut.moves += more);
        }
        let stored = prepared.and_then(|()| self.store_successors(model, &workers, self.transitions - before, run));
        judge(&to_judge, &self.store, model, judged, run)?;
        stored.map(|()| self.store.mark_expanded(&batch))
    }

    fn expand_unprepared(
        &mut self,
        model: &mut ReducedModel,
        judged: &Table<Appearance>,
        run: &mut Investigation,
    ) -> Result<(), Termination> {
        let unprepared: Vec<_> = self.successors.iter_mut().flat_map(|out| out.unprepared.drain(..)).collect();
        let mut row = Vec::new();
        let held = self.bytes();
        let out = &mut self.successors[SHARDS];
        for id in unprepared {
            self.store.read(id, &mut row);
            let held = held + out.transitions * self.store.record_words * 8;
            model.prepare(&row, &mut |usage| run.check(usage.and_bytes(held)))?;
            if model.is_spoilt() {
                break;
            }
            let expander = Expander {
                model,
                store: &self.store,
                judged,
                may_postpone: self.may_postpone,
                tuning: &run.search.tuning,
            };
            expander.expand(id, out);
        }
        Ok(())
    }

    fn store_successors(
        &mut self,
        model: &ReducedModel,
        workers: &Workers,
        count: usize,
        run: &mut Investigation,
    ) -> Result<(), Termination> {
        let ids = model.space.id_count();
        if let more @ 1.. = self.store.bytes_to_hold(ids) {
            run.limits.reserve(&mut run.inquiry.findings, self.bytes() + model.usage().estimated_bytes, more)?;
        }
        self.store.make_room_for(ids);
        let limit = run.search.max_states.unwrap_or(MAX_STATES).min(MAX_STATES);
        let records: Vec<_> = self.successors.iter().map(|successors| &successors.records).collect();
        if self.store.len() + count <= limit {
            self.store.insert_all(workers, &records);
        } else if !self.store.insert_up_to(limit, &records) {
            return Err(Termination::StateLimit);
        }
        self.successors.iter_mut().for_each(|successors| successors.records.clear());
        Ok(())
    }

    /// The steps through some states, each of which leads to the next.
    pub fn run_along(&self, states: &[StateId], model: &mut ReducedModel) -> Vec<Action> {
        model.retrace(&self.store.rows(states), 0, Finish::There)
    }
}
