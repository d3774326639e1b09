//! Recordings of real runs, and their replay on the lock-step machine.
//!
//! All members append to one file. Each writes a step down before it sends that step's messages, so any prefix of the
//! file holds the cause of everything in it.

use crate::epilogue::Epilogue;
use crate::later::Entry;
use crate::{Frames, Inbound, Packed, graph_hash};
use bytes::BytesMut;
use lockstep_engine::{
    Act, Clause, FaultAction, FaultKind, FaultMove, Graph, Increment, MAX_STEPS, Pace, Playable, Step, StepError,
    Value, World,
};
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

pub struct Replay<S = Step> {
    pub document: Document,
    /// The interleaving that the recording induces, so far.
    pub steps: Vec<S>,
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
    /// By member and channel, the messages that have been read from a socket and not yet taken.
    unread: BTreeMap<(usize, usize), Vec<Value>>,
}

impl Replay {
    /// It stops at a fault or a pick, which need [`Replay::begin`].
    pub fn open(bytes: &[u8]) -> Result<Self, String> {
        Self::begin(bytes)
    }
}

impl<S: Playable> Replay<S> {
    pub fn begin(bytes: &[u8]) -> Result<Self, String> {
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
            unread: BTreeMap::new(),
        })
    }

    /// Replays one more step, and tells whether there was one.
    pub fn advance(&mut self) -> bool {
        if self.cut.is_some() || self.mismatch.is_some() {
            return false;
        }
        let number = self.steps.len() + 1;
        self.skip_unsent_to_crashed();
        if let Some(Epilogue { failure, left_out }) = Epilogue::read(&self.rest) {
            (self.failure, self.is_past_limit, self.cut) = (failure, left_out.is_some(), left_out);
            self.rest.clear();
        } else if !self.rest.is_empty() {
            match Entry::read(&mut self.rest) {
                Ok(Some(_)) if number > MAX_STEPS => {
                    self.stop_at_limit("it passes the limit of 1,000,000 steps in a run")
                }
                Ok(Some(entry)) => self.mismatch = self.play(entry).err().map(|why| format!("step {number}: {why}")),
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

    /// A sender cannot know that its receiver has crashed first, and a crashed member loses nothing.
    fn skip_unsent_to_crashed(&mut self) {
        while let Some((length, receiver)) = Entry::unsent_at_front(&self.rest)
            && receiver < self.world.processes.len()
            && self.world.is_crashed(receiver)
        {
            let _ = self.rest.split_to(length);
        }
    }

    fn play(&mut self, entry: Entry) -> Result<(), String> {
        match entry {
            Entry::Turn(turn, picks) => self.play_turn(turn, picks),
            Entry::Fault(fault, reads) => {
                self.read(fault.member, &reads)?;
                self.play_fault(fault)?;
                let action = fault.action().ok_or("its fault is of no known form")?;
                match action {
                    FaultAction::Lose(struck) | FaultAction::Repeat(struck) | FaultAction::Reorder(struck) => {
                        let unread = self.unread.get_mut(&(struck.member, struck.channel));
                        let unread = unread.filter(|unread| struck.position < unread.len());
                        let unread = unread.ok_or("its fault strikes a message that had not been read")?;
                        let mut edited = std::mem::take(unread).into();
                        action.edit_queue(&mut edited);
                        *unread = edited.into();
                    }
                    FaultAction::Crash { member } | FaultAction::Restart { member } => {
                        self.connections.retain(|(reader, _), _| *reader != member);
                    }
                }
                Ok(())
            }
            Entry::Unsent(member, channel) => {
                let queue = self.world.processes.get(member).and_then(|process| process.inbox.get(channel));
                let last = queue.ok_or("it names no queue of the graph")?.pending.len().saturating_sub(1);
                self.play_fault(FaultMove::new(member, FaultKind::Lose, Some((channel, last))))
            }
        }
    }

    fn read(&mut self, member: usize, reads: &[(usize, Vec<u8>)]) -> Result<(), String> {
        let graph = &self.document.graph;
        graph.members.get(member).ok_or("it names no member of the graph")?;
        for (connection, bytes) in reads {
            let inbound =
                self.connections.entry((member, *connection)).or_insert_with(|| Inbound::new(graph, self.hash, member));
            for (channel, value) in inbound.read(bytes)? {
                self.unread.entry((member, channel)).or_default().push(value);
            }
        }
        Ok(())
    }

    fn play_fault(&mut self, fault: FaultMove) -> Result<(), String> {
        let graph = self.document.graph.clone();
        let channels = graph.program_of(fault.member).channels.len();
        if fault.message.is_some_and(|(channel, position)| channel >= channels || position >= MAX_BYTES) {
            return Err("it names no message of the graph's queues".into());
        }
        let (act, mut allowances) = (Act::of_fault(&graph, fault), 0..graph.extras.allowances.len());
        let is_allowed = allowances.any(|allowance| self.world.allows(allowance, fault));
        let refusal =
            (!is_allowed).then(|| format!("the real run had the fault `{act}`, which its file does not allow"));
        if self.take(act)? { refusal.or_else(|| self.broken_law()).map_or(Ok(()), Err) } else { Ok(()) }
    }

    /// Tells whether it was taken. A limit ends the replay, but is no difference between the two runs.
    fn take(&mut self, act: Act) -> Result<bool, String> {
        let step = match S::of_act(act) {
            Ok(step) => step,
            Err(why) => {
                self.stop_at_limit(&why);
                return Ok(false);
            }
        };
        let stepped = step.play(&mut self.world);
        self.has_failed_step = matches!(stepped, Err(StepError::Failed(_)));
        match stepped {
            // A real member has only the limits of its own step.
            Err(StepError::Failed(failure)) if failure.fault.is_limit => {
                self.stop_at_limit(&failure.fault.message);
                return Ok(false);
            }
            stepped => stepped.map_err(|error| error.describe(&self.document.graph))?,
        }
        self.steps.push(step);
        Ok(true)
    }

    fn play_turn(&mut self, turn: Turn, picks: Vec<(usize, Packed)>) -> Result<(), String> {
        let (graph, member) = (self.document.graph.clone(), turn.member);
        self.read(member, &turn.reads)?;
        let (name, own) = (&graph.members[member].name, self.unread.range_mut((member, 0)..(member + 1, 0)));
        let messages: Vec<_> =
            own.flat_map(|((_, channel), unread)| unread.drain(..).map(|value| (*channel, value))).collect();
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
        let named = |(choice, value): (usize, Packed)| {
            Ok((
                graph.extras.choices.get(choice).ok_or("it names no choice of the graph")?.name.clone(),
                value.unpack()?,
            ))
        };
        if !self.take(Act::Step { step, picks: picks.into_iter().map(named).collect::<Result<_, String>>()? })? {
            return Ok(());
        }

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
