//! What the editor says of common slips, and what it offers.

use lockstep_lang::compile;
use lockstep_suite::document;

const P: &str = "process p\ninput xs1 at p = [1, 2]\n";

#[test]
fn each_slip_has_advice_of_its_own() {
    let slips = [
        ("output n = xs1.count()\nalways \"a\" = n = 1", "write `==`"),
        ("let a = xs1.filter(|x| x = 1)", "write `==`"),
        ("let a = xs1.map(|x| if x = 1 { 2 } else { 3 })", "write `==`"),
        ("output n = xs1.count()\nalways \"a\" = n > 0 and n < 3", "write `&&`"),
        ("let a = xs1.filter(|x| x > 0\n    or x < 3)", "write `||`"),
        ("let a = xs1.filter(|x| not x)", "write `!`"),
        ("input ys at p = 1, 2", "`[1, 2]`"),
        ("output n = xs1.count()\nalways \"a\" = (n > 1) == \"true\"", "as in `true`"),
        ("output n = xs1.count()\nalways \"a\" = \"2\" != n", "as in `3`"),
        ("output all = xs1\nalways \"a\" = all.is_empty", "`.is_empty()`"),
        ("output all = xs1\nalways \"a\" = all.len < 3", "`.len()`"),
        ("const half = 1.5", "smaller units"),
        ("let a = xs1.map(|x| x * 1.5)", "smaller units"),
    ];
    for (slip, advice) in slips {
        let found = compile(&format!("{P}{slip}"), &[]).map_or_else(|found| found, |document| document.warnings);
        assert!(
            found.iter().all(|found| format!("{} {:?}", found.message, found.help).contains(advice))
                && !found.is_empty(),
            "{slip}: {found:?}"
        );
    }
}

#[test]
fn the_words_of_that_advice_are_still_names() {
    assert!(
        document("process and\nconst not = (1, (2, 3)).1.0\nconst or = not\nconst breaks = or\nrun \"r\" { and tick }")
            .warnings
            .is_empty()
    );
}

/// What is offered at the `§`.
fn offered(typed: &str) -> Vec<lockstep_lang::Completion> {
    let (text, at) = (format!("{P}{}", typed.replace('§', "")), P.len() + typed.find('§').unwrap());
    document(P).completions(&text, at, at)
}

#[test]
fn completion_offers_the_variables_in_scope_and_adds_no_second_brackets() {
    let variables = |typed: &str| {
        offered(typed)
            .into_iter()
            .filter(|found| found.detail == "variable")
            .map(|found| found.label)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        variables("let a = xs1.map(|old| 1).fold(0, |sum, (k, {f: v})| { let next = v; §"),
        ["next", "v", "k", "sum"]
    );
    assert_eq!(variables("fn f(m) = match m { A(x) => 1, B(y) if y > 0 => §"), ["y", "m"]);
    assert_eq!(variables("fn f(m) = m\nlet a = xs1.map(|x| x).map(§"), [""; 0]);

    let filter = |typed: &str| offered(typed).into_iter().find(|found| found.label == "filter").unwrap().apply;
    assert_eq!([filter("let a = xs1.§"), filter("let a = xs1.unique().§(|x| x > 1)")], ["filter(|x| true)", "filter"]);
}
