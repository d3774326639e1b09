use crate::{Fault, Outcome, Span, Value};

pub const MAX_OPERATIONS: usize = 10_000_000;
pub const MAX_NEW_BYTES: usize = 64 << 20;
pub const MAX_DEPTH: usize = 200;
/// A larger value could not be compared or printed within one step's operations.
pub const MAX_PARTS: usize = MAX_OPERATIONS;

/// The same on every platform, so that a step is refused in the page exactly when it is natively.
const BYTES_PER_ELEMENT: usize = 16;

/// What is left of one step's allowance.
#[derive(Clone)]
pub struct Budget {
    operations: usize,
    bytes: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { operations: MAX_OPERATIONS, bytes: MAX_NEW_BYTES }
    }
}

impl Budget {
    #[inline]
    pub fn spend(&mut self, operations: usize) -> Outcome<()> {
        self.operations = self
            .operations
            .checked_sub(operations)
            .ok_or_else(|| Fault::limit("this passes the limit of 10,000,000 operations in one step"))?;
        Ok(())
    }

    #[inline]
    pub fn allocate(&mut self, elements: usize) -> Outcome<()> {
        self.bytes = self
            .bytes
            .checked_sub(elements.saturating_mul(BYTES_PER_ELEMENT))
            .ok_or_else(|| Fault::limit("this passes the limit of 64 MiB of new values in one step"))?;
        Ok(())
    }

    /// Pays for reading a value through, as comparing, printing or sending it does.
    pub fn traverse(&mut self, value: &Value) -> Outcome<()> {
        self.spend(value.parts())
    }

    /// Pays for all that another budget has paid for.
    pub fn absorb(&mut self, other: &Self) -> Outcome<()> {
        self.spend(other.operations_spent())?;
        self.allocate(other.bytes_spent() / BYTES_PER_ELEMENT)
    }

    pub fn bytes_spent(&self) -> usize {
        MAX_NEW_BYTES - self.bytes
    }

    pub fn operations_spent(&self) -> usize {
        MAX_OPERATIONS - self.operations
    }
}

impl Value {
    #[inline]
    pub fn check_limits(&self) -> Outcome<()> {
        let measure = self.measure();
        if measure.depth as usize > MAX_DEPTH {
            Err(Fault::limit("this value passes the limit of nesting 200 deep"))
        } else if measure.parts as usize > MAX_PARTS {
            Err(Fault::limit("this value passes the limit of 10,000,000 parts, counting a shared part each time"))
        } else {
            Ok(())
        }
    }
}

/// One update of a collection, as a copy probe saw it.
#[derive(Clone, Copy, Debug)]
pub struct Update {
    pub site: Span,
    /// How many elements were copied: none if the update was in place.
    pub copied: usize,
    /// Where the original lives, for [`Value::holds`].
    pub address: usize,
    pub held_by_variable: bool,
}
