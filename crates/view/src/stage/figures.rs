//! A value as a row of pieces that can be taken in at a glance.

use super::letters;
use lockstep_engine::{Name, Value};
use lockstep_value::abridged;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Of a longer list, only the end is drawn.
const MAX_BOXES: usize = 12;
const MAX_PIECES: usize = 40;
const BOX_LETTERS: usize = 18;
const PLAIN_LETTERS: usize = 48;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub text: String,
    pub look: Look,
    pub is_changed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    Plain,
    /// A field's name, or a remark.
    Faint,
    /// A collection with no items.
    Empty,
    Failure,
    /// So many items at the start of a list are left out.
    Earlier(usize),
    /// With its hue in degrees.
    Badge(u16),
    /// With its hue, and its width in letters.
    Box(u16, i32),
}

impl Piece {
    pub(super) fn earlier(count: usize) -> Self {
        Self { text: format!("{count} more"), look: Look::Earlier(count), is_changed: false }
    }
}

/// Gives each value a hue, which depends only on it and on the text.
pub struct Palette<'a> {
    pub tag_families: &'a [Vec<Name>],
}

impl Palette<'_> {
    /// The tags of a family share the whole circle of hues evenly.
    fn hue_of_tag(&self, name: &Name) -> Option<usize> {
        self.tag_families.iter().enumerate().find_map(|(number, family)| {
            let place = family.iter().position(|tag| tag == name)?;
            Some(number * 47 + place * 360 / family.len())
        })
    }

    fn hue(&self, value: &Value) -> u16 {
        let angle = match value {
            // Nearly the golden angle, so that neighbours lie far apart.
            Value::Int(number) => Some(number.rem_euclid(360) as usize * 137),
            Value::Tag(tag) => self.hue_of_tag(&tag.name),
            _ => None,
        };
        let hash = || {
            let mut hasher = DefaultHasher::new();
            value.brief(200).hash(&mut hasher);
            (hasher.finish() % 360) as usize * 137
        };
        ((angle.unwrap_or_else(hash) + 110) % 360) as u16
    }
}

fn length(value: &Value) -> usize {
    value.elements().map_or(0, Iterator::count)
}

/// One value of each member, now and before the last step. Their boxes line up.
pub fn lined_up(palette: &Palette, values: &[(&Value, Option<&Value>)]) -> Vec<Vec<Piece>> {
    let draw = |(now, before): &(&Value, Option<&Value>)| {
        let mut figure = Figure { palette, pieces: Vec::new() };
        figure.add(now, before.or(Some(now)));
        if figure.pieces.len() == MAX_PIECES {
            figure.pieces.push(Piece { text: "…".into(), look: Look::Faint, is_changed: false });
        }
        figure.pieces
    };
    let mut rows: Vec<_> = values.iter().map(draw).collect();
    let is_box = |piece: &&mut Piece| matches!(piece.look, Look::Box(..));
    let width = rows.iter_mut().flatten().filter(is_box).map(|piece| letters(&piece.text)).max().unwrap_or(0);
    for piece in rows.iter_mut().flatten() {
        if let Look::Box(_, own) = &mut piece.look {
            *own = width;
        }
    }
    rows
}

struct Figure<'a> {
    palette: &'a Palette<'a>,
    pieces: Vec<Piece>,
}

impl Figure<'_> {
    fn push(&mut self, text: String, look: Look, is_changed: bool) {
        self.pieces.extend((self.pieces.len() < MAX_PIECES).then_some(Piece { text, look, is_changed }));
    }

    /// With nothing before, it is new.
    fn add(&mut self, now: &Value, before: Option<&Value>) {
        let is_changed = before != Some(now);
        match now {
            _ if self.pieces.len() >= MAX_PIECES => {}
            Value::Tag(_) if now.as_option().is_ok() => match now.as_option() {
                Ok(Some(inner)) => self.add(inner, before.and_then(|before| before.as_option().ok()?)),
                _ => self.push("None".into(), Look::Faint, is_changed),
            },
            Value::Tag(tag) => {
                let old = if let Some(Value::Tag(old)) = before {
                    Some(old).filter(|old| old.name == tag.name)
                } else {
                    None
                };
                self.push(abridged(&tag.name, PLAIN_LETTERS), Look::Badge(self.palette.hue(now)), old.is_none());
                for (place, argument) in tag.arguments.iter().enumerate() {
                    self.add(argument, old.and_then(|old| old.arguments.get(place)));
                }
            }
            Value::Record(record) => {
                for (name, field) in record.fields().take(MAX_PIECES) {
                    let old = if let Some(Value::Record(old)) = before {
                        old.fields().find(|old| old.0 == name)
                    } else {
                        None
                    };
                    self.push(abridged(name, BOX_LETTERS), Look::Faint, false);
                    self.add(field, old.map(|old| old.1));
                }
            }
            Value::List(_) | Value::Set(_) | Value::Dict(_) => self.strip(now, before),
            _ => self.push(now.brief(PLAIN_LETTERS), Look::Plain, is_changed),
        }
    }

    fn strip(&mut self, now: &Value, before: Option<&Value>) {
        let count = length(now);
        let skipped = count.saturating_sub(MAX_BOXES);
        if count == 0 {
            return self.push("empty".into(), Look::Empty, before != Some(now));
        } else if skipped > 0 {
            self.pieces.push(Piece::earlier(skipped));
        }
        for (place, item) in now.elements().into_iter().flatten().enumerate().skip(skipped) {
            let (text, coloured, is_old) = match (now, item.as_pair("")) {
                (Value::Dict(_), Ok((key, value))) => {
                    let old = before.and_then(|before| before.as_dict().ok()?.get(key));
                    (format!("{}: {}", key.brief(BOX_LETTERS), value.brief(BOX_LETTERS)), value, old == Some(value))
                }
                _ => {
                    let was_there = before.is_some_and(|before| match before {
                        Value::Set(old) => old.contains(&item),
                        _ => before.as_list().is_ok_and(|old| old.get(place) == Some(&item)),
                    });
                    (item.brief(BOX_LETTERS), &item, was_there)
                }
            };
            self.push(text, Look::Box(self.palette.hue(coloured), 0), !is_old);
        }
    }
}
