//! Marks the uses that may move a variable, or one of its fields, because nothing reads it afterwards.

use crate::code::{Code, Expr, Key, Link, Place};

/// The pass is quadratic in the uses of one function. Past this many it stops marking, which only costs copies.
const MAX_USES: usize = 4096;

pub fn mark(body: &mut Expr) {
    Later::default().visit(body);
}

struct Use {
    slot: usize,
    path: Vec<Key>,
    /// `{a: 1, ..old}` reads all of `old` except `a`.
    except: Vec<Key>,
}

impl Use {
    fn overlaps(&self, place: &Place) -> bool {
        self.slot == place.slot
            && self.path.iter().zip(&place.path).all(|(a, b)| a == b)
            && place.path.get(self.path.len()).is_none_or(|key| !self.except.contains(key))
    }
}

/// The uses that may follow, gathered by walking the code against its order of evaluation.
#[derive(Default)]
struct Later {
    uses: Vec<Use>,
    seen: usize,
    /// Slots below this belong to an enclosing function, and the closure's next call needs them again.
    first_movable: usize,
}

impl Later {
    fn visit(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            Code::Constant(_) | Code::Me => {}
            Code::Place(place) => self.read(place, Vec::new()),
            Code::Build(_, items) | Code::Call(_, items) => items.iter_mut().rev().for_each(|item| self.visit(item)),
            Code::Record { names, fields, base } => {
                match base.as_deref_mut() {
                    Some(Expr { kind: Code::Place(place), .. }) => {
                        self.read(place, names.iter().cloned().map(Key::Field).collect())
                    }
                    Some(base) => self.visit(base),
                    None => {}
                }
                fields.iter_mut().rev().for_each(|(_, field)| self.visit(field));
            }
            Code::Not(inner) | Code::Negate(inner) => self.visit(inner),
            Code::Operators(first, rest) => {
                rest.iter_mut().rev().for_each(|(_, operand)| self.visit(operand));
                self.visit(first);
            }
            Code::Chain { arguments, head, links } => {
                for (_, link) in links.iter_mut().rev() {
                    if let Link::Method { closure: Some(closure), .. } = link {
                        let outer = std::mem::replace(&mut self.first_movable, closure.first_slot);
                        self.visit(&mut closure.body);
                        self.first_movable = outer;
                    }
                }
                self.visit(head);
                arguments.iter_mut().rev().for_each(|argument| self.visit(argument));
            }
            Code::If(branches, otherwise) => {
                let after = self.uses.len();
                self.visit(otherwise);
                branches.iter_mut().rev().for_each(|(test, body)| self.branch(after, Some(test), body));
            }
            Code::Match(subject, arms) => {
                let after = self.uses.len();
                arms.iter_mut().rev().for_each(|arm| self.branch(after, arm.guard.as_mut(), &mut arm.body));
                self.visit(subject);
            }
            Code::Block(bindings, result) => {
                self.visit(result);
                bindings.iter_mut().rev().for_each(|(_, value)| self.visit(value));
            }
        }
    }

    /// The branches further down, whose uses start at `after`, may follow the test but never the body.
    fn branch(&mut self, after: usize, test: Option<&mut Expr>, body: &mut Expr) {
        if self.seen > MAX_USES {
            return;
        }
        let mut alternatives = self.uses.split_off(after);
        self.visit(body);
        self.uses.append(&mut alternatives);
        if let Some(test) = test {
            self.visit(test);
        }
    }

    fn read(&mut self, place: &mut Place, except: Vec<Key>) {
        self.seen += 1;
        if self.seen <= MAX_USES {
            place.is_last_use =
                place.slot >= self.first_movable && !self.uses.iter().any(|later| later.overlaps(place));
            self.uses.push(Use { slot: place.slot, path: place.path.clone(), except });
        }
    }
}
