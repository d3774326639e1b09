use super::{Parsed, Parser};
use crate::Diagnostic;
use crate::ast::{Pattern, PatternForm};
use crate::token::{Token, is_tag};
use lockstep_value::Value;

impl Parser<'_> {
    pub(super) fn pattern(&mut self) -> Parsed<Pattern> {
        let first = self.peek().span;
        let kind = self.nested(Self::pattern_form)?;
        Ok(Pattern { span: self.since(first), kind })
    }

    /// Not for a closure's parameter, which ends at a `|`.
    pub(super) fn alternatives(&mut self) -> Parsed<Pattern> {
        let mut all = vec![self.pattern()?];
        while self.eat("|") {
            all.push(self.pattern()?);
        }
        Ok(if all.len() == 1 {
            all.remove(0)
        } else {
            Pattern { span: self.since(all[0].span), kind: PatternForm::Either(all) }
        })
    }

    /// `..`, `..name` or `name @ ..`.
    fn rest(&mut self) -> Parsed<Option<Pattern>> {
        if self.ahead(1).text == "@" {
            let name = self.pattern()?;
            self.next();
            return self.expect("..").map(|()| Some(name));
        }
        let span = self.peek().span;
        match self.eat("..") {
            true if self.peek().token == Token::Word => self.pattern().map(Some),
            is_rest => Ok(is_rest.then_some(Pattern { span, kind: PatternForm::Any })),
        }
    }

    fn list_pattern(&mut self) -> Parsed<PatternForm> {
        let (mut rest_at, mut count) = (None, 0);
        let items = self.list("]", |parser| {
            count += 1;
            match parser.rest()? {
                Some(rest) if rest_at.replace(count - 1).is_some() => {
                    Err(Diagnostic::error(rest.span, "a list's pattern can have only one `..`").into())
                }
                Some(rest) => Ok(rest),
                None => parser.alternatives(),
            }
        })?;
        Ok(PatternForm::List(items, rest_at))
    }

    fn pattern_form(&mut self) -> Parsed<PatternForm> {
        if let Some(literal) = self.literal()? {
            return Ok(PatternForm::Literal(literal));
        }
        if self.eat("(") {
            let mut items = self.list(")", Self::alternatives)?;
            return Ok(match items.len() {
                0 => PatternForm::Literal(Value::Unit),
                1 if !self.ended_in_comma() => items.remove(0).kind,
                _ => PatternForm::Tuple(items),
            });
        }
        if self.eat("[") {
            return self.list_pattern();
        }
        if self.eat("{") {
            let fields = self.list("}", |parser| {
                if parser.eat("..") {
                    return Ok(None);
                }
                let field = parser.word("a field")?;
                let short = Pattern { span: field.span, kind: PatternForm::Name(field.name.clone()) };
                Ok(Some((field, if parser.eat(":") { parser.alternatives()? } else { short })))
            })?;
            let is_open = fields.iter().any(Option::is_none);
            return Ok(PatternForm::Record(fields.into_iter().flatten().collect(), is_open));
        }
        let name = self.word("a pattern")?.name;
        Ok(match &*name {
            "_" => PatternForm::Any,
            _ if !is_tag(&name) => PatternForm::Name(name),
            _ => PatternForm::Tag(name, if self.eat("(") { self.list(")", Self::alternatives)? } else { Vec::new() }),
        })
    }

    pub(super) fn literal(&mut self) -> Parsed<Option<Value>> {
        Ok(Some(match (self.peek().token, self.peek().text) {
            (Token::Text, _) => Value::string(self.string("a string")?),
            (Token::Number, _) => Value::Int(self.number()?),
            (_, "-") if self.ahead(1).token == Token::Number => Value::Int(self.number()?),
            (_, "true" | "false") => Value::Bool(self.next().text == "true"),
            _ => return Ok(None),
        }))
    }
}
