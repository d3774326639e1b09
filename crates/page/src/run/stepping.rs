//! Taking steps.

use super::betrayals::Side;
use super::{Branch, Entry, QueueName, Run};
use crate::shell::{Dialog, Shell, ToastOffer};
use crate::task::Basis;
use crate::{Effect, Focus, Snapshot, flip};
use foldhash::HashMap;
use lockstep_engine::{Act, Clause, FaultKind, FaultMove, Name, Pace, Step, Value, Who};
use lockstep_explore::{Restrictions, random_act};
use lockstep_view::Pick;
use std::rc::Rc;

#[derive(Clone, Debug)]
pub enum Stepping {
    /// With what has been chosen on the member's card.
    Run(Name, Pace),
    /// Adds to a member's next step, and unless the user is composing one, takes it.
    Add(Name, Addition),
    /// How many of a queue's messages the next step takes.
    Choose(QueueName, usize),
    /// A tick that takes so many of a queue's messages, and nothing else. While composing, it only chooses them.
    Deliver(QueueName, usize),
    Everyone,
    Wait(u32),
    Heal,
    Random,
    Compose(bool),
    Pause(Name),
    Hold(QueueName),
    Seed(String),
    /// In a menu of faults, says where a partition would leave another member.
    Place(Name, Side),
    Fault(Box<Act>),
    Strike(QueueName, usize, FaultKind),
    /// Decides the choice that is on offer, which follows so many earlier ones.
    Pick {
        earlier: usize,
        option: usize,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Addition {
    Items(Name, usize),
    Value(Name, Value),
    Pulse(Name),
    Clock(i64),
}

/// Steps that are half chosen.
#[derive(Clone, Default, PartialEq)]
pub struct Drafts {
    /// By member.
    pub picks: HashMap<usize, Pick>,
    /// Inputs and timers wait for Tick or Stutter, and do not step at once.
    pub is_composing: bool,
    /// The moment that they were chosen in.
    basis: Option<Basis>,
}

impl Run {
    pub(crate) fn step(&mut self, shell: &mut Shell, stepping: Stepping) {
        match stepping {
            Stepping::Run(member, pace) => {
                if let Some(member) = self.find_member(&member) {
                    self.run_member(shell, member, self.pick(member), pace);
                }
            }
            Stepping::Add(member, addition) => drop(self.add_to_step(shell, &member, addition)),
            Stepping::Choose(queue, count) => {
                if let Some((member, channel)) = self.find_queue(&queue) {
                    let mut pick = self.pick(member);
                    pick.takes.insert(channel, count);
                    self.keep_pick(member, pick);
                }
            }
            Stepping::Deliver(queue, count) => drop(self.deliver_messages(shell, &queue, count)),
            Stepping::Strike(queue, position, kind) => {
                if kind.strikes_message() && !kind.can_strike_position(position) {
                    shell.refuse("That would change nothing, as this message is at the front of its queue.");
                } else if let Some((member, channel)) = self.find_queue(&queue) {
                    let position = if kind.strikes_message() { position } else { 0 };
                    let fault = FaultMove::new(member, kind, Some((channel, position)));
                    self.strike(shell, Act::of_fault(self.graph(), fault));
                }
            }
            Stepping::Fault(fault) => self.take_fault(shell, *fault),
            Stepping::Pick { earlier, option } => self.pick_option(shell, earlier, option),
            Stepping::Place(member, side) => super::faults::place(shell, &member, side),
            Stepping::Wait(units) => self.take_one(shell, Act::Wait(units)),
            Stepping::Heal => self.take_one(shell, Act::Heal),
            Stepping::Everyone => self.run_everyone(shell),
            Stepping::Random => drop(self.run_at_random(shell, false)),
            Stepping::Compose(is_composing) => self.drafts = Drafts { is_composing, ..Drafts::default() },
            Stepping::Pause(member) => flip(&mut self.work.edit().controls.restrictions.paused, member),
            Stepping::Hold(queue) => flip(&mut self.work.edit().controls.restrictions.held, queue),
            Stepping::Seed(typed) => match typed.trim().parse() {
                Ok(seed) => self.work.edit().controls.seed = seed,
                Err(_) => {
                    let seed = self.work.controls.seed;
                    shell.refuse(format!("A seed is a whole number from 0 to {}, so it stays {seed}.", u32::MAX));
                }
            },
        }
    }

    pub(super) fn refresh_drafts(&mut self) {
        if self.drafts.basis.as_ref().is_some_and(|basis| basis.outdated_by(&self.basis(self.scene.at)).is_some()) {
            self.drafts = Drafts { is_composing: self.drafts.is_composing, ..Drafts::default() };
        }
    }

    pub(super) fn find_queue(&self, (member, name): &QueueName) -> Option<(usize, usize)> {
        let (graph, member) = (self.graph(), self.find_member(member)?);
        let mut channels = 0..graph.program_of(member).channels.len();
        Some((member, channels.find(|channel| graph.channel_name(member, *channel) == *name)?))
    }

    pub(crate) fn restrictions(&self) -> &Restrictions {
        &self.work.controls.restrictions
    }

    pub(super) fn pick(&self, member: usize) -> Pick {
        self.drafts.picks.get(&member).cloned().unwrap_or_default()
    }

    fn keep_pick(&mut self, member: usize, pick: Pick) {
        self.drafts.picks.insert(member, pick);
        self.drafts.basis = Some(self.basis(self.scene.at));
    }

    pub(crate) fn add_to_step(&mut self, shell: &mut Shell, name: &Name, addition: Addition) -> Option<()> {
        let (graph, member) = (self.graph(), self.find_member(name)?);
        let (program, mut pick) = (graph.program_of(member), self.pick(member));
        let input = |name: &Name| program.inputs.iter().copied().find(|input| graph.inputs[*input].name == *name);
        match addition {
            Addition::Items(name, count) => drop(pick.feeds.insert(input(&name)?, count)),
            Addition::Value(name, value) => pick.values.push((input(&name)?, value)),
            Addition::Pulse(name) => {
                flip(&mut pick.pulses, *program.timers.iter().find(|timer| graph.timers[**timer].name == name)?)
            }
            Addition::Clock(time) => pick.clock = Some(time),
        }
        if self.drafts.is_composing {
            self.keep_pick(member, pick);
        } else {
            // The button names one event, so the step takes only those messages that were chosen for it.
            for channel in 0..self.world().processes[member].inbox.len() {
                pick.takes.entry(channel).or_insert(0);
            }
            if self.is_wasted(member, &pick) {
                shell.tell(format!(
                    "That changed nothing: the text has {name} ignore this pulse in the state that it is in."
                ));
            }
            self.run_member(shell, member, pick, Pace::Tick);
            let is_asking = matches!(shell.dialog.as_deref(), Some(Dialog::Choice(_)));
            shell.effects.extend((!is_asking).then(|| Effect::Focus(Focus::Tick(name.clone()))));
        }
        Some(())
    }

    /// Whether a step has nothing but a pulse, which would leave no trace.
    fn is_wasted(&self, member: usize, pick: &Pick) -> bool {
        let step = pick.step(self.world(), self.restrictions(), member, Pace::Tick);
        if !matches!(step.clauses[..], [Clause::Fire(_)]) || self.graph().has_choices_at(member) {
            return false;
        }
        let mut after = self.world().clone();
        let is_taken = after.step(&step).is_ok();
        let (old, new) = (&self.world().processes[member], &after.processes[member]);
        is_taken
            && new.cells == old.cells
            && new.last.sends.is_empty()
            && !self.graph().program_of(member).reads_clock
            && after
                .emitted()
                .all(|(output, ..)| self.graph().nodes[self.graph().outputs[output].node].kind.is_standing())
    }

    fn deliver_messages(&mut self, shell: &mut Shell, queue: &QueueName, count: usize) -> Option<()> {
        let (member, channel) = self.find_queue(queue)?;
        let (inbox, mut pick) = (&self.world().processes[member].inbox, self.pick(member));
        (count <= inbox[channel].pending.len()).then_some(())?;
        if self.drafts.is_composing {
            let is_chosen = pick.taken(self.world(), self.restrictions(), member, channel) == count;
            pick.takes.insert(channel, count.saturating_sub(usize::from(is_chosen)));
            self.keep_pick(member, pick);
        } else {
            let takes = (0..inbox.len()).map(|other| (other, if other == channel { count } else { 0 })).collect();
            self.run_member(shell, member, Pick { takes, ..Pick::default() }, Pace::Tick);
        }
        Some(())
    }

    fn run_member(&mut self, shell: &mut Shell, member: usize, pick: Pick, pace: Pace) {
        let step = pick.step(self.world(), self.restrictions(), member, pace);
        self.take_deciding(shell, step, Vec::new());
    }

    /// Everyone ticks, takes all that waits, and is fed the next item of each input.
    fn run_everyone(&mut self, shell: &mut Shell) {
        let (graph, world, restrictions) = (self.graph(), self.world(), self.restrictions());
        let has_more = |input: usize, me: usize| !world.director.script_left(graph, input, me).is_empty();
        let is_paused = |member: &usize| restrictions.paused.contains(&graph.members[*member].name);
        let is_holding = |queue: (usize, usize)| !world.processes[queue.0].inbox[queue.1].pending.is_empty();
        let members: Vec<_> = world.living().collect();
        let is_restricted = members.iter().any(is_paused)
            || restrictions.held.iter().filter_map(|queue| self.find_queue(queue)).any(is_holding);
        let steps: Vec<_> = if is_restricted {
            // A step of everyone has no exceptions. So each takes its own, with only what waits now.
            let own_step = |member: usize| {
                let inputs = graph
                    .program_of(member)
                    .inputs
                    .iter()
                    .filter(|input| has_more(**input, graph.members[member].index));
                let pick = Pick { feeds: inputs.map(|input| (*input, 1)).collect(), ..Pick::default() };
                pick.step(world, restrictions, member, Pace::Tick)
            };
            members.iter().copied().filter(|member| !is_paused(member)).map(own_step).collect()
        } else {
            let inputs = (0..graph.inputs.len())
                .filter(|input| (0..world.director.fed[*input].len()).any(|me| has_more(*input, me)));
            let feeds = inputs.map(|input| Clause::Feed { input: graph.inputs[input].name.clone(), count: 1 });
            vec![Step {
                who: Who::Everyone,
                pace: Pace::Tick,
                clauses: [Clause::TakeAll].into_iter().chain(feeds).collect(),
            }]
        };
        if steps.is_empty() || members.is_empty() {
            return shell.refuse("There is no member that may run.");
        }
        let mut moves = steps.iter().filter_map(|step| world.plan(step).ok()).flatten();
        if moves.any(|planned| world.dilemmas(&planned, &mut |_, _| 0).iter().any(|met| met.options.len() > 1)) {
            shell.tell("With Everyone, each choice gives its first item. Use a member's own Tick to pick another.");
        }
        let entries = steps.into_iter().map(|step| Entry::new(&mut shell.ids, step)).collect();
        self.take(shell, entries, false);
    }

    /// The same controls give the same step from the same moment.
    pub(super) fn random_step(&self) -> Option<Act> {
        let mut rng = fastrand::Rng::with_seed(u64::from(self.work.controls.seed) << 32 ^ self.scene.at as u64);
        random_act(self.world(), self.restrictions(), &mut rng)
    }

    /// It tells whether there was one.
    pub(super) fn run_at_random(&mut self, shell: &mut Shell, must_branch: bool) -> bool {
        let Some(step) = self.random_step() else {
            shell.refuse(if self.scene.is_settled() {
                "The run has settled: nobody has anything left to do."
            } else {
                "No member that may run has anything to do."
            });
            return false;
        };
        let was_restricted = *self.restrictions() != Restrictions::default();
        let entry = Entry { seed: Some(self.work.controls.seed), was_restricted, ..Entry::new(&mut shell.ids, step) };
        self.take(shell, vec![entry], must_branch)
    }

    pub(super) fn take_one(&mut self, shell: &mut Shell, act: Act) {
        let entry = Entry::new(&mut shell.ids, act);
        self.take(shell, vec![entry], false);
    }

    /// Takes steps from the moment shown, all or none. In the past, other steps than the next start a branch.
    pub(crate) fn take(&mut self, shell: &mut Shell, entries: Vec<Entry>, must_branch: bool) -> bool {
        let (at, mut trial) = (self.scene.at, self.world().clone());
        for entry in &entries {
            if let Err(error) = trial.act(&entry.step) {
                self.refused = Some(self.session().refusal(&error));
                return false;
            }
            // The others' queues have only grown, so what was chosen for them still stands.
            trial.moves.iter().for_each(|planned| drop(self.drafts.picks.remove(&planned.member)));
        }
        let mut branch = self.branch().clone();
        let ahead = &branch.steps[at..];
        let is_known = |(new, old): (&Entry, &Rc<Entry>)| new.step == old.step && new.tail == old.tail;
        let is_retraced = ahead.len() >= entries.len() && entries.iter().zip(ahead).all(is_known);
        self.position.step = at + entries.len();
        if !is_retraced {
            let is_new_branch = must_branch || !ahead.is_empty();
            let steps = branch.steps[..at].iter().cloned().chain(entries.into_iter().map(Rc::new));
            (branch.steps, branch.loop_start) = (Snapshot::new(steps.collect()), None);
            if is_new_branch {
                shell.offer(format!("You have started a branch. “{}” is kept.", branch.name), ToastOffer::Branches);
                self.open_branch(shell, Branch { name: "branch".into(), ..branch }, self.position.step);
            } else {
                *self.branch_mut() = branch;
            }
        }
        self.drafts.basis = (!self.drafts.picks.is_empty()).then(|| self.basis(self.position.step));
        shell.effects.push(Effect::ShowStep);
        true
    }
}
