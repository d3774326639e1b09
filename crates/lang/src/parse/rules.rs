//! The statements about faults, bounds, liveness and linearizability.

use super::{Parsed, Parser};
use crate::ast::{EventuallyDef, Ident, Item, MayDef};
use lockstep_engine::FaultKind;

impl Parser<'_> {
    pub(super) fn fault_kind(&mut self) -> Option<FaultKind> {
        FaultKind::ALL.iter().copied().find(|kind| self.eat(kind.name()))
    }

    /// Eats two words if both are there.
    fn eat_both(&mut self, first: &str, second: &str) -> bool {
        self.sees(first) && self.ahead(1).text == second && self.eat(first) && self.eat(second)
    }

    pub(super) fn may(&mut self) -> Parsed<Item> {
        let Some(kind) = self.fault_kind() else {
            let verbs: Vec<_> = FaultKind::ALL.iter().map(|kind| kind.name()).collect();
            let (others, last) = verbs.split_at(verbs.len() - 1);
            let error = self.unexpected(&format!("`{}` or `{}`", others.join("`, `"), last[0]));
            return Err(error.suggest(self.peek().text, verbs).into());
        };
        let (mut names, mut has_more) = (Vec::new(), !self.eat("all"));
        while has_more {
            let first = self.peek().span;
            names.push(if kind.strikes_message() {
                (Ident { name: self.path("a hop or `all`")?, span: self.since(first) }, None)
            } else {
                (
                    self.word("a process, a cluster, a member or `all`")?,
                    self.eat("[").then(|| self.bracketed()).transpose()?,
                )
            });
            if kind.strikes_message() && self.sees("[") {
                let error = self.unexpected("`,`, `at most` or the next statement");
                return Err(error.help("`may` names a whole hop, with all its senders").into());
            }
            has_more = self.eat(",");
        }
        let is_from_crashed = kind.description().can_be_from_crashed && self.eat_both("from", "crashed");
        let limit = self.eat_both("at", "most").then(|| self.expr()).transpose()?;
        Ok(Item::May(MayDef { kind, names, is_from_crashed, limit }))
    }

    fn bracketed(&mut self) -> Parsed<crate::ast::Expr> {
        let index = self.expr()?;
        self.expect("]").map(|()| index)
    }

    pub(super) fn bound(&mut self) -> Parsed<Item> {
        let name = (!self.eat("queues")).then(|| self.string("`queues`, or a name in quotes")).transpose()?;
        Ok(Item::Bound { name, value: self.definition()?, is_assumption: false })
    }

    pub(super) fn assume(&mut self) -> Parsed<Item> {
        let name = Some(self.string("a name in quotes")?);
        Ok(Item::Bound { name, value: self.definition()?, is_assumption: true })
    }

    pub(super) fn eventually(&mut self) -> Parsed<Item> {
        let (is_lasting, name, mut each) = (self.eat("always"), self.string("a name in quotes")?, None);
        if self.eat("for") {
            let pattern = self.pattern()?;
            let written =
                self.text[pattern.span.start as usize - self.base..pattern.span.end as usize - self.base].into();
            self.expect("in")?;
            each = Some((written, pattern, self.expr()?));
        }
        let goal = self.definition()?;
        if is_lasting && self.sees("after") {
            return Err(crate::Diagnostic::error(self.peek().span, "`eventually always` takes no `after`").into());
        }
        let trigger = self.eat("after").then(|| self.expr()).transpose()?;
        Ok(Item::Eventually(EventuallyDef { name, is_lasting, each, goal, trigger }.into()))
    }

    pub(super) fn linearizable(&mut self) -> Parsed<Item> {
        let name = self.string("a name in quotes")?;
        self.expect("=")?;
        let events = self.word("the output that has the calls and returns")?;
        let start = self.expect(",").and_then(|()| self.expr())?;
        let apply = self.expect(",").and_then(|()| self.expr())?;
        Ok(Item::Linearizable { name, events, start, apply })
    }
}
