use crate::{PROGRAM, Ran, lockstep};
use std::io::{Read, Write};
use std::process::{Command, Stdio};

#[test]
fn a_file_as_people_save_it_gives_the_same_result() {
    for clean in [lockstep(&["examples", "ping-pong"], "").out, "process p\n\nconst é = 1 + nope\n".into()] {
        let messy = format!("\u{feff}{}", clean.trim_end().replace("    ", "\t").replace('\n', "\r\n"));
        assert_eq!(lockstep(&["run", "-"], messy), lockstep(&["run", "-"], clean));
    }
    let latin = lockstep(&["run", "-"], &b"title \"caf\xe9\""[..]);
    assert!(latin.exit == 2 && latin.err.contains("not UTF-8"), "{latin:?}");
}

#[test]
fn an_underline_lies_under_its_word_after_wide_letters() {
    let ran = lockstep(&["run", "-"], "const é = \"漢😀\" + nope");
    let lines: Vec<_> = ran.err.lines().collect();
    assert!(lines[1].ends_with(":1:18"), "{}", ran.err);
    assert_eq!((lines[3], lines[4].find('^')), ("1 | const é = \"漢😀\" + nope", Some(4 + 19)));
}

#[test]
fn colour_follows_the_environment_and_a_text_cannot_bring_its_own() {
    let text = "title \"\u{1b}[31mred\"\nprocess p\noutput o = source_iter(p, [\"\u{1b}[2J\"])\nrun \"r\" { p tick }";
    let with = |variables: &[&str]| {
        let mut command = assert_cmd::Command::new(PROGRAM);
        Ran::of(command.env_remove("NO_COLOR").envs(variables.iter().map(|name| (name, "1"))).args(["run", "-"]), text)
            .out
    };
    let coloured = with(&["CLICOLOR_FORCE"]);
    assert!(coloured.contains("\u{1b}[1m") && !coloured.contains("\u{1b}[2J") && !coloured.contains("\u{1b}[31mred"));
    assert!(!with(&["CLICOLOR_FORCE", "NO_COLOR"]).contains('\u{1b}'));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let mut child = Command::new(PROGRAM)
        .args(["run", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    write!(child.stdin.take().unwrap(), "process p\nrun \"r\" {{ {} }}", "p tick;".repeat(50_000)).unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 8]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn it_carries_the_examples_and_completions() {
    assert!(lockstep(&["examples"], "").out.contains("multi-paxos"));
    assert!(lockstep(&["examples", "paxso"], "").err.contains("paxos"));
    assert!(lockstep(&["completions", "bash"], "").out.contains("--no-reduce"));
}

#[test]
fn bad_usage_names_its_cause() {
    for (arguments, why) in [
        (&["run", "missing.flow"][..], "missing.flow"),
        (&["run", "examples/paxos.flow", "--set", "voter=3"], "voters"),
        (&["run", "examples/paxos.flow", "--run", "nothing"], "one proposer wins"),
        (&["outcomes", "examples/paxos.flow", "decide"], "decided"),
        (&["replay", "examples/paxos.flow"], "not a Lockstep recording"),
    ] {
        let ran = lockstep(arguments, "");
        assert!(ran.exit == 2 && ran.out.is_empty() && ran.err.contains(why), "{ran:?}");
    }
}
