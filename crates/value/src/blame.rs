//! Why a test is false: the smallest part of it that is, and the values there.

use crate::code::{Closure, Code, Expr, Function, Link, Operator};
use crate::{Eval, Method, Outcome, Span, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Blame {
    pub part: Span,
    /// Under a `!`, the part that is to blame is true.
    pub is_true: bool,
    /// The items that led there, the outermost first.
    pub culprits: Vec<Culprit>,
    /// The sides of a comparison, and then the variables in the part.
    pub values: Vec<(Span, Value)>,
    /// The other sides of each `||` on the way, all of which are false.
    pub alternatives: Vec<Span>,
}

/// An item for which an `all` is false, or an `any` true.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Culprit {
    pub pattern: Span,
    pub collection: Span,
    pub index: usize,
    pub item: Value,
}

impl Eval {
    /// Gives nothing if the test is true.
    pub fn blame(&mut self, test: &Function, arguments: impl IntoIterator<Item = Value>) -> Outcome<Option<Blame>> {
        let base = self.stack.len();
        self.stack.extend(arguments);
        self.enter(test, base, |eval, body| {
            let mut blame = Blame::default();
            let is_false = !eval.peek(body)?.as_bool().map_err(|fault| fault.at(body.span))?;
            is_false.then(|| eval.narrow(body, false, &mut blame).map(|()| blame)).transpose()
        })
    }

    /// Works something out and puts back the variables that it has moved. It has all been paid for once already.
    fn undisturbed(&mut self, work: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let (variables, budget) = (self.stack[self.frame..].to_vec(), std::mem::take(&mut self.budget));
        let result = work(self);
        self.stack.truncate(self.frame);
        self.stack.extend(variables);
        let spent = std::mem::replace(&mut self.budget, budget).operations_spent();
        self.budget.spend(spent / 8).and(result)
    }

    fn peek(&mut self, expr: &Expr) -> Outcome {
        self.undisturbed(|eval| eval.eval(expr))
    }

    /// `expr` is known to be `truth`.
    fn narrow(&mut self, expr: &Expr, truth: bool, blame: &mut Blame) -> Outcome<()> {
        let (expr, is) = (self.branch_to_result(expr)?, |value: Value| value == Value::Bool(truth));
        match &expr.kind {
            Code::Not(inner) => return self.narrow(inner, !truth, blame),
            Code::Operators(first, rest) if matches!(rest[0].0, Operator::And | Operator::Or) => {
                let operands: Vec<_> =
                    std::iter::once(&**first).chain(rest.iter().map(|(_, operand)| operand)).collect();
                if (rest[0].0 == Operator::Or) == truth {
                    for operand in operands {
                        if is(self.peek(operand)?) {
                            return self.narrow(operand, truth, blame);
                        }
                    }
                } else if let (false, [others @ .., last]) = (truth, &operands[..]) {
                    blame.alternatives.extend(others.iter().map(|other| other.span));
                    return self.narrow(last, truth, blame);
                }
            }
            Code::Operators(first, rest) => {
                for side in [first, &rest[0].1] {
                    blame.values.push((side.span, self.peek(side)?));
                }
            }
            Code::Call(function, arguments) if function.intrinsic.is_none() => {
                let base = self.push_all(arguments.iter())?;
                return self.enter(function, base, |eval, body| eval.narrow(body, truth, blame));
            }
            Code::Chain { arguments, head, links } => {
                let (sought, earlier) = (if truth { Method::Any } else { Method::All }, &links[..links.len() - 1]);
                let collection = earlier.last().map_or(head.span, |(span, _)| head.span.to(*span));
                let whole = self.undisturbed(|eval| eval.chain(arguments, head, earlier))?;
                match links.last() {
                    Some((_, Link::Method { method, closure: Some(closure), .. })) if *method == sought => {
                        return self.narrow_to_item(&whole, collection, closure, truth, blame);
                    }
                    _ => blame.values.push((collection, whole)),
                }
            }
            _ => {}
        }
        (blame.part, blame.is_true) = (expr.span, truth);
        self.note_variables(expr, &mut blame.values);
        Ok(())
    }

    fn narrow_to_item(
        &mut self,
        whole: &Value,
        collection: Span,
        test: &Closure,
        truth: bool,
        blame: &mut Blame,
    ) -> Outcome<()> {
        for (index, item) in whole.elements()?.enumerate() {
            test.parameters[0].bind(item.clone(), &mut self.stack[self.frame..])?;
            if self.peek(&test.body)? == Value::Bool(truth) {
                blame.culprits.push(Culprit { pattern: test.parameters[0].span, collection, index, item });
                break;
            }
        }
        self.narrow(&test.body, truth, blame)
    }

    /// Not those in closures or branches, which may have no value now.
    fn note_variables(&mut self, expr: &Expr, values: &mut Vec<(Span, Value)>) {
        match &expr.kind {
            Code::Place(_) => values.extend(self.peek(expr).ok().map(|value| (expr.span, value))),
            Code::Not(inner) | Code::Negate(inner) => self.note_variables(inner, values),
            Code::Build(_, items) | Code::Call(_, items) => {
                items.iter().for_each(|item| self.note_variables(item, values))
            }
            Code::Operators(first, rest) => {
                let operands = std::iter::once(&**first).chain(rest.iter().map(|(_, operand)| operand));
                operands.for_each(|operand| self.note_variables(operand, values));
            }
            Code::Chain { arguments, head, .. } => {
                std::iter::once(&**head).chain(arguments).for_each(|part| self.note_variables(part, values))
            }
            _ => {}
        }
    }
}
