//! Each limit, under a cap of 1 GiB, past which the program would abort.

use crate::{PROGRAM, Ran};
use lockstep_suite::limits::LIMITS;

fn capped_with(words: &str, text: &str) -> Ran {
    let mut shell = assert_cmd::Command::new("sh");
    Ran::of(shell.args(["-c", &format!("ulimit -v 1048576; exec \"$0\" {words}"), PROGRAM]), text)
}

fn capped(text: &str) -> Ran {
    capped_with("run - --json", text)
}

fn ticks(graph: &str, step: &str, count: usize) -> String {
    format!("process p\n{graph}\nrun \"r\" {{ {} }}", format!("{step};").repeat(count))
}

#[test]
fn just_below_each_limit_works_and_past_it_is_refused_by_name() {
    for (index, (text, below, past, name)) in LIMITS.into_iter().enumerate() {
        let (works, refused) = (capped(&text(below)), capped(&text(past)));
        assert_eq!(works.exit, 0, "limit {index}: {:.600}", works.err);
        assert!(
            (1..=2).contains(&refused.exit) && refused.err.contains(name),
            "limit {index}: {} {:.600}",
            refused.exit,
            refused.err
        );
        assert!(refused.err.len() < 10_000, "limit {index}");
    }
}

/// A set of one item takes ten times what its parts suggest.
#[test]
fn a_search_and_a_simulation_count_their_memory_at_the_allocator() {
    let text = "process p\ntick input x at p = 0..900\nalways \"ok\" = o >= 0\n\
                output o = x.map(|x| (x..x + 20000).map(|i| set(i))).latest([]).map(|s| s.len())";
    for command in ["check", "simulate"] {
        let ran = capped_with(&format!("{command} - --max-memory 100 --json"), text);
        assert!(ran.exit == 3 && ran.err.contains("memory limit of 100 MiB"), "{ran:?}");
        assert!((100..120).contains(&(ran.json()["bytes"].as_u64().unwrap() >> 20)), "{ran:?}");
    }
}

#[test]
fn the_denotation_checks_as_many_steps_as_fit() {
    let graph = "output o = constant(p, 0).tick_scan(0, |s, _| (s + 1, s..s + 200000)).map(|l| l.len()).latest(0)";
    let ran = capped_with("run - --json --max-memory 100", &ticks(graph, "p tick", 500));
    assert!(ran.exit == 0 && ran.err.contains("memory limit of 100 MiB"), "{}", ran.err);
    assert!((10..40).contains(&ran.json()["denoted_steps"].as_u64().unwrap()) && ran.json()["complete"] == true);
}

#[test]
fn a_runs_json_needs_no_memory_for_its_steps() {
    let text = ticks("output o = constant(p, (0..20000).to_string()).latest(\"\")", "p tick", 400);
    let ran = capped_with("run - --json --max-memory 10", &text);
    assert!(ran.exit == 0 && ran.out.len() > 40 << 20, "{}", ran.err);
    assert_eq!(ran.json()["steps"].as_array().unwrap().len(), 400);
}

#[test]
fn a_deployments_json_needs_no_memory_for_an_ordered_output() {
    let text = "process p\ninput xs at p = 0..400\nconst load = (0..20000).to_string()\noutput o = xs.map(|_| load)";
    let ran = capped_with("deploy - --json --max-memory 10 --seconds 120", text);
    assert!(ran.exit == 0 && ran.out.len() > 40 << 20, "{}", ran.err);
    let sorted = capped_with("deploy - --json --max-memory 10 --seconds 120", &format!("{text}.weaken_ordering()"));
    assert!(sorted.exit == 3 && sorted.err.contains("memory limit of 10 MiB"), "{}", sorted.err);
    assert_eq!(sorted.json()["ending"], "memory-limit");
}

#[test]
fn a_picture_of_a_run_keeps_no_copy_of_a_growing_output_for_each_step() {
    let text = ticks("input xs at p = 0..4000\noutput all = xs.collect()", "p tick: feed xs", 4000);
    for format in ["run-svg", "shiviz"] {
        let ran = capped_with(&format!("export - --format {format} --max-memory 50"), &text);
        assert!(ran.exit == 0 && ran.out.contains("step 4000: tick; outputs all [0, 1, 2, "), "{}", ran.err);
    }
}

#[test]
fn every_command_that_plays_steps_ends_at_the_memory_limit_by_name() {
    let text = ticks("output o = constant(p, 0).map(|x| (0..20000).map(|i| set(i)))", "p tick", 300);
    for command in ["run", "profile", "export --format shiviz"] {
        let ran = capped_with(&format!("{command} - --max-memory 30 --json"), &text);
        assert!(ran.exit == 3 && ran.err.contains("memory limit of 30 MiB"), "{command}: {:.600}", ran.err);
        assert!(ran.json()["complete"] == false || ran.json()["error"].is_object(), "{command}");
    }
}
