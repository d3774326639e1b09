//! `check`, `outcomes` and `simulate`.

use crate::Common;
use crate::load::{Source, missing};
use crate::output::{self, BAD, BOLD, DIM, Done, Exit, GOOD, UNSURE, paint, plain};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::ProgressBar;
use lockstep_explore::{Ending, Moves, Options, Report, Simulation, Verdict, search, simulate};
use lockstep_lang::Diagnostic;
use lockstep_value::plural;
use lockstep_view::summary::Summary;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
struct Scope {
    file: String,
    /// `any`: a step takes any prefix of each queue. `single`: it takes one thing, as an actor does
    #[arg(long, default_value = "any", value_parser = PossibleValuesParser::new(["any", "single"]).map(|name| if name == "any" { Moves::Any } else { Moves::Single }))]
    moves: Moves,
    /// Stop after this long
    #[arg(long, value_name = "S", value_parser = seconds)]
    max_seconds: Option<f64>,
    /// Stop when the tables reach this size
    #[arg(long, value_name = "MIB", default_value_t = Options::default().max_bytes >> 20)]
    max_memory: usize,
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
        self.scope.explore(common, self.options(), None, None)
    }

    fn options(&self) -> Options {
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
        Options { reduce: !self.no_reduce, max_states: self.max_states.map(usize::from), threads, ..Options::default() }
    }
}

impl Outcomes {
    pub fn execute(&self, common: &Common) -> Done {
        self.check.scope.explore(common, self.check.options(), Some(&self.output), None)
    }
}

impl Simulate {
    pub fn execute(&self, common: &Common) -> Done {
        self.scope.explore(
            common,
            Options::default(),
            None,
            Some(Simulation { seed: self.seed, runs: self.runs, steps: self.steps as usize }),
        )
    }
}

impl Scope {
    fn explore(&self, common: &Common, options: Options, output: Option<&str>, plan: Option<Simulation>) -> Done {
        let source = Source::open(&self.file)?;
        let document = source.compile(&common.set)?;
        let graph = &document.graph;
        let find = |name| {
            graph.find_output(name).ok_or_else(|| {
                missing(&format!("output named `{name}`"), graph.outputs.iter().map(|output| &*output.name))
            })
        };
        let outcomes_of = output.map(find).transpose()?;
        let options = Options {
            moves: self.moves,
            max_seconds: self.max_seconds,
            max_bytes: self.max_memory.saturating_mul(1 << 20),
            outcomes_of,
            ..options
        };

        ctrlc::set_handler(|| IS_INTERRUPTED.store(true, Ordering::Relaxed)).map_err(|error| error.to_string())?;
        let bar = ProgressBar::new_spinner();
        let progress = &mut |report: &Report| {
            bar.set_message(format!(
                "{}, {}, {} MiB, {:.0} s",
                plural(report.states, "state"),
                plural(report.runs, "random run"),
                report.bytes >> 20,
                report.seconds
            ));
            bar.tick();
            !IS_INTERRUPTED.load(Ordering::Relaxed)
        };
        let report = match plan {
            Some(plan) => simulate(graph, &options, plan, progress),
            None => search(graph, &options, progress),
        };
        bar.finish_and_clear();
        let report = report.map_err(|error| error.describe(graph))?;

        let summary = Summary::new(&document, &options, &report, usize::MAX);
        report.failure.iter().for_each(|found| source.show(&Diagnostic::of_failure(&found.failure, graph)));
        summary.disagreement.iter().for_each(output::error_line);
        summary.warning.iter().for_each(output::warning_line);
        if !summary.varies_most.is_empty() {
            let parts = summary
                .varies_most
                .iter()
                .map(|part| format!("\n  {}: {}", part.what, plural(part.values, "distinct value")));
            output::warning_line(format_args!(
                "the search {}. What varied most:{}",
                report.ending.describe(),
                parts.collect::<String>()
            ));
        }
        if common.json { output::json(&summary) } else { print(&summary, output.is_some()) }?;
        Ok(match report.ending {
            _ if report.has_failed() => Exit::Failed,
            Ending::Complete | Ending::AllDecided if plan.is_none() => Exit::Held,
            _ => Exit::Inconclusive,
        })
    }
}

fn print(summary: &Summary, lists_outcomes: bool) -> io::Result<()> {
    let mut out = output::stdout();
    for property in &summary.properties {
        let verdict = match property.verdict {
            Verdict::Holds => paint(GOOD, "✓ holds"),
            Verdict::Fails => paint(BAD, "✗ fails"),
            Verdict::Inconclusive => paint(UNSURE, "? inconclusive"),
        };
        writeln!(out, "{verdict}  {}: {}", paint(BOLD, &property.name), plain(&property.explanation))?;
        property.run.iter().try_for_each(|run| writeln!(out, "\n{}\n", plain(run)))?;
    }
    summary
        .outcomes
        .iter()
        .try_for_each(|outcome| writeln!(out, "{}\n{}\n", paint(BOLD, &outcome.value), paint(DIM, &outcome.run)))?;
    summary.failure.iter().try_for_each(|failure| {
        writeln!(out, "{}  {}\n\n{}\n", paint(BAD, "✗ a step fails"), plain(&failure.message), plain(&failure.run))
    })?;
    let count = if lists_outcomes { format!("{}; ", plural(summary.outcomes.len(), "outcome")) } else { String::new() };
    writeln!(out, "{count}{}", summary.coverage())?;
    out.flush()
}
