use crate::lockstep;
use serde_json::json;

const COUNTER: &str =
    "process p\ninput xs at p = [1, 2]\noutput n = xs.count()\nalways \"few\" = n < 2\nrun \"r\" { p tick: feed xs }";

#[test]
fn a_broken_property_names_the_member_and_the_values() {
    let ran = lockstep(&["check", "tests/cases/verdicts/which-member.flow"], "");
    for part in ["`sum * 3 != 246` is false", "for c[2]", "`sum` is `82`", "total: 0 → 82", "run \"in range\" {"] {
        assert!(ran.exit == 1 && ran.out.contains(part), "{part}\n{ran:?}");
    }
    let faulty = lockstep(&["check", "-"], COUNTER.replace("n < 2", "1 / n < 2"));
    assert!(faulty.out.starts_with("✗ error") && faulty.err.contains("<stdin>:4:"), "{faulty:?}");
}

#[test]
fn every_command_prints_warnings_and_can_deny_them() {
    let text = COUNTER.replace("n < 2", "n != [2]");
    for command in [
        &["run", "-"][..],
        &["check", "-"],
        &["outcomes", "-", "n"],
        &["profile", "-"],
        &["export", "-", "--format", "dot"],
    ] {
        let [allowed, denied] =
            [&[][..], &["--deny-warnings"]].map(|flag| lockstep(&[command, flag].concat(), text.clone()));
        assert!(allowed.exit == 0 && allowed.err.contains("always true"), "{command:?} {allowed:?}");
        assert!(
            denied.exit == 2 && denied.err.contains("<stdin>:4:") && denied.out.is_empty(),
            "{command:?} {denied:?}"
        );
    }
}

#[test]
fn an_expression_can_be_watched_and_sought() {
    let watched = lockstep(&["run", "-", "--watch", "n * 10", "--json"], COUNTER).json();
    assert_eq!([&watched["watched_at_start"][0]["value"], &watched["steps"][0]["watched"][0]["value"]], ["0", "10"]);
    assert!(lockstep(&["run", "-", "--watch", "n * 10"], COUNTER).out.contains("watch n * 10 = 10"));

    let found = lockstep(&["check", "-", "--find", "n == 2", "--json"], COUNTER);
    assert_eq!(
        (found.exit, &*found.err, &found.json()["properties"][0]["steps"]),
        (0, "", &json!([["p tick: feed xs 2"]]))
    );
    assert_eq!(lockstep(&["check", "-", "--find", "n == 3"], COUNTER).exit, 1);
    let wrong = lockstep(&["check", "-", "--find", "m == 3"], COUNTER);
    assert!(wrong.exit == 2 && wrong.err.contains("--find m == 3") && wrong.err.contains("no name `m`"), "{wrong:?}");
}

#[test]
fn a_story_names_the_cell_of_a_library_graph_by_its_call() {
    let text = "process monitor\ncluster node = 1\n\
        let suspects = heartbeat_and_suspect(source_interval(node, 1), node, monitor, source_interval(monitor, 2))\n\
        output rounds = suspects\nalways \"a\" = rounds != [set()]";
    let ran = lockstep(&["check", "-", "--moves", "single"], text);
    assert!(ran.out.contains("heartbeat_and_suspect: ") && !ran.out.contains("suspects: "), "{ran:?}");
}
