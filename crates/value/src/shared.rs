use crate::Value;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// How large a value would be with nothing shared, kept up to date so that limits cost nothing to check.
#[derive(Clone, Copy)]
pub(crate) struct Measure {
    pub parts: u32,
    pub depth: u32,
}

impl Measure {
    pub fn around<'a>(children: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut measure = Self { parts: 1, depth: 1 };
        children.into_iter().for_each(|child| measure.add(child));
        measure
    }

    #[inline]
    pub fn add(&mut self, child: &Value) {
        let child = child.measure();
        self.parts = self.parts.saturating_add(child.parts);
        self.depth = self.depth.max(child.depth + 1);
    }

    pub fn subtract(&mut self, child: &Value) {
        self.parts = self.parts.saturating_sub(child.measure().parts);
    }
}

#[derive(Clone)]
pub(crate) struct Measured<T> {
    pub measure: Measure,
    pub contents: T,
}

/// The contents of a compound value. Cloning shares them, and an update copies them only while they are shared.
#[derive(Clone)]
pub struct Shared<T>(pub(crate) Arc<Measured<T>>);

impl<T: Clone> Shared<T> {
    pub(crate) fn new(measure: Measure, contents: T) -> Self {
        Self(Arc::new(Measured { measure, contents }))
    }

    pub(crate) fn edit(&mut self) -> &mut Measured<T> {
        Arc::make_mut(&mut self.0)
    }

    pub(crate) fn identity(&self) -> (usize, usize) {
        (Arc::as_ptr(&self.0) as usize, Arc::strong_count(&self.0))
    }
}

impl<T> std::ops::Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.contents
    }
}

impl<T: PartialEq> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

impl<T: Eq> Eq for Shared<T> {}

impl<T: Ord> PartialOrd for Shared<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: Ord> Ord for Shared<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        if Arc::ptr_eq(&self.0, &other.0) { Ordering::Equal } else { (**self).cmp(other) }
    }
}

impl<T: Hash> Hash for Shared<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}
