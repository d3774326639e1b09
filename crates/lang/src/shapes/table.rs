//! Shapes, each stored once, so that two are equal if their ids are.

use foldhash::HashMap;
use lockstep_value::{Name, Value};
use std::sync::Arc;

/// What lies deeper, or has more variants, may be anything. So a shape cannot grow for ever.
const MAX_DEPTH: usize = 14;
const MAX_VARIANTS: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeId(usize);

impl ShapeId {
    /// No value is known to get there.
    pub const NOTHING: Self = Self(0);
    pub const ANY: Self = Self(1);
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Head {
    Unit,
    Bool,
    Number,
    Text,
    Tuple(usize),
    List,
    Set,
    /// Its parts are its keys and its values.
    Dict,
    /// The names are sorted.
    Record(Arc<[Name]>),
    Tag(Name, usize),
}

impl Head {
    pub fn none() -> Self {
        Self::Tag("None".into(), 0)
    }

    pub fn some() -> Self {
        Self::Tag("Some".into(), 1)
    }

    pub fn is_option(&self) -> bool {
        matches!(self, Self::Tag(name, arity) if matches!((&**name, arity), ("None", 0) | ("Some", 1)))
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Unit => Self::Unit,
            Value::Bool(_) => Self::Bool,
            Value::Int(_) => Self::Number,
            Value::Str(_) => Self::Text,
            Value::Tuple(items) => Self::Tuple(items.len()),
            Value::List(_) => Self::List,
            Value::Set(_) => Self::Set,
            Value::Dict(_) => Self::Dict,
            Value::Record(record) => Self::Record(record.fields().map(|(name, _)| name.clone()).collect()),
            Value::Tag(tag) => Self::Tag(tag.name.clone(), tag.arguments.len()),
        }
    }
}

/// The values inside one, each with the part of its variant that it belongs to.
fn children(value: &Value) -> Vec<(usize, &Value)> {
    match value {
        Value::Tuple(items) => items.iter().enumerate().collect(),
        Value::List(items) => items.iter().map(|item| (0, item)).collect(),
        Value::Set(items) => items.iter().map(|item| (0, item)).collect(),
        Value::Dict(entries) => entries.iter().flat_map(|(key, value)| [(0, key), (1, value)]).collect(),
        Value::Record(record) => record.fields().map(|(_, value)| value).enumerate().collect(),
        Value::Tag(tag) => tag.arguments.iter().enumerate().collect(),
        _ => Vec::new(),
    }
}

/// A shape has at most one for each head.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub head: Head,
    pub parts: Vec<ShapeId>,
}

#[derive(Debug)]
pub struct Table {
    /// Variants in the order of their heads, and the depth.
    shapes: Vec<(Arc<[Variant]>, usize)>,
    ids: HashMap<Arc<[Variant]>, ShapeId>,
    unions: HashMap<(ShapeId, ShapeId), ShapeId>,
    cuts: HashMap<(ShapeId, usize), ShapeId>,
    overlaps: HashMap<(ShapeId, ShapeId), bool>,
    pub work: usize,
}

impl Default for Table {
    fn default() -> Self {
        let (ids, unions, cuts, overlaps) = Default::default();
        Self { shapes: vec![(Arc::from([]), 0); 2], ids, unions, cuts, overlaps, work: 0 }
    }
}

impl Table {
    pub fn variants(&self, shape: ShapeId) -> Arc<[Variant]> {
        self.shapes[shape.0].0.clone()
    }

    /// The variants of every shape that has been made.
    pub fn all(&self) -> impl Iterator<Item = &[Variant]> {
        self.shapes.iter().map(|(variants, _)| &**variants)
    }

    pub fn variant(&self, shape: ShapeId, head: &Head) -> Option<&Variant> {
        let variants = &self.shapes[shape.0].0;
        variants.binary_search_by(|variant| variant.head.cmp(head)).ok().map(|index| &variants[index])
    }

    fn intern(&mut self, variants: Vec<Variant>) -> ShapeId {
        self.work += variants.iter().map(|variant| 1 + variant.parts.len()).sum::<usize>();
        if variants.len() > MAX_VARIANTS {
            return ShapeId::ANY;
        } else if let Some(known) = self.ids.get(&variants[..]) {
            return *known;
        }
        let depth =
            1 + variants.iter().flat_map(|variant| &variant.parts).map(|part| self.shapes[part.0].1).max().unwrap_or(0);
        let (id, variants) = (ShapeId(self.shapes.len()), Arc::<[_]>::from(variants));
        self.shapes.push((variants.clone(), depth));
        self.ids.insert(variants, id);
        id
    }

    pub fn make(&mut self, head: Head, parts: impl IntoIterator<Item = ShapeId>) -> ShapeId {
        let parts = parts.into_iter().map(|part| self.cut(part, MAX_DEPTH - 1)).collect();
        self.intern(vec![Variant { head, parts }])
    }

    pub fn atom(&mut self, head: Head) -> ShapeId {
        self.make(head, [])
    }

    pub fn pair(&mut self, first: ShapeId, second: ShapeId) -> ShapeId {
        self.make(Head::Tuple(2), [first, second])
    }

    pub fn list(&mut self, item: ShapeId) -> ShapeId {
        self.make(Head::List, [item])
    }

    pub fn option(&mut self, inner: ShapeId) -> ShapeId {
        let (none, some) = (self.atom(Head::none()), self.make(Head::some(), [inner]));
        self.union(none, some)
    }

    fn cut(&mut self, shape: ShapeId, depth: usize) -> ShapeId {
        if self.shapes[shape.0].1 <= depth {
            return shape;
        } else if depth == 0 {
            return ShapeId::ANY;
        } else if let Some(known) = self.cuts.get(&(shape, depth)) {
            return *known;
        }
        let mut variants = self.variants(shape).to_vec();
        variants.iter_mut().flat_map(|variant| &mut variant.parts).for_each(|part| *part = self.cut(*part, depth - 1));
        let cut = self.intern(variants);
        self.cuts.insert((shape, depth), cut);
        cut
    }

    pub fn union(&mut self, one: ShapeId, other: ShapeId) -> ShapeId {
        if one == other || one == ShapeId::ANY || other == ShapeId::NOTHING {
            return one;
        } else if other == ShapeId::ANY || one == ShapeId::NOTHING {
            return other;
        } else if let Some(known) = self.unions.get(&(one, other)) {
            return *known;
        }
        let mut variants = self.variants(one).to_vec();
        for added in self.variants(other).iter() {
            match variants.binary_search_by(|variant| variant.head.cmp(&added.head)) {
                Ok(at) => variants[at]
                    .parts
                    .iter_mut()
                    .zip(&added.parts)
                    .for_each(|(own, more)| *own = self.union(*own, *more)),
                Err(at) => variants.insert(at, added.clone()),
            }
        }
        let union = self.intern(variants);
        self.unions.insert((one, other), union);
        union
    }

    pub fn union_of(&mut self, shapes: impl IntoIterator<Item = ShapeId>) -> ShapeId {
        shapes.into_iter().fold(ShapeId::NOTHING, |so_far, shape| self.union(so_far, shape))
    }

    /// The union of what each variant gives. There is none if the shape is known, and no variant gives anything.
    pub fn select(
        &mut self,
        shape: ShapeId,
        mut give: impl FnMut(&mut Self, &Variant) -> Option<ShapeId>,
    ) -> Option<ShapeId> {
        let variants = self.variants(shape);
        self.work += variants.len();
        let given: Vec<_> = variants.iter().filter_map(|variant| give(self, variant)).collect();
        if variants.is_empty() { Some(shape) } else { (!given.is_empty()).then(|| self.union_of(given)) }
    }

    /// Whether a value of one may equal a value of the other. What is not known may.
    pub fn overlap(&mut self, one: ShapeId, other: ShapeId) -> bool {
        let (ours, theirs) = (self.variants(one), self.variants(other));
        if one == other || ours.is_empty() || theirs.is_empty() {
            return true;
        } else if let Some(known) = self.overlaps.get(&(one, other)) {
            return *known;
        }
        self.work += ours.len();
        let overlap = ours.iter().any(|own| {
            let parts = self.variant(other, &own.head).map(|variant| variant.parts.clone());
            // Two collections of different items are equal only when both are empty, which nobody means.
            parts.is_some_and(|parts| own.parts.iter().zip(parts).all(|(a, b)| self.overlap(*a, b)))
        });
        self.overlaps.insert((one, other), overlap);
        overlap
    }

    /// With `is_loose`, a tag or an empty collection stands for whatever else might be set in its place.
    pub fn of_value(&mut self, value: &Value, is_loose: bool) -> ShapeId {
        self.of_value_within(value, is_loose, MAX_DEPTH)
    }

    fn of_value_within(&mut self, value: &Value, is_loose: bool, depth: usize) -> ShapeId {
        let head = Head::of(value);
        if depth == 0 || value.parts() > 100_000 || (is_loose && matches!(head, Head::Tag(..))) {
            return ShapeId::ANY;
        }
        let children = children(value);
        let count = match head {
            Head::List | Head::Set => 1,
            Head::Dict => 2,
            _ => children.len(),
        };
        let mut parts = vec![if is_loose && children.is_empty() { ShapeId::ANY } else { ShapeId::NOTHING }; count];
        for (part, child) in children {
            let own = self.of_value_within(child, is_loose, depth - 1);
            parts[part] = self.union(parts[part], own);
        }
        self.make(head, parts)
    }

    pub fn holds(&self, shape: ShapeId, value: &Value) -> bool {
        let fits =
            |variant: &Variant| children(value).into_iter().all(|(part, child)| self.holds(variant.parts[part], child));
        shape == ShapeId::ANY || self.variant(shape, &Head::of(value)).is_some_and(fits)
    }

    /// Every head in a shape, at any depth.
    pub fn heads(&self, shape: ShapeId) -> Vec<Head> {
        let (mut seen, mut waiting, mut heads) = (foldhash::HashSet::default(), vec![shape], Vec::new());
        while let Some(next) = waiting.pop() {
            for variant in self.shapes[next.0].0.iter() {
                heads.push(variant.head.clone());
                waiting.extend(variant.parts.iter().filter(|part| seen.insert(**part)));
            }
        }
        heads
    }
}
