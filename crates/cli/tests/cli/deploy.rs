use crate::{PROGRAM, Ran, lockstep, root};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::Duration;

struct Deployment {
    child: Child,
    log: BufReader<ChildStderr>,
    /// The process id of each member.
    members: Vec<String>,
    folder: tempfile::TempDir,
}

fn signal(name: &str, process: &str) -> bool {
    Command::new("sh")
        .args(["-c", &format!("kill -{name} {process}")])
        .stderr(Stdio::null())
        .status()
        .unwrap()
        .success()
}

impl Deployment {
    fn start(text: &str, members: usize, flags: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("graph.flow"), text).unwrap();
        let mut command = Command::new(PROGRAM);
        command
            .current_dir(&folder)
            .args("deploy graph.flow --record out --seconds 120 --json".split(' '))
            .args(flags.split_whitespace());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap());
        let members = log
            .by_ref()
            .lines()
            .take(members)
            .map(|line| line.unwrap().split_once(" is process ").unwrap().1.into())
            .collect();
        Self { child, log, members, folder }
    }

    fn recorded(&self) -> u64 {
        std::fs::metadata(self.folder.path().join("out")).unwrap().len()
    }

    fn wait_for_a_step(&self) {
        let header = std::fs::metadata(self.folder.path().join("graph.flow")).unwrap().len() + 60;
        while self.recorded() <= header {
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    /// What it printed, and what the replay of its recording did. No member may be left.
    fn finish(mut self) -> (Value, Value) {
        let (output, mut err) = (self.child.wait_with_output().unwrap(), String::new());
        self.log.read_to_string(&mut err).unwrap();
        let ran = Ran { exit: output.status.code().unwrap(), out: String::from_utf8(output.stdout).unwrap(), err };
        assert_eq!(ran.exit, 0, "{ran:?}");
        assert!(!self.members.iter().any(|member| signal("0", member)));
        let replayed = lockstep(&["replay", self.folder.path().join("out").to_str().unwrap(), "--json"], "");
        assert_eq!((replayed.exit, &replayed.json()["agree"]), (0, &json!(true)), "{}", replayed.err);
        (ran.json(), replayed.json())
    }
}

fn case(name: &str) -> String {
    std::fs::read_to_string(root().join(format!("tests/cases/{name}.flow"))).unwrap()
}

#[test]
fn two_phase_commit_runs_over_sockets_and_replays_to_the_same_outputs() {
    let (real, replayed) = Deployment::start(&case("two-phase-commit"), 3, "").finish();
    assert_eq!((&real["ending"], &real["outputs"]), (&json!("settled"), &replayed["outputs"]));
    assert_eq!(real["outputs"]["decisions"], "[[(1, true), (2, false)], [(1, true), (2, false)]]");
    let pasted = case("two-phase-commit") + replayed["run"].as_str().unwrap();
    assert_eq!(lockstep(&["run", "-", "--run", "recorded", "--json"], pasted).json()["outputs"], real["outputs"]);
}

#[test]
fn paxos_decides_with_all_members_and_with_an_acceptor_killed() {
    for victim in [None, Some(3)] {
        let deployment = Deployment::start(&case("paxos"), 5, "--timer-ms 600");
        deployment.wait_for_a_step();
        assert!(victim.is_none_or(|member: usize| signal("KILL", &deployment.members[member])));
        let (real, replayed) = deployment.finish();
        assert_eq!((&real["ending"], &real["outputs"]), (&json!("settled"), &replayed["outputs"]));
        assert_eq!(real["dead"], json!(Vec::from_iter(victim.map(|_| "acceptors[1]"))));
        assert_ne!(real["outputs"]["decided"], "[[], []]");
    }
}

#[test]
fn a_stopped_reader_holds_its_sender_back_and_then_gets_everything() {
    let text = "process a\nprocess b\ninput xs at a = 0..1500\nconst load = (0..8000).to_string()\n\
                output sent = xs.count()\noutput got = xs.map(|_| load).send(b).count()";
    let deployment = Deployment::start(text, 2, "--step-ms 1");
    deployment.wait_for_a_step();
    assert!(signal("STOP", &deployment.members[1]));
    let mut recorded = 0;
    while std::mem::replace(&mut recorded, deployment.recorded()) != recorded {
        std::thread::sleep(Duration::from_millis(500));
    }
    let so_far = lockstep(&["replay", deployment.folder.path().join("out").to_str().unwrap(), "--json"], "").json();
    assert!(signal("CONT", &deployment.members[1]));
    assert!(so_far["outputs"]["sent"].as_str().unwrap().parse::<usize>().unwrap() < 1000, "{}", so_far["outputs"]);
    assert_eq!(deployment.finish().0["outputs"], json!({"sent": "1500", "got": "1500"}));
}

#[test]
fn members_that_flood_each_other_and_themselves_do_not_deadlock() {
    let text = "cluster c = 2\nconst load = (0..8000).to_string()\noutput got = source_iter(c, 0..200).map(|_| load).broadcast(c).values().count()";
    let (real, _) = Deployment::start(text, 2, "").finish();
    assert_eq!((&real["ending"], &real["outputs"]["got"]), (&json!("settled"), &json!("[400, 400]")));
}

#[test]
fn ctrl_c_leaves_no_process_and_a_recording_that_replays() {
    let deployment = Deployment::start(&case("never-settles"), 1, "--step-ms 2");
    deployment.wait_for_a_step();
    assert!(signal("INT", &deployment.child.id().to_string()));
    assert_eq!(deployment.finish().0["ending"], "interrupted");
}

#[test]
fn a_graph_that_never_settles_ends_at_the_time_limit() {
    assert_eq!(
        lockstep(&["deploy", "-", "--seconds", "0.3", "--json"], case("never-settles")).json()["ending"],
        "time-limit"
    );
}
