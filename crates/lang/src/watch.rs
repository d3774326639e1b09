//! An expression that is asked of a document from outside its text.

use crate::ast::Item;
use crate::parse::parse_expr;
use crate::{Diagnostic, Document, compile};
use lockstep_engine::World;
use lockstep_value::{Eval, Outcome, Value};

/// Any expression that a property could have, though its value need not be true or false.
#[derive(Debug)]
#[non_exhaustive]
pub struct Watch {
    pub expression: String,
    /// The same graph, with each place where it was. Its one property is that the expression is `sometimes` true.
    pub document: Document,
    /// Of the expression.
    pub warnings: Vec<String>,
}

impl Watch {
    pub fn new(document: &Document, expression: &str) -> Result<Self, String> {
        let expression = expression.trim();
        parse_expr(expression).map_err(|error| error.in_one_line())?;
        let mut text = document.text.clone().into_bytes();
        for statement in &document.statements {
            if let Item::Property { .. } | Item::Challenge { .. } | Item::Hint(_) = statement.kind {
                let own = &mut text[statement.start..statement.span.end as usize];
                own.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            }
        }
        let text =
            format!("{}\nsometimes {} = {expression}", String::from_utf8_lossy(&text), Value::string(expression));
        let first_error =
            |found: Vec<Diagnostic>| found.iter().find(|found| found.is_error).map(Diagnostic::in_one_line);
        let asked = compile(&text, &document.settings()).map_err(|found| first_error(found).unwrap_or_default())?;
        let own = asked.warnings.iter().filter(|warning| {
            warning.span.start as usize > document.text.len() && !warning.message.starts_with("a property needs")
        });
        Ok(Self {
            expression: expression.into(),
            warnings: own.map(Diagnostic::in_one_line).collect(),
            document: asked,
        })
    }

    /// In a world of the document that it was asked of.
    pub fn value(&self, world: &mut World) -> Outcome {
        let property = &self.document.graph.properties[0];
        let histories = property.outputs.iter().map(|output| world.history(*output));
        property.test.as_ref().map_or(Ok(Value::Unit), |test| Eval::default().call(test, histories))
    }
}
