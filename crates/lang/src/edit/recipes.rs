//! Operators with their closures filled in, and calls of the library's graphs, so that a graph can be built by mouse.

use crate::library;
use lockstep_engine::{Kind, Shape};

#[derive(Debug)]
pub struct Recipe {
    title: &'static str,
    /// For a graph of the library, whose own note is its help, this is empty.
    help: &'static str,
    /// What its wire's name starts with.
    pub(super) stem: &'static str,
    /// `$` stands for another wire, `@` for a process, and `#` for the receiver's location.
    pub(super) call: &'static str,
    fits: fn(Kind) -> bool,
}

const fn on_items(title: &'static str, stem: &'static str, call: &'static str, help: &'static str) -> Recipe {
    Recipe { title, help, stem, call, fits: |kind| kind.shape != Shape::Singleton }
}

const fn on_stream(title: &'static str, stem: &'static str, call: &'static str, help: &'static str) -> Recipe {
    Recipe { title, help, stem, call, fits: |kind| kind.shape == Shape::Stream }
}

/// Such as what a cluster has sent, whose keys are the senders.
const fn on_keyed(title: &'static str, stem: &'static str, call: &'static str, help: &'static str) -> Recipe {
    Recipe { title, help, stem, call, fits: |kind| kind.shape == Shape::Keyed }
}

const fn on_any(title: &'static str, stem: &'static str, call: &'static str, help: &'static str) -> Recipe {
    Recipe { title, help, stem, call, fits: |_| true }
}

const fn of_library(title: &'static str, stem: &'static str, call: &'static str) -> Recipe {
    Recipe { title, help: "", stem, call, fits: |kind| kind.shape == Shape::Stream && !kind.in_tick }
}

static RECIPES: [Recipe; 24] = [
    on_stream("sum", "sum", "fold_commutative(0, |sum, x| sum + x)", "Adds the numbers up to a total."),
    on_keyed("sum", "sum", "values().fold_commutative(0, |sum, x| sum + x)", "One total, over all keys or senders."),
    on_keyed("sum for each key", "sums", "fold_commutative(0, |sum, x| sum + x)", "A total for each key or sender."),
    on_stream("product", "product", "fold_commutative(1, |product, x| product * x)", "Multiplies all the numbers."),
    on_keyed(
        "product",
        "product",
        "values().fold_commutative(1, |product, x| product * x)",
        "Multiplies the numbers of all keys or senders.",
    ),
    on_stream(
        "running total",
        "running",
        "scan(0, |sum, x| (sum + x, [sum + x]))",
        "After each number, the sum so far.",
    ),
    on_keyed(
        "running total for each key",
        "running",
        "scan(0, |sum, x| (sum + x, [sum + x]))",
        "After each number, the sum so far of its key or sender.",
    ),
    on_stream(
        "gather into a set",
        "seen",
        "fold_commutative(set(), |seen, x| seen.insert(x))",
        "The distinct items so far.",
    ),
    on_keyed(
        "gather into a set",
        "seen",
        "values().fold_commutative(set(), |seen, x| seen.insert(x))",
        "The distinct items so far, of all keys or senders.",
    ),
    on_items("keep the even ones", "even", "filter(|x| x % 2 == 0)", "A filter that drops odd numbers."),
    on_items("keep the odd ones", "odd", "filter(|x| x % 2 != 0)", "A filter that drops even numbers."),
    on_items("keep those above 1", "large", "filter(|x| x > 1)", "A filter for numbers greater than a threshold."),
    on_any("add one", "next", "map(|x| x + 1)", "Increments each number: plus 1."),
    on_any("double", "doubled", "map(|x| x * 2)", "Multiplies each number: times 2."),
    on_any("square", "squared", "map(|x| x * x)", "Multiplies each number by itself."),
    on_any("pair with me", "signed", "map(|x| (me, x))", "Tags each item with this member's number."),
    on_any("first of each pair", "firsts", "map(|(first, _)| first)", "Keeps the key of each tuple."),
    on_any("second of each pair", "seconds", "map(|(_, second)| second)", "Keeps the value of each tuple."),
    of_library("collect_quorum", "quorum", "collect_quorum(2)"),
    of_library("collect_quorum_with_responses", "quorum", "collect_quorum_with_responses(2)"),
    of_library("match_responses", "matched", "match_responses($)"),
    of_library("retry_until_acked", "retried", "retry_until_acked($, source_interval(#, 2))"),
    of_library("heartbeat_and_suspect", "suspects", "heartbeat_and_suspect(#, @, source_interval(@, 2))"),
    of_library("sequence", "numbered", "sequence(0)"),
];

impl Recipe {
    pub fn fitting(kind: Kind) -> impl Iterator<Item = &'static Self> {
        RECIPES.iter().filter(move |recipe| (recipe.fits)(kind))
    }

    pub fn title(&self) -> &'static str {
        self.title
    }

    pub fn help(&self) -> String {
        let of_graph = library::entries().find(|graph| graph.name == self.title);
        of_graph.map_or_else(|| format!("{} `{}`", self.help, self.call), |graph| graph.help.into())
    }

    pub fn needs_second_wire(&self) -> bool {
        self.call.contains('$')
    }

    /// Whether it runs at a cluster, and reports to a process.
    pub fn needs_process(&self) -> bool {
        self.call.contains('@')
    }
}
