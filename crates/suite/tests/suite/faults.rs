//! A driver of the processes with a fault planted in it, against the real lock-step machine and denotation.

use lockstep_engine::{Law, Oracle, Pace, WholeRun, World, exchange};
use lockstep_suite::{document, steps};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    None,
    DeliversInTheSendingStep,
    LosesTheLoopback,
    TicksOnAStutter,
}

/// The first step that breaks the one-step law with its equations, and the first that breaks the whole-run law.
fn caught(fault: Fault) -> (Option<(usize, Vec<&'static str>)>, Option<usize>) {
    let text = "cluster c = 2\ninput say at c = [me]\noutput heard = say.broadcast(c)\noutput batches = heard.batch()";
    let graph = document(text).graph;
    let (mut honest, mut faulty) = (World::new(&graph).unwrap(), World::processes_only(&graph).unwrap());
    let (mut whole, mut first) = (WholeRun::new(&graph), None);
    for step in steps("c[1] tick; c[0] tick: feed say; c[1] stutter: take all; c[0] tick: take all") {
        honest.step(&step).unwrap();
        let (planned, schedule) = (&honest.moves[0], &honest.director.schedule);
        let (member, pace) = (planned.member, if fault == Fault::TicksOnAStutter { Pace::Tick } else { planned.pace });
        let process = &mut faulty.processes[member];
        process.step(&graph, pace, &planned.feeds, schedule.oracle(process), None).unwrap();
        process.last.sends.retain(|sent| fault != Fault::LosesTheLoopback || sent.receiver != member);
        exchange(&graph, &mut faulty.processes, member);
        if fault == Fault::DeliversInTheSendingStep && !planned.feeds.is_empty() {
            let everything = Oracle { cursors: &[usize::MAX; 2], ..Oracle::default() };
            faulty.processes[member].ticks -= 1;
            faulty.processes[member].step(&graph, pace, &[], everything, None).unwrap();
        }
        let law = Law::check(&graph, &faulty.processes, honest.machine.as_ref().unwrap());
        let broken: Vec<_> =
            law.equations().iter().filter(|equation| equation.1.is_some()).map(|equation| equation.0).collect();
        first = first.or((!broken.is_empty()).then_some((honest.steps, broken)));
        faulty.moves.clone_from(&honest.moves);
        whole.record(&faulty);
    }
    (first, whole.check(&graph).map(|(step, _)| step))
}

#[test]
fn the_comparisons_catch_each_planted_fault_in_its_step() {
    assert_eq!(caught(Fault::None), (None, None));
    assert_eq!(caught(Fault::DeliversInTheSendingStep), (Some((2, vec!["cells", "outputs"])), Some(2)));
    assert_eq!(caught(Fault::LosesTheLoopback), (Some((2, vec!["cells"])), Some(4)));
    assert_eq!(caught(Fault::TicksOnAStutter), (Some((3, vec!["cells", "outputs"])), Some(3)));
}
