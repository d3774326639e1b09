//! Graphs whose cost is counted by the tests and timed by the benchmarks.

/// Ways to keep a growing collection: the first value, and the update of `c` with `x`.
pub const COLLECTIONS: [(&str, &str, &str); 3] =
    [("set", "set()", "insert(x)"), ("dict", "dict()", "insert(x, x)"), ("list", "[]", "push(x)")];
pub const HOLDERS: [&str; 3] = ["fold", "scan", "tick_scan"];

/// Inserts the `n` items of the input `xs` into a collection, with a `snapshot` reading it or its size.
pub fn inserting(holder: &str, (_, empty, update): (&str, &str, &str), in_field: bool, descending: bool) -> String {
    let (first, next, size) = match in_field {
        true => {
            (format!("{{items: {empty}, n: 0}}"), format!("{{items: c.items.{update}, n: c.n + 1}}"), "c.items.len()")
        }
        false => (empty.into(), format!("c.{update}"), "c.len()"),
    };
    let kept = match holder {
        "fold" => format!("xs.fold({first}, |c, x| {next}).snapshot().map(|c| {size})"),
        "scan" => format!(
            "xs.scan({first}, |c, x| {{ let c = {next}; let size = {size}; (c, [size]) }}).fold(0, |_, size| size).snapshot()"
        ),
        _ => format!(
            "xs.batch().tick_scan({first}, |c, batch| {{ let c = batch.fold(c, |c, x| {next}); (c, c) }}).map(|c| {size}).latest(0).snapshot()"
        ),
    };
    let script = if descending { "(0..n).map(|i| n - i)" } else { "0..n" };
    format!("param n = 10\nprocess p\ninput xs at p = {script}\noutput size = {kept}.latest(0)")
}

/// A location `p` of 250 nodes, all of which have work in a bare tick or pass it on.
pub fn wide_tick() -> String {
    let block = |index: usize| {
        format!(
            "let batch{index} = xs.batch().map(|x| x + 1).filter(|x| x > 0)\n\
             let total{index} = batch{index}.count().tick_scan(0, |sum, n| (sum + n, sum + n))\n\
             let out{index} = batch{index}.cross_singleton(total{index}.map(|n| n + 1)).all_ticks()\n"
        )
    };
    format!("process p\ninput xs at p = []\n{}output seen = out0.count()\n", (0..31).map(block).collect::<String>())
}

/// A token that goes back and forth for ever, in bounded state. After `a tick: feed go`, take turns with `take all`.
pub const RALLY: &str = "process a\nprocess b\ninput go at a = [0]\n\
    let there = go.union(back).assume_ordering().scan(0, |seen, x| ((seen + x) % 7, [(x + 1) % 5])).send(b)\n\
    let back = there.batch().cross_singleton(there.max().snapshot()).map(|(x, _)| x).all_ticks().send(a)\n\
    output last = there.last()\nalways \"in range\" = last < Some(5)\n";

/// Graphs at a process `p` whose state grows with every item of the input `xs`, which has `n`.
pub const GROWING: [(&str, &str); 8] = [
    ("a queue", "process q\nlet mail = xs.send(q)"),
    ("a zip that lags", "tick input never at p = []\nlet late = xs.batch().count().zip(never)"),
    ("unique", "output n = xs.unique().count()"),
    ("join", "let pairs = xs.map(|x| (x, x)).into_keyed()\noutput n = pairs.join(pairs).values().count()"),
    ("a keyed count", "output n = xs.map(|x| (x, x)).into_keyed().count().map(|counts| counts.len())"),
    (
        "a keyed count, read in a tick",
        "output n = xs.map(|x| (x, x)).into_keyed().count().snapshot().map(|c| c.len()).latest(0)",
    ),
    (
        "unique in a loop",
        "output n = fresh.count()\nlet fresh = xs.union(back).unique()\nlet back = fresh.filter(|x| x < 0).send(p)",
    ),
    ("unique between knots", "output n = b.count()\nlet b = a.unique()\nlet a = xs.unique()"),
];

pub fn growing(rest: &str, n: usize) -> String {
    format!("process p\ninput xs at p = 0..{n}\n{rest}\n")
}
