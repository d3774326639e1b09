use super::{Parsed, Parser};
use crate::ast::{Expr, Ident, StepDef};
use crate::token::Token;
use lockstep_engine::{Clause, FaultKind, FaultStep, Pace, Who};
use lockstep_value::{Name, Span, Value};

const CLAUSES: [&str; 4] = ["take", "feed", "fire", "time"];

/// What can follow a member's name.
fn verbs<'a>() -> impl Iterator<Item = &'a str> {
    ["tick", "stutter"].into_iter().chain(FaultKind::ALL.iter().map(|kind| kind.name()))
}

impl Parser<'_> {
    pub(super) fn settings(&mut self) -> Parsed<Vec<(Ident, Expr)>> {
        let (mut settings, mut has_more) = (Vec::new(), self.eat("with"));
        while has_more {
            settings.push((self.word("the name of a `param`")?, self.definition()?));
            has_more = self.eat(",") && self.ahead(1).text == "=";
        }
        Ok(settings)
    }

    /// The steps, and how many of them come before a `forever`.
    pub(super) fn steps(&mut self) -> Parsed<(Vec<StepDef>, Option<usize>)> {
        self.expect("{")?;
        let (mut steps, mut loop_start) = (Vec::new(), None);
        while !self.eat("}") {
            if loop_start.is_none() && self.sees("forever") && self.ahead(1).text == "{" {
                (self.at, loop_start) = (self.at + 2, Some(steps.len()));
            } else {
                steps.push(self.step()?);
                self.eat(";");
            }
        }
        if loop_start.is_some() {
            self.eat(";");
            self.expect("}").map_err(|error| error.help("`forever { … }` is the last thing in a run"))?;
        }
        Ok((steps, loop_start))
    }

    pub(super) fn step(&mut self) -> Parsed<StepDef> {
        let (first, note) = (self.peek().span, self.notes.remove(&self.at).map(|(_, note)| note));
        let who = if self.eat("everyone") {
            Who::Everyone
        } else {
            Who::Member { location: self.word("a member, `everyone` or `}`")?.name, index: self.index()? }
        };
        let mut step =
            StepDef { span: first, note, who, pace: Pace::Idle, clauses: Vec::new(), picks: Vec::new(), fault: None };
        if let Some(kind) = self.fault_kind() {
            step.fault = Some(self.fault(&step.who, kind)?.into());
        } else if let Some(pace) = [Pace::Tick, Pace::Stutter].into_iter().find(|pace| self.eat(pace.name())) {
            step.pace = pace;
            self.clauses(&mut step)?;
        } else {
            return Err(self.unexpected("`tick`, `stutter` or a fault").suggest(self.peek().text, verbs()).into());
        }
        Ok(StepDef { span: self.since(first), ..step })
    }

    fn fault(&mut self, who: &Who, kind: FaultKind) -> Parsed<FaultStep> {
        let fault = FaultStep::at_member(who.clone(), kind);
        if !kind.strikes_message() {
            return Ok(fault);
        }
        Ok(fault.on_message(self.path("a hop")?, self.index()?, self.count()?.unwrap_or(1)))
    }

    fn clauses(&mut self, step: &mut StepDef) -> Parsed<()> {
        let mut has_more = self.eat(":");
        while has_more {
            if self.eat("pick") {
                let first = self.peek().span;
                step.picks.push((Ident { name: self.path("a choice")?, span: self.since(first) }, self.definition()?));
            } else {
                step.clauses.push(self.clause()?);
            }
            // After a trailing comma comes the end of the run or the next step.
            has_more = self.eat(",") && !self.sees("}") && !self.sees(";") && !self.sees_next_step();
        }
        Ok(())
    }

    fn sees_next_step(&self) -> bool {
        let second = self.ahead(1).text;
        let is_clause =
            CLAUSES.contains(&self.peek().text) || (self.sees("pick") && ["=", ".", "/"].contains(&self.ahead(2).text));
        !is_clause && (verbs().any(|verb| verb == second) || second == "[" || (self.sees("forever") && second == "{"))
    }

    fn clause(&mut self) -> Parsed<(Span, Clause, Option<Expr>)> {
        let (keyword, mut value) = (self.peek(), None);
        if !CLAUSES.contains(&keyword.text) {
            let error = self.unexpected("`take`, `feed`, `fire`, `pick` or `time`");
            return Err(error.suggest(keyword.text, CLAUSES.into_iter().chain(["pick"])).into());
        }
        self.next();
        let clause = match keyword.text {
            "take" => match (self.path("a hop or `all`")?, self.index()?, self.count()?) {
                (hop, None, None) if &*hop == "all" => Clause::TakeAll,
                (hop, sender, count) => Clause::Take { hop, sender, count: count.unwrap_or(1) },
            },
            "feed" => {
                let input = self.word("an input")?.name;
                if self.sees("=") {
                    value = Some(self.definition()?);
                    Clause::FeedValue { input, value: Value::Unit }
                } else {
                    Clause::Feed { input, count: self.count()?.unwrap_or(1) }
                }
            }
            "fire" => Clause::Fire(self.path("a timer")?),
            _ => Clause::Time(self.number()?),
        };
        Ok((self.since(keyword.span), clause, value))
    }

    /// The name of a hop, a timer or a choice, such as `call.2/name.3`.
    pub(super) fn path(&mut self, wanted: &str) -> Parsed<Name> {
        let mut path = String::new();
        loop {
            path += &self.word(wanted)?.name;
            if self.eat(".") {
                path += &format!(".{}", self.number::<usize>()?);
            }
            if !self.eat("/") {
                return Ok(path.into());
            }
            path.push('/');
        }
    }

    fn index(&mut self) -> Parsed<Option<usize>> {
        self.eat("[").then(|| self.number().and_then(|index| self.expect("]").map(|()| index))).transpose()
    }

    fn count(&mut self) -> Parsed<Option<usize>> {
        (self.peek().token == Token::Number || self.sees("-")).then(|| self.number()).transpose()
    }
}
