//! What wires carry and what nodes keep.

use lockstep_value::Value;
use std::collections::VecDeque;
use std::fmt::{self, Display, Formatter};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Stream,
    Keyed,
    Singleton,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    pub shape: Shape,
    pub in_tick: bool,
}

impl Kind {
    /// A singleton outside a tick: the one kind of wire that always has a value.
    pub fn is_standing(self) -> bool {
        self.shape == Shape::Singleton && !self.in_tick
    }
}

impl Display for Kind {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(if self.in_tick { "tick " } else { "" })?;
        out.write_str(match self.shape {
            Shape::Stream => "stream",
            Shape::Keyed => "keyed stream",
            Shape::Singleton => "singleton",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grade {
    pub ordered: bool,
    pub exactly_once: bool,
}

impl Grade {
    pub const STRONGEST: Self = Self { ordered: true, exactly_once: true };

    pub fn weaker(self, other: Self) -> Self {
        Self { ordered: self.ordered && other.ordered, exactly_once: self.exactly_once && other.exactly_once }
    }
}

impl Display for Grade {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(if self.ordered { "ordered, " } else { "unordered, " })?;
        out.write_str(if self.exactly_once { "exactly-once" } else { "at-least-once" })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Pace {
    #[default]
    Idle,
    Stutter,
    Tick,
}

impl Pace {
    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Stutter => "stutter",
            Self::Tick => "tick",
        }
    }
}

/// What a wire carries in one step at one member.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Increment {
    /// Whether a tick wire has a slot. A singleton outside a tick always has one, and a stream never.
    pub has_slot: bool,
    /// The new items, the batch, or a singleton's one value.
    pub items: Vec<Value>,
}

impl Increment {
    pub fn clear(&mut self) {
        self.has_slot = false;
        self.items.clear();
    }

    pub fn is_empty(&self) -> bool {
        !self.has_slot && self.items.is_empty()
    }

    /// The increment as one value: a singleton's own, or else a list.
    pub fn value(&self, shape: Shape) -> Option<Value> {
        match shape {
            _ if self.is_empty() => None,
            Shape::Singleton => self.items.first().cloned(),
            _ => Some(Value::list(self.items.iter().cloned())),
        }
    }

    /// The reverse of [`Self::value`], for a slot that waited in a queue.
    pub(crate) fn fill_slot(&mut self, slot: Value, shape: Shape) {
        self.has_slot = true;
        match (&slot, shape) {
            (Value::List(batch), Shape::Stream | Shape::Keyed) => self.items.extend_from_slice(batch),
            _ => self.items.push(slot),
        }
    }
}

/// One node's state at one member.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cell {
    pub state: Value,
    /// Items that wait for a tick, or, for each input, the slots that wait for a partner.
    pub queues: Vec<VecDeque<Value>>,
}

impl Cell {
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        std::iter::once(&self.state).chain(self.queues.iter().flatten())
    }

    /// The values in the cell, counted as [`Value::parts`] does.
    pub fn parts(&self) -> usize {
        self.values().map(Value::parts).sum()
    }

    /// Like [`Self::parts`], but it counts a queue by its length, and so costs nothing.
    pub fn size(&self) -> usize {
        self.state.parts() + self.queues.iter().map(VecDeque::len).sum::<usize>()
    }
}

impl Display for Cell {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let shows_state = self.state != Value::Unit || self.queues.is_empty();
        if shows_state {
            self.state.fmt(out)?;
            if self.queues.iter().all(VecDeque::is_empty) {
                return Ok(());
            }
        }
        for (index, queue) in self.queues.iter().enumerate() {
            write!(out, "{}{queue:?}", if index > 0 || shows_state { " | " } else { "" })?;
        }
        Ok(())
    }
}

/// The cell of one channel, kept with its receiver.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Queue {
    pub pending: VecDeque<Value>,
    pub delivered: usize,
}
