//! Which copies a step pays for.
//!
//! An update copies a collection that something else holds. That may be a checkpoint, a search's table or another
//! member, none of which may decide whether a step passes a limit. So the first update of a collection is free, copy
//! or not, and each further one of that same collection is paid for, copy or not. What an update has made is held
//! only within the step, so there a copy is paid for when it happens.

use crate::Value;
use std::any::Any;
use std::collections::BTreeMap;
use std::panic::RefUnwindSafe;
use std::sync::{Arc, Weak};

/// A copy of so few elements costs about as much as the update, which is paid for anyway.
const FEW: usize = 8;

/// Keeps a collection's address from being used again, without being one of its owners.
type Reservation = Weak<dyn Any + Send + Sync + RefUnwindSafe>;

/// Both go by address.
#[derive(Clone, Default)]
pub(crate) struct Ledger {
    made: BTreeMap<usize, Reservation>,
    updated: BTreeMap<usize, Reservation>,
}

impl Ledger {
    pub fn clear(&mut self) {
        if !(self.made.is_empty() && self.updated.is_empty()) {
            *self = Self::default();
        }
    }

    /// How many elements to pay for, before an update.
    pub fn price(&mut self, collection: &Value) -> usize {
        let size = collection.copy_size();
        let Some((address, owners)) = collection.identity().filter(|_| size > FEW) else { return 0 };
        if owners == 1 {
            // With its reservation gone, it can be updated where it lies.
            self.made.remove(&address);
            return if self.updated.remove(&address).is_some() { size } else { 0 };
        }
        if self.made.contains_key(&address) || self.updated.contains_key(&address) {
            return size;
        }
        self.updated.extend(collection.reserve());
        0
    }

    pub fn note_result(&mut self, collection: &Value) {
        if collection.copy_size() > FEW {
            self.made.extend(collection.reserve());
        }
    }
}

impl Value {
    /// The elements that a copy of it takes.
    pub(crate) fn copy_size(&self) -> usize {
        match self {
            Self::Str(text) => text.len() / 16,
            Self::List(items) => items.len(),
            Self::Set(items) => items.len(),
            Self::Dict(entries) => entries.len(),
            _ => 0,
        }
    }

    fn reserve(&self) -> Option<(usize, Reservation)> {
        let reservation = match self {
            Self::Str(text) => Arc::downgrade(text) as Reservation,
            Self::List(shared) => Arc::downgrade(&shared.0) as Reservation,
            Self::Set(shared) => Arc::downgrade(&shared.0) as Reservation,
            Self::Dict(shared) => Arc::downgrade(&shared.0) as Reservation,
            _ => return None,
        };
        Some((self.identity()?.0, reservation))
    }
}
