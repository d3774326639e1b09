//! The search against the plain one, and faults planted in its reductions to show that this would notice.

use fastrand::Rng;
use lockstep_explore::tuning::{PlantedFault, Tuning};
use lockstep_explore::{Findings, Moves, Search, Termination, Verdict};
use lockstep_lang::Document;
use lockstep_suite::plain_search::{Truth, plain_search};
use lockstep_suite::{document, random_graph, random_protocol};

const MAX_STEPS: usize = 4000;
/// So low that columns are spread, scouts are sent and threads are started on spaces of a few dozen states.
const LOW: Tuning = Tuning { small_space: 12, crowd: 1, crowd_per_local: 1, worth_threads: 8, planted: None };

struct Case {
    document: Document,
    moves: Moves,
    outcomes_of: Option<usize>,
    truth: Truth,
}

/// Each sort of question allows other reductions, so some texts have only one.
fn questions(rng: &mut Rng) -> String {
    let mut test = || {
        let (a, b) = (rng.u8(..3), rng.u8(..3));
        // The last of these cannot be worked out in some states.
        [format!("mix(o0) != {a} || mix(o1) != {b}"), format!("mix(o1) != {b}"), format!("2 / (mix(o0) - {a}) != 1")]
            [usize::from(rng.u8(..6).saturating_sub(3))]
        .clone()
    };
    let all = [
        format!("always \"a\" = {}\n", test()),
        format!("finally \"f\" = {}\n", test()),
        format!("sometimes \"s\" = !({})\n", test()),
        "deterministic o0\n".into(),
    ];
    let sorts = rng.u8(1..16);
    all.into_iter().enumerate().filter(|(bit, _)| sorts >> bit & 1 == 1).map(|(_, question)| question).collect()
}

fn cases(mut rng: Rng, is_protocol: bool) -> Vec<Case> {
    let size = rng.usize(4..10);
    let graph = match is_protocol {
        true => random_protocol(&mut rng) + "fn mix(x) = if x < [] { x } else { x.sum() % 3 }\n",
        false => random_graph(&mut rng, size, false) + "fn mix(x) = x.to_string().len() % 3\n",
    };
    let text = graph + &questions(&mut rng);
    let case = |(moves, outcomes_of): (Moves, Option<usize>)| {
        let document = document(&text);
        let watched = outcomes_of.map_or_else(|| document.graph.judged_outputs(), |output| vec![output]);
        let truth = plain_search(&document.graph, moves == Moves::Single, &watched, MAX_STEPS)?;
        Some(Case { document, moves, outcomes_of, truth })
    };
    let listing = if rng.bool() { Moves::Any } else { Moves::Single };
    [(Moves::Any, None), (Moves::Single, None), (listing, Some(0))].into_iter().filter_map(case).collect()
}

impl Case {
    fn search(&self, reduce: bool, tuning: Tuning, threads: usize) -> Findings {
        let search = Search::new(&self.document.graph).moves(self.moves).outcomes_of(self.outcomes_of);
        search.reduce(reduce).tuning(tuning).threads(threads).max_states(Some(50_000)).run(&mut |_| true).unwrap()
    }

    /// How the findings differ from the truth, if they do.
    fn objection(&self, found: &Findings, is_reduced: bool) -> Option<String> {
        let (truth, ending) = (&self.truth, found.termination);
        let expected = |holds: &Option<bool>| match holds {
            Some(true) => Verdict::Holds,
            Some(false) => Verdict::Fails,
            None => Verdict::Inconclusive,
        };
        // A step that fails ends the search, with some properties still open.
        let is_right = |(found, holds): (Verdict, &Option<bool>)| {
            found == expected(holds) || (found == Verdict::Inconclusive && ending == Termination::StepFailed)
        };
        let outcomes = found.outcomes.iter().map(|outcome| &outcome.value);
        let why = if found.disagreement.is_some() || ending.is_cut_short() {
            "it did not end well"
        } else if found.failure.is_some() != truth.can_fail && (ending != Termination::AllDecided || !truth.can_fail) {
            "a failing step"
        } else if !found.conclusions.iter().map(|conclusion| conclusion.verdict).zip(&truth.holds).all(is_right) {
            "a verdict"
        } else if found.is_complete() && self.outcomes_of.is_some() && !outcomes.eq(&truth.outcomes[0]) {
            "the outcomes"
        } else if found.is_complete() && !is_reduced && found.states != truth.states {
            "the number of states"
        } else {
            return None;
        };
        Some(format!("{why}, under {:?}\n{found:?}\n{truth:?}\n{}", self.moves, self.document.text))
    }
}

/// How often each thing that the comparison is there for has happened.
#[derive(Debug, Default)]
struct Tally {
    counted: usize,
    reduced: usize,
    restarted: usize,
    scouted: usize,
    broken: usize,
    untested: usize,
    racy: usize,
    failing: usize,
}

fn compare(seeds: u64, is_protocol: bool) -> Tally {
    let mut tally = Tally::default();
    for (seed, rng) in crate::seeds(seeds) {
        for case in cases(rng, is_protocol) {
            for (reduce, tuning, threads) in [(false, LOW, 2), (true, LOW, 1), (true, Tuning::default(), 1)] {
                let found = case.search(reduce, tuning, threads);
                if let Some(objection) = case.objection(&found, reduce) {
                    panic!("seed {seed}, reduce {reduce}, {tuning:?}: {objection}");
                }
                tally.counted += usize::from(!reduce && found.is_complete());
                tally.reduced += usize::from(reduce && found.is_complete() && found.states < case.truth.states);
                tally.restarted += found.restarts.min(1);
                tally.scouted += found.random_runs.min(1);
            }
            tally.broken += usize::from(case.truth.holds.contains(&Some(false)));
            tally.untested += usize::from(case.truth.holds.contains(&None));
            tally.racy += usize::from(case.truth.outcomes.iter().any(|outcomes| outcomes.len() > 1));
            tally.failing += usize::from(case.truth.can_fail);
        }
    }
    println!("{tally:?}");
    tally
}

#[test]
fn the_search_agrees_with_the_plain_one_on_random_graphs() {
    let Tally { counted, reduced, scouted, broken, racy, .. } = compare(400, false);
    assert!(counted > 500 && [reduced, scouted, broken, racy].iter().all(|count| *count > 50));
}

#[test]
fn the_search_agrees_with_the_plain_one_on_random_protocols() {
    let Tally { counted, reduced, restarted, scouted, broken, untested, racy, failing } = compare(400, true);
    assert!(counted > 300 && [reduced, restarted, scouted, broken, untested, racy].iter().all(|count| *count > 50));
    assert!(failing > 20);
}

#[test]
fn a_fault_planted_in_any_reduction_is_noticed() {
    use PlantedFault::*;
    let mut unnoticed = vec![MergesAreBlind, IgnoredOnceIsDead, NobodyWakes, ViewsMayChange, NoCycleProviso];
    for case in crate::seeds(400).flat_map(|(_, rng)| cases(rng, true)) {
        unnoticed.retain(|fault| {
            let found = case.search(true, Tuning { planted: Some(*fault), ..Tuning::default() }, 1);
            case.objection(&found, true).is_none()
        });
        if unnoticed.is_empty() {
            return;
        }
    }
    panic!("{unnoticed:?}");
}
