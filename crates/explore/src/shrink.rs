//! Makes a run shorter, until no step can be removed.

use crate::choice::Choice;
use crate::findings::Goal;
use crate::locals::Locals;
use crate::walk::Walker;
use crate::{Map, Moves};

struct Shrinker<'a> {
    locals: &'a mut Locals,
    root: &'a Walker,
    goal: &'a Goal,
    /// Whether the goal fits, by views.
    fits: Map<Vec<u32>, bool>,
    allowance: &'a mut usize,
    best: Vec<Choice>,
}

/// `allowance` counts the steps that may still be replayed. With none left, the run stays as short as it has become.
pub fn shrink(
    locals: &mut Locals,
    root: &Walker,
    goal: &Goal,
    moves: Moves,
    run: Vec<Choice>,
    allowance: &mut usize,
) -> Vec<Choice> {
    let mut shrinker = Shrinker { locals, root, goal, fits: Map::default(), allowance, best: run.clone() };
    shrinker.attempt(run);
    while shrinker.remove_steps() | shrinker.remove_clauses() || (moves == Moves::Any && shrinker.merge_steps()) {}
    shrinker.best
}

impl Shrinker<'_> {
    /// Plays a run, in which a step takes only what is there. If it reaches the goal, it becomes the best, up to there.
    fn attempt(&mut self, mut run: Vec<Choice>) -> bool {
        let (mut walker, graph) = (self.root.clone(), self.locals.graph.clone());
        *self.allowance = self.allowance.saturating_sub(run.len() + walker.size());
        let mut has_failed = false;
        for played in 0..=run.len() {
            let is_reached = match self.goal {
                Goal::Failure => has_failed,
                _ if has_failed || (self.goal.needs_settling(&graph) && !walker.is_settled(self.locals)) => false,
                _ => *self
                    .fits
                    .entry_ref(walker.views())
                    .or_insert_with(|| self.goal.fits(&graph, |output| self.locals.history(output, walker.views()))),
            };
            if is_reached {
                run.truncate(played);
                self.best = run;
                return true;
            } else if has_failed || played == run.len() {
                break;
            }
            let computed = self.locals.operations;
            has_failed = walker.take(self.locals, &mut run[played]).is_none();
            *self.allowance = self.allowance.saturating_sub((self.locals.operations - computed) / 8);
        }
        false
    }

    fn vary(&mut self, change: impl FnOnce(&mut Vec<Choice>)) -> bool {
        *self.allowance > 0 && {
            let mut run = self.best.clone();
            change(&mut run);
            self.attempt(run)
        }
    }

    fn remove_steps(&mut self) -> bool {
        let (before, mut size) = (self.best.len(), self.best.len() / 2);
        loop {
            size = size.max(1);
            for start in (0..self.best.len()).step_by(size).rev() {
                let end = self.best.len().min(start + size);
                let _ = start < end && self.vary(|run| drop(run.drain(start..end)));
            }
            if size == 1 {
                return self.best.len() < before;
            }
            size /= 2;
        }
    }

    /// Takes less in a step, since a message that is not taken may make other steps needless.
    fn remove_clauses(&mut self) -> bool {
        let mut has_changed = false;
        for at in (0..self.best.len()).rev() {
            let count = |choice: &Choice| choice.takes.len() + choice.feeds.len() + choice.pulses.len();
            for clause in (0..self.best.get(at).map_or(0, count)).rev() {
                has_changed |= self.best.get(at).is_some_and(|choice| clause < count(choice))
                    && self.vary(|run| {
                        let Choice { takes, feeds, pulses, .. } = &mut run[at];
                        match takes.iter_mut().chain(feeds.iter_mut()).nth(clause) {
                            Some((_, count)) => *count -= 1,
                            None => _ = pulses.remove(clause - takes.len() - feeds.len()),
                        }
                    });
            }
        }
        has_changed
    }

    /// Joins two steps of one member, at the place of either.
    fn merge_steps(&mut self) -> bool {
        let before = self.best.len();
        for late in (1..before).rev() {
            let Some(choice) = self.best.get(late).filter(|_| *self.allowance > 0) else { continue };
            let Some(early) = self.best[..late].iter().rposition(|earlier| earlier.member == choice.member) else {
                continue;
            };
            let merged = self.best[early].merged(choice);
            let _ = [(late, early), (early, late)].into_iter().any(|(kept, removed)| {
                self.vary(|run| {
                    run[kept] = merged.clone();
                    run.remove(removed);
                })
            });
        }
        self.best.len() < before
    }
}
