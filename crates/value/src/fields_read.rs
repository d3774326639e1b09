//! Which fields of a record a function can see. It follows the record through variables, calls and a few methods of the
//! list around it, and gives up at any other use, such as a comparison of the whole.

use crate::code::{Binding, Closure, Code, Expr, Function, Key, Link, Pattern};
use crate::{Method, Name};
use std::collections::BTreeSet;

/// Calls are followed anew at each use, so there must be an end to that.
const MAX_EXPRESSIONS: usize = 20_000;

/// Where a value has the record.
#[derive(Clone, PartialEq)]
enum Holds {
    Nothing,
    Itself,
    InItems(Box<Holds>),
    InParts(Vec<Holds>),
}

/// By slot, once it has been bound.
type Frame = [Option<Holds>];

#[derive(Default)]
struct Reader {
    fields: BTreeSet<Name>,
    expressions: usize,
}

impl Function {
    /// If its argument is a record, or with `is_list` a list of them, the values of other fields make no difference to it.
    #[doc(hidden)]
    pub fn fields_read(&self, argument: usize, is_list: bool) -> Option<BTreeSet<Name>> {
        let mut arguments = vec![Holds::Nothing; self.arity()];
        *arguments.get_mut(argument)? = if is_list { Holds::InItems(Holds::Itself.into()) } else { Holds::Itself };
        let mut reader = Reader::default();
        (reader.call(self, arguments)? == Holds::Nothing).then_some(reader.fields)
    }
}

impl Reader {
    fn call(&mut self, function: &Function, arguments: Vec<Holds>) -> Option<Holds> {
        if arguments.iter().all(|argument| *argument == Holds::Nothing) {
            return Some(Holds::Nothing);
        } else if function.intrinsic.is_some() {
            return None;
        }
        let mut frame = vec![None; function.slots];
        self.bind_all(&function.parameters, arguments, &mut frame)?;
        self.follow(&function.body, &mut frame)
    }

    fn bind_all(&mut self, parameters: &[Binding], arguments: Vec<Holds>, frame: &mut Frame) -> Option<()> {
        let arguments = arguments.into_iter().chain(std::iter::repeat(Holds::Nothing));
        parameters.iter().zip(arguments).try_for_each(|(parameter, holds)| self.bind(&parameter.pattern, holds, frame))
    }

    fn bind(&mut self, pattern: &Pattern, holds: Holds, frame: &mut Frame) -> Option<()> {
        match (pattern, holds) {
            (Pattern::Any, _) | (Pattern::Literal(_), Holds::Nothing) => {}
            (Pattern::Slot(slot), holds) => {
                // The alternatives of a pattern share their slots, and any of them may be the one that matches.
                let earlier = frame[*slot].replace(holds.clone());
                if earlier.is_some_and(|earlier| earlier != holds) {
                    return None;
                }
            }
            (Pattern::Tuple(parts), Holds::InParts(all)) if parts.len() == all.len() => {
                parts.iter().zip(all).try_for_each(|(part, holds)| self.bind(part, holds, frame))?
            }
            (Pattern::Tuple(parts) | Pattern::Tag(_, parts), Holds::Nothing) => {
                parts.iter().try_for_each(|part| self.bind(part, Holds::Nothing, frame))?
            }
            (Pattern::Record { fields, .. }, holds @ (Holds::Nothing | Holds::Itself)) => {
                self.fields.extend(fields.iter().filter(|_| holds == Holds::Itself).map(|(name, _)| name.clone()));
                fields.iter().try_for_each(|(_, part)| self.bind(part, Holds::Nothing, frame))?
            }
            _ => return None,
        }
        Some(())
    }

    fn field(&mut self, holds: Holds, key: &Key) -> Option<Holds> {
        match (holds, key) {
            (Holds::Nothing, _) => Some(Holds::Nothing),
            (Holds::Itself, Key::Field(name)) => {
                self.fields.insert(name.clone());
                Some(Holds::Nothing)
            }
            (Holds::InParts(parts), Key::Position(position)) => parts.get(*position).cloned(),
            _ => None,
        }
    }

    /// None of these may give the record.
    fn plain<'a>(&mut self, all: impl IntoIterator<Item = &'a Expr>, frame: &mut Frame) -> Option<Holds> {
        all.into_iter().all(|expr| self.follow(expr, frame) == Some(Holds::Nothing)).then_some(Holds::Nothing)
    }

    fn follow(&mut self, expr: &Expr, frame: &mut Frame) -> Option<Holds> {
        self.expressions = Some(self.expressions + 1).filter(|count| *count < MAX_EXPRESSIONS)?;
        match &expr.kind {
            Code::Constant(_) | Code::Me => Some(Holds::Nothing),
            Code::Place(place) => {
                let variable = frame[place.slot].clone()?;
                place.path.iter().try_fold(variable, |holds, key| self.field(holds, key))
            }
            Code::Build(_, items) => self.plain(items, frame),
            Code::Record { fields, base, .. } => {
                self.plain(fields.iter().map(|(_, field)| field).chain(base.as_deref()), frame)
            }
            Code::Not(inner) | Code::Negate(inner) => self.plain([&**inner], frame),
            Code::Operators(first, rest) => {
                self.plain(rest.iter().map(|(_, operand)| operand).chain([&**first]), frame)
            }
            Code::If(branches, otherwise) => {
                self.plain(branches.iter().flat_map(|(test, body)| [test, body]).chain([&**otherwise]), frame)
            }
            Code::Match(subject, arms) => {
                let holds = self.follow(subject, frame)?;
                arms.iter().try_fold(Holds::Nothing, |_, arm| {
                    self.bind(&arm.pattern, holds.clone(), frame)?;
                    self.plain(arm.guard.iter().chain([&arm.body]), frame)
                })
            }
            Code::Block(bindings, result) => {
                for (binding, value) in bindings {
                    let holds = self.follow(value, frame)?;
                    self.bind(&binding.pattern, holds, frame)?;
                }
                self.follow(result, frame)
            }
            Code::Call(function, arguments) => {
                let arguments = arguments.iter().map(|argument| self.follow(argument, frame)).collect::<Option<_>>()?;
                self.call(function, arguments)
            }
            Code::Chain { arguments, head, links } => {
                self.plain(arguments, frame)?;
                let head = self.follow(head, frame)?;
                links.iter().try_fold(head, |holds, (_, link)| match (link, holds) {
                    (Link::Field(key), holds) => self.field(holds, key),
                    (Link::Index, Holds::Nothing) => Some(Holds::Nothing),
                    (Link::Index, Holds::InItems(item)) => Some(*item),
                    (Link::Index, _) => None,
                    (Link::Method { method, closure, .. }, holds) => {
                        self.method(*method, holds, closure.as_deref(), frame)
                    }
                })
            }
        }
    }

    fn method(&mut self, method: Method, holds: Holds, closure: Option<&Closure>, frame: &mut Frame) -> Option<Holds> {
        use Method::{All, Any, Enumerate, Filter, FilterMap, FlatMap, IsEmpty, Len, Map};
        let (item, result) = match (holds, method) {
            (Holds::Nothing, _) => (Holds::Nothing, Holds::Nothing),
            (Holds::InItems(item), All | Any | FilterMap | FlatMap | IsEmpty | Len | Map) => (*item, Holds::Nothing),
            (Holds::InItems(item), Filter) => (*item.clone(), Holds::InItems(item)),
            (Holds::InItems(item), Enumerate) => {
                (Holds::Nothing, Holds::InItems(Holds::InParts(vec![Holds::Nothing, *item]).into()))
            }
            _ => return None,
        };
        if let Some(closure) = closure {
            self.bind_all(&closure.parameters, vec![item], frame)?;
            self.plain([&closure.body], frame)?;
        }
        Some(result)
    }
}
