use crate::shared::{Measure, Shared};
use crate::{Fault, Outcome};
use smallvec::{SmallVec, smallvec};
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, btree_map, btree_set};
use std::sync::{Arc, LazyLock};

pub type Name = Arc<str>;
pub type Items = SmallVec<[Value; 2]>;

/// An immutable value. The order of the variants is the order of the kinds.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
// With a one-byte tag a bool lies beside it, and every move of a value is done in pieces that stall the processor.
#[repr(u64)]
pub enum Value {
    #[default]
    Unit,
    Bool(bool),
    Int(i64),
    Str(Arc<String>),
    Tuple(Shared<Items>),
    List(Shared<Items>),
    Set(Shared<BTreeSet<Value>>),
    Dict(Shared<BTreeMap<Value, Value>>),
    Record(Shared<Record>),
    Tag(Shared<Tag>),
}

/// Fields, sorted by name.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Record {
    pub(crate) names: Arc<[Name]>,
    pub(crate) values: Vec<Value>,
}

impl Record {
    pub fn fields(&self) -> impl Iterator<Item = (&Name, &Value)> {
        self.names.iter().zip(&self.values)
    }

    pub(crate) fn position(&self, name: &Name) -> Option<usize> {
        if self.names.len() > 16 {
            return self.names.binary_search(name).ok();
        }
        self.names.iter().position(|known| known == name)
    }
}

impl PartialOrd for Record {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Record {
    fn cmp(&self, other: &Self) -> Ordering {
        self.fields().cmp(other.fields())
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag {
    pub name: Name,
    pub arguments: Items,
}

static SOME: LazyLock<Name> = LazyLock::new(|| "Some".into());
static NONE: LazyLock<Value> = LazyLock::new(|| Value::tag("None".into(), Items::new()));
static EMPTY_LIST: LazyLock<Value> = LazyLock::new(|| Value::List(Shared::new(Measure::around([]), Items::new())));
static EMPTY_SET: LazyLock<Value> = LazyLock::new(|| Value::set([]));
static EMPTY_DICT: LazyLock<Value> = LazyLock::new(|| Value::dict([]));

impl Value {
    pub fn empty_set() -> Self {
        EMPTY_SET.clone()
    }

    pub fn empty_dict() -> Self {
        EMPTY_DICT.clone()
    }

    pub fn string(text: impl Into<String>) -> Self {
        Self::Str(Arc::new(text.into()))
    }

    pub fn tuple(items: Items) -> Self {
        if items.is_empty() { Self::Unit } else { Self::Tuple(Shared::new(Measure::around(&items), items)) }
    }

    pub fn pair(first: Self, second: Self) -> Self {
        Self::tuple(Items::from_buf([first, second]))
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::list_of(items.into_iter().collect())
    }

    pub fn list_of(items: Items) -> Self {
        if items.is_empty() { EMPTY_LIST.clone() } else { Self::List(Shared::new(Measure::around(&items), items)) }
    }

    pub fn set(given: impl IntoIterator<Item = Self>) -> Self {
        let items: BTreeSet<_> = given.into_iter().collect();
        Self::Set(Shared::new(Measure::around(&items), items))
    }

    /// Of two entries with one key, the later counts.
    pub fn dict(given: impl IntoIterator<Item = (Self, Self)>) -> Self {
        // `collect` does not promise which.
        let mut entries = BTreeMap::new();
        entries.extend(given);
        Self::Dict(Shared::new(Measure::around(entries.keys().chain(entries.values())), entries))
    }

    /// Of two fields with one name, the later counts.
    pub fn record(mut fields: Vec<(Name, Self)>) -> Self {
        fields.reverse();
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        fields.dedup_by(|a, b| a.0 == b.0);
        let (names, values): (Vec<_>, _) = fields.into_iter().unzip();
        Self::sorted_record(names.into(), values)
    }

    pub(crate) fn sorted_record(names: Arc<[Name]>, values: Vec<Self>) -> Self {
        let mut measure = Measure::around(&values);
        measure.parts = names.iter().fold(measure.parts, |parts, name| parts.saturating_add(text_parts(name)));
        Self::Record(Shared::new(measure, Record { names, values }))
    }

    pub fn tag(name: Name, arguments: Items) -> Self {
        let mut measure = Measure::around(&arguments);
        measure.parts = measure.parts.saturating_add(text_parts(&name));
        measure.depth -= u32::from(arguments.is_empty());
        Self::Tag(Shared::new(measure, Tag { name, arguments }))
    }

    pub fn option(inner: Option<Self>) -> Self {
        inner.map_or_else(|| NONE.clone(), |value| Self::tag(SOME.clone(), smallvec![value]))
    }

    pub fn count(count: usize) -> Self {
        Self::Int(count as i64)
    }

    #[inline]
    pub(crate) fn measure(&self) -> Measure {
        match self {
            Self::Unit | Self::Bool(_) | Self::Int(_) => Measure { parts: 1, depth: 0 },
            Self::Str(text) => Measure { parts: 1 + text_parts(text), depth: 0 },
            Self::Tuple(shared) | Self::List(shared) => shared.0.measure,
            Self::Set(shared) => shared.0.measure,
            Self::Dict(shared) => shared.0.measure,
            Self::Record(shared) => shared.0.measure,
            Self::Tag(shared) => shared.0.measure,
        }
    }

    /// The work of comparing or printing the value: one for each value inside it, and for each 8 bytes of text.
    pub fn parts(&self) -> usize {
        self.measure().parts as usize
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Unit => "the unit",
            Self::Bool(_) => "a bool",
            Self::Int(_) => "a number",
            Self::Str(_) => "a string",
            Self::Tuple(_) => "a tuple",
            Self::List(_) => "a list",
            Self::Set(_) => "a set",
            Self::Dict(_) => "a dict",
            Self::Record(_) => "a record",
            Self::Tag(_) => "a tag",
        }
    }

    pub fn as_bool(&self) -> Outcome<bool> {
        if let Self::Bool(truth) = self { Ok(*truth) } else { Err(Fault::expected("true or false", self)) }
    }

    pub fn as_int(&self) -> Outcome<i64> {
        if let Self::Int(number) = self { Ok(*number) } else { Err(Fault::expected("a number", self)) }
    }

    /// `what` describes the pair to the user, should this not be one.
    pub fn as_pair(&self, what: &str) -> Outcome<(&Self, &Self)> {
        match self {
            Self::Tuple(items) if items.len() == 2 => Ok((&items[0], &items[1])),
            _ => Err(Fault::expected(what, self)),
        }
    }

    pub fn into_pair(self, what: &str) -> Outcome<(Self, Self)> {
        self.as_pair(what).map(|(first, second)| (first.clone(), second.clone()))
    }

    pub fn as_option(&self) -> Outcome<Option<&Self>> {
        match self {
            Self::Tag(tag) if tag.arguments.len() == 1 && &*tag.name == "Some" => Ok(tag.arguments.first()),
            Self::Tag(tag) if tag.arguments.is_empty() && &*tag.name == "None" => Ok(None),
            _ => Err(Fault::expected("`Some(…)` or `None`", self)),
        }
    }

    pub fn as_list(&self) -> Outcome<&[Self]> {
        if let Self::List(items) = self { Ok(items) } else { Err(Fault::expected("a list", self)) }
    }

    pub fn as_set(&self) -> Outcome<&BTreeSet<Self>> {
        if let Self::Set(items) = self { Ok(items) } else { Err(Fault::expected("a set", self)) }
    }

    pub fn as_dict(&self) -> Outcome<&BTreeMap<Self, Self>> {
        if let Self::Dict(entries) = self { Ok(entries) } else { Err(Fault::expected("a dict", self)) }
    }

    /// The items of a list, a set or an option, or the pairs of a dict.
    pub fn elements(&self) -> Outcome<Elements<'_>> {
        match self {
            Self::List(items) => Ok(Elements::Slice(items.iter())),
            Self::Set(items) => Ok(Elements::Set(items.iter())),
            Self::Dict(entries) => Ok(Elements::Dict(entries.iter())),
            Self::Tag(tag) if self.as_option().is_ok() => Ok(Elements::Slice(tag.arguments.iter())),
            _ => Err(Fault::expected("a list, a set, a dict or an option", self)),
        }
    }

    /// Where the contents of a collection or a string live, and how many values share them.
    pub(crate) fn identity(&self) -> Option<(usize, usize)> {
        match self {
            Self::Str(text) => Some((Arc::as_ptr(text) as usize, Arc::strong_count(text))),
            Self::List(shared) => Some(shared.identity()),
            Self::Set(shared) => Some(shared.identity()),
            Self::Dict(shared) => Some(shared.identity()),
            _ => None,
        }
    }

    /// Whether the collection at `address` is this value or lies inside it.
    pub fn holds(&self, address: usize) -> bool {
        let holds = |child: &Self| child.holds(address);
        self.identity().is_some_and(|(own, _)| own == address)
            || match self {
                Self::Tuple(items) | Self::List(items) => items.iter().any(holds),
                Self::Set(items) => items.iter().any(holds),
                Self::Dict(entries) => entries.keys().chain(entries.values()).any(holds),
                Self::Record(record) => record.values.iter().any(holds),
                Self::Tag(tag) => tag.arguments.iter().any(holds),
                _ => false,
            }
    }
}

fn text_parts(text: &str) -> u32 {
    (text.len() / 8) as u32
}

pub enum Elements<'a> {
    Slice(std::slice::Iter<'a, Value>),
    Set(btree_set::Iter<'a, Value>),
    Dict(btree_map::Iter<'a, Value, Value>),
}

fn entry_pair((key, value): (&Value, &Value)) -> Value {
    Value::pair(key.clone(), value.clone())
}

impl Iterator for Elements<'_> {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        match self {
            Self::Slice(items) => items.next().cloned(),
            Self::Set(items) => items.next().cloned(),
            Self::Dict(entries) => entries.next().map(entry_pair),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Self::Slice(items) => items.size_hint(),
            Self::Set(items) => items.size_hint(),
            Self::Dict(entries) => entries.size_hint(),
        }
    }
}

impl DoubleEndedIterator for Elements<'_> {
    fn next_back(&mut self) -> Option<Value> {
        match self {
            Self::Slice(items) => items.next_back().cloned(),
            Self::Set(items) => items.next_back().cloned(),
            Self::Dict(entries) => entries.next_back().map(entry_pair),
        }
    }
}

impl ExactSizeIterator for Elements<'_> {}
