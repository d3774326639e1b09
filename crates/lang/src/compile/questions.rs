//! Compiles what a file asks of its graph: properties, saved runs and a challenge.

use super::scope::{Meaning, Scope};
use super::{Checked, Compiler};
use crate::ast::{Expr, Ident, Item, Statement, StepDef};
use crate::{Challenge, Diagnostic, Run, SavedStep, Settings};
use foldhash::HashMap;
use lockstep_engine::{Claim, Clause, Property, Span, Step};

pub(super) fn outputs(statements: &[Statement]) -> Vec<&Ident> {
    let outputs = statements.iter().filter(|statement| matches!(statement.kind, Item::Let { is_output: true, .. }));
    outputs.flat_map(|statement| statement.kind.names()).filter(|name| &*name.name != "_").collect()
}

impl Compiler<'_> {
    pub(super) fn properties(&mut self, statements: &[Statement], outputs: &[&Ident]) -> Vec<Property> {
        let indices: HashMap<_, _> = outputs.iter().enumerate().map(|(index, output)| (&output.name, index)).collect();
        let property = |statement: &Statement| {
            let Item::Property { claim, name, test } = &statement.kind else { return None };
            let (compiled, wires) = self.test(test).ok()?;
            if compiled.uses_me {
                self.report(
                    Diagnostic::error(test.span, "a property is about all members, so it has no `me`")
                        .help("an output at a cluster is a list, by member"),
                );
            } else if *claim == Claim::Deterministic && wires.is_empty() {
                self.report(Diagnostic::error(test.span, "`deterministic` needs the name of an output"));
            }
            for wire in wires.iter().filter(|wire| !indices.contains_key(&wire.name)) {
                let error = Diagnostic::error(
                    wire.span,
                    format!("`{}` is not an output, so a property cannot read it", wire.name),
                );
                self.report(error.help("declare it with `output` in place of `let`"));
            }
            let outputs = wires.iter().filter_map(|wire| indices.get(&wire.name).copied()).collect();
            let test = (*claim != Claim::Deterministic).then_some(compiled.function);
            Some(Property { name: name.clone(), claim: *claim, outputs, test, span: statement.span })
        };
        statements.iter().filter_map(property).collect()
    }

    pub(super) fn runs(&mut self, statements: &[Statement]) -> Vec<Run> {
        let mut seen = HashMap::default();
        let mut runs = Vec::new();
        for Statement { kind, span, note, .. } in statements {
            let Item::Run { name, settings, steps } = kind else { continue };
            let keyword = Span { end: span.start + 3, ..*span };
            if let Some(first) = seen.insert(name, keyword) {
                self.report(
                    Diagnostic::warning(keyword, "an earlier run has this name, so this one cannot be picked")
                        .also(first, "the earlier run"),
                );
            }
            let (settings, steps) =
                (self.settings(settings), steps.iter().filter_map(|step| self.step(step).ok()).collect());
            runs.push(Run { name: name.clone(), note: note.clone(), span: *span, settings, steps });
        }
        runs
    }

    pub(super) fn challenge(&mut self, statements: &[Statement]) -> Option<Challenge> {
        let hints = statements
            .iter()
            .filter_map(|statement| if let Item::Hint(hint) = &statement.kind { Some(hint.clone()) } else { None });
        statements.iter().find_map(|statement| match &statement.kind {
            Item::Challenge { goal, target, settings } => {
                self.check_target(statements, target.as_ref(), statement.span);
                Some(Challenge {
                    goal: goal.clone(),
                    settings: self.settings(settings),
                    hints: hints.clone().collect(),
                })
            }
            _ => None,
        })
    }

    fn check_target(&mut self, statements: &[Statement], target: Option<&(String, Span)>, challenge: Span) {
        if statements.iter().any(|statement| matches!(statement.kind, Item::Broken(_))) {
            return;
        }
        let mut breakable = statements.iter().filter_map(|statement| match &statement.kind {
            Item::Property { claim: Claim::Always | Claim::Finally, name, .. } => Some(name.as_str()),
            _ => None,
        });
        match target {
            Some((name, span)) if breakable.clone().all(|known| known != name) => {
                let error = Diagnostic::error(*span, "no `always` or `finally` has this name");
                self.report(error.suggest(name, breakable));
            }
            None if breakable.next().is_none() => {
                let warning =
                    Diagnostic::warning(challenge, "this challenge cannot be solved: there is nothing to break");
                self.report(warning.help("add an `always` or a `finally`"));
            }
            _ => {}
        }
    }

    fn settings(&mut self, written: &[(Ident, Expr)]) -> Settings {
        let (mut earlier, mut settings) = (Scope::default(), Settings::new());
        for (name, value) in written {
            let is_broken = matches!(self.find(name, &Scope::default(), |_| true), Some(Meaning::Broken));
            if !is_broken && !self.params.iter().any(|param| param.name == name.name) {
                let error = Diagnostic::error(name.span, format!("there is no `param` named `{}`", name.name));
                self.report(error.suggest(&name.name, self.params.iter().map(|param| &*param.name)));
            } else if let Ok(value) = self.constant(value, &earlier) {
                earlier.redefine(name, Meaning::Constant(value.clone()));
                settings.push((name.name.clone(), value));
            }
        }
        settings
    }

    pub(super) fn step(&mut self, written: &StepDef) -> Checked<SavedStep> {
        let mut step = Step { who: written.who.clone(), pace: written.pace, clauses: Vec::new() };
        for (_, clause, value) in &written.clauses {
            step.clauses.push(match (clause, value) {
                (Clause::FeedValue { input, .. }, Some(value)) => {
                    Clause::FeedValue { input: input.clone(), value: self.constant(value, &Scope::default())? }
                }
                _ => clause.clone(),
            });
        }
        Ok(SavedStep { step, span: written.span, note: written.note.clone() })
    }
}
