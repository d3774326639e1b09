//! Random runs, on looked-up steps.

use crate::choice::Choice;
use crate::findings::{Findings, Goal, Watcher};
use crate::locals::{Locals, Stimulus};
use crate::{Ending, Moves, Options, Report, Table};
use fastrand::Rng;
use lockstep_engine::{Graph, Pace, StepError, World};
use std::collections::VecDeque;
use std::sync::Arc;

/// Past this size, the tables of the random runs are dropped and begun afresh.
const SCRATCH_BYTES: usize = 96 << 20;

/// One state, in ids.
#[derive(Clone)]
pub struct Walker {
    locals: Vec<u32>,
    views: Vec<u32>,
    /// By member and channel.
    queues: Vec<Vec<VecDeque<u32>>>,
    /// By member.
    waiting: Vec<usize>,
}

impl Walker {
    pub fn new(table: &mut Locals, world: &mut World) -> Self {
        let captured = table.capture(world);
        let mut queues: Vec<_> =
            world.processes.iter().map(|process| vec![VecDeque::new(); process.inbox.len()]).collect();
        for ((_, letters), queues) in captured.iter().zip(&mut queues) {
            letters.iter().for_each(|(channel, message)| queues[*channel as usize].push_back(*message));
        }
        let (locals, waiting): (Vec<_>, _) = captured.iter().map(|(local, letters)| (*local, letters.len())).unzip();
        Self { views: locals.iter().map(|local| table.local(*local).view).collect(), locals, queues, waiting }
    }

    pub fn views(&self) -> &[u32] {
        &self.views
    }

    pub fn size(&self) -> usize {
        self.queues.iter().map(Vec::len).sum::<usize>() / 8
    }

    pub fn head(&self, member: usize, channel: u32) -> Option<u32> {
        self.queues[member][channel as usize].front().copied()
    }

    pub fn first_waiting(&self) -> Option<(usize, u32)> {
        let member = self.waiting.iter().position(|count| *count > 0)?;
        Some((member, self.queues[member].iter().position(|queue| !queue.is_empty())? as u32))
    }

    pub fn is_settled(&self, table: &mut Locals) -> bool {
        self.first_waiting().is_none() && self.locals.iter().all(|local| table.is_at_rest(*local))
    }

    /// Cuts a choice down to what is possible, and takes it. Tells whether the state changed, unless the step fails.
    pub fn take(&mut self, table: &mut Locals, choice: &mut Choice) -> Option<bool> {
        let (member, graph) = (choice.member, &table.graph);
        let (local, queues) = (table.local(self.locals[member]), &mut self.queues[member]);
        let clamp = |count: &mut u32, most: usize| {
            *count = (*count as usize).min(most) as u32;
            *count > 0
        };
        let most_fed = |place: usize| {
            if graph.nodes[graph.inputs[graph.program_of(member).inputs[place]].node].kind.in_tick {
                1
            } else {
                usize::MAX
            }
        };
        choice.takes.retain(|(channel, count)| clamp(count, queues[*channel as usize].len()));
        choice
            .feeds
            .retain(|(place, count)| clamp(count, local.scripts[*place as usize].min(most_fed(*place as usize))));
        choice.pulses.retain(|place| local.budgets[*place as usize] > 0);
        let mut stimulus = Stimulus {
            pace: choice.pace,
            feeds: choice.feeds.clone(),
            pulses: choice.pulses.clone(),
            ..Stimulus::default()
        };
        for &(channel, count) in &choice.takes {
            stimulus
                .delivered
                .extend(queues[channel as usize].drain(..count as usize).map(|message| (channel, message)));
        }
        self.waiting[member] -= stimulus.delivered.len();
        let effect = table.step(self.locals[member], &stimulus)?;
        for &(receiver, (channel, message)) in &effect.sends {
            self.queues[receiver as usize][channel as usize].push_back(message);
            self.waiting[receiver as usize] += 1;
        }
        self.views[member] = table.local(effect.local).view;
        Some(
            std::mem::replace(&mut self.locals[member], effect.local) != effect.local
                || !effect.sends.is_empty()
                || !stimulus.delivered.is_empty(),
        )
    }
}

/// Something that a member could act on.
#[derive(Clone, Copy)]
enum Cause {
    Tick,
    Channel(u32),
    Input(u32),
    Timer(u32),
}

/// Plays random runs. Each gives every queue, input and timer a speed of its own, and draws some anew now and then,
/// because bugs hide behind one slow link far more often than in an even mix.
pub struct Scouts {
    rng: Rng,
    causes: Vec<(usize, Cause)>,
    judged: Table<Vec<u32>>,
    /// Steps that may still be taken. A run is played to its end, so this can be negative.
    credit: isize,
}

impl Scouts {
    pub fn new(findings: &Findings, seed: u64) -> Self {
        let graph = &findings.start.graph;
        let of_member = |member: usize| {
            let (program, each) =
                (graph.program_of(member), |count: usize, cause: fn(u32) -> Cause| (0..count as u32).map(cause));
            let causes = each(program.channels.len(), Cause::Channel)
                .chain(each(program.inputs.len(), Cause::Input))
                .chain(each(program.timers.len(), Cause::Timer));
            causes.chain([Cause::Tick]).map(move |cause| (member, cause))
        };
        Self {
            rng: Rng::with_seed(seed),
            causes: (0..graph.members.len()).flat_map(of_member).collect(),
            judged: Table::default(),
            credit: 0,
        }
    }

    /// Plays runs for about as long as the given number of looked-up steps takes.
    pub fn roam(&mut self, findings: &mut Findings, steps: usize) -> Result<(), Ending> {
        self.credit += steps as isize;
        while self.credit > 0 {
            self.play(findings, 200)?;
        }
        Ok(())
    }

    fn play(&mut self, findings: &mut Findings, steps: usize) -> Result<(), Ending> {
        if findings.locals.bytes + self.judged.len() * 128 > SCRATCH_BYTES.min(findings.options.max_bytes / 8) {
            findings.forget();
            self.judged.clear();
        }
        let (mut walker, mut run, computed) = (findings.root.clone(), Vec::new(), findings.locals.operations);
        let (spread, greed) =
            (self.rng.u32(1..14), if findings.options.moves == Moves::Any { self.rng.f32().powi(2) } else { 0.0 });
        let mut speeds: Vec<u64> = self.causes.iter().map(|_| 1 << self.rng.u32(0..spread)).collect();
        let mut is_restless = vec![true; walker.locals.len()];
        findings.report.runs += 1;
        self.judge(&walker, &run, findings);
        while run.len() < steps {
            if self.rng.u8(..4) == 0 && !speeds.is_empty() {
                let changed = self.rng.usize(..speeds.len());
                speeds[changed] = 1 << self.rng.u32(0..spread);
            }
            let available = |(member, cause): (usize, Cause)| match cause {
                Cause::Tick => usize::from(is_restless[member]),
                Cause::Channel(channel) => walker.queues[member][channel as usize].len(),
                Cause::Input(place) => findings.locals.local(walker.locals[member]).scripts[place as usize],
                Cause::Timer(place) => findings.locals.local(walker.locals[member]).budgets[place as usize],
            };
            let Some(mut choice) =
                self.choose(&speeds, greed, findings.options.moves, &findings.start.graph, available)
            else {
                break;
            };
            let (view, local) = (walker.views[choice.member], walker.locals[choice.member]);
            let outcome = walker.take(&mut findings.locals, &mut choice);
            let member = choice.member;
            is_restless[member] = outcome == Some(true) && (walker.locals[member] != local || is_restless[member]);
            run.extend((outcome != Some(false)).then_some(choice));
            self.credit -= 1 + self.causes.len() as isize / 8;
            if outcome.is_none() {
                findings.record(Goal::Failure, run);
                return Err(Ending::StepFailed);
            } else if walker.views[member] != view || walker.first_waiting().is_none() {
                self.judge(&walker, &run, findings);
            }
            if run.len() % 64 == 63 {
                findings.check(0)?;
            }
        }
        self.credit -= 1 + (findings.locals.operations - computed) as isize / 4;
        findings.check(0)
    }

    fn choose(
        &mut self,
        speeds: &[u64],
        greed: f32,
        moves: Moves,
        graph: &Graph,
        available: impl Fn((usize, Cause)) -> usize,
    ) -> Option<Choice> {
        let ready = || {
            self.causes
                .iter()
                .zip(speeds)
                .enumerate()
                .filter(|(_, (cause, _))| available(**cause) > 0)
                .map(|(index, (_, speed))| (index, *speed))
        };
        let total: u64 = ready().map(|(_, speed)| speed).sum();
        let mut ticket = (total > 0).then(|| self.rng.u64(..total))?;
        let (first, _) = ready().find(|(_, speed)| ticket.checked_sub(*speed).map(|rest| ticket = rest).is_none())?;
        let member = self.causes[first].0;
        let stutters = moves == Moves::Any && self.rng.f32() < greed / 2.0;
        let mut choice =
            Choice { member, pace: if stutters { Pace::Stutter } else { Pace::Tick }, ..Choice::default() };
        for (index, cause) in
            self.causes.iter().enumerate().filter(|(_, cause)| cause.0 == member && available(**cause) > 0)
        {
            if index != first && self.rng.f32() >= greed * (speeds[index] as f32 / speeds[first] as f32).min(1.0) {
                continue;
            }
            let count = if self.rng.f32() < greed { self.rng.usize(1..=available(*cause).min(64)) as u32 } else { 1 };
            let mut needs_tick = true;
            match cause.1 {
                Cause::Tick => {}
                Cause::Timer(place) => choice.pulses.push(place),
                Cause::Channel(channel) => {
                    needs_tick = false;
                    choice.takes.push((channel, count));
                }
                Cause::Input(place) => {
                    needs_tick =
                        graph.nodes[graph.inputs[graph.program_of(member).inputs[place as usize]].node].kind.in_tick;
                    choice.feeds.push((place, count));
                }
            }
            choice.pace = if needs_tick { Pace::Tick } else { choice.pace };
        }
        Some(choice)
    }

    fn judge(&mut self, walker: &Walker, run: &[Choice], findings: &mut Findings) {
        let is_settled = walker.is_settled(&mut findings.locals);
        findings.report.settled += usize::from(is_settled);
        if self.judged.insert([&walker.views[..], &[is_settled.into()]].concat()) {
            for goal in findings.goals_met(&Watcher { locals: &findings.locals, views: &walker.views }, is_settled) {
                findings.record(goal, run.to_vec());
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Simulation {
    pub seed: u64,
    pub runs: usize,
    /// The most steps in one run.
    pub steps: usize,
}

/// Plays seeded random runs, and shrinks what they find. No verdict is ever `holds`: a `sometimes` that was seen to be
/// true has its witness, and stays inconclusive.
pub fn simulate(
    graph: &Arc<Graph>,
    options: &Options,
    plan: Simulation,
    progress: &mut dyn FnMut(&Report) -> bool,
) -> Result<Report, StepError> {
    let mut findings = Findings::new(graph, options, progress)?;
    let mut scouts = Scouts::new(&findings, plan.seed);
    let ending =
        (0..plan.runs).try_for_each(|_| scouts.play(&mut findings, plan.steps)).err().unwrap_or(Ending::RunsDone);
    let mut report = findings.finish(ending);
    for answer in report.answers.iter_mut().filter(|answer| answer.verdict == crate::Verdict::Holds) {
        answer.verdict = crate::Verdict::Inconclusive;
    }
    Ok(report)
}
