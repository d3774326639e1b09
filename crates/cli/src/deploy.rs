//! `deploy` and `replay`.

use crate::Common;
use crate::load::{Source, read};
use crate::output::{self, BOLD, DIM, Done, Exit, GOOD, paint, plain};
use crate::share::{LOCAL_PAGE, checked_url, link_with_run};
use lockstep_engine::{History, Increment, Shape, World};
use lockstep_net::deploy::{Ending, Happening, Plan, deploy};
use lockstep_net::recording;
use lockstep_value::plural;
use serde_json::{Map, json};
use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Deploy {
    file: String,
    /// Write a recording here, for `lockstep replay` and the page
    #[arg(long, value_name = "OUT")]
    record: Option<PathBuf>,
    /// Stop after this long, if the members have not settled
    #[arg(long, value_name = "S", default_value_t = 10.0, value_parser = crate::check::seconds)]
    seconds: f64,
    /// The mean time between a timer's pulses. Each timer pulses as often as its budget says
    #[arg(long, value_name = "MS", default_value_t = 50)]
    timer_ms: u32,
    /// A pause after each step, to watch the run or to kill a member in the middle of it
    #[arg(long, value_name = "MS", default_value_t = 0)]
    step_ms: u32,
}

impl Deploy {
    pub fn execute(&self, common: &Common) -> Done {
        let document = Source::open(&self.file)?.compile(&common.set)?;
        let (graph, mut out) = (&document.graph, output::stdout());
        let member_command = (std::env::current_exe()?, vec!["member".into()]);
        let plan = Plan {
            member_command,
            record: self.record.clone(),
            time_limit: Duration::from_secs_f64(self.seconds),
            timer_ms: self.timer_ms.into(),
            step_ms: self.step_ms.into(),
        };
        let (mut histories, mut singletons) = (BTreeMap::<_, History>::new(), BTreeMap::new());
        let summary = deploy(&document, &plan, &mut |happening| {
            match happening {
                Happening::Started { member, process_id } => {
                    output::remark(paint(DIM, format_args!("{} is process {process_id}", graph.members[member].name)))
                }
                Happening::Died(member) => {
                    output::warning_line(format_args!("{} has died, and the rest go on", graph.members[member].name))
                }
                Happening::Output { member, output, value } => {
                    let node = &graph.nodes[graph.outputs[output].node];
                    let is_news = !node.kind.is_standing()
                        || singletons.insert((output, member), value.clone()).as_ref() != Some(&value);
                    if common.json {
                        let items = if node.kind.shape == Shape::Singleton {
                            vec![value]
                        } else {
                            value.as_list().unwrap_or_default().to_vec()
                        };
                        histories
                            .entry((output, member))
                            .or_default()
                            .record(node, &Increment { has_slot: node.kind.in_tick, items });
                    } else if is_news {
                        writeln!(
                            out,
                            "{} {} = {}",
                            paint(DIM, &graph.members[member].name),
                            paint(BOLD, &graph.outputs[output].name),
                            plain(value)
                        )?;
                        out.flush()?;
                    }
                }
            }
            Ok(())
        })?;
        let (ending, exit) = match &summary.ending {
            Ending::Settled => ("settled", Exit::Held),
            Ending::TimeLimit => ("time-limit", Exit::Held),
            Ending::Interrupted => ("interrupted", Exit::Held),
            Ending::Failed(why) => {
                output::error_line(why);
                ("failed", Exit::Failed)
            }
        };
        if common.json {
            let mut start = World::processes_only(graph).map_err(|failure| failure.fault.message)?;
            let mut history = |output: usize, member| match (
                singletons.remove(&(output, member)),
                histories.get_mut(&(output, member)),
            ) {
                (Some(value), _) => value,
                (None, Some(history)) => history.value(&graph.nodes[graph.outputs[output].node]),
                (None, None) => start.history_at(output, member),
            };
            let outputs: Map<_, _> = graph
                .outputs
                .iter()
                .enumerate()
                .map(|(index, output)| {
                    (output.name.to_string(), json!(graph.gather(index, |member| history(index, member))))
                })
                .collect();
            let dead: Vec<_> = summary.dead.iter().map(|member| &graph.members[*member].name).collect();
            output::json(&json!({"ending": ending, "outputs": outputs, "dead": dead}))?;
        } else {
            output::remark(format_args!("ended: {ending}"));
        }
        Ok(exit)
    }
}

#[derive(clap::Args)]
pub struct Replay {
    recording: String,
    /// Print a link in place of the run
    #[arg(long)]
    link: bool,
    /// The address of the playground
    #[arg(long, value_name = "URL", default_value = LOCAL_PAGE)]
    base: String,
}

impl Replay {
    pub fn execute(&self, common: &Common) -> Done {
        if !common.set.is_empty() {
            return Err("a recording has its own parameters, so `--set` cannot change them".to_string().into());
        }
        let mut replay = recording::Replay::open(&read(&self.recording, recording::MAX_BYTES)?)
            .map_err(|why| format!("{}: {why}", self.recording))?;
        while replay.advance() {}
        let recording::Replay { document, steps, mut world, cut, mismatch, .. } = replay;
        cut.iter().for_each(|why| output::warning_line(format_args!("{why}, so it is replayed up to there")));
        match &mismatch {
            Some(why) => output::error_line(why),
            None => output::remark(format_args!(
                "{} the real outputs are those of the lock-step machine, over {}",
                paint(GOOD, "✓"),
                plural(steps.len(), "step")
            )),
        }
        let run = document.run_block("recorded", &steps);
        let link =
            self.link.then(|| checked_url(&link_with_run(&document, "recorded", &steps), &self.base)).transpose()?;
        if common.json {
            let outputs: Map<_, _> = document
                .graph
                .outputs
                .iter()
                .enumerate()
                .map(|(index, output)| (output.name.to_string(), json!(world.history(index))))
                .collect();
            output::json(
                &json!({"agree": mismatch.is_none(), "complete": cut.is_none(), "steps": steps.len(), "outputs": outputs, "run": run, "link": link}),
            )?;
        } else {
            output::verbatim((link.unwrap_or(run) + "\n").as_bytes())?;
        }
        Ok(if mismatch.is_none() { Exit::Held } else { Exit::Failed })
    }
}
