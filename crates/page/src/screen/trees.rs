//! A large value as a tree that folds, with the way to what has changed unfolded.

use lockstep_engine::Value;
use lockstep_view::Change;

/// Of more parts, only the first and those that have changed are listed.
const FEW_PARTS: usize = 8;
const MOST_PARTS: usize = 40;
const MAX_LINES: usize = 300;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tree {
    /// A field's name, a key or an index.
    pub key: String,
    pub value: String,
    /// What the last step replaced, if this is one line.
    pub old: Option<String>,
    pub is_changed: bool,
    pub parts: Vec<Tree>,
    /// How many of its parts are not listed.
    pub unlisted: usize,
}

type Parts<'a> = Box<dyn Iterator<Item = (Value, &'a Value)> + 'a>;

/// Each with what it is known by. A set's items are known by themselves.
fn parts(value: &Value) -> Parts<'_> {
    fn numbered(items: &[Value]) -> Parts<'_> {
        Box::new(items.iter().enumerate().map(|(index, item)| (Value::count(index), item)))
    }
    match value {
        Value::List(items) | Value::Tuple(items) => numbered(items),
        Value::Tag(tag) => numbered(&tag.arguments),
        Value::Set(items) => Box::new(items.iter().map(|item| (item.clone(), item))),
        Value::Dict(entries) => Box::new(entries.iter().map(|(key, value)| (key.clone(), value))),
        Value::Record(record) => Box::new(record.fields().map(|(name, field)| (Value::string(&**name), field))),
        _ => Box::new(std::iter::empty()),
    }
}

fn part<'a>(value: &'a Value, key: &Value) -> Option<&'a Value> {
    match value {
        Value::List(items) => items.get(usize::try_from(key.as_int().ok()?).ok()?),
        Value::Set(items) => items.get(key),
        Value::Dict(entries) => entries.get(key),
        _ => parts(value).find(|(own, _)| own == key).map(|(_, part)| part),
    }
}

pub(super) fn is_cut(brief: &str) -> bool {
    brief.ends_with('…')
}

fn is_large(value: &Value, brief: &str) -> bool {
    is_cut(brief) && parts(value).next().is_some()
}

impl Tree {
    /// A value that prints in `line` letters is one line. With nothing before, nothing has changed.
    pub fn of(now: &Value, before: Option<&Value>, line: usize) -> Self {
        let mut lines = MAX_LINES;
        Self::grow(String::new(), now, before.or(Some(now)), line, &mut lines)
    }

    /// Its parts are listed, however small it is.
    pub fn unfolded(now: &Value, before: Option<&Value>, line: usize) -> Self {
        let before = before.or(Some(now));
        let mut tree = Self { is_changed: before != Some(now), ..Self::default() };
        tree.add_parts(now, before, line, &mut (MAX_LINES - 1));
        tree
    }

    pub fn if_large(now: &Value, before: Option<&Value>, line: usize) -> Option<Self> {
        is_large(now, &now.brief(line)).then(|| Self::of(now, before, line))
    }

    pub fn line(key: String, change: Change) -> Self {
        Self { key, value: change.value, is_changed: change.old.is_some(), old: change.old, ..Self::default() }
    }

    fn grow(key: String, now: &Value, before: Option<&Value>, line: usize, lines: &mut usize) -> Self {
        *lines = lines.saturating_sub(1);
        let mut tree = Self { key, value: now.brief(line), is_changed: before != Some(now), ..Self::default() };
        if !is_large(now, &tree.value) || *lines == 0 {
            return Self { old: before.filter(|old| *old != now).map(|old| old.brief(line)), ..tree };
        }
        tree.add_parts(now, before, line, lines);
        tree
    }

    fn add_parts(&mut self, now: &Value, before: Option<&Value>, line: usize, lines: &mut usize) {
        let is_short = parts(now).nth(MOST_PARTS).is_none();
        for (place, (key, own)) in parts(now).enumerate() {
            let old = if self.is_changed { before.and_then(|before| part(before, &key)) } else { Some(own) };
            let is_wanted = is_short || place < FEW_PARTS || (self.is_changed && old != Some(own));
            if !is_wanted || *lines == 0 || self.parts.len() == MOST_PARTS {
                self.unlisted += 1;
                continue;
            }
            let key = match (now, &key) {
                (Value::Set(_), _) => String::new(),
                (Value::Record(_), Value::Str(name)) => name.to_string(),
                _ => key.brief(line / 2),
            };
            self.parts.push(Self::grow(key, own, old, line, lines));
        }
    }
}
