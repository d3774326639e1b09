//! Recordings of real runs, and their replay on the lock-step machine.
//!
//! All members append to one file. Each writes a step down before it sends that step's messages, so any prefix of the
//! file holds the cause of everything in it.

use crate::epilogue::Epilogue;
use crate::{Frames, Inbound, Packed, graph_hash};
use bytes::BytesMut;
use lockstep_engine::{Clause, Graph, Increment, MAX_STEPS, Pace, Step, StepError, Value, World};
use lockstep_lang::{Diagnostic, Document, compile};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use tokio_util::codec::Decoder;

pub const MAGIC: &[u8] = b"LOCKSTEP\0";
pub const MAX_BYTES: usize = 256 << 20;

/// The first frame: all that is needed to build the graph again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    pub text: String,
    pub settings: Vec<(String, Packed)>,
}

/// Every later frame: one step of one member.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Turn {
    pub member: usize,
    pub is_tick: bool,
    /// The bytes read since its last step, each stretch with the number of its connection.
    pub reads: Vec<(usize, Vec<u8>)>,
    /// One entry for each item fed and for each pulse: the index of the input or the timer.
    pub feeds: Vec<usize>,
    pub pulses: Vec<usize>,
    pub clock: Option<i64>,
    /// The increment on each of its location's outputs.
    pub outputs: Vec<Option<Packed>>,
}

impl Header {
    pub fn of(document: &Document) -> Self {
        Self {
            text: document.text.clone(),
            settings: document.settings().iter().map(|(name, value)| (name.to_string(), Packed::new(value))).collect(),
        }
    }

    pub fn compile(self) -> Result<Document, String> {
        let settings: Result<Vec<_>, String> =
            self.settings.into_iter().map(|(name, value)| Ok((name.into(), value.unpack()?))).collect();
        compile(&self.text, &settings?)
            .map_err(|found| format!("its graph has an error: {}", Diagnostic::first_error(&found)))
    }
}

pub fn outputs_of<'a>(graph: &Graph, member: usize, wire: impl Fn(usize) -> &'a Increment) -> Vec<Option<Packed>> {
    let nodes = graph.program_of(member).outputs.iter().map(|output| graph.outputs[*output].node);
    nodes.map(|node| wire(node).value(graph.nodes[node].kind.shape).as_ref().map(Packed::new)).collect()
}

pub struct Replay {
    pub document: Document,
    /// The interleaving that the recording induces, so far.
    pub steps: Vec<Step>,
    pub world: World,
    /// Why the replay ended before the real run did.
    pub cut: Option<String>,
    /// Whether that was a limit, and not a damaged file.
    pub is_past_limit: bool,
    /// Why the real run failed, if the recording says that it did.
    pub failure: Option<String>,
    /// Where the real run and the lock-step machine part.
    pub mismatch: Option<String>,
    has_failed_step: bool,
    rest: BytesMut,
    hash: [u8; 32],
    connections: BTreeMap<(usize, usize), Inbound>,
}

impl Replay {
    pub fn open(bytes: &[u8]) -> Result<Self, String> {
        if bytes.len() > MAX_BYTES {
            return Err("this recording passes the limit of 256 MiB".into());
        }
        let mut rest = BytesMut::from(bytes.strip_prefix(MAGIC).ok_or("this is not a Lockstep recording")?);
        let header = Frames::<Header>::default().decode(&mut rest).map_err(|error| error.to_string())?;
        let document = header.ok_or("this recording was cut short before the end of its graph")?.compile()?;
        let world = World::new(&document.graph).map_err(|failure| failure.fault.message)?;
        Ok(Self {
            hash: graph_hash(&document),
            document,
            steps: Vec::new(),
            world,
            cut: None,
            is_past_limit: false,
            failure: None,
            mismatch: None,
            has_failed_step: false,
            rest,
            connections: BTreeMap::new(),
        })
    }

    /// Replays one more step, and tells whether there was one.
    pub fn advance(&mut self) -> bool {
        if self.cut.is_some() || self.mismatch.is_some() {
            return false;
        }
        let number = self.steps.len() + 1;
        if let Some(Epilogue { failure, left_out }) = Epilogue::read(&self.rest) {
            (self.failure, self.is_past_limit, self.cut) = (failure, left_out.is_some(), left_out);
            self.rest.clear();
        } else if !self.rest.is_empty() {
            match Frames::<Turn>::default().decode(&mut self.rest) {
                Ok(Some(_)) if number > MAX_STEPS => {
                    self.stop_at_limit("it passes the limit of 1,000,000 steps in a run")
                }
                Ok(Some(turn)) => self.mismatch = self.play(turn).err().map(|why| format!("step {number}: {why}")),
                Ok(None) => self.cut = Some(format!("the recording was cut short in step {number}")),
                Err(error) => self.cut = Some(format!("the recording cannot be read from step {number} on: {error}")),
            }
        }
        let has_stepped = self.steps.len() == number;
        if !has_stepped && self.has_state() && self.mismatch.is_none() {
            self.world.compare_in_full();
            self.mismatch = self.broken_law().map(|why| format!("step {}: {why}", self.steps.len()));
        }
        has_stepped
    }

    /// Whether the world is that after the steps. A step that fails leaves it in no useful state.
    pub fn has_state(&self) -> bool {
        !self.has_failed_step
    }

    fn stop_at_limit(&mut self, limit: &str) {
        self.cut = Some(format!("the recording cannot be followed from step {} on: {limit}", self.steps.len() + 1));
        self.is_past_limit = true;
    }

    fn broken_law(&self) -> Option<String> {
        let mismatch = self.world.law.equations().into_iter().find_map(|(_, mismatch)| mismatch)?;
        Some(mismatch.describe(&self.document.graph))
    }

    fn play(&mut self, turn: Turn) -> Result<(), String> {
        let (graph, member) = (self.document.graph.clone(), turn.member);
        let name = &graph.members.get(member).ok_or("it names no member of the graph")?.name;
        let mut messages: Vec<(usize, Value)> = Vec::new();
        for (connection, bytes) in &turn.reads {
            messages.extend(
                self.connections
                    .entry((member, *connection))
                    .or_insert_with(|| Inbound::new(&graph, self.hash, member))
                    .read(bytes)?,
            );
        }
        messages.sort_by_key(|(channel, _)| *channel);
        let mut step = Step::bare(&graph, member, if turn.is_tick { Pace::Tick } else { Pace::Stutter });
        step.clauses.extend(
            messages.chunk_by(|a, b| a.0 == b.0).map(|queue| Clause::take(&graph, member, queue[0].0, queue.len())),
        );
        for fed in turn.feeds.chunk_by(|a, b| a == b) {
            step.clauses.push(Clause::Feed {
                input: graph.inputs.get(fed[0]).ok_or("it names no input of the graph")?.name.clone(),
                count: fed.len(),
            });
        }
        for timer in &turn.pulses {
            step.clauses
                .push(Clause::Fire(graph.timers.get(*timer).ok_or("it names no timer of the graph")?.name.clone()));
        }
        step.clauses.extend(turn.clock.map(Clause::Time));
        let stepped = self.world.step(&step);
        self.has_failed_step = matches!(stepped, Err(StepError::Failed(_)));
        match stepped {
            // A real member has only the limits of its own step, so this is no difference between the two.
            Err(StepError::Failed(failure)) if failure.fault.is_limit => {
                self.stop_at_limit(&failure.fault.message);
                return Ok(());
            }
            stepped => stepped.map_err(|error| error.describe(&graph))?,
        }
        self.steps.push(step);

        let machine = self.world.machine.as_ref().ok_or("the lock-step machine is not running")?;
        if self.world.processes[member].received != messages {
            Err(format!("the bytes that {name} read are not the messages that were sent to it"))
        } else if outputs_of(&graph, member, |node| &machine.wires[node][graph.members[member].index]) != turn.outputs {
            Err(format!("the real outputs of {name} are not those of the lock-step machine"))
        } else {
            self.broken_law().map_or(Ok(()), Err)
        }
    }
}
