//! A value is printed as the expression that makes it.

use crate::Value;
use std::fmt::{self, Display, Formatter, Write};

impl Display for Value {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let plain = |out: &mut Formatter, item: &Value| item.fmt(out);
        match self {
            Self::Unit => out.write_str("()"),
            Self::Bool(truth) => write!(out, "{truth}"),
            Self::Int(number) => write!(out, "{number}"),
            Self::Str(text) => quoted(out, text),
            Self::Tuple(items) if items.len() == 1 => write!(out, "({},)", items[0]),
            Self::Tuple(items) => joined(out, "(", items.iter(), plain, ")"),
            Self::List(items) => joined(out, "[", items.iter(), plain, "]"),
            Self::Set(items) => joined(out, "set(", items.iter(), plain, ")"),
            Self::Dict(entries) => joined(out, "dict(", entries.iter(), |out, (k, v)| write!(out, "({k}, {v})"), ")"),
            Self::Record(record) => joined(out, "{", record.fields(), |out, (k, v)| write!(out, "{k}: {v}"), "}"),
            Self::Tag(tag) => {
                out.write_str(&tag.name)?;
                if tag.arguments.is_empty() { Ok(()) } else { joined(out, "(", tag.arguments.iter(), plain, ")") }
            }
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        Display::fmt(self, out)
    }
}

impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

fn joined<T>(
    out: &mut Formatter,
    open: &str,
    items: impl Iterator<Item = T>,
    print: impl Fn(&mut Formatter, T) -> fmt::Result,
    close: &str,
) -> fmt::Result {
    out.write_str(open)?;
    for (index, item) in items.enumerate() {
        if index > 0 {
            out.write_str(", ")?;
        }
        print(out, item)?;
    }
    out.write_str(close)
}

/// Whether a character would steer a terminal, break a line, or change the order in which the text around it is shown.
pub fn disturbs_text(letter: char) -> bool {
    let is_directional =
        matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    letter.is_control() || is_directional || matches!(letter, '\u{2028}' | '\u{2029}')
}

fn quoted(out: &mut Formatter, text: &str) -> fmt::Result {
    out.write_char('"')?;
    for letter in text.chars() {
        match letter {
            '"' => out.write_str("\\\""),
            '\\' => out.write_str("\\\\"),
            '\n' => out.write_str("\\n"),
            '\t' => out.write_str("\\t"),
            _ if disturbs_text(letter) => write!(out, "{}", letter.escape_unicode()),
            _ => out.write_char(letter),
        }?;
    }
    out.write_char('"')
}

impl Value {
    /// The printed form, cut to `limit` characters.
    pub fn brief(&self, limit: usize) -> String {
        abridged(self, limit)
    }
}

/// Prints at most `limit` characters and an ellipsis, and does no work for the rest.
pub fn abridged(shown: &dyn Display, limit: usize) -> String {
    struct Capped(String, usize);
    impl Write for Capped {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for letter in text.chars() {
                self.1 = self.1.checked_sub(1).ok_or(fmt::Error)?;
                self.0.push(letter);
            }
            Ok(())
        }
    }
    let mut out = Capped(String::new(), limit);
    if write!(out, "{shown}").is_err() {
        out.0.push('…');
    }
    out.0
}

/// `1 step`, `12,000 steps`.
pub fn plural(count: usize, noun: &str) -> String {
    let mut digits = count.to_string();
    for comma in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(comma, ',');
    }
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
}
