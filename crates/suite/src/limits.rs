//! Texts on both sides of each limit.

/// A maker of texts, a size that works, a size that is refused, and a part of the refusal.
pub type Limit = (fn(usize) -> String, usize, usize, &'static str);

pub const LIMITS: [Limit; 15] = [
    (|n| ticking("constant(p, 0).map(|x| 0..1000000 + x)", n), 2, 300, "20,000,000 parts"),
    (|n| format!("//{}", "x".repeat(n - 2)), 1 << 20, (1 << 20) + 1, "1 MiB"),
    (|n| mapping(format!("{}x{}", "(".repeat(n), ")".repeat(n))), 190, 100_000, "200 deep"),
    (|n| mapping(format!("{}x", "-".repeat(n))), 190, 500_000, "200 deep"),
    (|n| mapping(format!("x{}", " + x".repeat(n))), 200_000, 300_000, "1 MiB"),
    (|n| ticking(&format!("source_iter(p, [1]){}", ".unique()".repeat(n)), 1), 19_999, 20_000, "20,000 nodes"),
    (|n| doubling("graph", n), 14, 60, "limit"),
    (|n| doubling("fn", n), 15, 60, "limit"),
    (|n| format!("cluster c = {n}"), 256, 257, "256 members"),
    (|n| growing("[s]", n), 198, 201, "200 deep"),
    (|n| growing("(s, s)", n), 18, 100, "limit"),
    (|n| growing("s.to_string() + s.to_string()", n), 20, 100, "limit"),
    (|n| mapping(format!("(0..{n}).len()")), 4_000_000, 5_000_000, "64 MiB"),
    (|n| mapping(format!("(0..{n}).fold(0, |a, _| (0..1000).fold(a, |a, b| b))")), 1_000, 100_000, "limit"),
    (|n| ticking(&format!("constant(p, 0).map(|x| (0..{n}).fold(x, |s, _| (s, s)))"), 1), 16, 150, "limit"),
];

fn ticking(wire: &str, ticks: usize) -> String {
    format!("process p\noutput o = {wire}\nrun \"r\" {{ {} }}", "p tick;".repeat(ticks))
}

fn doubling(kind: &str, levels: usize) -> String {
    let level = |i: usize| match kind {
        "graph" => format!("graph g{}(x) {{ return x.g{i}().g{i}() }}\n", i + 1),
        _ => format!("fn g{}(x) = g{i}(g{i}(x))\n", i + 1),
    };
    let (first, wire) = match kind {
        "graph" => ("graph g0(x) { return x.unique() }", format!("source_iter(p, [1]).g{levels}()")),
        _ => ("fn g0(x) = x + 1", format!("source_iter(p, [1]).map(g{levels})")),
    };
    format!("{first}\n{}{}", (0..levels).map(level).collect::<String>(), ticking(&wire, 1))
}

fn growing(next: &str, ticks: usize) -> String {
    ticking(&format!("constant(p, 0).tick_scan(0, |s, _| ({next}, s == s)).latest(0)"), ticks)
}

fn mapping(body: String) -> String {
    ticking(&format!("source_iter(p, [1]).map(|x| {body})"), 1)
}
