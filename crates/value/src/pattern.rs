use crate::code::{Binding, Pattern};
use crate::{Fault, Outcome, Value};

impl Pattern {
    pub(crate) fn matches(&self, value: &Value) -> bool {
        let all = |patterns: &[Pattern], items: &[Value]| {
            patterns.len() == items.len() && patterns.iter().zip(items).all(|(pattern, item)| pattern.matches(item))
        };
        match (self, value) {
            (Self::Any | Self::Slot(_), _) => true,
            (Self::Literal(literal), _) => literal == value,
            (Self::Tuple(patterns), Value::Tuple(items)) => all(patterns, items),
            (Self::Tag(name, patterns), Value::Tag(tag)) => *name == tag.name && all(patterns, &tag.arguments),
            (Self::Record { fields, is_open }, Value::Record(record)) => {
                (*is_open || fields.len() == record.names.len())
                    && fields.iter().all(|(name, pattern)| {
                        record.position(name).is_some_and(|at| pattern.matches(&record.values[at]))
                    })
            }
            _ => false,
        }
    }

    /// Calls `bind` with each variable's slot and its part of a value that matches.
    pub(crate) fn each_variable(&self, value: &Value, bind: &mut impl FnMut(usize, &Value)) {
        match (self, value) {
            (Self::Slot(slot), _) => bind(*slot, value),
            (Self::Tuple(patterns), Value::Tuple(items)) => {
                patterns.iter().zip(items.iter()).for_each(|(pattern, item)| pattern.each_variable(item, bind))
            }
            (Self::Tag(_, patterns), Value::Tag(tag)) => {
                patterns.iter().zip(&tag.arguments).for_each(|(pattern, item)| pattern.each_variable(item, bind))
            }
            (Self::Record { fields, .. }, Value::Record(record)) => {
                for (name, pattern) in fields {
                    if let Some(at) = record.position(name) {
                        pattern.each_variable(&record.values[at], bind);
                    }
                }
            }
            _ => {}
        }
    }
}

impl Binding {
    /// Consumes the value, so that the variables are left as the only owners of its parts.
    #[inline]
    pub(crate) fn bind(&self, value: Value, frame: &mut [Value]) -> Outcome<()> {
        match &self.pattern {
            Pattern::Slot(slot) => frame[*slot] = value,
            pattern if pattern.matches(&value) => {
                pattern.each_variable(&value, &mut |at, part| frame[at] = part.clone())
            }
            _ => return Err(Fault::new(format!("this pattern does not match {}", value.brief(120))).at(self.span)),
        }
        Ok(())
    }
}
