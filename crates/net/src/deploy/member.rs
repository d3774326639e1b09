//! One real member: its compiled step, its sockets, its scripts and its timers.

use super::links::{Outbound, listen};
use super::{News, Order, Status, block_on, record};
use crate::recording::{Turn, outputs_of};
use crate::{Frame, Frames, Inbound, Packed, graph_hash};
use bytes::BytesMut;
use futures_util::{SinkExt, StreamExt};
use lockstep_engine::{Cell, Increment, Oracle, Pace, Process, StepError};
use lockstep_lang::{Document, line_and_column};
use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::codec::{FramedRead, FramedWrite};

/// With more than this unwritten for one peer, a member takes no step and reads nothing.
const FIRST_BACKLOG: usize = 256 << 10;
const MAX_BACKLOG: usize = 64 << 20;
/// Reading more parts than this through at every step would make a run quadratic.
const LARGE: usize = 256;

type Orders = FramedRead<tokio::io::Stdin, Frames<Order>>;
type Reports = FramedWrite<tokio::io::Stdout, Frames<News>>;

/// Runs a member under a supervisor, until standard input closes.
pub fn run_member() -> io::Result<()> {
    block_on(async {
        let (mut orders, mut reports) = (
            FramedRead::new(tokio::io::stdin(), Frames::default()),
            FramedWrite::new(tokio::io::stdout(), Frames::default()),
        );
        match serve(&mut orders, &mut reports).await {
            Ok(()) => Ok(()),
            Err(error) => reports.send(&News::Failed(error.to_string())).await,
        }
    })
}

async fn serve(orders: &mut Orders, reports: &mut Reports) -> io::Result<()> {
    let Some(Order::Be { header, member, record, timer_ms, step_ms, skips_singletons }) =
        orders.next().await.transpose()?
    else {
        return Ok(());
    };
    let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    reports.send(&News::Listening(listener.local_addr()?.port())).await?;
    let (mut reads, has_drained) = (listen(listener), Arc::new(Notify::new()));
    let Some(Order::Connect(ports)) = orders.next().await.transpose()? else { return Ok(()) };
    let record = record.map(|path| File::options().append(true).open(path)).transpose()?;
    let mut me = Member::new(header.compile().map_err(io::Error::other)?, member, record, timer_ms)?;
    me.connect(&ports, &has_drained)?;

    let (mut backlog, mut has_skipped) = (FIRST_BACKLOG, false);
    loop {
        me.status.blocked_by =
            me.peers.iter().filter(|(_, peer)| peer.backlog() > backlog).map(|(peer, _)| *peer).collect();
        let (is_free, has_work) = (me.status.blocked_by.is_empty(), me.is_restless || me.next_feeds().next().is_some());
        let next_pulse = me.timers.iter().filter(|timer| timer.left > 0).map(|timer| timer.due).min();
        me.status.is_quiet = !has_work && next_pulse.is_none();
        let must_step = tokio::select! {
            order = orders.next() => {
                match order.transpose()? {
                    Some(Order::Report) => {
                        if std::mem::take(&mut has_skipped) {
                            reports.send(&News::Outputs(me.outputs(|is_large_singleton| is_large_singleton))).await?;
                        }
                        reports.send(&News::Status(me.status.clone())).await?;
                    }
                    Some(Order::Widen) if backlog < MAX_BACKLOG => backlog *= 2,
                    Some(Order::Widen) => return Err(io::Error::other("its unsent messages pass the limit of 64 MiB: the graph makes them faster than it takes them")),
                    _ => return Ok(()),
                }
                false
            }
            () = has_drained.notified(), if !is_free => false,
            Some((connection, bytes)) = reads.recv(), if is_free => me.read(connection, bytes)?,
            () = sleep_until(next_pulse.unwrap_or_else(Instant::now)), if is_free && next_pulse.is_some() => true,
            () = tokio::task::yield_now(), if is_free && has_work => true,
        };
        if must_step {
            let outputs = me.step()?.unwrap_or_else(|| {
                has_skipped = skips_singletons;
                me.outputs(|is_large_singleton| !(skips_singletons && is_large_singleton))
            });
            if outputs.iter().any(Option::is_some) {
                reports.send(&News::Outputs(outputs)).await?;
            }
            if step_ms > 0 {
                sleep(Duration::from_millis(step_ms)).await;
            }
        }
    }
}

struct Timer {
    index: usize,
    left: usize,
    due: Instant,
}

struct Member {
    document: Document,
    hash: [u8; 32],
    process: Process,
    cursors: Vec<usize>,
    /// How much of each of its scripts has been fed.
    fed: Vec<usize>,
    timers: Vec<Timer>,
    timer_ms: u64,
    rng: fastrand::Rng,
    began: Instant,
    is_restless: bool,
    /// Its last step was a bare tick that changed the size of its cells.
    is_growing: bool,
    connections: BTreeMap<usize, Inbound>,
    peers: BTreeMap<usize, Outbound>,
    unrecorded: Vec<(usize, Vec<u8>)>,
    record: Option<File>,
    status: Status,
}

impl Member {
    fn new(document: Document, member: usize, record: Option<File>, timer_ms: u64) -> io::Result<Self> {
        let (graph, began) = (document.graph.clone(), Instant::now());
        let (program, counts) = (graph.program_of(member), vec![0; graph.members.len()]);
        let mut me = Self {
            hash: graph_hash(&document),
            document,
            process: Process::new(&graph, member).map_err(|failure| io::Error::other(failure.fault.message))?,
            cursors: vec![0; program.channels.len()],
            fed: vec![0; program.inputs.len()],
            timers: Vec::new(),
            timer_ms,
            rng: fastrand::Rng::with_seed(std::process::id().into()),
            began,
            is_restless: true,
            is_growing: false,
            connections: BTreeMap::new(),
            peers: BTreeMap::new(),
            unrecorded: Vec::new(),
            record,
            status: Status { sent: counts.clone(), received: counts, ..Status::default() },
        };
        me.timers = program
            .timers
            .iter()
            .map(|index| Timer { index: *index, left: graph.timers[*index].budget, due: me.next_due() })
            .collect();
        Ok(me)
    }

    /// Timers that all went off together would only ever show one race.
    fn next_due(&mut self) -> Instant {
        Instant::now() + Duration::from_millis(self.timer_ms).mul_f64(0.5 + self.rng.f64())
    }

    fn connect(&mut self, ports: &[Option<u16>], has_drained: &Arc<Notify>) -> io::Result<()> {
        let (graph, member) = (&self.document.graph, self.process.member);
        let hello = Frame::Hello { graph: self.hash, member }.bytes().map_err(io::Error::other)?;
        let own_hops =
            (0..graph.hops.len()).filter(|hop| graph.sending_location(*hop) == graph.members[member].location);
        for peer in own_hops.flat_map(|hop| graph.members_of(graph.receiving_location(hop))) {
            self.peers.entry(peer).or_insert_with(|| Outbound::connect(ports[peer], has_drained.clone()));
        }
        self.peers.values().for_each(|peer| peer.send(hello.clone()));
        Ok(())
    }

    /// Tells whether the bytes completed a message.
    fn read(&mut self, connection: usize, bytes: Vec<u8>) -> io::Result<bool> {
        let inbound = self
            .connections
            .entry(connection)
            .or_insert_with(|| Inbound::new(&self.document.graph, self.hash, self.process.member));
        let messages = inbound.read(&bytes).map_err(io::Error::other)?;
        self.unrecorded.push((connection, bytes));
        for (channel, value) in &messages {
            self.process.inbox[*channel].pending.push_back(value.clone());
            self.cursors[*channel] += 1;
        }
        self.status.received[inbound.sender.unwrap_or_default()] += messages.len();
        Ok(!messages.is_empty())
    }

    /// The next item of each script, with the place of its input in the program and its index in the graph.
    fn next_feeds(&self) -> impl Iterator<Item = (usize, usize, lockstep_engine::Value)> {
        let (graph, member) = (&self.document.graph, self.process.member);
        let inputs = graph.program_of(member).inputs.iter().enumerate();
        inputs.filter_map(move |(place, input)| {
            Some((
                place,
                *input,
                graph.inputs[*input].script.items_at(graph.members[member].index).get(self.fed[place])?.clone(),
            ))
        })
    }

    /// What its outputs carried in the last step. `is_wanted` is told whether one is a large singleton.
    fn outputs(&self, is_wanted: impl Fn(bool) -> bool) -> Vec<Option<Packed>> {
        let (graph, nothing) = (&self.document.graph, Increment::default());
        outputs_of(graph, self.process.member, |node| {
            let wire = self.process.wire(graph, node);
            let is_large = wire.items.first().is_some_and(|value| value.parts() > LARGE);
            if is_wanted(graph.nodes[node].kind.is_standing() && is_large) { wire } else { &nothing }
        })
    }

    fn size(&self) -> usize {
        self.process.cells.iter().map(Cell::size).sum()
    }

    /// Gives all its outputs, if it has packed them for the recording.
    fn step(&mut self) -> io::Result<Option<Vec<Option<Packed>>>> {
        let (graph, member, now) = (self.document.graph.clone(), self.process.member, Instant::now());
        let (places, feeds): (Vec<_>, Vec<_>) =
            self.next_feeds().map(|(place, input, item)| (place, (input, item))).unzip();
        places.into_iter().for_each(|place| self.fed[place] += 1);
        let (mut pulses, next_due) = (Vec::new(), self.next_due());
        for timer in self.timers.iter_mut().filter(|timer| timer.left > 0 && timer.due <= now) {
            (timer.left, timer.due) = (timer.left - 1, next_due);
            pulses.push(timer.index);
        }
        let clock = graph.program_of(member).reads_clock.then(|| (now - self.began).as_millis() as i64);
        // Only a bare tick can show that it is at rest. Keeping the old cells for any other would make updates copy.
        let is_bare = feeds.is_empty() && pulses.is_empty() && self.process.waiting() == 0;
        let size = self.size();
        let before = (is_bare && !(self.is_growing && size > LARGE)).then(|| self.process.cells.clone());
        let oracle = Oracle { cursors: &self.cursors, pulses: &pulses, clock: clock.unwrap_or(0) };
        self.process.step(&graph, Pace::Tick, &feeds, oracle, None).map_err(|failure| {
            let (line, column) = line_and_column(&self.document.text, failure.span().start as usize);
            io::Error::other(format!("line {line}, column {column}: {}", StepError::Failed(failure).describe(&graph)))
        })?;
        let has_ticks = graph.program_of(member).nodes.iter().any(|node| graph.nodes[*node].kind.in_tick);
        self.is_restless = has_ticks
            && (before.is_none_or(|cells| cells != self.process.cells) || !self.process.last.sends.is_empty());
        self.is_growing = is_bare && self.size() != size;
        self.status.steps += 1;

        let (reads, feeds) = (std::mem::take(&mut self.unrecorded), feeds.iter().map(|(input, _)| *input).collect());
        let mut outputs = None;
        if let Some(mut file) = self.record.take() {
            let turn = Turn { member, is_tick: true, reads, feeds, pulses, clock, outputs: self.outputs(|_| true) };
            self.record = record::append(&mut file, &turn)?.then_some(file);
            outputs = Some(turn.outputs);
        }
        let mut batches = BTreeMap::<usize, BytesMut>::new();
        for sent in &self.process.last.sends {
            let frame =
                Frame::message(sent.hop, graph.members[member].index, &sent.value).bytes().map_err(io::Error::other)?;
            batches.entry(sent.receiver).or_default().extend_from_slice(&frame);
            self.status.sent[sent.receiver] += 1;
        }
        batches.into_iter().for_each(|(peer, bytes)| self.peers[&peer].send(bytes));
        Ok(outputs)
    }
}
