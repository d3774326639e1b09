//! What the lock-step table says of the queues in front of one member.

use super::table::{LINE, Line};
use super::trees::{Tree, is_cut};
use lockstep_engine::{Queue, Value};

/// With more, a queue is a tree.
const FEW_MESSAGES: usize = 6;
const MAX_MESSAGES: usize = 100;

/// One message of a short queue.
#[derive(Debug, PartialEq, Eq)]
pub struct Queued {
    pub sender: usize,
    /// How many came before it from that sender.
    pub number: usize,
    pub value: String,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Taken,
    Waiting,
    New,
}

/// The queues are by sender. Only those that have or had something get a line.
pub(super) fn lines(queues: &[Queue], before: Option<&[Queue]>) -> Vec<Line> {
    let has_many_senders = queues.len() > 1;
    let mut lines = Vec::new();
    for (sender, (now, before)) in queues.iter().zip(before.unwrap_or(queues)).enumerate() {
        if now.pending.is_empty() && before.pending.is_empty() {
            continue;
        }
        if !has_many_senders {
            lines.push(Line::Value(as_list(now, before)));
        } else if let Some(messages) = one_by_one(sender, now, before) {
            lines.extend(messages.into_iter().map(Line::Message));
        } else {
            lines.push(Line::Value(Tree { key: format!("from {sender}"), ..as_list(now, before) }));
        }
    }
    if lines.is_empty() {
        lines.push(Line::Value(Tree::of(&Value::list([]), None, LINE)));
    }
    lines
}

fn as_list(now: &Queue, before: &Queue) -> Tree {
    let messages = |queue: &Queue| Value::list(queue.pending.iter().take(MAX_MESSAGES).cloned());
    let mut tree = Tree::of(&messages(now), Some(&messages(before)), LINE);
    tree.unlisted += now.pending.len().saturating_sub(MAX_MESSAGES);
    tree
}

/// Only if they are few and short, and the step has done no more than take from the front and add at the back.
fn one_by_one(sender: usize, now: &Queue, before: &Queue) -> Option<Vec<Queued>> {
    let taken = now.delivered.checked_sub(before.delivered)?;
    let kept = before.pending.len().checked_sub(taken)?;
    if taken + now.pending.len() > FEW_MESSAGES || !now.pending.iter().take(kept).eq(before.pending.range(taken..)) {
        return None;
    }
    let queued = |(place, value): (usize, &Value)| {
        let standing = match () {
            () if place < taken => Standing::Taken,
            () if place < taken + kept => Standing::Waiting,
            () => Standing::New,
        };
        let value = Some(value.brief(LINE)).filter(|brief| !is_cut(brief))?;
        Some(Queued { sender, number: before.delivered + place, value, standing })
    };
    before.pending.range(..taken).chain(&now.pending).enumerate().map(queued).collect()
}
