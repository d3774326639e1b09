use lockstep_engine::{Step, World};
use lockstep_explore::{Ending, Moves, Options, Report, Simulation, Verdict, search, simulate};
use lockstep_lang::{Document, gallery};
use lockstep_suite::{document, document_with, play, random_graph, steps};

pub fn searched(document: &Document, options: Options) -> Report {
    let report = search(&document.graph, &options, &mut |_| true).unwrap();
    assert_eq!(report.disagreement, None, "{}", document.text);
    report
}

fn verdicts(report: &Report) -> Vec<Verdict> {
    report.answers.iter().map(|answer| answer.verdict).collect()
}

fn outcomes(report: &Report) -> Vec<String> {
    report.outcomes.iter().map(|outcome| outcome.value.to_string()).collect()
}

#[test]
fn reductions_change_no_verdict_and_no_outcome_on_random_graphs() {
    let (mut compared, mut smaller, mut failing, mut racy) = (0, 0, 0, 0);
    for (seed, mut rng) in crate::seeds(500) {
        let size = rng.usize(4..10);
        let mut text = random_graph(&mut rng, size, false) + "fn mix(x) = x.to_string().len()\n";
        // Each sort of question allows other reductions, so some graphs have only one.
        let sorts = rng.u8(1..16);
        let mut test = || format!("(mix(o0) + 2 * mix(o1)) % 7 != {}", rng.u8(..7));
        let questions = [
            format!("always \"a\" = {}", test()),
            format!("finally \"f\" = {}", test()),
            format!("sometimes \"s\" = !({})", test()),
            "deterministic o0".into(),
        ];
        text.extend(
            questions
                .iter()
                .enumerate()
                .filter(|(bit, _)| sorts >> bit & 1 == 1)
                .map(|(_, question)| format!("{question}\n")),
        );
        let document = document(&text);
        for (moves, outcomes_of) in
            [(Moves::Any, None), (Moves::Single, None), (Moves::Any, Some(0)), (Moves::Single, Some(0))]
        {
            let options = |reduce, max_states| Options {
                moves,
                reduce,
                outcomes_of,
                max_states: Some(max_states),
                max_bytes: 8 << 20,
                ..Options::default()
            };
            let full = searched(&document, options(false, 600));
            if !matches!(full.ending, Ending::Complete | Ending::AllDecided) {
                continue;
            }
            let columns = 1 + seed as usize % 3;
            let roomy = |reduce| Options { max_bytes: 200 << 20, columns, ..options(reduce, 100_000) };
            if columns > 1 && full.ending == Ending::Complete {
                let spread = searched(&document, roomy(false));
                assert!(spread.ending == Ending::AllDecided || spread.states == full.states, "seed {seed}\n{text}");
            }
            let reduced = searched(&document, roomy(true));
            assert_eq!(
                (verdicts(&reduced), outcomes(&reduced)),
                (verdicts(&full), outcomes(&full)),
                "seed {seed}, {moves:?}\n{text}"
            );
            (compared, smaller) = (compared + 1, smaller + usize::from(reduced.states < full.states));
            (failing, racy) = (failing + usize::from(full.has_failed()), racy + usize::from(full.outcomes.len() > 1));
        }
    }
    assert!(compared > 1000 && smaller > 100 && failing > 100 && racy > 30, "{compared} {smaller} {failing} {racy}");
}

#[test]
fn no_step_of_a_counterexample_can_be_removed() {
    for (name, settings) in [
        ("paxos", "rounds=2 resend=true distinct=false"),
        ("abd-register", "skip_write_back=true"),
        ("raft-election", "forget_vote=true"),
    ] {
        let document = document_with(gallery::find(name).unwrap().text, settings);
        let run = searched(&document, Options { max_states: Some(200_000), ..Options::default() })
            .answers
            .remove(0)
            .runs
            .remove(0);
        assert_eq!(play(&document, &run).violated(), [0], "{name}");
        for removed in 0..run.len() {
            let mut world = World::new(&document.graph).unwrap();
            let mut rest = run.iter().enumerate().filter(|(index, _)| *index != removed);
            assert!(
                rest.any(|(_, step)| world.step(step).is_err()) || world.violated().is_empty(),
                "{name}, step {removed}"
            );
        }
    }
}

#[test]
fn a_crowded_member_gets_more_columns_and_the_same_answers() {
    let fan_in = document(
        "cluster c = 7\nprocess p\n\
         output o = source_iter(c, [1, 2]).flat_map(|x| [x, x]).send(p).values().count()\n\
         finally \"all\" = o == 28\nsometimes \"half\" = o == 14",
    );
    for reduce in [false, true] {
        let report = searched(&fan_in, Options { reduce, moves: Moves::Single, ..Options::default() });
        assert_eq!(verdicts(&report), [Verdict::Holds; 2]);
        // Each sender has not run, or has 0 to 4 messages waiting. With one column, each state would be a slot too.
        assert!(reduce || (report.states == 6_usize.pow(7) && report.bytes < 120 * report.states), "{report:?}");
    }
}

#[test]
fn states_stay_distinct_past_two_bytes_of_slots() {
    let dial = document(
        "process p\nprocess q\ninput go at q = [1]\n\
         let turn = constant(p, 0).tick_scan(0, |n, _| ((n + 1) % 70000, ()))\nalways \"true\" = true",
    );
    let report = searched(&dial, Options { reduce: false, moves: Moves::Single, ..Options::default() });
    assert_eq!((report.ending, report.states), (Ending::Complete, 2 * 70_000));
}

#[test]
fn a_growing_history_does_not_hinder_the_reductions() {
    let ring = document_with(gallery::find("ring-election").unwrap().text, "n=11");
    let report = searched(&ring, Options::default());
    assert!(report.is_complete() && report.states < 20_000, "{} of 105,256 states", report.states);
}

#[test]
fn threads_change_nothing_but_the_time() {
    // Smaller spaces are not worth a second thread, and would not get one.
    let paxos = document_with(gallery::find("paxos").unwrap().text, "voters=4");
    let [one, two] = [1, 2].map(|threads| {
        searched(&paxos, Options { threads, reduce: false, moves: Moves::Single, ..Options::default() })
    });
    assert!(one.is_complete() && one.states == 681_372);
    assert_eq!(
        (one.states, one.transitions, &one.answers[1].runs),
        (two.states, two.transitions, &two.answers[1].runs)
    );
}

#[test]
fn a_limit_is_inconclusive_and_names_what_varies() {
    let endless = document(include_str!("../../../../tests/cases/never-settles.flow"));
    let report = searched(&endless, Options { max_bytes: 4 << 20, ..Options::default() });
    assert_eq!((report.ending, verdicts(&report)), (Ending::MemoryLimit, vec![Verdict::Inconclusive]));
    assert!(report.variety.iter().take(3).any(|variety| variety.what.contains("tick_scan")), "{:?}", report.variety);

    let restless = document(
        "process p\noutput o = constant(p, 1).tick_scan(0, |n, _| (1 - n, n)).latest(0)\nfinally \"f\" = false",
    );
    assert!(
        searched(&restless, Options::default()).warning(&restless.graph).unwrap().contains("never put to the test")
    );
}

#[test]
fn a_step_that_fails_is_a_finding_with_its_run() {
    let document = document(
        "cluster c = 2\nprocess p\noutput o = source_iter(c, [me]).send(p).values().assume_ordering().reduce(|a, b| a / b)",
    );
    let found = searched(&document, Options::default()).failure.unwrap();
    let (last, before) = found.run.split_last().unwrap();
    assert!(play(&document, before).step(last).unwrap_err().describe(&document.graph).contains("zero"));
}

#[test]
fn a_search_from_a_step_keeps_to_it() {
    let lost_update = document(gallery::find("lost-update").unwrap().text);
    let start: Vec<Step> =
        steps("clients[0] tick: feed go; server tick: take all; clients[0] tick: take all; server tick: take all");
    assert_eq!(verdicts(&searched(&lost_update, Options { start, ..Options::default() })), [Verdict::Holds]);
}

#[test]
fn a_simulation_follows_its_seed_and_never_says_holds() {
    let simulated = |settings: &str, seed| {
        let graph = document_with(gallery::find("raft-election").unwrap().text, settings).graph;
        simulate(&graph, &Options::default(), Simulation { seed, runs: 300, steps: 60 }, &mut |_| true).unwrap()
    };
    assert_eq!(verdicts(&simulated("", 1)), [Verdict::Inconclusive; 2]);
    let [one, same] = [7, 7].map(|seed| simulated("forget_vote=true", seed).answers.remove(0));
    assert_eq!((one.verdict, &one.runs), (Verdict::Fails, &same.runs));
}
