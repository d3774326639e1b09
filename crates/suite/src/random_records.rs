//! Random pairs of processes whose states are records, with questions that read some of the fields in every way there is.

use fastrand::Rng;
use std::fmt::Write;

const FIELDS: [&str; 3] = ["a", "b", "c"];

/// The outputs `o0` and `o1` are records of three bits and a nested record. It has its questions.
pub fn random_records(rng: &mut Rng) -> String {
    let mut text = String::new();
    for at in 0..2 {
        let other = 1 - at;
        let script = ["[0]", "[1]", "[0, 1]", "[1, 0]"][rng.usize(..4)];
        let on_input = change(rng);
        let on_mail = change(rng);
        let _ = writeln!(
            text,
            "process l{at}\ninput own{at} at l{at} = {script}\n\
             let out{at} = merge(own{at}.map(|x| Own(x)), m{at}.map(|x| Mail(x)))\n\
             .scan({{a: 0, b: 0, c: 0, inner: {{a: 0, b: 0}}}}, |s, event| match event {{\n\
             Own(x) => ({on_input}, [x]), Mail(x) => ({on_mail}, []) }})\n\
             output o{at} = out{at}.state()\nlet m{other} = out{at}.send(l{other})"
        );
    }
    text += "fn first(r) = r.a\nfn both({b, c, ..}) = b + c\n";
    for claim in ["always", "finally", "sometimes"] {
        if claim == "always" || rng.bool() {
            let _ = writeln!(text, "{claim} \"{claim}\" = {} || {}", test(rng, "o0"), test(rng, "o1"));
        }
    }
    text
}

fn field(rng: &mut Rng) -> &'static str {
    FIELDS[rng.usize(..FIELDS.len())]
}

fn change(rng: &mut Rng) -> String {
    let [written, read] = [field(rng), field(rng)];
    match rng.u8(..4) {
        0 => format!("{{{written}: x, ..s}}"),
        1 => format!("{{{written}: 1 - s.{read}, ..s}}"),
        2 => format!("{{{written}: (s.{read} + x) % 2, ..s}}"),
        _ => format!("{{inner: {{a: s.{read}, b: x}}, ..s}}"),
    }
}

fn test(rng: &mut Rng, output: &str) -> String {
    let first = rng.usize(..FIELDS.len());
    let [one, other, third] = [0, 1, 2].map(|offset| FIELDS[(first + offset) % FIELDS.len()]);
    let bit = rng.u8(..2);
    match rng.u8(..9) {
        0 => format!("{output}.{one} == {bit}"),
        1 => format!("{output}.{one} <= {output}.{other}"),
        2 => format!("{output}.inner.b <= {output}.{one}"),
        3 => format!("first({output}) + both({output}) < 2"),
        4 => format!("{{{one}: 0, ..{output}}}.{other} == 0"),
        5 => format!("(match {output} {{ {{{one}: 1, ..}} | {{{other}: 1, ..}} => false, _ => true }})"),
        6 => format!(
            "(match {output} {{ {{{one}: 1, {other}: v, ..}} | {{{one}: 0, {third}: v, ..}} => v == 0, _ => true }})"
        ),
        7 => format!("(match ({output}, {bit}) {{ ({{inner: r, ..}}, 0) | (r, 1) => r.a == 0, _ => true }})"),
        _ => format!("(match ({output}, {output}.inner, {bit}) {{ (r, _, 0) | (_, r, 1) => r.b == 0, _ => true }})"),
    }
}
