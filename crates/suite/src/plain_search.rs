//! The judge of the search: every state visited with [`World`] and named steps, with no tables and no reductions.
//! This crate's library does not depend on `lockstep-explore`, so the two share nothing but the engine.

use lockstep_engine::{Cell, Claim, Clause, Graph, Pace, Step, StepError, Value, World};
use std::collections::{BTreeSet, HashSet, VecDeque};
use std::sync::Arc;

/// What is true of all reachable states.
#[derive(Debug)]
pub struct Truth {
    pub states: usize,
    pub can_fail: bool,
    /// By property, whether it holds, or nothing if no state put it to the test.
    pub holds: Vec<Option<bool>>,
    /// By watched output, its histories in settled states.
    pub outcomes: Vec<BTreeSet<Value>>,
}

/// A state as the contract defines it.
#[derive(PartialEq, Eq, Hash)]
struct State {
    cells: Vec<Vec<Cell>>,
    queues: Vec<VecDeque<Value>>,
    fed: Vec<Vec<usize>>,
    fired: Vec<Vec<usize>>,
    clocks: Vec<i64>,
    histories: Vec<Value>,
}

fn state_of(world: &mut World, watched: &[usize]) -> State {
    let readers = (0..world.processes.len()).filter(|member| world.graph.program_of(*member).reads_clock);
    State {
        cells: world.processes.iter().map(|process| process.cells.clone()).collect(),
        queues: world.processes.iter().flat_map(|process| &process.inbox).map(|queue| queue.pending.clone()).collect(),
        fed: world.director.fed.clone(),
        fired: world.director.fired.clone(),
        clocks: readers.map(|member| world.director.schedule.clock(member)).collect(),
        histories: watched.iter().map(|output| world.history(*output)).collect(),
    }
}

/// For each queue, input and timer of a member, the clauses that draw on it, the smallest first.
fn menus(world: &World, member: usize) -> Vec<Vec<Clause>> {
    let (graph, me) = (&world.graph, world.graph.members[member].index);
    let mut menus = Vec::new();
    for (channel, queue) in world.processes[member].inbox.iter().enumerate() {
        menus.push((1..=queue.pending.len()).map(|count| Clause::take(graph, member, channel, count)).collect());
    }
    for &input in &graph.program_of(member).inputs {
        let left = world.director.script_left(graph, input, me).len();
        menus.push((1..=left).map(|count| Clause::Feed { input: graph.inputs[input].name.clone(), count }).collect());
    }
    for &timer in &graph.program_of(member).timers {
        let can_fire = world.director.budget_left(graph, timer, me) > 0;
        menus.push(Vec::from_iter(can_fire.then(|| Clause::Fire(graph.timers[timer].name.clone()))));
    }
    menus
}

/// It may list too many. The engine refuses a stutter that fires a timer, and the like.
fn steps_of(world: &World, member: usize, is_single: bool) -> Vec<Step> {
    let mut choices: Vec<Vec<Clause>> = vec![Vec::new()];
    for menu in menus(world, member) {
        if is_single {
            choices.extend(menu.first().map(|clause| vec![clause.clone()]));
        } else {
            for earlier in choices.clone() {
                choices.extend(menu.iter().map(|clause| [&earlier[..], std::slice::from_ref(clause)].concat()));
            }
        }
    }
    let paces: &[Pace] = if is_single { &[Pace::Tick] } else { &[Pace::Tick, Pace::Stutter] };
    let step =
        |pace, clauses: &Vec<Clause>| Step { clauses: clauses.clone(), ..Step::bare(&world.graph, member, pace) };
    paces.iter().flat_map(|pace| choices.iter().map(move |clauses| step(*pace, clauses))).collect()
}

fn is_settled(world: &World, state: &State, watched: &[usize]) -> bool {
    let graph = &world.graph;
    let is_used_up = |(input, fed): (usize, &Vec<usize>)| {
        fed.iter().enumerate().all(|(me, count)| *count == graph.inputs[input].script.items_at(me).len())
    };
    let stays = |member| {
        let mut after = world.clone();
        after.step(&Step::bare(graph, member, Pace::Tick)).is_ok() && state_of(&mut after, watched) == *state
    };
    state.queues.iter().all(VecDeque::is_empty)
        && state.fed.iter().enumerate().all(is_used_up)
        && (0..graph.members.len()).all(stays)
}

/// Gives nothing if it would have to try more than `max_steps`. Properties are judged only if all their outputs
/// are watched.
pub fn plain_search(graph: &Arc<Graph>, is_single: bool, watched: &[usize], max_steps: usize) -> Option<Truth> {
    let mut start = World::processes_only(graph).ok()?;
    let (mut seen, mut steps) = (HashSet::from([state_of(&mut start, watched)]), 0);
    let (mut waiting, mut can_fail) = (vec![start], false);
    let mut outcomes = vec![BTreeSet::new(); watched.len()];
    // By property, what its test gave in the states that it is about.
    let mut answers = vec![BTreeSet::new(); graph.properties.len()];
    while let Some(mut world) = waiting.pop() {
        let state = state_of(&mut world, watched);
        let is_settled = is_settled(&world, &state, watched);
        for (property, answers) in graph.properties.iter().zip(&mut answers) {
            let answer = match property.claim {
                Claim::Finally | Claim::Deterministic if !is_settled => continue,
                Claim::Deterministic => world.history(property.outputs[0]),
                _ => Value::Bool(property.judge(|output| world.history(output)) == Ok(true)),
            };
            answers.insert(answer);
        }
        if is_settled {
            outcomes.iter_mut().zip(state.histories).for_each(|(outcomes, history)| _ = outcomes.insert(history));
        }
        for step in (0..graph.members.len()).flat_map(|member| steps_of(&world, member, is_single)) {
            steps = Some(steps + 1).filter(|steps| *steps <= max_steps)?;
            let mut next = world.clone();
            match next.step(&step) {
                Ok(()) => waiting.extend(seen.insert(state_of(&mut next, watched)).then_some(next)),
                Err(StepError::Failed(_)) => can_fail = true,
                Err(StepError::Impossible(_)) => {}
            }
        }
    }
    let holds = graph.properties.iter().zip(answers).map(|(property, answers)| {
        (!answers.is_empty()).then(|| match property.claim {
            Claim::Always | Claim::Finally => !answers.contains(&Value::Bool(false)),
            Claim::Sometimes => answers.contains(&Value::Bool(true)),
            Claim::Deterministic => answers.len() == 1,
        })
    });
    Some(Truth { states: seen.len(), can_fail, holds: holds.collect(), outcomes })
}
