//! Nothing hides behind a tick, and no limit passes for a bug.

use crate::{Ran, lockstep, root};

const COUNTER: &str = "process p\ninput xs at p = [1, 2]\noutput x = xs.count()\n";
const COSTLY: &str = "(0..100000).all(|a| (0..100000).all(|b| a + b + x >= 0))";

fn case(name: &str) -> String {
    std::fs::read_to_string(root().join(format!("tests/cases/hidden/{name}.flow"))).unwrap()
}

fn command(words: &str, text: &str) -> Ran {
    lockstep(&words.split(' ').collect::<Vec<_>>(), text)
}

#[test]
fn a_bound_that_cuts_an_owing_run_takes_the_tick_and_names_what_grew() {
    let text = case("rising-epoch");
    let ran = command("check -", &text);
    assert!(ran.exit == 0 && ran.out.starts_with("! holds") && !ran.out.contains('✓'), "{ran:?}");
    assert!(ran.err.contains("`state.epoch` kept growing, from 0 to 4"), "{ran:?}");

    let found = command("check - --json", &text).json();
    assert_eq!((&found["properties"][0]["is_doubted"], &found["verdict"]), (&true.into(), &"holds".into()));
    let with_run = text.clone() + found["warning_runs"][0]["run"].as_str().unwrap();
    assert!(command("run - --json", &with_run).json()["outputs"]["state"].as_str().unwrap().contains("epoch: 4"));

    let assumed = command("check - --deny-warnings", &text.replace("bound \"", "assume \""));
    assert!(assumed.out.starts_with("✓ holds") && assumed.out.contains("the assumption \"tries\""), "{assumed:?}");
    assert_eq!((assumed.exit, &*assumed.err), (0, ""));
}

#[test]
fn a_bound_that_cuts_only_what_is_no_longer_owed_keeps_the_tick() {
    for (goal, is_doubted) in [("x == 1", false), ("x >= 2", false), ("x == 3", true)] {
        let text = format!("{COUNTER}bound \"b\" = x < 2\neventually \"e\" = {goal}");
        let kinds = command("check - --json --moves single", &text).json()["warning_details"].to_string();
        assert_eq!(kinds.contains("owed-at-bound"), is_doubted, "{goal}: {kinds}");
    }
}

#[test]
fn assume_is_still_a_name() {
    let ran = command(
        "check -",
        "process p\nlet assume = source_iter(p, [1])\noutput n = assume.count()\nalways \"a\" = n < 2",
    );
    assert_eq!((ran.exit, &*ran.err), (0, ""));
}

#[test]
fn a_fault_that_never_happened_gets_a_dash_and_leaves_the_verdict() {
    let text = format!("{COUNTER}always \"small\" = x < 3");
    let ran = command("check - --try-faults", &text);
    let row: Vec<_> = ran.out.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!((ran.exit, &row[..]), (0, &["small", "✓", "–", "–", "–", "✓", "✓"][..]));
    assert!(ran.err.contains("with one loss: no loss could happen"), "{ran:?}");
    let table = command("check - --try-faults --json", &text).json();
    assert_eq!((&table["verdict"], &table["faults"][1]["is_untried"]), (&"holds".into(), &true.into()));
}

#[test]
fn denied_warnings_cover_each_doubt() {
    let unsettling = "process p\ninput xs at p = [1]\n\
        output o = xs.batch().count().zip(source_interval(p, 1).batch().count()).tick_scan(0, |s, (a, b)| \
        (if s > 0 { 3 - s } else { a * b }, 0))\nfinally \"f\" = true";
    let doubts = [
        ("check -", format!("{COUNTER}may lose all\nalways \"a\" = x < 3"), "never got to do anything"),
        ("check -", format!("{COUNTER}bound \"b\" = 1 / (2 - x) < 5\nalways \"a\" = x < 3"), "the bound \"b\""),
        ("check -", format!("{COUNTER}assume \"b\" = 1 / (2 - x) < 5\nalways \"a\" = x < 3"), "the assumption \"b\""),
        ("check -", format!("{COUNTER}eventually \"e\" = 2 / x == 1"), "counts as false"),
        ("check -", unsettling.into(), "can never settle"),
        ("check - --try-faults", format!("{COUNTER}always \"a\" = x < 3"), "could happen"),
        ("run -", format!("{COUNTER}eventually \"e\" = x == 2\nrun \"r\" {{ forever {{ p tick }} }}"), "not judged"),
    ];
    for (words, text, mention) in doubts {
        let lenient = command(words, &text);
        assert!(lenient.exit == 0 && lenient.err.contains(mention), "{text}\n{lenient:?}");
        assert_eq!(command(&format!("{words} --deny-warnings"), &text).exit, 2, "{text}");
    }
}

#[test]
fn a_limit_keeps_its_exit_code_when_warnings_are_denied() {
    let text = "process p\noutput n = constant(p, 0).tick_scan(0, |n, _| (n + 1, n))\nfinally \"f\" = n != []";
    let ran = command("check - --max-states 20 --deny-warnings", text);
    assert!(ran.exit == 3 && ran.err.contains("no settled state"), "{ran:?}");
}

#[test]
fn a_test_past_a_limit_is_inconclusive_in_every_kind_of_question() {
    let statements = [
        "always \"q\" = #",
        "finally \"q\" = #",
        "sometimes \"q\" = !#",
        "eventually \"q\" = #",
        "eventually always \"q\" = #",
        "eventually \"q\" = x == 9 after #",
        "bound \"q\" = x == 0 || #\nalways \"a\" = x < 9",
        "output calls = xs.flat_map(|_| [Call(0), Return(true)])\nlinearizable \"q\" = calls, 0, |x, _| (x, #)",
    ];
    for statement in statements {
        let text = format!("{COUNTER}{}", statement.replace('#', COSTLY));
        let ran = command("check - --json --deny-warnings --moves single", &text);
        assert_eq!((ran.exit, &ran.json()["verdict"]), (3, &"inconclusive".into()), "{statement}\n{ran:?}");
        assert!(ran.err.contains("passes a limit"), "{statement}\n{ran:?}");
    }
    assert_eq!(lockstep(&["check", "-", "--find", COSTLY], COUNTER).exit, 3);
    let played = command("run -", &format!("{COUNTER}always \"q\" = {COSTLY}"));
    assert!(played.exit == 3 && played.out.contains("? q: not judged"), "{played:?}");
}

#[test]
fn a_counterexample_counts_although_other_states_pass_a_limit() {
    let ran = command("check - --moves single", &format!("{COUNTER}always \"q\" = x != 2 && (x == 0 || {COSTLY})"));
    assert!(ran.exit == 1 && ran.out.contains("false after 2 steps"), "{ran:?}");
}

#[test]
fn what_was_never_asked_gets_a_note() {
    let notes = [
        ("eventually \"e\" = x == 9 after x == 7", "the trigger `x == 7` at line 4 was never true, so"),
        ("eventually \"e\" for i in [1, 7] = x == 2 after x == i", "was never true for i = 7"),
        ("eventually \"e\" for i in 0..0 = x == i", "the `for` at line 4 has no items"),
    ];
    for (statement, note) in notes {
        let ran = command("check -", &format!("{COUNTER}{statement}"));
        assert!(ran.exit == 0 && ran.out.contains(note), "{ran:?}");
    }
    assert!(!command("check -", &format!("{COUNTER}eventually \"e\" = x == 2 after x == 1")).out.contains("but"));
}

#[test]
fn a_loop_names_the_faults_before_it() {
    let text = "process a\nprocess b\nlet mail = source_iter(a, [1]).send(b)\noutput got = mail.count()\n\
        may lose mail at most 1\neventually \"arrives\" = got == 1";
    let found = command("check -", text);
    assert!(found.out.contains("That is fair: after the loss in step 2, every member runs"), "{found:?}");
    assert!(!found.out.contains("every message arrives"));
}
