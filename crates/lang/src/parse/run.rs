use super::{Parsed, Parser};
use crate::ast::{Expr, Ident, StepDef};
use crate::token::Token;
use lockstep_engine::{Clause, Pace, Who};
use lockstep_value::{Name, Span, Value};

const CLAUSES: [&str; 4] = ["take", "feed", "fire", "time"];

impl Parser<'_> {
    pub(super) fn settings(&mut self) -> Parsed<Vec<(Ident, Expr)>> {
        let (mut settings, mut has_more) = (Vec::new(), self.eat("with"));
        while has_more {
            settings.push((self.word("the name of a `param`")?, self.definition()?));
            has_more = self.eat(",") && self.ahead(1).text == "=";
        }
        Ok(settings)
    }

    pub(super) fn steps(&mut self) -> Parsed<Vec<StepDef>> {
        self.expect("{")?;
        let mut steps = Vec::new();
        while !self.eat("}") {
            steps.push(self.step()?);
            self.eat(";");
        }
        Ok(steps)
    }

    pub(super) fn step(&mut self) -> Parsed<StepDef> {
        let (first, note) = (self.peek().span, self.notes.remove(&self.at).map(|(_, note)| note));
        let who = if self.eat("everyone") {
            Who::Everyone
        } else {
            Who::Member { location: self.word("a member, `everyone` or `}`")?.name, index: self.index()? }
        };
        let Some(pace) = [Pace::Tick, Pace::Stutter].into_iter().find(|pace| self.eat(pace.name())) else {
            return Err(self.unexpected("`tick` or `stutter`"));
        };
        let (mut clauses, mut has_more) = (Vec::new(), self.eat(":"));
        while has_more {
            clauses.push(self.clause()?);
            // After a trailing comma comes the end of the run or the next step.
            has_more = self.eat(",")
                && !self.sees("}")
                && !self.sees(";")
                && (CLAUSES.contains(&self.peek().text) || !["tick", "stutter", "["].contains(&self.ahead(1).text));
        }
        Ok(StepDef { span: self.since(first), note, who, pace, clauses })
    }

    fn clause(&mut self) -> Parsed<(Span, Clause, Option<Expr>)> {
        let (keyword, mut value) = (self.peek(), None);
        if !CLAUSES.contains(&keyword.text) {
            return Err(self.unexpected("`take`, `feed`, `fire` or `time`").suggest(keyword.text, CLAUSES).into());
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

    /// The name of a hop or a timer, such as `call.2/name.3`.
    fn path(&mut self, wanted: &str) -> Parsed<Name> {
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
