//! Random state machines that talk to each other. Unlike random graphs, they set off the reductions: members come to
//! ignore messages, wait for each other, merge their inputs in two orders, spin, and now and then fail.

use fastrand::Rng;
use std::fmt::Write;

const STATES: usize = 3;
const MESSAGES: usize = 2;

/// The outputs `o0` and `o1` are the states of two locations.
pub fn random_protocol(rng: &mut Rng) -> String {
    let is_cluster: Vec<_> = (0..rng.usize(2..=3)).map(|at| at == 1 && rng.u8(..3) == 0).collect();
    let all = 0..is_cluster.len();
    let links: Vec<_> = all.clone().flat_map(|from| all.clone().map(move |to| (from, to))).collect();
    let links: Vec<_> = links.into_iter().filter(|(from, to)| rng.u8(..8) < if from == to { 1 } else { 5 }).collect();
    let mut text = String::new();
    for at in all {
        let mut sources = vec![format!("own{at}")];
        for (from, _) in links.iter().filter(|(_, to)| *to == at) {
            let hop = if is_cluster[at] { "broadcast" } else { "send" };
            let items = if is_cluster[*from] { ".values()" } else { "" };
            let sent = format!("out{from}.filter(|m| m.0 == {at}).map(|m| m.1)");
            let _ = writeln!(text, "let mail{from}{at} = {sent}.{hop}(l{at}){items}");
            sources.push(format!("mail{from}{at}"));
        }
        rng.shuffle(&mut sources);
        let receivers: Vec<_> = links.iter().filter(|(from, _)| *from == at).map(|(_, to)| *to).collect();
        text += &if is_cluster[at] { format!("cluster l{at} = 2\n") } else { format!("process l{at}\n") };
        text += &machine(rng, at, &sources, &receivers);
    }
    text
}

fn machine(rng: &mut Rng, at: usize, sources: &[String], receivers: &[usize]) -> String {
    let message = rng.usize(..MESSAGES);
    let own = match rng.u8(..5) {
        0 => format!("let own{at} = source_interval(l{at}, 1).map(|_| {message})"),
        1 => format!("let own{at} = source_iter(l{at}, [{message}])"),
        2 => format!("input own{at} at l{at} = []"),
        _ => format!("input own{at} at l{at} = [{message}]"),
    };
    let merged = |sources: Vec<&String>| {
        let rest: String = sources[1..].iter().map(|source| format!(".union({source})")).collect();
        format!("{}{rest}.assume_ordering()", sources[0])
    };
    let (forwards, backwards) = (merged(sources.iter().collect()), merged(sources.iter().rev().collect()));
    let batching = if rng.u8(..5) == 0 { ".batch().all_ticks()" } else { "" };
    let state = format!("out{at}.filter(|m| m.0 == -1).fold(0, |_, m| m.1)");
    let watched = match rng.u8(..6) {
        // Only one step that takes from two sources makes the two orders differ.
        0 => format!(
            "{forwards}.first().snapshot().zip({backwards}.first().snapshot()).map(|(a, b)| if a == b {{ 0 }} else {{ 1 }}).latest(0)"
        ),
        _ => state,
    };
    let spinner = if rng.u8(..8) == 0 {
        format!("let spin{at} = constant(l{at}, 0).tick_scan(0, |s, _| (1 - s, ()))\n")
    } else {
        String::new()
    };
    format!(
        "{own}\nconst table{at} = [{}]\n\
         let out{at} = {forwards}{batching}.scan(0, |s, x| table{at}[s * {MESSAGES} + x])\n\
         output o{at} = {watched}\n{spinner}",
        table(rng, receivers)
    )
}

/// For each state and message, the next state and what is put out. States only rise, and a step that stays sends at
/// most one message for the one that it took, so most spaces are finite.
fn table(rng: &mut Rng, receivers: &[usize]) -> String {
    let entry = |index: usize| {
        let state = index / MESSAGES;
        let next = if rng.u8(..3) == 0 { state } else { rng.usize(state..STATES).max(rng.usize(state..STATES)) };
        let count = if next > state { rng.usize(..=2) } else { usize::from(rng.u8(..10) == 0) };
        let mut out = Vec::from_iter((next != state).then(|| format!("(-1, {next})")));
        for _ in 0..count.min(2 * receivers.len()) {
            out.push(format!("({}, {})", receivers[rng.usize(..receivers.len())], rng.usize(..MESSAGES)));
        }
        if state > 0 && rng.u8(..40) == 0 { "Fails".into() } else { format!("({next}, [{}])", out.join(", ")) }
    };
    (0..STATES * MESSAGES).map(entry).collect::<Vec<_>>().join(", ")
}
