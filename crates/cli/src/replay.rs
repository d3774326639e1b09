//! `replay`.

use crate::Common;
use crate::account::Account;
use crate::load::{Source, read};
use crate::output::{self, Done, Exit, GOOD, paint};
use crate::share::{LOCAL_PAGE, checked_url, link_with_run};
use crate::transcript::Outputs;
use crate::watchdog;
use lockstep_engine::{Act, Claim};
use lockstep_net::recording::{MAX_BYTES, Replay};
use lockstep_value::plural;

#[derive(clap::Args)]
pub struct Args {
    recording: String,
    /// Print a link in place of the run
    #[arg(long)]
    link: bool,
    /// The address of the playground
    #[arg(long, value_name = "URL", default_value = LOCAL_PAGE)]
    base: String,
}

#[derive(serde::Serialize)]
struct Report<'a> {
    agree: bool,
    complete: bool,
    steps: usize,
    /// A step that was refused leaves no state to read.
    outputs: Option<Outputs>,
    violated: Vec<&'a str>,
    violated_finally: Vec<&'a str>,
    failure: Option<String>,
    /// Why it is not complete.
    cut: Option<String>,
    run: String,
    link: Option<String>,
}

impl Args {
    pub fn execute(&self, common: &Common) -> Done {
        if !common.set.is_empty() {
            return Err("a recording has its own parameters, so `--set` cannot change them".to_string().into());
        }
        let mut replay = Replay::<Act>::begin(&read(&self.recording, MAX_BYTES)?)
            .map_err(|why| format!("{}: {why}", self.recording))?;
        Source::of(&self.recording, &replay.document).warn(&replay.document.warnings)?;
        watchdog::catch_signals()?;
        let (mut account, mut halt) = (Account::open(&replay.document, &mut replay.world), None);
        while halt.is_none() && replay.advance() {
            account.observe(&replay.document, &mut replay.world);
            halt = watchdog::reason_to_stop();
        }
        let has_state = replay.has_state();
        let Replay { document, steps, mut world, cut, is_past_limit, mismatch, failure, .. } = replay;
        let cut = cut.or(halt.map(|halt| format!("the replay has {halt}")));
        let is_empty = steps.is_empty() && !document.graph.members.is_empty();
        let failure = failure.or_else(|| (is_empty && cut.is_none()).then(|| "no member took a step".into()));
        if has_state {
            account.close(&document, &mut world);
        }

        let count = plural(steps.len(), "step");
        cut.iter().for_each(|why| output::warning_line(format_args!("{why}, so it is replayed up to there")));
        if let Some(why) = &mismatch {
            output::error_line(why);
        } else if !is_empty {
            let mark = paint(GOOD, "✓");
            output::remark(format_args!("{mark} the real outputs are those of the lock-step machine, over {count}"));
            account.lines(&world).iter().for_each(output::remark);
        }
        failure.iter().for_each(|why| output::error_line(format_args!("the real run failed after {count}: {why}")));

        let run = document.print_run("recorded", &steps, None);
        let link = self
            .link
            .then(|| checked_url(&link_with_run(&document, "recorded", &steps, None), &self.base))
            .transpose()?;
        let outputs = has_state.then(|| Outputs::of(&mut world));
        let report = Report {
            agree: mismatch.is_none(),
            complete: cut.is_none(),
            steps: steps.len(),
            outputs,
            violated: account.violated(&world),
            violated_finally: account.broken(&world, Claim::Finally),
            failure,
            cut,
            run,
            link,
        };
        if common.json {
            output::json(&report)?;
        } else {
            output::verbatim(format!("{}\n", report.link.as_ref().unwrap_or(&report.run)).as_bytes())?;
        }
        Ok(if !report.agree || report.failure.is_some() || !report.violated.is_empty() {
            Exit::Failed
        } else if is_past_limit || halt.is_some() || is_empty || account.has_met_limit(&world) {
            Exit::Inconclusive
        } else {
            Exit::Held
        })
    }
}
