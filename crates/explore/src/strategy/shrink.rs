//! Makes a run shorter, until no step can be removed.

use crate::model::{Action, Check, Locals, State, Transition, Usage, ViewId};
use crate::questions::Goal;
use crate::{Map, Moves};

pub struct Shrinker<'a, 'b> {
    locals: &'a mut Locals,
    root: &'a State,
    goal: &'a Goal,
    /// The steps that may still be replayed. With none left, the run stays as short as it has become.
    allowance: &'a mut usize,
    check: &'a mut Check<'b>,
    /// Whether the goal fits, by views.
    fits: Map<Vec<ViewId>, bool>,
    best: Vec<Action>,
}

impl<'a, 'b> Shrinker<'a, 'b> {
    pub fn new(
        locals: &'a mut Locals,
        root: &'a State,
        goal: &'a Goal,
        allowance: &'a mut usize,
        check: &'a mut Check<'b>,
    ) -> Self {
        Self { locals, root, goal, allowance, check, fits: Map::default(), best: Vec::new() }
    }

    pub fn shrink(mut self, run: Vec<Action>, moves: Moves) -> Vec<Action> {
        self.best = run;
        self.vary(|_| {});
        while self.remove_steps() | self.remove_clauses() || (moves == Moves::Any && self.merge_steps()) {}
        self.best
    }

    /// Plays a changed run, in which a step takes only what is there. If it reaches the goal, it becomes the best,
    /// up to there.
    fn vary(&mut self, change: impl FnOnce(&mut Vec<Action>)) -> bool {
        if *self.allowance == 0 {
            return false;
        }
        let (mut run, mut state) = (self.best.clone(), self.root.clone());
        change(&mut run);
        *self.allowance = self.allowance.saturating_sub(1 + run.len() + state.weight());
        let mut played = 0;
        while !self.is_at_goal(&state) {
            let (Some(action), before) = (run.get_mut(played), self.locals.usage.operations) else { return false };
            let transition = state.apply(self.locals, action);
            played += 1;
            *self.allowance = self.allowance.saturating_sub((self.locals.usage.operations - before) / 8);
            match transition {
                Transition::Failed(_) if matches!(self.goal, Goal::Failure) => break,
                _ if !self.may_go_on(self.locals.usage) => return false,
                Transition::Failed(_) => return false,
                _ => {}
            }
        }
        run.truncate(played);
        self.best = run;
        true
    }

    fn may_go_on(&mut self, usage: Usage) -> bool {
        let may = (self.check)(usage).is_ok();
        if !may {
            *self.allowance = 0;
        }
        may
    }

    fn is_at_goal(&mut self, state: &State) -> bool {
        if self.goal.needs_settling(&self.locals.graph) && !state.is_settled(self.locals) {
            return false;
        }
        if let Some(fits) = self.fits.get(&state.views) {
            return *fits;
        }
        let fits = self.goal.fits(&self.locals.graph, |output| self.locals.history(output, &state.views));
        self.fits.insert(state.views.clone(), fits);
        // A test may cost as much as a step, and is not counted.
        self.may_go_on(Usage::UNCOUNTED);
        fits
    }

    fn remove_steps(&mut self) -> bool {
        let (before, mut size) = (self.best.len(), (self.best.len() / 2).max(1));
        while size > 0 {
            for start in (0..self.best.len()).step_by(size).rev() {
                let end = self.best.len().min(start + size);
                if start < end {
                    self.vary(|run| drop(run.drain(start..end)));
                }
            }
            size /= 2;
        }
        self.best.len() < before
    }

    /// Takes less in a step, since a message that is not taken may make other steps needless.
    fn remove_clauses(&mut self) -> bool {
        let clauses = |run: &[Action], at: usize| run.get(at).map_or(0, |action| action.uses().len());
        let mut has_changed = false;
        for at in (0..self.best.len()).rev() {
            for clause in (0..clauses(&self.best, at)).rev() {
                has_changed |= clause < clauses(&self.best, at) && self.vary(|run| run[at].lessen(clause));
            }
        }
        has_changed
    }

    /// Joins two steps of one member, at the place of either.
    fn merge_steps(&mut self) -> bool {
        let before = self.best.len();
        for late in (1..before).rev() {
            let Some(action) = self.best.get(late).filter(|_| *self.allowance > 0) else { continue };
            let Some(early) = self.best[..late].iter().rposition(|earlier| earlier.member == action.member) else {
                continue;
            };
            let merged = self.best[early].merged(action);
            for (kept, removed) in [(late, early), (early, late)] {
                let is_shorter = self.vary(|run| {
                    run[kept] = merged.clone();
                    run.remove(removed);
                });
                if is_shorter {
                    break;
                }
            }
        }
        self.best.len() < before
    }
}
