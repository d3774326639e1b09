//! `linearizable`, against trying every order.

use fastrand::Rng;
use lockstep_engine::{Value, World};
use lockstep_explore::Verdict;
use lockstep_suite::{document, play, steps};
use lockstep_view::explain::CallHistory;

/// An operation below 0 swaps a number in for 1, one of 0 reads, and one above 0 writes itself.
const REGISTER: &str = "cluster c = 3\ninput said at c = []\noutput events = said\n\
    linearizable \"l\" = events, 1, |v, op| if op > 0 { (op, 0) } else if op < 0 && v == 1 { (-op, v) } else { (v, v) }";

fn apply(value: i64, op: i64) -> (i64, i64) {
    match op {
        1.. => (op, 0),
        ..=-1 if value == 1 => (-op, value),
        _ => (value, value),
    }
}

#[derive(Clone, Copy)]
struct Call {
    op: i64,
    called: usize,
    returned: Option<(usize, i64)>,
    has_failed: bool,
}

fn has_order(value: i64, left: &[Call]) -> bool {
    left.iter().all(|call| call.returned.is_none())
        || (0..left.len()).any(|first| {
            let (call, (next, result)) = (left[first], apply(value, left[first].op));
            left.iter().all(|other| other.returned.is_none_or(|(time, _)| time > call.called))
                && call.returned.is_none_or(|(_, returned)| returned == result)
                && has_order(next, &[&left[..first], &left[first + 1..]].concat())
        })
}

fn is_explained(calls: &[Call]) -> bool {
    has_order(1, &Vec::from_iter(calls.iter().copied().filter(|call| !call.has_failed)))
}

fn say(world: &mut World, client: usize, event: String) {
    world.act(&steps(&format!("c[{client}] tick: feed said = {event}"))[0]).unwrap();
}

fn random_event(rng: &mut Rng, calls: &mut Vec<Call>, open: &mut Option<usize>, time: usize) -> String {
    if let Some(call) = open.filter(|_| rng.u8(..5) > 0).map(|at| &mut calls[at]) {
        if rng.u8(..5) == 0 {
            call.has_failed = true;
            *open = None;
            return "Failed".into();
        }
        let result = if call.op > 0 { 0 } else { rng.i64(1..=3).min(rng.i64(1..=3)) };
        (call.returned, *open) = (Some((time, result)), None);
        return format!("Return({result})");
    }
    *open = Some(calls.len());
    calls.push(Call { op: rng.i64(-2..=3), called: time, returned: None, has_failed: false });
    format!("Call({})", calls[calls.len() - 1].op)
}

#[test]
fn it_agrees_with_trying_every_order_after_each_event_of_random_histories() {
    let (register, mut tally) = (document(REGISTER), [0; 2]);
    for (seed, mut rng) in crate::seeds(3000) {
        let (mut world, mut calls, mut open) = (play(&register, []), Vec::new(), [None; 3]);
        for time in 0..11 {
            let client = rng.usize(..3);
            say(&mut world, client, random_event(&mut rng, &mut calls, &mut open[client], time));
            assert_eq!(world.judge(0), Ok(is_explained(&calls)), "seed {seed}, event {time}");
        }
        let (history, holds) = (CallHistory::of(&world, 0), is_explained(&calls));
        let mut order: Vec<_> =
            history.calls.iter().zip(&calls).filter_map(|(bar, call)| Some((bar.place?, call))).collect();
        order.sort_by_key(|(place, _)| *place);
        let explained = order.iter().scan(1, |value, (_, call)| {
            let result;
            (*value, result) = apply(*value, call.op);
            Some(call.returned.is_some_and(|(_, returned)| returned == result))
        });
        let wanted = if holds { calls.iter().filter(|call| call.returned.is_some()).count() } else { 0 };
        assert_eq!(explained.filter(|is_explained| *is_explained).count(), wanted, "seed {seed}");
        assert_eq!(history.calls.iter().filter(|bar| bar.is_culprit).count(), usize::from(!holds), "seed {seed}");
        tally[usize::from(holds)] += 1;
    }
    assert!(tally.iter().all(|count| *count > 600), "{tally:?}");
}

#[test]
fn two_histories_with_the_same_future_are_one_state() {
    let after = |events: &[(usize, &str)]| {
        let mut world = play(&document(REGISTER), []);
        events.iter().for_each(|(client, event)| say(&mut world, *client, event.to_string()));
        world.linearizations
    };
    let short = after(&[(0, "Call(2)"), (0, "Return(0)")]);
    assert_eq!(
        short,
        after(&[(1, "Call(3)"), (2, "Call(0)"), (1, "Return(0)"), (2, "Return(1)"), (1, "Call(2)"), (1, "Return(0)")])
    );
    assert_ne!(short, after(&[(0, "Call(3)"), (0, "Return(0)")]));

    let for_ever = "process p\nlet t = source_interval(p)\noutput events = t.flat_map(|_| [Call(Read), Return(0)])\n\
        linearizable \"l\" = events, 0, |v, _| (v, v)";
    let found = crate::search::searched(&document(for_ever), |search| search);
    assert_eq!((found.verdict(), found.states), (Verdict::Holds, 1));
}

#[test]
fn a_refutation_names_the_return_and_what_it_could_have_been() {
    let summary = |events: &[(usize, &str)]| {
        let mut world = play(&document(REGISTER), []);
        events.iter().for_each(|(client, event)| say(&mut world, *client, event.to_string()));
        (world.judge(0).map_err(|fault| fault.message), CallHistory::of(&world, 0).summary)
    };
    assert_eq!(
        summary(&[(0, "Call(2)"), (1, "Call(0)"), (1, "Return(3)")]),
        (Ok(false), "no order explains that 0 by c[1] returns 3 in step 3: it could have been 1 or 2".into())
    );
    assert_eq!(
        summary(&[(0, "Return(1)")]),
        (Ok(false), "in step 1, c[0] returns 1, but has no call to answer".into())
    );
    assert_eq!(summary(&[(0, "7")]).0, Err("expected `Call(op)`, `Return(result)` or `Failed`, but this is 7".into()));
    assert_eq!(play(&document(REGISTER), []).history(1), Value::Bool(true));
}

#[test]
fn a_call_cannot_fail_once_its_effect_has_been_seen() {
    let mut world = play(&document(REGISTER), []);
    for (client, event) in [(0, "Call(2)"), (1, "Call(0)"), (1, "Return(2)"), (0, "Failed")] {
        say(&mut world, client, event.into());
    }
    let history = CallHistory::of(&world, 0);
    assert_eq!(
        history.summary,
        "in step 4, 2 by c[0] is said to have failed, but an earlier return has seen its effect"
    );
    assert_eq!(history.calls[0].describe(), "c[0] calls 2 in step 1, and is told in step 4 that it has failed");
}

/// Keeping every order of these would take 2 to the power of 40 ways.
#[test]
fn a_run_with_many_writes_that_never_return_is_judged_within_the_limits() {
    let register = document(REGISTER);
    let mut world = play(&register, []);
    for value in 2..42 {
        say(&mut world, 0, format!("Call({value})"));
    }
    for value in (2..42).rev() {
        say(&mut world, 1, "Call(0)".into());
        say(&mut world, 1, format!("Return({value})"));
    }
    assert_eq!(world.judge(0), Ok(true));
}
