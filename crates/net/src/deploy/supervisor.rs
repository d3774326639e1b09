//! Starts the members, passes on their outputs, notices when they have settled, and leaves none behind.

use super::{News, Order, Status, block_on};
use crate::Frames;
use crate::recording::{Header, MAGIC};
use futures_util::stream::{self, SelectAll};
use futures_util::{SinkExt, StreamExt};
use lockstep_engine::{Graph, Value};
use lockstep_lang::Document;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;
use tokio::process::{Child, ChildStdin, Command};
use tokio::time::{Instant, interval};
use tokio_util::codec::{FramedRead, FramedWrite};

const POLL: Duration = Duration::from_millis(15);

pub struct Plan {
    /// A program and its arguments that call [`super::run_member`].
    pub member_command: (PathBuf, Vec<String>),
    pub record: Option<PathBuf>,
    pub time_limit: Duration,
    /// The mean time between a timer's pulses, and a pause after each step.
    pub timer_ms: u64,
    pub step_ms: u64,
}

pub enum Happening {
    Started { member: usize, process_id: u32 },
    Output { member: usize, output: usize, value: Value },
    Died(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Settled,
    TimeLimit,
    Interrupted,
    Failed(String),
}

pub struct Summary {
    pub ending: Ending,
    pub dead: Vec<usize>,
}

struct Supervised {
    child: Child,
    orders: FramedWrite<ChildStdin, Frames<Order>>,
    port: Option<u16>,
    is_alive: bool,
    /// Its answer in this round of asking, and in the one before.
    status: Option<Status>,
    earlier: Option<Status>,
}

pub fn deploy(
    document: &Document,
    plan: &Plan,
    tell: &mut dyn FnMut(Happening) -> io::Result<()>,
) -> io::Result<Summary> {
    if let Some(path) = &plan.record {
        let start = [MAGIC, &Frames::bytes(&Header::of(document))?].concat();
        std::fs::write(path, start)
            .map_err(|error| io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display())))?;
    }
    block_on(async {
        let mut members = Vec::new();
        let ending = tokio::select! {
            ending = supervise(document, plan, &mut members, tell) => ending,
            () = tokio::time::sleep_until(Instant::now() + plan.time_limit) => Ok(Ending::TimeLimit),
            signal = tokio::signal::ctrl_c() => signal.map(|()| Ending::Interrupted),
        };
        for member in &mut members {
            member.child.kill().await?;
        }
        Ok(Summary { ending: ending?, dead: (0..members.len()).filter(|member| !members[*member].is_alive).collect() })
    })
}

async fn supervise(
    document: &Document,
    plan: &Plan,
    members: &mut Vec<Supervised>,
    tell: &mut dyn FnMut(Happening) -> io::Result<()>,
) -> io::Result<Ending> {
    let (graph, mut news) = (&document.graph, SelectAll::new());
    for member in 0..graph.members.len() {
        let mut command = Command::new(&plan.member_command.0);
        command.args(&plan.member_command.1).stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        // Ctrl-C then reaches only the supervisor, which does not mistake it for members dying.
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.spawn()?;
        let (stdin, stdout) =
            child.stdin.take().zip(child.stdout.take()).ok_or_else(|| io::Error::other("a member has no pipes"))?;
        tell(Happening::Started { member, process_id: child.id().unwrap_or_default() })?;
        let heard = FramedRead::new(stdout, Frames::<News>::default()).map(Result::ok).chain(stream::iter([None]));
        news.push(heard.map(move |news| (member, news)));
        members.push(Supervised {
            child,
            orders: FramedWrite::new(stdin, Frames::default()),
            port: None,
            is_alive: true,
            status: None,
            earlier: None,
        });
        let order = Order::Be {
            header: Header::of(document),
            member,
            record: plan.record.clone(),
            timer_ms: plan.timer_ms,
            step_ms: plan.step_ms,
        };
        members[member].order(&order).await;
    }
    let (mut poll, mut is_connected) = (interval(POLL), false);
    poll.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            Some((member, news)) = news.next() => match news {
                Some(News::Listening(port)) => members[member].port = Some(port),
                Some(News::Status(status)) => members[member].status = Some(status),
                Some(News::Failed(why)) => return Ok(Ending::Failed(format!("{} failed: {why}", graph.members[member].name))),
                Some(News::Outputs(outputs)) => {
                    for (output, value) in graph.program_of(member).outputs.iter().zip(outputs).filter_map(|(output, value)| Some((*output, value?))) {
                        tell(Happening::Output { member, output, value: value.unpack().map_err(io::Error::other)? })?;
                    }
                }
                None if std::mem::replace(&mut members[member].is_alive, false) => tell(Happening::Died(member))?,
                None => {}
            },
            _ = poll.tick() => {
                let has_answered = |member: &Supervised| !member.is_alive || if is_connected { member.status.is_some() } else { member.port.is_some() };
                if !members.iter().all(has_answered) {
                    continue;
                } else if is_connected && is_settled(members) {
                    return Ok(Ending::Settled);
                }
                let ports: Vec<_> = members.iter().map(|member| member.port.filter(|_| member.is_alive)).collect();
                let circle = deadlock(members);
                for (index, member) in members.iter_mut().enumerate() {
                    if !is_connected {
                        member.order(&Order::Connect(ports.clone())).await;
                    } else if circle.contains(&index) {
                        member.order(&Order::Widen).await;
                    }
                    member.earlier = member.status.take();
                    member.order(&Order::Report).await;
                }
                is_connected = true;
            }
        }
    }
}

impl Supervised {
    /// A member that cannot be reached has died, which its own pipe will show.
    async fn order(&mut self, order: &Order) {
        let _ = self.orders.send(order).await;
    }

    /// Its status, if that has stood still for a whole round.
    fn steady(&self) -> Option<&Status> {
        self.status.as_ref().filter(|_| self.is_alive && self.status == self.earlier)
    }
}

/// Every living member is quiet, and has taken all that the living have sent it, in two rounds running.
fn is_settled(members: &[Supervised]) -> bool {
    let living = || {
        members.iter().enumerate().filter(|(_, member)| member.is_alive).map(|(index, member)| (index, member.steady()))
    };
    living().all(|(sender, own)| {
        own.is_some_and(|own| {
            own.is_quiet
                && living()
                    .all(|(receiver, other)| other.is_some_and(|other| other.received[sender] == own.sent[receiver]))
        })
    })
}

/// Members that each wait for the next to read. A slow reader is on no such circle, and so just slows its sender.
fn deadlock(members: &[Supervised]) -> Vec<usize> {
    Graph::straighten(members.len(), |member| members[member].steady().map_or(&[], |status| &status.blocked_by))
        .err()
        .unwrap_or_default()
}
