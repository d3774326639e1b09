//! Starts the members, passes on their outputs, notices when they have settled, and leaves none behind.

use super::{Deployment, Ending, Happening, News, Order, Status};
use crate::Frames;
use crate::recording::Header;
use futures_util::stream::{self, SelectAll};
use futures_util::{SinkExt, StreamExt};
use lockstep_engine::Graph;
use std::io;
use std::process::Stdio;
use std::time::Duration;
use tokio::process::{Child, ChildStdin, Command};
use tokio::sync::mpsc::Sender;
use tokio::time::{interval, sleep, timeout};
use tokio_util::codec::{FramedRead, FramedWrite};

const POLL: Duration = Duration::from_millis(15);

struct Supervised {
    child: Child,
    orders: FramedWrite<ChildStdin, Frames<Order>>,
    port: Option<u16>,
    /// Once it has died.
    cause_of_death: Option<String>,
    /// Its answer in this round of asking, and in the one before.
    status: Option<Status>,
    earlier: Option<Status>,
}

/// Why the run ended, and the members that died before that.
pub async fn run(deployment: &Deployment<'_>, happenings: Sender<Happening>) -> io::Result<(Ending, Vec<usize>)> {
    let mut members = Vec::new();
    let ending = tokio::select! {
        ending = supervise(deployment, &mut members, &happenings) => ending,
        () = sleep(deployment.plan.time_limit) => Ok(Ending::TimeLimit),
        () = happenings.closed() => Ok(Ending::Interrupted),
        signal = interruption(deployment.is_interrupted) => signal.map(|()| Ending::Interrupted),
    };
    // All are told before any is waited for, so that none runs on for long without the others.
    members.iter_mut().for_each(|member| _ = member.child.start_kill());
    for member in &mut members {
        member.child.wait().await?;
    }
    Ok((ending?, (0..members.len()).filter(|member| !members[*member].is_alive()).collect()))
}

async fn interruption(is_interrupted: Option<fn() -> bool>) -> io::Result<()> {
    let Some(is_interrupted) = is_interrupted else { return tokio::signal::ctrl_c().await };
    while !is_interrupted() {
        sleep(POLL).await;
    }
    Ok(())
}

async fn supervise(
    deployment: &Deployment<'_>,
    members: &mut Vec<Supervised>,
    happenings: &Sender<Happening>,
) -> io::Result<Ending> {
    let Deployment { document, plan, skips_singletons, .. } = *deployment;
    let (graph, mut news) = (&document.graph, SelectAll::new());
    // Once nobody listens, the run is ended above.
    let tell = async |happening| _ = happenings.send(happening).await;
    for member in 0..graph.members.len() {
        let mut command = Command::new(&plan.member_command.0);
        command.args(&plan.member_command.1).stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        // Ctrl-C then reaches only the supervisor, which does not mistake it for members dying.
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.spawn()?;
        let (stdin, stdout) =
            child.stdin.take().zip(child.stdout.take()).ok_or_else(|| io::Error::other("a member has no pipes"))?;
        tell(Happening::Started { member, process_id: child.id().unwrap_or_default() }).await;
        let heard = FramedRead::new(stdout, Frames::<News>::default()).map(Result::ok).chain(stream::iter([None]));
        news.push(heard.map(move |news| (member, news)));
        members.push(Supervised {
            child,
            orders: FramedWrite::new(stdin, Frames::default()),
            port: None,
            cause_of_death: None,
            status: None,
            earlier: None,
        });
        let order = Order::Be {
            header: Header::of(document),
            member,
            record: plan.record.clone(),
            timer_ms: plan.timer_ms,
            step_ms: plan.step_ms,
            skips_singletons,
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
                        tell(Happening::Output { member, output, value: value.unpack().map_err(io::Error::other)? }).await;
                    }
                }
                None if members[member].is_alive() => {
                    members[member].note_death().await;
                    if !members.iter().any(Supervised::is_alive) {
                        return Ok(Ending::Failed(obituary(graph, members)));
                    }
                    tell(Happening::Died(member)).await;
                }
                None => {}
            },
            _ = poll.tick() => {
                let has_answered = |member: &Supervised| !member.is_alive() || if is_connected { member.status.is_some() } else { member.port.is_some() };
                if !members.iter().all(has_answered) {
                    continue;
                } else if is_connected && is_settled(members) {
                    return Ok(Ending::Settled);
                }
                let ports: Vec<_> = members.iter().map(|member| member.port.filter(|_| member.is_alive())).collect();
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

fn obituary(graph: &Graph, members: &[Supervised]) -> String {
    let causes = graph.members.iter().zip(members).take(8);
    let causes =
        causes.map(|(member, own)| format!("{} ({})", member.name, own.cause_of_death.as_deref().unwrap_or("")));
    format!("every member has died: {}", causes.collect::<Vec<_>>().join(", "))
}

impl Supervised {
    fn is_alive(&self) -> bool {
        self.cause_of_death.is_none()
    }

    /// Its pipe has closed, or has carried something that is no report.
    async fn note_death(&mut self) {
        self.cause_of_death = Some(match timeout(Duration::from_millis(200), self.child.wait()).await {
            Ok(Ok(status)) => status.to_string(),
            _ => "its reports cannot be read".into(),
        });
        let _ = self.child.start_kill();
    }

    /// A member that cannot be reached has died, which its own pipe will show.
    async fn order(&mut self, order: &Order) {
        let _ = self.orders.send(order).await;
    }

    /// Its status, if that has stood still for a whole round.
    fn steady(&self) -> Option<&Status> {
        self.status.as_ref().filter(|_| self.is_alive() && self.status == self.earlier)
    }
}

/// Every living member is quiet, and has taken all that the living have sent it, in two rounds running.
fn is_settled(members: &[Supervised]) -> bool {
    let living = || {
        members
            .iter()
            .enumerate()
            .filter(|(_, member)| member.is_alive())
            .map(|(index, member)| (index, member.steady()))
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
