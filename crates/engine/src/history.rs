use crate::{Increment, Node, Shape};
use lockstep_value::Value;
use std::cmp::Ordering;

/// Past this many new items, sorting the whole list again beats inserting each.
const FEW: usize = 8;

/// What an output other than a standing singleton has carried at one member.
#[derive(Clone)]
pub struct History {
    /// A list, in the order that the output's grade calls for.
    read: Value,
    /// Newer items, which are put in their places only when somebody looks.
    unread: Vec<Value>,
}

impl Default for History {
    fn default() -> Self {
        Self::resume(Value::list([]))
    }
}

impl History {
    /// Goes on from a value that [`Self::value`] gave.
    pub fn resume(read: Value) -> Self {
        Self { read, unread: Vec::new() }
    }

    pub fn record(&mut self, node: &Node, increment: &Increment) {
        match node.kind.shape {
            _ if increment.is_empty() || node.kind.is_standing() => {}
            Shape::Stream | Shape::Keyed if node.kind.in_tick => {
                self.unread.push(arrange(node, increment.items.clone()))
            }
            _ => self.unread.extend_from_slice(&increment.items),
        }
    }

    pub fn value(&mut self, node: &Node) -> Value {
        let is_plain = node.kind.in_tick;
        if !is_plain && self.unread.len() > FEW {
            let earlier = self.read.as_list().unwrap_or_default().iter().cloned();
            self.read = arrange(node, earlier.chain(self.unread.drain(..)).collect());
        }
        for item in self.unread.drain(..) {
            let list = self.read.as_list().unwrap_or_default();
            let place = list.partition_point(|known| is_plain || order(node, known, &item).is_le());
            if is_plain || node.grade.exactly_once || list[..place].last() != Some(&item) {
                self.read.insert_at(place, item).expect("a history is a list");
            }
        }
        self.read.clone()
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        std::iter::once(&self.read).chain(&self.unread)
    }
}

fn order(node: &Node, a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        _ if !node.grade.ordered => a.cmp(b),
        (Value::Tuple(a), Value::Tuple(b)) if node.kind.shape == Shape::Keyed => a[0].cmp(&b[0]),
        _ => Ordering::Equal,
    }
}

fn arrange(node: &Node, mut items: Vec<Value>) -> Value {
    items.sort_by(|a, b| order(node, a, b));
    if !node.grade.exactly_once {
        items.dedup();
    }
    Value::list(items)
}
