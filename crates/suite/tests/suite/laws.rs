use lockstep_engine::experiment::undrained;
use lockstep_engine::{Timeline, WholeRun, World};
use lockstep_lang::{OPERATORS, read_step};
use lockstep_suite::{document, random_graph, random_interleaving_step};
use std::collections::BTreeSet;

#[test]
fn both_laws_hold_on_random_graphs_and_interleavings() {
    let (mut used, mut calls, mut knots, mut loopbacks, mut tick_inputs) = (BTreeSet::new(), 0, 0, 0, 0);
    for (seed, mut rng) in crate::seeds(600) {
        let text = random_graph(&mut rng, 26, true);
        let document = document(&text);
        let graph = &document.graph;
        let (mut world, mut whole) = (World::new(graph).unwrap(), WholeRun::new(graph));
        for _ in 0..30 {
            let step = random_interleaving_step(&world, &mut rng);
            assert_eq!(read_step(&step.to_string()).as_ref(), Ok(&step));
            world.step(&step).unwrap_or_else(|error| panic!("seed {seed}, {step}: {}\n{text}", error.describe(graph)));
            assert!(world.law.holds(), "seed {seed}, {step}: {:?}\n{text}", world.law);
            assert_eq!(undrained(graph, world.machine.as_ref().unwrap()), None, "seed {seed}");
            whole.record(&world);
            loopbacks += world
                .moves
                .iter()
                .filter(|m| m.takes.iter().any(|take| graph.sender_on(m.member, take.0) == m.member))
                .count();
            tick_inputs += world
                .moves
                .iter()
                .flat_map(|m| &m.feeds)
                .filter(|fed| graph.nodes[graph.inputs[fed.0].node].kind.in_tick)
                .count();
        }
        assert_eq!(whole.check(graph), None, "seed {seed}\n{text}");
        used.extend(document.origins.iter().filter_map(|origin| Some(origin.operator?.signature())));
        (calls, knots) = (calls + document.calls.len(), knots + graph.knots.len());
    }
    assert_eq!(used, OPERATORS.iter().map(|operator| operator.signature()).collect());
    assert!(
        [calls, knots, loopbacks, tick_inputs].iter().all(|count| *count > 200),
        "{calls} {knots} {loopbacks} {tick_inputs}"
    );
}

#[test]
fn a_timeline_gives_the_state_of_any_step_also_after_it_is_cut() {
    for (seed, mut rng) in crate::seeds(20) {
        let graph = document(&random_graph(&mut rng, 12, false)).graph;
        let (mut timeline, mut states) = (Timeline::new(&graph).unwrap(), Vec::new());
        let state =
            |world: &World| world.machine.as_ref().map(|machine| (machine.cells.clone(), machine.channels.clone()));
        states.push(state(timeline.end()));
        for _ in 0..300 {
            if rng.u8(..100) == 0 {
                states.truncate(rng.usize(1..=states.len()));
                timeline.truncate(states.len() - 1);
            }
            timeline.push(random_interleaving_step(timeline.end(), &mut rng)).unwrap();
            states.push(state(timeline.end()));
            let step = rng.usize(..states.len());
            assert!(state(&timeline.world_at(step)) == states[step], "seed {seed}, step {step}");
        }
        let waiting = timeline.trace.messages.iter().filter(|message| message.received_by.is_none());
        assert_eq!(waiting.count(), timeline.end().waiting(), "seed {seed}");
    }
}
