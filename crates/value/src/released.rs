//! What the first release had, kept for its callers.

use std::cmp::Ordering;

#[deprecated(note = "use the slice's own `sort_by`")]
pub fn sort_by<T>(items: &mut [T], order: impl Fn(&T, &T) -> Ordering) {
    items.sort_by(order);
}

#[deprecated(note = "use the slice's own `sort_by_key`")]
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    items.sort_by_key(key);
}
