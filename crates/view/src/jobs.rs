//! Work that may take long, as plain data, so that a worker can do it.

use crate::Session;
use crate::saved::{SavedBranch, print_settings, read_settings, read_steps};
use crate::summary::Summary;
use lockstep_engine::{Step, Timeline, Value, WholeRun, World};
use lockstep_explore::profile::{Profile, Workload};
use lockstep_explore::{Atlas, Moves, Options, Report, Simulation, search, simulate};
use lockstep_lang::{Diagnostic, Document, Settings, compile};
use lockstep_net::recording::Replay;
use lockstep_value::plural;
use serde::{Deserialize, Serialize};

/// A wasm instance has at most 4 GiB, and a phone far less.
const MAX_BYTES: usize = 512 << 20;
const MAX_COMPARED: usize = 1 << 20;
const MAX_OUTCOMES: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub text: String,
    pub settings: Vec<(String, String)>,
    pub steps: Vec<String>,
    pub job: Job,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    /// Starts after the request's steps.
    Search(Question),
    /// Of the request's steps, or of so many random ones. With `scale`, once for each value of a parameter.
    Profile { random: Option<usize>, scale: Option<(String, Vec<usize>)> },
    /// Checks the whole-run law on the request's steps.
    WholeRun,
    /// The state graph, if it is small, and the way that the request's steps take through it.
    Chart(Moves),
    /// The outputs at the end of each of these branches.
    Ends(Vec<SavedBranch>),
    /// Replays a recording, which brings its own text.
    Replay(Vec<u8>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Question {
    pub moves: Moves,
    pub reduce: bool,
    pub max_seconds: Option<f64>,
    pub max_states: Option<usize>,
    /// List this output's outcomes, and judge no property.
    pub outcomes_of: Option<String>,
    /// Play random runs from this seed, and do not try every interleaving.
    pub seed: Option<u32>,
}

impl Default for Question {
    fn default() -> Self {
        Self {
            moves: Moves::Any,
            reduce: true,
            max_seconds: Some(30.0),
            max_states: None,
            outcomes_of: None,
            seed: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// The worker has loaded, and listens.
    Ready,
    Progress(Box<Summary>),
    Searched(Box<Summary>),
    /// The last profile, and the cost against the steps or the parameter.
    Profiled(Profile, Vec<(usize, usize)>),
    /// The steps checked, and where the denotation differs.
    Denoted(usize, Option<String>),
    Charted(Option<Chart>),
    /// For each branch, each output's history.
    Ended(Vec<Vec<String>>),
    /// The run that a recording induces, and how it compared.
    Replayed(Request, String),
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chart {
    /// In order of depth.
    pub states: Vec<Charted>,
    pub edges: Vec<(usize, usize)>,
    /// The state after each number of steps. Values that the user typed may lead off the map.
    pub way: Vec<Option<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Charted {
    /// A shortest run to it.
    pub run: Vec<String>,
    pub is_settled: bool,
    pub is_bad: bool,
}

impl Chart {
    fn new(document: &Document, moves: Moves, steps: &[Step]) -> Option<Self> {
        let (mut atlas, mut world) =
            (Atlas::new(&document.graph, moves)?, World::processes_only(&document.graph).ok()?);
        let mut way = vec![atlas.locate(&mut world)];
        way.extend(steps.iter().map_while(|step| world.step(step).ok().map(|()| atlas.locate(&mut world))));
        let states = atlas.states.iter().enumerate().map(|(index, state)| Charted {
            run: atlas.run_to(index).iter().map(Step::to_string).collect(),
            is_settled: state.is_settled,
            is_bad: state.is_bad,
        });
        Some(Self { states: states.collect(), edges: atlas.edges, way })
    }
}

impl Question {
    pub fn answer(
        &self,
        document: &Document,
        start: Vec<Step>,
        progress: &mut dyn FnMut(Summary),
    ) -> Result<Summary, String> {
        let graph = &document.graph;
        let find = |name: &String| graph.find_output(name).ok_or_else(|| format!("there is no output named `{name}`"));
        let options = Options {
            moves: self.moves,
            reduce: self.reduce,
            max_seconds: self.max_seconds,
            max_states: self.max_states,
            max_bytes: MAX_BYTES,
            outcomes_of: self.outcomes_of.as_ref().map(find).transpose()?,
            start,
            ..Options::default()
        };
        let mut tell = |report: &Report| {
            progress(Summary::new(document, &options, report, MAX_OUTCOMES));
            true
        };
        let report = match self.seed {
            Some(seed) => {
                simulate(graph, &options, Simulation { seed: seed.into(), runs: usize::MAX, steps: 200 }, &mut tell)
            }
            None => search(graph, &options, &mut tell),
        };
        Ok(Summary::new(document, &options, &report.map_err(|error| error.describe(graph))?, MAX_OUTCOMES))
    }
}

impl Request {
    /// A job on the last good text, and the first `steps` of the current branch.
    pub fn new(session: &Session, steps: usize, job: Job) -> Self {
        Self::of(&session.document, &session.timeline.steps()[..steps.min(session.length())], job)
    }

    fn of(document: &Document, steps: &[Step], job: Job) -> Self {
        let (settings, steps) = (print_settings(&document.settings()), steps.iter().map(Step::to_string).collect());
        Self { text: document.text.clone(), settings, steps, job }
    }

    pub fn serve(&self, reply: &mut dyn FnMut(Reply)) {
        let last = self.work(reply).unwrap_or_else(Reply::Failed);
        reply(last);
    }

    fn compile(&self, more: Settings) -> Result<Document, String> {
        compiled(&self.text, &[read_settings(&self.settings)?, more].concat())
    }

    fn work(&self, reply: &mut dyn FnMut(Reply)) -> Result<Reply, String> {
        let (document, steps) = (self.compile(Vec::new())?, read_steps(&self.steps)?);
        let graph = &document.graph;
        match &self.job {
            Job::Search(question) => {
                let summary = question.answer(&document, steps, &mut |so_far| reply(Reply::Progress(so_far.into())))?;
                Ok(Reply::Searched(summary.into()))
            }
            Job::Profile { random, scale } => {
                let workload = random.map_or(Workload::Steps(&steps), |steps| Workload::Random { seed: 0, steps });
                let measure = |document: &Document| {
                    Profile::measure(&document.graph, &workload)
                        .map_err(|(index, error)| format!("step {}: {}", index + 1, error.describe(&document.graph)))
                };
                let profile = measure(&document)?;
                let point = |name: &str, size: usize| {
                    Ok((size, measure(&self.compile(vec![(name.into(), Value::count(size))])?)?.cost()))
                };
                let points = match scale {
                    Some((name, sizes)) => {
                        sizes.iter().map(|size| point(name, *size)).collect::<Result<_, String>>()?
                    }
                    None => profile.growth.clone(),
                };
                Ok(Reply::Profiled(profile, points))
            }
            Job::Chart(moves) => Ok(Reply::Charted(Chart::new(&document, *moves, &steps))),
            Job::Replay(bytes) => replay(bytes),
            Job::Ends(branches) => {
                branches.iter().map(|branch| end_of(&self.text, branch)).collect::<Result<_, _>>().map(Reply::Ended)
            }
            Job::WholeRun => {
                let mut world = World::processes_only(graph).map_err(|failure| failure.fault.message)?;
                let mut run = WholeRun::new(graph);
                for step in &steps {
                    world.step(step).map_err(|error| error.describe(graph))?;
                    run.record(&world);
                }
                let mismatch =
                    run.check(graph).map(|(step, mismatch)| format!("step {step}: {}", mismatch.describe(graph)));
                Ok(Reply::Denoted(steps.len(), mismatch))
            }
        }
    }
}

fn replay(bytes: &[u8]) -> Result<Reply, String> {
    let mut replay = Replay::open(bytes)?;
    while replay.advance() {}
    let Replay { document, steps, cut, mismatch, .. } = replay;
    let (count, cut) = (plural(steps.len(), "step"), cut.map_or(String::new(), |cut| format!(" But {cut}.")));
    let verdict = match mismatch {
        Some(mismatch) => format!("The real run and the lock-step machine part at {mismatch}."),
        None => format!("Replayed {count}: every member's real outputs are those of the lock-step machine.{cut}"),
    };
    Ok(Reply::Replayed(Request::of(&document, &steps, Job::WholeRun), verdict))
}

fn compiled(text: &str, settings: &Settings) -> Result<Document, String> {
    compile(text, settings).map_err(|found| Diagnostic::first_error(&found))
}

/// As far as the branch still applies.
fn end_of(text: &str, branch: &SavedBranch) -> Result<Vec<String>, String> {
    let graph = compiled(text, &read_settings(&branch.settings)?)?.graph;
    let mut timeline = Timeline::new(&graph).map_err(|failure| failure.fault.message)?;
    let _ = read_steps(&branch.steps)?.into_iter().try_for_each(|step| timeline.push(step));
    let mut end = timeline.end().clone();
    Ok((0..graph.outputs.len()).map(|output| end.history(output).brief(MAX_COMPARED)).collect())
}
