//! Other ways that the run could have gone: switching between them, changing them and comparing them.

use crate::Session;
use lockstep_engine::{Clause, Step, StepError, Who, World};
use lockstep_lang::{Settings, compile};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    pub name: String,
    pub steps: Vec<Step>,
    pub settings: Settings,
}

fn shared_steps(a: &[Step], b: &[Step]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

impl Session {
    /// Adds a branch, unless there is one just like it, and goes to a step of it. An empty branch is used up.
    pub fn open_branch(&mut self, mut branch: Branch, step: usize) {
        let earlier = self.branch().settings.clone();
        self.branches.retain(|known| !known.steps.is_empty());
        let index = self.branches.iter().position(|known| *known == branch).unwrap_or_else(|| {
            let names =
                std::iter::once(branch.name.clone()).chain((2..).map(|number| format!("{} {number}", branch.name)));
            branch.name = names
                .into_iter()
                .find(|name| self.branches.iter().all(|known| known.name != *name))
                .unwrap_or_default();
            self.branches.push(branch);
            self.branches.len() - 1
        });
        self.enter(index, step, &earlier);
    }

    pub fn load_run(&mut self, name: &str, step: usize) -> Result<(), String> {
        let missing = || format!("there is no run named \"{}\"", lockstep_value::abridged(&name, 80));
        let settings = self.document.run(name).ok_or_else(missing)?.settings.clone();
        // The values that a run feeds may depend on its own parameters.
        let own = compile(&self.document.text, &settings).ok();
        let run = own.as_ref().unwrap_or(&self.document).run(name).ok_or_else(missing)?;
        self.open_branch(
            Branch { name: name.into(), steps: run.steps.iter().map(|saved| saved.step.clone()).collect(), settings },
            step,
        );
        Ok(())
    }

    pub fn switch_to(&mut self, index: usize, step: usize) {
        self.enter(index, step, &self.branch().settings.clone());
    }

    /// Puts all branches back as they were.
    pub fn restore(&mut self, branches: Vec<Branch>, current: usize, step: usize) {
        let earlier = self.branch().settings.clone();
        self.branches = branches;
        self.enter(current, step, &earlier);
    }

    fn enter(&mut self, index: usize, step: usize, earlier: &Settings) {
        (self.current, self.wanted, self.blocked) = (index, step, None);
        self.timeline.truncate(shared_steps(self.timeline.steps(), &self.branches[index].steps));
        if self.branch().settings != *earlier {
            self.set_text(&self.text.clone());
        }
        self.show(step.min(self.length()));
    }

    /// Deleting the only branch leaves an empty one.
    pub fn delete_branch(&mut self, index: usize) {
        let (mut branches, step) = (self.branches.clone(), if index == self.current { usize::MAX } else { self.at() });
        let removed = branches.remove(index);
        branches.extend(branches.is_empty().then(|| Branch { name: "main".into(), steps: Vec::new(), ..removed }));
        self.restore(branches, self.current.saturating_sub(usize::from(index <= self.current)), step);
    }

    /// Steps count from 1. Later ones that needed this one stay, but no longer apply.
    pub fn delete_step(&mut self, step: usize) {
        self.branches[self.current].steps.remove(step - 1);
        self.switch_to(self.current, step - 1);
    }

    /// Makes step `from` be step `to`, with each step taking the very messages that it took before.
    pub fn move_step(&mut self, from: usize, to: usize) -> Result<(), String> {
        let (first, last) = (from.min(to), from.max(to));
        let mut order: Vec<_> = (first..=last).collect();
        if from < to {
            order.rotate_left(1)
        } else {
            order.rotate_right(1)
        }
        let (steps, mut world) =
            (order.iter().map(|step| self.spelt_out(*step)).collect::<Vec<_>>(), self.timeline.world_at(first - 1));
        for step in &steps {
            world.step(step).map_err(|error| self.explain(&world, &error))?;
        }
        self.branches[self.current].steps.splice(first - 1..last, steps);
        self.switch_to(self.current, to);
        Ok(())
    }

    /// A step with `take all` replaced by what that took.
    fn spelt_out(&self, number: usize) -> Step {
        let (mut step, trace) = (self.timeline.steps()[number - 1].clone(), &self.timeline.trace);
        if step.who != Who::Everyone && step.clauses.contains(&Clause::TakeAll) {
            let event = &trace.events[trace.events_of(number..number + 1).start];
            let channels: Vec<_> = event.received.iter().map(|message| trace.messages[*message].channel).collect();
            step.clauses.retain(|clause| !matches!(clause, Clause::TakeAll | Clause::Take { .. }));
            step.clauses.splice(
                0..0,
                channels
                    .chunk_by(|a, b| a == b)
                    .map(|same| Clause::take(&self.document.graph, event.member, same[0], same.len())),
            );
        }
        step
    }

    fn explain(&self, world: &World, error: &StepError) -> String {
        let (graph, trace) = (&world.graph, &self.timeline.trace);
        let unsent = if let StepError::Impossible(why) = error { why.unsent } else { None };
        let named = unsent.and_then(|(member, channel)| {
            let queue = &world.processes[member].inbox[channel];
            let message =
                &trace.messages[*trace.on_channel(member, channel).get(queue.delivered + queue.pending.len())?];
            let (sending, value, queue) =
                (&trace.events[message.sent_by], message.value.brief(60), graph.channel_name(member, channel));
            let (receiver, sender) = (&graph.members[member].name, &graph.members[sending.member].name);
            Some(format!(
                "{receiver} would receive {value} on `{queue}` before {sender} has sent it, which is step {} now",
                sending.step
            ))
        });
        named.unwrap_or_else(|| self.refusal(error).message)
    }
}

impl Branch {
    pub fn shared_steps(&self, other: &Self) -> usize {
        shared_steps(&self.steps, &other.steps)
    }
}
