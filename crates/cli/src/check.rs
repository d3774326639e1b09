//! `check`, `outcomes` and `simulate`.

use crate::Common;
use crate::load::{Source, missing};
use crate::output::{self, BAD, BOLD, DIM, Done, Exit, GOOD, UNSURE, paint, plain};
use crate::watchdog;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::ProgressBar;
use lockstep_engine::Graph;
use lockstep_explore::{Findings, Moves, Search, Simulation, Verdict};
use lockstep_lang::Diagnostic;
use lockstep_value::plural;
use lockstep_view::summary::SearchReport;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::sync::Arc;

#[derive(clap::Args)]
struct Scope {
    file: String,
    /// `any`: a step takes any prefix of each queue. `single`: it takes one thing, as an actor does
    #[arg(long, default_value = "any", value_parser = PossibleValuesParser::new(["any", "single"]).map(|name| if name == "any" { Moves::Any } else { Moves::Single }))]
    moves: Moves,
    /// Stop after this long
    #[arg(long, value_name = "S", value_parser = seconds)]
    max_seconds: Option<f64>,
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|seconds| (0.0..=1e9).contains(seconds)).ok_or("write a number of seconds, from 0 up")
}

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    scope: Scope,
    /// Visit every reachable state, with no reductions
    #[arg(long)]
    no_reduce: bool,
    /// Stop after this many states
    #[arg(long, value_name = "N")]
    max_states: Option<NonZeroUsize>,
    /// By default, one for each core. The result is the same for any number
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

#[derive(clap::Args)]
pub struct Outcomes {
    #[command(flatten)]
    check: Check,
    output: String,
}

#[derive(clap::Args)]
pub struct Simulate {
    #[command(flatten)]
    scope: Scope,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    runs: usize,
    /// The most steps in one run
    #[arg(long, value_name = "K", default_value_t = 200, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    steps: u32,
}

impl Check {
    pub fn execute(&self, common: &Common) -> Done {
        self.scope.explore(common, None, |graph| Ok(self.search(graph)))
    }

    fn search(&self, graph: &Arc<Graph>) -> Search {
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
        Search::new(graph).reduce(!self.no_reduce).max_states(self.max_states.map(usize::from)).threads(threads)
    }
}

impl Outcomes {
    pub fn execute(&self, common: &Common) -> Done {
        self.check.scope.explore(common, None, |graph| {
            let known = graph.outputs.iter().map(|output| &*output.name);
            let output = graph.find_output(&self.output);
            let output = output.ok_or_else(|| missing(&format!("output named `{}`", self.output), known))?;
            Ok(self.check.search(graph).outcomes_of(Some(output)))
        })
    }
}

impl Simulate {
    pub fn execute(&self, common: &Common) -> Done {
        let plan = Simulation { seed: self.seed, runs: self.runs, steps: self.steps as usize };
        self.scope.explore(common, Some(plan), |graph| Ok(Search::new(graph)))
    }
}

impl Scope {
    fn explore(&self, common: &Common, plan: Option<Simulation>, ask: impl Fn(&Arc<Graph>) -> Done<Search>) -> Done {
        let source = Source::open(&self.file)?;
        let document = source.compile(&common.set)?;
        let search = ask(&document.graph)?
            .moves(self.moves)
            .max_seconds(self.max_seconds)
            .max_bytes(watchdog::max_bytes())
            .memory_meter(watchdog::allocated);

        watchdog::catch_signals()?;
        let bar = ProgressBar::new_spinner();
        let progress = &mut |so_far: &Findings| {
            let (states, runs) = (plural(so_far.states, "state"), plural(so_far.random_runs, "random run"));
            bar.set_message(format!("{states}, {runs}, {} MiB, {:.0} s", so_far.bytes >> 20, so_far.seconds));
            bar.tick();
            !watchdog::is_interrupted()
        };
        let findings = match plan {
            Some(plan) => search.simulate(plan, progress),
            None => search.run(progress),
        };
        bar.finish_and_clear();
        let findings = findings.map_err(|error| error.to_string())?;

        let report = SearchReport::new(&document, &findings, usize::MAX);
        findings.failure.iter().for_each(|found| source.show(&Diagnostic::of_failure(&found.failure, &document.graph)));
        report.disagreement.iter().for_each(output::error_line);
        report.warnings.iter().for_each(output::warning_line);
        if report.ending.is_cut_short() {
            warn_of_limit(&report);
        }
        if common.json { output::json(&report) } else { print(&report, findings.lists_outcomes) }?;
        Ok(match report.verdict {
            Verdict::Holds => Exit::Held,
            Verdict::Fails => Exit::Failed,
            Verdict::Inconclusive => Exit::Inconclusive,
        })
    }
}

fn warn_of_limit(report: &SearchReport) {
    let mut warning = format!("the search {}", report.ending_in_words);
    if !report.varies_most.is_empty() {
        warning += ". What varied most:";
    }
    for part in &report.varies_most {
        warning += &format!("\n  {}: {}", part.what, plural(part.values, "distinct value"));
    }
    output::warning_line(warning);
}

fn print(report: &SearchReport, lists_outcomes: bool) -> io::Result<()> {
    let mut out = output::stdout();
    for property in &report.properties {
        let verdict = match property.verdict {
            Verdict::Holds => paint(GOOD, "✓ holds"),
            Verdict::Fails => paint(BAD, "✗ fails"),
            Verdict::Inconclusive => paint(UNSURE, "? inconclusive"),
        };
        writeln!(out, "{verdict}  {}: {}", paint(BOLD, &property.name), plain(&property.explanation))?;
        property.run.iter().try_for_each(|run| writeln!(out, "\n{}\n", plain(run)))?;
    }
    report
        .outcomes
        .iter()
        .try_for_each(|outcome| writeln!(out, "{}\n{}\n", paint(BOLD, &outcome.value), paint(DIM, &outcome.run)))?;
    report.failure.iter().try_for_each(|failure| {
        writeln!(out, "{}  {}\n\n{}\n", paint(BAD, "✗ a step fails"), plain(&failure.message), plain(&failure.run))
    })?;
    let count = if lists_outcomes { format!("{}; ", plural(report.outcomes.len(), "outcome")) } else { String::new() };
    writeln!(out, "{count}{}", report.coverage())?;
    writeln!(out, "{}", paint(DIM, format_args!("assuming {}", report.assumes.join("; "))))?;
    out.flush()
}
