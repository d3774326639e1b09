use crate::code::Operator;
use crate::{Eval, Fault, Outcome, Span, Value};
use std::sync::Arc;

impl Operator {
    /// Gives nothing on overflow, and for the operators that are not arithmetic.
    #[inline]
    pub(crate) fn on_ints(self, a: i64, b: i64) -> Option<Value> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => a.checked_div(b),
            Self::Remainder => a.checked_rem(b),
            _ => None,
        }
        .map(Value::Int)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Range => "..",
            Self::Or => "||",
            Self::And => "&&",
            Self::Equal => "==",
            Self::Unequal => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::Min => "min",
            Self::Max => "max",
        }
    }
}

impl Eval {
    pub(crate) fn operate(&mut self, operator: Operator, left: Value, right: Value, site: Span) -> Outcome {
        use Operator::*;
        match operator {
            Add if !matches!(left, Value::Int(_)) => return self.join(left, right, site),
            Add | Subtract | Multiply | Divide | Remainder => {}
            Range => return self.range(left.as_int()?, right.as_int()?),
            _ => {
                self.budget.spend(left.parts().min(right.parts()) - 1)?;
                return Ok(match operator {
                    Min => left.min(right),
                    Max => left.max(right),
                    Less => Value::Bool(left < right),
                    AtMost => Value::Bool(left <= right),
                    Greater => Value::Bool(left > right),
                    AtLeast => Value::Bool(left >= right),
                    _ => Value::Bool((left == right) == (operator == Equal)),
                });
            }
        }
        let (Value::Int(a), Value::Int(b)) = (&left, &right) else { return Err(mismatch(operator, &left, &right)) };
        operator.on_ints(*a, *b).ok_or_else(|| {
            let cause = if *b == 0 { "division by zero" } else { "overflow" };
            Fault::new(format!("{cause}: {a} {} {b} has no 64-bit result", operator.symbol()))
        })
    }

    fn range(&mut self, from: i64, to: i64) -> Outcome {
        let length = usize::try_from((i128::from(to) - i128::from(from)).max(0)).unwrap_or(usize::MAX);
        self.budget.allocate(length)?;
        Ok(Value::list((from..to).map(Value::Int)))
    }

    fn join(&mut self, left: Value, right: Value, site: Span) -> Outcome {
        let joined = self.edit(left, site, |left, budget| match (&mut *left, &right) {
            (Value::Str(text), Value::Str(more)) => {
                budget.allocate(more.len() / 16)?;
                Arc::make_mut(text).push_str(more);
                Ok(())
            }
            (Value::List(_), Value::List(more)) => {
                budget.allocate(more.len())?;
                more.iter().try_for_each(|item| left.push(item.clone()))
            }
            _ => Err(mismatch(Operator::Add, left, &right)),
        })?;
        self.admit(0, joined)
    }

    pub(crate) fn index(&mut self, collection: &Value, key: &Value) -> Outcome {
        self.look_up(collection, key)?.ok_or_else(|| {
            let what = if let Value::List(_) = collection { "item at index" } else { "key" };
            Fault::new(format!("there is no {what} {} in {}", key.brief(60), collection.brief(80)))
        })
    }

    pub(crate) fn look_up(&mut self, collection: &Value, key: &Value) -> Outcome<Option<Value>> {
        self.budget.traverse(key)?;
        match collection {
            Value::List(items) => Ok(usize::try_from(key.as_int()?).ok().and_then(|at| items.get(at)).cloned()),
            Value::Dict(entries) => Ok(entries.get(key).cloned()),
            _ => Err(Fault::expected("a list or a dict", collection)),
        }
    }
}

fn mismatch(operator: Operator, left: &Value, right: &Value) -> Box<Fault> {
    let symbol = operator.symbol();
    let operands = format!("{} {symbol} {}", left.brief(60), right.brief(60));
    Fault::new(format!("`{symbol}` cannot take {} and {}: {operands}", left.kind(), right.kind()))
}
