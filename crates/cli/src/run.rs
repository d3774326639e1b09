use crate::Common;
use crate::load::Source;
use crate::output::{self, BAD, BOLD, DIM, Done, Exit, GOOD, Stop, paint, plain};
use lockstep_engine::{Graph, Step, WholeRun, World};
use lockstep_lang::Diagnostic;
use lockstep_value::{Value, plural};
use serde_json::{Value as Json, json};
use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::io::{self, Write};

#[derive(clap::Args)]
pub struct Args {
    file: String,
    /// The saved run to play. By default, the first
    #[arg(long, value_name = "NAME")]
    run: Option<String>,
    /// Run only the processes, and keep no history of states
    #[arg(long)]
    no_compare: bool,
    /// How many steps to check against the denotation, which is quadratic around a loop
    #[arg(long, value_name = "N", default_value_t = WholeRun::DEFAULT_STEPS)]
    denote_steps: usize,
}

/// What a played run showed.
struct Account {
    /// By property, the first step after which it was false.
    violated: BTreeMap<usize, usize>,
    disagreement: Option<String>,
    denoted: usize,
}

impl Args {
    pub fn execute(&self, common: &Common) -> Done {
        let source = Source::open(&self.file)?;
        let (document, run) = source.compile_for_run(self.run.as_deref(), &common.set)?;
        let (graph, steps) = (&document.graph, run.as_ref().map_or(&[][..], |run| &run.steps));
        let world = if self.no_compare { World::processes_only(graph) } else { World::new(graph) };
        let mut world = world.map_err(|failure| failure.fault.message)?;
        let (mut out, mut whole, mut emitted) = (output::stdout(), WholeRun::new(graph), Vec::new());
        let mut account = Account {
            violated: world.violated().into_iter().map(|property| (property, 0)).collect(),
            disagreement: None,
            denoted: 0,
        };
        if !common.json {
            let title = document
                .title
                .iter()
                .map(|title| paint(BOLD, title))
                .chain(run.iter().map(|run| plain(format!("run \"{}\"", run.name))));
            writeln!(
                out,
                "{}\n",
                title.chain(run.is_none().then(|| "no saved run".into())).collect::<Vec<_>>().join(": ")
            )?;
        }
        for (index, saved) in steps.iter().enumerate() {
            if let Err(error) = world.step(&saved.step) {
                out.flush()?;
                return Err(Stop::Shown(source.refuse_step(&document, run.as_ref(), index, &error)));
            }
            let newly: Vec<_> = world
                .violated()
                .into_iter()
                .filter(|property| *account.violated.entry(*property).or_insert(index + 1) == index + 1)
                .collect();
            let mismatch = world.law.equations().into_iter().find_map(|(equation, mismatch)| {
                Some(format!("step {}, {equation}: {}", index + 1, mismatch?.describe(graph)))
            });
            account.disagreement = account.disagreement.or(mismatch);
            if !self.no_compare && index < self.denote_steps {
                whole.record(&world);
            }
            for dropped in world.moves.iter().flat_map(|planned| &world.processes[planned.member].last.dropped).take(3)
            {
                output::warning_line(format_args!(
                    "step {}: `{}` dropped {}, whose address is no member",
                    index + 1,
                    graph.hops[dropped.hop].name,
                    dropped.item.brief(80)
                ));
            }
            if common.json {
                emitted.push(world.emitted().map(|emission| emission_json(graph, emission)).collect::<Vec<_>>());
            } else {
                print_step(&mut out, &world, &saved.step, saved.note.as_deref(), &newly)?;
            }
        }
        account.denoted = whole.steps;
        account.disagreement = account.disagreement.or_else(|| {
            whole.check(graph).map(|(step, mismatch)| format!("step {step}: {}", mismatch.describe(graph)))
        });
        for property in account.violated.keys() {
            if let Err(fault) = world.judge(*property) {
                source.show(
                    &Diagnostic::of_fault(&fault, graph.properties[*property].span)
                        .help("a property that cannot be worked out counts as false"),
                );
            }
        }
        if common.json {
            let outputs: serde_json::Map<_, _> = graph
                .outputs
                .iter()
                .enumerate()
                .map(|(index, output)| (output.name.to_string(), json!(world.history(index))))
                .collect();
            let played = steps.iter().zip(emitted).map(|(saved, emitted)| {
                json!({"step": saved.step.to_string(), "emitted": emitted.iter().map(|json| Json::clone(json)).collect::<Json>()})
            });
            output::json(&json!({
                "steps": played.collect::<Json>(), "outputs": outputs, "waiting": world.waiting(),
                "agree": (!self.no_compare).then_some(account.disagreement.is_none()), "denoted_steps": account.denoted,
                "violated": account.violated.keys().map(|property| &*graph.properties[*property].name).collect::<Json>(),
            }))?;
        } else {
            print_end(&mut out, &mut world, &account)?;
        }
        account
            .disagreement
            .iter()
            .for_each(|why| output::error_line(format_args!("the evaluators disagree at {why}")));
        Ok(if account.violated.is_empty() && account.disagreement.is_none() { Exit::Held } else { Exit::Failed })
    }
}

/// What the history holds anyway is printed only when needed, so that a run which is refused has not paid for it.
/// A standing value is printed at once: holding it would make its cell copy itself at the next update.
fn emission_json(
    graph: &Graph,
    (output, member, value): (usize, usize, Value),
) -> LazyCell<Json, impl FnOnce() -> Json> {
    let (output, member) = (&graph.outputs[output], &graph.members[member]);
    let json = LazyCell::new(move || json!({"output": output.name, "member": member.name, "value": value}));
    if graph.nodes[output.node].kind.is_standing() {
        LazyCell::force(&json);
    }
    json
}

fn print_step(
    out: &mut impl Write,
    world: &World,
    step: &Step,
    note: Option<&str>,
    newly_violated: &[usize],
) -> io::Result<()> {
    let graph = &world.graph;
    note.map_or(Ok(()), |note| writeln!(out, "      {}", paint(DIM, format_args!("// {note}"))))?;
    writeln!(out, "{:>4}  {}", world.steps, paint(BOLD, step))?;
    let mut line = |member: usize, verb: &str, what: String| {
        let who = if world.moves.len() > 1 { format!("{} ", graph.members[member].name) } else { String::new() };
        writeln!(out, "        {} {}", paint(DIM, format_args!("{who}{verb}")), plain(what))
    };
    for member in world.moves.iter().map(|planned| planned.member) {
        let process = &world.processes[member];
        for (channel, value) in &process.received {
            line(member, "takes", format!("{} from {}", value.brief(100), graph.channel_name(member, *channel)))?;
        }
        for sent in &process.last.sends {
            line(
                member,
                "sends",
                format!(
                    "{} to {} on {}",
                    sent.value.brief(100),
                    graph.members[sent.receiver].name,
                    graph.hops[sent.hop].name
                ),
            )?;
        }
    }
    world.emitted().try_for_each(|(output, member, value)| {
        line(member, "outputs", format!("{} = {}", graph.outputs[output].name, value.brief(200)))
    })?;
    newly_violated.iter().try_for_each(|property| {
        writeln!(out, "        {}", paint(BAD, format_args!("✗ breaks \"{}\"", graph.properties[*property].name)))
    })
}

fn print_end(out: &mut impl Write, world: &mut World, account: &Account) -> io::Result<()> {
    let graph = world.graph.clone();
    out.write_all(if world.steps > 0 { b"\n" } else { b"" })?;
    for (index, output) in graph.outputs.iter().enumerate() {
        writeln!(out, "{} = {}", paint(BOLD, &output.name), plain(world.history(index)))?;
    }
    writeln!(out, "{} waiting\n", plural(world.waiting(), "message"))?;
    for (index, property) in
        graph.properties.iter().enumerate().filter(|(_, property)| property.claim == lockstep_engine::Claim::Always)
    {
        match account.violated.get(&index) {
            Some(step) => writeln!(out, "{} {}: false after step {step}", paint(BAD, "✗"), plain(&property.name))?,
            None => writeln!(out, "{} {}: true in every state of this run", paint(GOOD, "✓"), plain(&property.name))?,
        }
    }
    if world.machine.is_some() && account.disagreement.is_none() {
        writeln!(out, "{} the processes and the lock-step machine agree at every step", paint(GOOD, "✓"))?;
        let extent = if account.denoted < world.steps {
            format!("on the first {} (--denote-steps checks more)", plural(account.denoted, "step"))
        } else {
            "on the whole run".into()
        };
        writeln!(out, "{} the denotation agrees {extent}", paint(GOOD, "✓"))?;
    }
    out.flush()
}
