//! Patterns to code. A list's pattern, and one with alternatives, becomes a slot and a `match` on that slot.

use super::frame::{Frame, Refinement, read};
use super::{Checked, Compiler};
use crate::Diagnostic;
use crate::ast::{self, PatternForm};
use lockstep_value::code::{Arm, Binding, Code, Expr, Function, Operator, Pattern};
use lockstep_value::{Intrinsic, Name, Span, Value};
use std::mem::take;

/// How a pattern's variables get their slots.
struct Slots<'s> {
    /// Those from here on belong to the pattern.
    first: usize,
    /// In a later alternative: the slots that the first one chose.
    shared: Option<&'s [(Name, usize)]>,
}

impl Refinement {
    fn matching(self, result: Value, otherwise: Option<Value>) -> Expr {
        let span = self.subject.span;
        let arm = |pattern, guard, value| Arm { pattern, guard, body: Expr { span, kind: Code::Constant(value) } };
        let arms = self.alternatives.into_iter().map(|(pattern, guard)| arm(pattern, guard, result.clone()));
        let arms = arms.chain(otherwise.map(|value| arm(Pattern::Any, None, value))).collect();
        Expr { span, kind: Code::Match(self.subject.into(), arms) }
    }
}

/// True if all refinements match, and then the written guard is.
fn guard(refinements: Vec<Refinement>, written: Option<Expr>) -> Option<Expr> {
    let tests = refinements.into_iter().map(|part| part.matching(Value::Bool(true), Some(Value::Bool(false))));
    let mut tests = tests.chain(written);
    let (first, rest) = (tests.next()?, tests.map(|test| (Operator::And, test)).collect::<Vec<_>>());
    Some(if rest.is_empty() { first } else { Expr { span: first.span, kind: Code::Operators(first.into(), rest) } })
}

/// They fail unless all refinements match.
fn demands(refinements: Vec<Refinement>) -> Vec<(Binding, Expr)> {
    let demand = |part: Refinement| {
        (Binding { pattern: Pattern::Any, span: part.subject.span }, part.matching(Value::Unit, None))
    };
    refinements.into_iter().map(demand).collect()
}

fn names_in(pattern: &ast::Pattern, names: &mut Vec<Name>) {
    match &pattern.kind {
        PatternForm::Any | PatternForm::Literal(_) => {}
        PatternForm::Name(name) => names.push(name.clone()),
        PatternForm::Tuple(items) | PatternForm::Tag(_, items) | PatternForm::List(items, _) => {
            items.iter().for_each(|item| names_in(item, names))
        }
        PatternForm::Record(fields, _) => fields.iter().for_each(|(_, field)| names_in(field, names)),
        PatternForm::Either(alternatives) => names_in(&alternatives[0], names),
    }
}

fn sorted_names(pattern: &ast::Pattern) -> Vec<Name> {
    let mut names = Vec::new();
    names_in(pattern, &mut names);
    names.sort();
    names
}

impl<'a> Compiler<'a> {
    pub(super) fn with_parameters(
        &mut self,
        parameters: &[ast::Pattern],
        body: &ast::Expr,
        frame: &mut Frame<'_, 'a>,
    ) -> (Vec<Binding>, Checked<Expr>) {
        let slots = Slots { first: frame.slots, shared: None };
        let bindings = parameters.iter().map(|pattern| self.binding(pattern, &slots, frame)).collect();
        let demands = demands(take(&mut frame.refinements));
        let body = self.expr(body, frame);
        if demands.is_empty() {
            return (bindings, body);
        }
        (bindings, body.map(|body| Expr { span: body.span, kind: Code::Block(demands, body.into()) }))
    }

    pub(super) fn let_binding(
        &mut self,
        pattern: &ast::Pattern,
        value: Checked<Expr>,
        frame: &mut Frame,
    ) -> Checked<Vec<(Binding, Expr)>> {
        let binding = self.binding(pattern, &Slots { first: frame.slots, shared: None }, frame);
        let demands = demands(take(&mut frame.refinements));
        Ok([(binding, value?)].into_iter().chain(demands).collect())
    }

    pub(super) fn arm(
        &mut self,
        (pattern, written, body): &(ast::Pattern, Option<ast::Expr>, ast::Expr),
        frame: &mut Frame<'_, 'a>,
    ) -> Checked<Arm> {
        let outer = frame.declared.len();
        let pattern = self.pattern(pattern, &Slots { first: frame.slots, shared: None }, frame);
        let refinements = take(&mut frame.refinements);
        let (written, body) = (written.as_ref().map(|guard| self.expr(guard, frame)), self.expr(body, frame));
        frame.forget_after(outer);
        Ok(Arm { pattern, guard: guard(refinements, written.transpose()?), body: body? })
    }

    fn binding(&mut self, pattern: &ast::Pattern, slots: &Slots, frame: &mut Frame) -> Binding {
        Binding { pattern: self.pattern(pattern, slots, frame), span: self.place(pattern.span) }
    }

    fn pattern(&mut self, pattern: &ast::Pattern, slots: &Slots, frame: &mut Frame) -> Pattern {
        self.work += 1;
        let mut inner = |pattern| self.pattern(pattern, slots, frame);
        match &pattern.kind {
            PatternForm::Any => Pattern::Any,
            PatternForm::Literal(value) => Pattern::Literal(value.clone()),
            PatternForm::Tuple(items) => Pattern::Tuple(items.iter().map(inner).collect()),
            PatternForm::Tag(name, items) => Pattern::Tag(name.clone(), items.iter().map(inner).collect()),
            PatternForm::Record(fields, is_open) => Pattern::Record {
                fields: fields.iter().map(|(field, pattern)| (field.name.clone(), inner(pattern))).collect(),
                is_open: *is_open,
            },
            PatternForm::Name(name) => Pattern::Slot(self.variable(name, pattern.span, slots, frame)),
            PatternForm::List(items, rest_at) => {
                let unlist =
                    Intrinsic::Unlist { items: items.len() - usize::from(rest_at.is_some()), rest_at: *rest_at };
                let parts = self.alternative(frame, |compiler, frame| {
                    Pattern::Tag(
                        Intrinsic::UNLISTED.into(),
                        items.iter().map(|item| compiler.pattern(item, slots, frame)).collect(),
                    )
                });
                self.refine(pattern.span, Some(unlist), vec![parts], frame)
            }
            PatternForm::Either(written) => {
                let alternatives = self.alternatives(written, slots, frame);
                self.refine(pattern.span, None, alternatives, frame)
            }
        }
    }

    fn variable(&mut self, name: &Name, span: Span, slots: &Slots, frame: &mut Frame) -> usize {
        if let Some((_, slot)) = slots.shared.and_then(|shared| shared.iter().find(|(known, _)| known == name)) {
            self.references.extend(frame.variable(name).map(|(_, declared)| (span, declared)));
            return *slot;
        } else if frame.variable(name).is_some_and(|(slot, _)| slot >= slots.first) {
            let error = Diagnostic::error(span, format!("`{name}` is bound twice here"));
            self.report(error.help("to compare two parts, use a guard: `(a, b) if a == b`"));
        }
        let slot = frame.fresh_slot();
        frame.variables.entry(name.clone()).or_default().push((slot, span));
        frame.declared.push(name.clone());
        slot
    }

    fn alternative(
        &mut self,
        frame: &mut Frame,
        compile: impl FnOnce(&mut Self, &mut Frame) -> Pattern,
    ) -> (Pattern, Option<Expr>) {
        let outer = take(&mut frame.refinements);
        // Each becomes a `match` in a guard.
        self.depth += 3;
        frame.deepest = frame.deepest.max(self.depth);
        let pattern = compile(self, frame);
        self.depth -= 3;
        (pattern, guard(std::mem::replace(&mut frame.refinements, outer), None))
    }

    fn alternatives(
        &mut self,
        written: &[ast::Pattern],
        slots: &Slots,
        frame: &mut Frame,
    ) -> Vec<(Pattern, Option<Expr>)> {
        let mut all = vec![self.alternative(frame, |compiler, frame| compiler.pattern(&written[0], slots, frame))];
        let names = sorted_names(&written[0]);
        let shared: Vec<_> = names.iter().filter_map(|name| Some((name.clone(), frame.variable(name)?.0))).collect();
        for other in &written[1..] {
            self.work += names.len() * names.len() / 16;
            if sorted_names(other) != names {
                let error = Diagnostic::error(other.span, "each alternative must bind the same names");
                self.report(error.also(written[0].span, "the first one").help("use `_` for a part that is not needed"));
            }
            let slots = Slots { first: frame.slots, shared: Some(&shared) };
            all.push(self.alternative(frame, |compiler, frame| compiler.pattern(other, &slots, frame)));
        }
        all
    }

    fn refine(
        &self,
        span: Span,
        view: Option<Intrinsic>,
        alternatives: Vec<(Pattern, Option<Expr>)>,
        frame: &mut Frame,
    ) -> Pattern {
        let (slot, span) = (frame.fresh_slot(), self.place(span));
        let mut subject = Expr { span, kind: read(slot) };
        if let Some(view) = view {
            subject = Expr { span, kind: Code::Call(Function::of_intrinsic(view, span).into(), vec![subject]) };
        }
        frame.refinements.push(Refinement { subject, alternatives });
        Pattern::Slot(slot)
    }
}
