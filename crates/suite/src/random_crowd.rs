//! Random clusters whose members talk to a hub or to each other, and remember who said what. Most are alike. In the
//! others a step, a start or an output tells one member from the rest, at once or only after a while.

use fastrand::Rng;

/// The outputs are `o0` at the cluster and `o1` at the hub, and `mix` makes a number of either.
pub fn random_crowd(rng: &mut Rng) -> String {
    let size = rng.usize(2..=3);
    let mut pick = |options: &[&str]| options[rng.usize(..options.len())].to_string();
    let start = pick(&[
        "source_interval(c, 1).map(|_| (me, 0))",
        "source_iter(c, [(me, 0)])",
        "source_interval(c, 1).map(|_| (me, 1))",
    ]);
    let batching = pick(&["", "", ".batch().all_ticks()"]);
    let (stays, goes) = (pick(&["[]", "[]", "[1]"]), pick(&["[0]", "[1]", "[1]", "[0].filter(|_| me != 1 || m == 0)"]));
    let next = pick(&["1", "1", "m + 1", "if me == 0 && m == 1 { 2 } else { 1 }"]);
    let is_heeded = pick(&["s == 0", "s == 0", "s == 0 && m == 0", "s == 0 || (s == 1 && from != me)"]);
    let kept =
        pick(&["Some(from)", "Some(from)", "max(first, Some(from))", "if first == None { Some(from) } else { first }"]);
    let reply = pick(&["[]", "[]", "[(from, 1)].filter(|_| first == None)", "[(from, m)].filter(|_| seen.len() == 1)"]);
    let slip =
        pick(&["seen", "seen", "seen", "seen", "if seen.len() == 1 && m == 1 && from == 0 { seen.0 } else { seen }"]);
    let seen_by_hub = pick(&["s.0.len()", "s.1.unwrap_or(2)", "if s.1 == Some(0) { 1 } else { 0 }", "0"]);
    let seen_by_member = pick(&["s", "s", "0", "s / 2", "s * me"]);
    let unread = pick(&[
        "",
        "let log = heard.collect()",
        "let log = heard.collect()\nlet tally = states.map(|_| 1).count()",
        "let log = heard.fold([], |log, m| if log.len() > 1 && log[0] == m { fail(\"again\") } else { log.push(m) })",
        "let spin = heard.batch().count().tick_scan(0, |s, n| (if s + n == 0 { 0 } else { 1 + s % 2 }, ()))",
    ]);
    let faults = pick(&[
        "",
        "",
        "",
        "may lose up at most 1",
        "may crash c at most 1\nmay lose up from crashed",
        "may restart c[0] at most 1",
        "may restart all at most 1",
        "bound queues = 1",
    ]);
    let choice = pick(&["", "", "", ".map(|m| [m, 0]).choose()", ".map(|m| [m, min(me, 1)]).choose()"]);
    let mix = pick(&["x[0] % 3", "x[x.len() - 1] % 3", "x.sum() % 3", "(x[0] + 2 * x[1]) % 3"]);
    format!(
        "process hub\ncluster c = {size}\n\
         let states = {start}.union(down.map(|m| (-1, m))).assume_ordering(){batching}\n\
         .scan(0, |s, (from, m)| if {is_heeded} {{ (s + {next}, {goes}) }} else {{ (s, {stays}.filter(|_| from == me)) }})\n\
         let said = states{choice}\n\
         let up = said.send(hub)\n\
         let heard = up.entries().assume_ordering()\n\
         let replies = heard.scan((set(), None), |(seen, first), (from, m)| ((({slip}).insert(from), {kept}), {reply}))\n\
         let down = replies.demux(c)\n\
         output o0 = states.state().map(|s| {seen_by_member})\n\
         output o1 = replies.state().map(|s| {seen_by_hub})\n\
         {unread}\n{faults}\nfn mix(x) = if x < [] {{ x }} else {{ {mix} }}\n"
    )
}
