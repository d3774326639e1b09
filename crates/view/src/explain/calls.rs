//! The history of a `linearizable`: a bar for each call, and an order that explains them or the return that none does.

use lockstep_engine::{CallEvent, Refutation, Value, World};
use serde::{Deserialize, Serialize};

const MAX_LETTERS: usize = 60;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CallHistory {
    pub calls: Vec<CallBar>,
    /// What there is to say of the whole.
    pub summary: String,
    pub is_refuted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CallBar {
    pub client: String,
    pub operation: String,
    pub called: usize,
    pub returned: Option<usize>,
    pub result: Option<String>,
    /// Its place in an order that explains the history, from 1. One that has not returned may have none.
    pub place: Option<usize>,
    /// Its return is the first that no order explains.
    pub is_culprit: bool,
    /// It has ended in `Failed`, which is then its result.
    #[serde(default)]
    pub has_failed: bool,
}

/// Times are positions among the events.
struct Call<'a> {
    client: usize,
    operation: &'a Value,
    called: usize,
    returned: Option<(usize, &'a Value)>,
    has_failed: bool,
}

impl CallBar {
    pub fn describe(&self) -> String {
        let answer = match self.result.as_ref().zip(self.returned) {
            None => ", and has no answer".into(),
            Some((_, step)) if self.has_failed => format!(", and is told in step {step} that it has failed"),
            Some((result, step)) => format!(", and gets {result} in step {step}"),
        };
        format!("{} calls {} in step {}{answer}", self.client, self.operation, self.called)
    }
}

impl CallHistory {
    /// Of one of the graph's `linearizable`s.
    pub fn of(world: &World, index: usize) -> Self {
        let (graph, log) = (&world.graph, &world.call_logs[index]);
        let asked = &graph.extras.linearizables[index];
        let clients = graph.members_of(graph.nodes[graph.outputs[asked.events].node].location);
        let first = clients.start;
        let mut calls = Vec::<Call>::new();
        let mut culprit = None;
        for (time, (_, client, item)) in log.events.iter().enumerate() {
            let (answer, has_failed) = match CallEvent::of(item) {
                Some(CallEvent::Call(operation)) => {
                    calls.push(Call { client: *client, operation, called: time, returned: None, has_failed: false });
                    continue;
                }
                Some(CallEvent::Return(result)) => (result, false),
                Some(CallEvent::Failed) => (item, true),
                _ => continue,
            };
            let latest = calls.iter().rposition(|call| call.client == *client);
            let Some(open) = latest.filter(|latest| calls[*latest].returned.is_none()) else { continue };
            calls[open].returned = Some((time, answer));
            calls[open].has_failed = has_failed;
            culprit = (log.refutation.is_some() && !log.is_cut && time + 1 == log.events.len()).then_some(open);
        }
        let found = log.order(asked, clients.len());
        let call_at = |time: &usize| calls.iter().position(|call| call.called == *time);
        let order: Vec<_> = found.iter().flatten().filter_map(call_at).collect();
        let bar = |(index, call): (usize, &Call)| CallBar {
            client: graph.members[first + call.client].name.to_string(),
            operation: call.operation.brief(MAX_LETTERS),
            called: log.events[call.called].0,
            returned: call.returned.map(|(time, _)| log.events[time].0),
            result: call.returned.map(|(_, result)| result.brief(MAX_LETTERS)),
            place: order.iter().position(|placed| *placed == index).map(|at| at + 1),
            is_culprit: culprit == Some(index),
            has_failed: call.has_failed,
        };
        let bars: Vec<_> = calls.iter().enumerate().map(bar).collect();
        let named = |index: &usize| format!("{} by {}", bars[*index].operation, bars[*index].client);
        let summary = match &log.refutation {
            Some(refutation) => refute(&graph.members[first + refutation.client].name, refutation),
            None if found.is_none() => "no order was found, as the history cannot be judged".into(),
            None if order.is_empty() => "nothing has returned yet".into(),
            None => {
                let order = lockstep_value::abridged(&order.iter().map(named).collect::<Vec<_>>().join(", "), 400);
                format!(
                    "this order explains {}: {order}",
                    if log.is_cut { "the first returns" } else { "every return" }
                )
            }
        };
        Self { calls: bars, summary, is_refuted: log.refutation.is_some() }
    }
}

fn refute(client: &str, Refutation { step, operation, result, possible, has_failed, .. }: &Refutation) -> String {
    let result = result.brief(MAX_LETTERS);
    let Some(operation) = operation else {
        return format!("in step {step}, {client} returns {result}, but has no call to answer");
    };
    if *has_failed {
        let operation = operation.brief(MAX_LETTERS);
        return format!(
            "in step {step}, {operation} by {client} is said to have failed, but an earlier return has seen its effect"
        );
    }
    let possible: Vec<_> = possible.iter().take(8).map(|value| value.brief(MAX_LETTERS)).collect();
    let instead = match possible.is_empty() {
        true => "the closure fails on it in every order".into(),
        false => format!("it could have been {}", possible.join(" or ")),
    };
    format!(
        "no order explains that {} by {client} returns {result} in step {step}: {instead}",
        operation.brief(MAX_LETTERS)
    )
}
