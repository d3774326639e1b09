//! Shapes in words.

use super::table::{Head, ShapeId, Table};
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

const MAX_LETTERS: usize = 200;

struct Worded<'a>(&'a Table, ShapeId);

impl Worded<'_> {
    fn parts(&self, out: &mut Formatter, parts: &[ShapeId]) -> fmt::Result {
        let mut listed = parts.iter().enumerate();
        listed.try_for_each(|(index, part)| {
            write!(out, "{}{}", if index == 0 { "" } else { ", " }, Worded(self.0, *part))
        })
    }

    /// In brackets, if it is a union.
    fn inner(&self, out: &mut Formatter, lead: &str, part: ShapeId) -> fmt::Result {
        let inner = Worded(self.0, part);
        if self.0.variants(part).len() > 1 { write!(out, "{lead}({inner})") } else { write!(out, "{lead}{inner}") }
    }
}

impl Display for Worded<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let variants = self.0.variants(self.1);
        if variants.is_empty() {
            return out.write_str(if self.1 == ShapeId::ANY { "anything" } else { "_" });
        }
        for (index, variant) in variants.iter().enumerate() {
            out.write_str(if index == 0 { "" } else { " | " })?;
            let parts = &variant.parts[..];
            match &variant.head {
                Head::Unit => out.write_str("()"),
                Head::Bool => out.write_str("bool"),
                Head::Number => out.write_str("number"),
                Head::Text => out.write_str("text"),
                Head::List => self.inner(out, "list of ", parts[0]),
                Head::Set => self.inner(out, "set of ", parts[0]),
                Head::Dict => self.inner(out, "dict from ", parts[0]).and_then(|()| self.inner(out, " to ", parts[1])),
                Head::Tag(name, 0) => out.write_str(name),
                Head::Tag(name, _) => {
                    write!(out, "{name}(").and_then(|()| self.parts(out, parts)).and_then(|()| out.write_str(")"))
                }
                Head::Tuple(size) => {
                    out.write_str("(").and_then(|()| self.parts(out, parts))?;
                    out.write_str(if *size == 1 { ",)" } else { ")" })
                }
                Head::Record(names) => {
                    out.write_str("{")?;
                    for (index, (name, part)) in names.iter().zip(parts).enumerate() {
                        write!(out, "{}{name}: {}", if index == 0 { "" } else { ", " }, Worded(self.0, *part))?;
                    }
                    out.write_str("}")
                }
            }?;
        }
        Ok(())
    }
}

impl Table {
    pub fn describe(&self, shape: ShapeId) -> String {
        lockstep_value::abridged(&Worded(self, shape), MAX_LETTERS)
    }

    /// Each with its arity.
    pub fn tags(&self, shape: ShapeId) -> Vec<(String, usize)> {
        let tag = |head: &Head| if let Head::Tag(name, arity) = head { Some((name.to_string(), *arity)) } else { None };
        self.variants(shape).iter().filter_map(|variant| tag(&variant.head)).collect()
    }

    pub fn fields(&self, shape: ShapeId) -> Vec<(String, ShapeId)> {
        let mut fields = BTreeMap::new();
        for variant in self.variants(shape).iter() {
            if let Head::Record(names) = &variant.head {
                fields.extend(names.iter().cloned().zip(variant.parts.iter().copied()));
            }
        }
        fields.into_iter().map(|(name, part)| (name.to_string(), part)).collect()
    }
}
