//! Each of these would go on for hours if it were not stopped. How soon it stops is for the benchmarks.

use crate::{PROGRAM, lockstep, signal};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};

const COSTLY: &str =
    "process p\nlet spin = constant(p, 0).tick_scan(0, |n, _| (n + 1, (0..300000).map(|x| x).len()))\n";

fn start(words: &str, text: &str) -> Child {
    let mut command = Command::new(PROGRAM);
    command.args(words.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    child
}

#[test]
fn the_time_limit_is_read_within_a_random_run_of_costly_steps() {
    let ran = lockstep(&["simulate", "-", "--steps", "1000000", "--max-seconds", "0.2", "--json"], COSTLY);
    assert_eq!((ran.exit, &ran.json()["ending"], &ran.json()["random_runs"]), (3, &"time-limit".into(), &1.into()));
}

#[test]
fn a_counterexample_is_given_even_if_there_is_no_time_to_shorten_it() {
    let text = "process p\ninput xs at p = [1]\noutput n = source_iter(p, [1]).count()\nalways \"none\" = n == 1";
    let ran = lockstep(&["simulate", "-", "--max-seconds", "0", "--json"], text);
    assert_eq!((ran.exit, &ran.json()["properties"][0]["verdict"]), (1, &"fails".into()));
}

#[test]
fn a_signal_makes_a_run_give_the_steps_so_far() {
    for name in ["INT", "TERM"] {
        let dropping = "cluster c = 1\nlet lost = source_iter(p, [(5, 0)]).demux(c)\n";
        let mut child =
            start("run - --json", &format!("{COSTLY}{dropping}run \"r\" {{ {} }}", "p tick;".repeat(100_000)));
        // The first step has a warning.
        let mut log = BufReader::new(child.stderr.take().unwrap());
        log.read_line(&mut String::new()).unwrap();
        assert!(signal(name, &child.id().to_string()));
        let output = child.wait_with_output().unwrap();
        let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.code(), &result["complete"]), (Some(3), &false.into()));
        assert!(result["steps"][0].is_object() && log.lines().any(|line| line.unwrap().contains("stopped on request")));
    }
}

#[test]
fn a_deployment_ends_on_time_while_nothing_reads_its_outputs() {
    let text = "process p\noutput o = constant(p, 0).tick_scan(0, |n, _| (n + 1, 0..10000))";
    let (mut child, mut log) = (start("deploy - --seconds 2", text), String::new());
    let _unread = child.stdout.take();
    child.stderr.take().unwrap().read_to_string(&mut log).unwrap();
    child.wait().unwrap();
    let member = log.lines().next().unwrap().split_once(" is process ").unwrap().1;
    assert!(log.contains("at the time limit") && !signal("0", member), "{log}");
}
