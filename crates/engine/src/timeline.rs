//! A run that can be visited at any step. It keeps the steps and sparse checkpoints, and replays between them.

use crate::trace::Before;
use crate::{Failure, Graph, Law, Step, StepError, Trace, WholeRun, World};
use std::sync::Arc;

/// Past this many, every second checkpoint goes, and the gap between them doubles.
const MAX_CHECKPOINTS: usize = 256;

#[derive(Clone)]
pub struct Timeline {
    steps: Vec<Step>,
    /// The states after 0, `gap`, 2 × `gap`, … steps.
    checkpoints: Vec<World>,
    gap: usize,
    end: World,
    pub trace: Trace,
    /// The first step after which the law did not hold.
    pub disagreement: Option<(usize, Law)>,
}

impl Timeline {
    pub fn new(graph: &Arc<Graph>) -> Result<Self, Failure> {
        let end = World::new(graph)?;
        Ok(Self {
            steps: Vec::new(),
            checkpoints: vec![end.clone()],
            gap: 32,
            end,
            trace: Trace::new(graph),
            disagreement: None,
        })
    }

    pub fn graph(&self) -> &Arc<Graph> {
        &self.end.graph
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The state after the last step.
    pub fn end(&self) -> &World {
        &self.end
    }

    /// Takes one more step. If it is refused, the timeline is as it was.
    pub fn push(&mut self, step: Step) -> Result<(), StepError> {
        let before = Before::of(&mut self.end);
        if let Err(error) = self.end.step(&step) {
            if let StepError::Failed(_) = error {
                self.end = self.replay(self.steps.len());
            }
            return Err(error);
        }
        self.steps.push(step);
        self.trace.record(&before, &mut self.end);
        if !self.end.law.holds() {
            self.disagreement.get_or_insert_with(|| (self.steps.len(), self.end.law.clone()));
        }
        if self.steps.len().is_multiple_of(self.gap) {
            self.checkpoints.push(self.end.clone());
            if self.checkpoints.len() > MAX_CHECKPOINTS {
                self.gap *= 2;
                self.checkpoints.retain(|world| world.steps.is_multiple_of(self.gap));
            }
        }
        Ok(())
    }

    pub fn truncate(&mut self, steps: usize) {
        if steps < self.steps.len() {
            self.end = self.replay(steps);
            self.steps.truncate(steps);
            self.checkpoints.truncate(steps / self.gap + 1);
            self.trace.truncate(steps);
            self.disagreement.take_if(|(step, _)| *step > steps);
        }
    }

    /// The state after the first `steps`.
    pub fn world_at(&self, steps: usize) -> World {
        if steps >= self.steps.len() { self.end.clone() } else { self.replay(steps) }
    }

    fn replay(&self, steps: usize) -> World {
        let mut world = self.checkpoints[steps / self.gap].clone();
        // These steps were taken before. Only a limit, reached by copying what the checkpoint shares, can stop one.
        while world.steps < steps && world.step(&self.steps[world.steps]).is_ok() {}
        world
    }

    /// What the whole-run law needs, for the first `steps`.
    pub fn whole_run(&self, steps: usize) -> WholeRun {
        let (mut world, mut run) = (self.checkpoints[0].clone(), WholeRun::new(self.graph()));
        world.machine = None;
        for step in self.steps.iter().take(steps) {
            if world.step(step).is_ok() {
                run.record(&world);
            }
        }
        run
    }
}
