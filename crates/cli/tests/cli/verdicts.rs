//! What the commands claim, in words, in JSON and in their exit codes.

use crate::{PROGRAM, lockstep, root};
use serde_json::json;
use std::process::{Command, Stdio};

const FEW: &str = "param n = 1\nprocess p\ninput x at p = 0..n\noutput c = x.count()\nalways \"few\" = c < 2\n";

#[test]
fn every_command_takes_the_parameters_that_a_link_carries() {
    let link = lockstep(&["link", "-", "--set", "n=5"], FEW).out;
    let with = |words: &[&str]| lockstep(&[&[words[0], link.trim(), "--json"], &words[1..]].concat(), "");
    assert_eq!([with(&["check"]).exit, with(&["simulate"]).exit, with(&["check", "--set", "n=1"]).exit], [1, 1, 0]);
    assert_eq!(with(&["outcomes", "c"]).json()["outcomes"][0]["value"], "5");
    assert_eq!(with(&["deploy"]).json()["outputs"]["c"], "5");
    assert_eq!(with(&["profile", "--random", "100"]).json()["steps"], 5);
    let at_a_step = lockstep(&["link", "-", "--step", "0"], format!("{FEW}run \"r\" with n = 5 {{}}")).out;
    assert_eq!(lockstep(&["check", at_a_step.trim()], "").exit, 1);
}

#[test]
fn a_verdict_says_which_moves_were_tried_and_what_it_assumed() {
    let text = format!("{FEW}finally \"one\" = c == 1\nlet now = time(p)");
    let (any, single) = (lockstep(&["check", "-"], text.clone()), lockstep(&["check", "-", "--moves", "single"], text));
    assert!(any.out.contains("every interleaving") && !any.out.contains("single"), "{any:?}");
    assert!(single.out.contains("only single moves were tried") && !single.out.contains("interleaving"), "{single:?}");
    assert!(any.out.contains("ordered, reliable channels; no crash or restart; clocks move only with pulses"));
    let assumes = lockstep(&["check", "-", "--json"], FEW).json()["assumes"].take();
    assert_eq!(assumes, json!(["ordered, reliable channels", "no crash or restart"]));
}

#[test]
fn a_file_that_asks_nothing_is_told_so() {
    for (command, text) in [("check", ""), ("check", "process p"), ("simulate", "process p")] {
        let ran = lockstep(&[command, "-"], text);
        assert!(ran.err.contains("warning: nothing was asked") && !ran.out.contains("every interleaving"), "{ran:?}");
    }
}

#[test]
fn an_early_stop_says_that_failing_steps_were_not_all_sought() {
    let text = "process p\ninput x at p = [1, 0]\noutput n = x.map(|x| 1 / x).count()\nsometimes \"starts\" = n == 0";
    let ran = lockstep(&["check", "-"], text);
    assert!(ran.exit == 0 && [ran.out, ran.err].iter().all(|said| said.contains("failing steps were not all sought")));
    assert_eq!(lockstep(&["check", "-"], format!("{text}\nalways \"no step fails\" = true")).exit, 1);
}

#[test]
fn a_deterministic_with_no_settled_state_is_inconclusive() {
    let text = "process p\noutput o = constant(p, 1).tick_scan(0, |n, _| (1 - n, n)).latest(0)\ndeterministic o";
    let ran = lockstep(&["check", "-"], text);
    assert!(
        ran.exit == 3 && ran.out.contains("? inconclusive") && ran.out.contains("never put to the test"),
        "{ran:?}"
    );
}

#[test]
fn a_closed_pipe_does_not_change_the_exit_code() {
    let broken_run = ["run", "examples/retry.flow", "--run", "paid twice"];
    for words in [&["check", "examples/lost-update.flow"][..], &["simulate", "examples/lost-update.flow"], &broken_run]
    {
        for flags in [&[][..], &["--json"]] {
            let (reader, writer) = std::io::pipe().unwrap();
            drop(reader);
            let mut command = Command::new(PROGRAM);
            let status =
                command.current_dir(root()).args(words).args(flags).stdout(writer).stderr(Stdio::null()).status();
            assert_eq!(status.unwrap().code(), Some(1), "{words:?} {flags:?}");
        }
    }
}

#[test]
fn a_run_says_that_it_breaks_a_finally() {
    let words = ["run", "examples/lost-update.flow", "--run", "both read zero"];
    let ran = lockstep(&words, "");
    assert!(ran.exit == 0 && ran.out.contains("✗ every increment counts: broken"), "{ran:?}");
    let result = lockstep(&[&words[..], &["--json"]].concat(), "").json();
    assert_eq!((&result["violated"], &result["violated_finally"]), (&json!([]), &json!(["every increment counts"])));

    let timed = "process p\nlet t = source_interval(p, 1)\noutput n = t.count()\nfinally \"f\" = n == 1\n";
    let settled_before_the_pulse = lockstep(&["run", "-", "--json"], format!("{timed}run \"r\" {{ p tick: fire t }}"));
    assert_eq!(settled_before_the_pulse.json()["violated_finally"], json!(["f"]));
    assert!(lockstep(&["run", "-"], format!("{FEW}finally \"f\" = false")).out.contains("? f: not judged"));
}

#[test]
fn a_setting_that_cannot_be_meant_is_bad_usage() {
    let text = "param fixed = false\nparam n = 1\nparam name = \"a\"\nparam leader = None";
    for (setting, exit, said) in [
        ("fixed=True", 2, "write `true` or `false`"),
        ("fixed=1", 2, "`fixed` is a bool"),
        ("n=true", 2, "`n` is a number"),
        ("n=Five", 2, "`n` is a number"),
        ("name=Bob", 2, "in quotes"),
        ("n=[1]", 0, "warning"),
        ("leader=3", 0, ""),
    ] {
        let ran = lockstep(&["run", "-", "--set", setting], text);
        assert!(ran.exit == exit && ran.err.contains(said) && ran.err.is_empty() == said.is_empty(), "{ran:?}");
    }
}

#[test]
fn with_json_an_error_is_json_with_its_place() {
    let error = |words: &[&str], text: &str| lockstep(&[words, &["--json"]].concat(), text).json()["error"].take();
    let place = |error: serde_json::Value| (error["line"].as_u64(), error["column"].as_u64());
    assert_eq!(place(error(&["check", "-"], "process p\nconst x = nope")), (Some(2), Some(11)));
    let failing = "process p\nlet x = source_iter(p, [0]).map(|x| 1 / x)\nrun \"r\" {\n p tick: take x }";
    for command in [&["run", "-"][..], &["profile", "-"], &["export", "-", "--format", "shiviz"]] {
        assert_eq!(place(error(command, failing)), (Some(4), Some(2)));
        assert_eq!(place(error(command, &failing.replace(": take x", ""))), (Some(2), Some(37)));
    }
    assert!(error(&["run", "missing.flow"], "")["message"].as_str().unwrap().contains("missing.flow"));
    assert!(error(&["check", "-", "--moves", "all"], "")["message"].as_str().unwrap().contains("--moves"));
}
