//! Each limit, from both sides, under a cap of 1 GiB.

use crate::{PROGRAM, Ran};
use lockstep_suite::limits::LIMITS;

fn capped(text: &str) -> Ran {
    let mut shell = assert_cmd::Command::new("sh");
    Ran::of(shell.args(["-c", "ulimit -v 1048576; exec \"$0\" run - --json", PROGRAM]), text)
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
