//! Which stretches of the text each edit changes.

use super::rewrite::Rewrite;
use super::{Edit, Edited, Subject, appended};
use crate::ast::Item;
use crate::token::{is_name, lex};
use crate::{Document, Site};
use lockstep_engine::NodeId;
use lockstep_value::Span;

pub(super) const INSIDE_GRAPH: &str = "this lies inside a graph, which all its calls share: change it in the text";

impl Document {
    pub(super) fn rewritten(&self, edit: &Edit, adapter: &str) -> Result<Edited, String> {
        let mut text = Rewrite::new(self);
        let location_name = |location: usize| &*self.graph.locations[location].name;
        let mut name = None;
        let mut declare = |text: &mut Rewrite, stem: &str, statement: &dyn Fn(&str) -> String| {
            let fresh = name.insert(text.fresh_name(stem));
            text.declare(statement(fresh));
        };
        match edit {
            Edit::AddLocation { is_cluster: true } => {
                declare(&mut text, "cluster", &|name| format!("cluster {name} = 2"))
            }
            Edit::AddLocation { is_cluster: false } => declare(&mut text, "process", &|name| format!("process {name}")),
            Edit::AddInput { location, is_tick } => {
                let tick = if *is_tick { "tick " } else { "" };
                declare(&mut text, "input", &|name| {
                    format!("{tick}input {name} at {} = [1, 2]", location_name(*location))
                });
            }
            Edit::AddSource { location, operator } => {
                let arguments = operator.defaults.replace('@', location_name(*location));
                declare(&mut text, operator.name, &|name| format!("let {name} = {}({arguments})", operator.name));
            }
            Edit::Apply { wire, operator, location, other } => {
                let receiver = text.name_of(*wire)? + if other.is_none() { adapter } else { "" };
                let other = other.map(|other| text.name_of(other)).transpose()?.unwrap_or_default() + adapter;
                let arguments = operator.defaults.replace('@', location.map_or("", location_name)).replace('$', &other);
                declare(&mut text, operator.name, &|name| {
                    format!("let {name} = {receiver}.{}({arguments})", operator.name)
                });
            }
            Edit::Insert { reader, input, operator } => {
                let end = self.own_site(*reader)?.inputs[*input].end;
                text.replace(Span { start: end, end }, format!(".{}({})", operator.name, operator.defaults));
            }
            Edit::Rewire { reader, input, source } => {
                let (span, mut new) = (self.own_site(*reader)?.inputs[*input], text.name_of(*source)?);
                if !adapter.is_empty() {
                    declare(&mut text, "adapted", &|name| format!("let {name} = {new}{adapter}"));
                    new = name.clone().unwrap_or_default();
                }
                // What it read before stays in the graph, under a name of its own.
                text.name_of(self.inputs_of(*reader)[*input])?;
                text.replace(span, new);
            }
            Edit::SetSize { location, size } => {
                text.replace(self.size_span(*location).ok_or("a process has one member")?, checked_expressions(size)?)
            }
            Edit::SetArguments { subject, text: arguments } => text.replace(
                self.site(*subject).arguments.ok_or("this has no arguments to change")?,
                checked_expressions(arguments)?,
            ),
            Edit::RenameLocation { location, name: new } => {
                self.rename(&mut text, self.graph.locations[*location].span, new)?;
                name = Some(new.clone());
            }
            Edit::Rename { wire, name: new } => {
                match self.declaration(*wire) {
                    Some(declared) => self.rename(&mut text, declared, new)?,
                    None => text.hoist(*wire, "let", checked_name(&text, new)?)?,
                }
                name = Some(new.clone());
            }
            Edit::SetOutput { wire, is_output } => name = Some(self.set_output(&mut text, *wire, *is_output)?),
            Edit::DeleteLocation(location) => {
                self.delete_statement(&mut text, self.statement_at(self.graph.locations[*location].span))?
            }
            Edit::Delete(subject) => self.delete(&mut text, *subject)?,
            Edit::Append(statement) => return Ok(Edited { text: appended(&self.text, statement), name }),
        }
        Ok(Edited { text: text.finish(), name })
    }

    fn own_site(&self, subject: Subject) -> Result<&Site, String> {
        Some(self.site(subject)).filter(|site| site.call.is_none()).ok_or_else(|| INSIDE_GRAPH.into())
    }

    fn declaration(&self, wire: NodeId) -> Option<Span> {
        let name = self.wire_name(wire)?;
        self.wires.iter().find(|named| &*named.0 == name).map(|named| named.1)
    }

    fn rename(&self, text: &mut Rewrite, declared: Span, new: &str) -> Result<(), String> {
        let old = &self.text[declared.range()];
        if old == new {
            return Ok(());
        }
        checked_name(text, new)?;
        let uses = self.references.iter().filter(|(_, target)| **target == declared).map(|(place, _)| *place);
        let steps = self
            .statements
            .iter()
            .flat_map(|statement| if let Item::Run { steps, .. } = &statement.kind { &steps[..] } else { &[] });
        let word = |span: Span, index: usize| {
            lex(&self.text[span.range()], span.start as usize)
                .nth(index)
                .filter(|word| word.text == old)
                .map(|word| word.span)
        };
        let in_steps = steps.flat_map(|step| {
            let clauses = step.clauses.iter().filter(|(_, clause, _)| *clause != lockstep_engine::Clause::TakeAll);
            word(step.span, 0).into_iter().chain(clauses.filter_map(|(span, ..)| word(*span, 1)))
        });
        uses.chain(in_steps).chain([declared]).for_each(|place| text.replace(place, new.into()));
        Ok(())
    }

    fn set_output(&self, text: &mut Rewrite, wire: NodeId, is_output: bool) -> Result<String, String> {
        let watched = self
            .graph
            .outputs
            .iter()
            .find(|output| output.node == wire)
            .and_then(|output| self.wires.iter().find(|named| named.0 == output.name));
        let Some(declared) = watched.map(|named| named.1).or_else(|| self.declaration(wire)) else {
            let name = text.fresh_name("result");
            return text.hoist(wire, if is_output { "output" } else { "let" }, name.clone()).map(|()| name);
        };
        let (statement, name) = (&self.statements[self.statement_at(declared)], &self.text[declared.range()]);
        match &statement.kind {
            _ if is_output == watched.is_some() => {}
            Item::Let { is_tuple, .. } if !is_tuple || !is_output => {
                let (old, new) = if is_output { ("let", "output") } else { ("output", "let") };
                text.replace(Span { end: statement.span.start + old.len() as u32, ..statement.span }, new.into());
            }
            _ => {
                let alias = text.fresh_name(&format!("{name}_seen"));
                text.declare(format!("output {alias} = {name}"));
            }
        }
        Ok(name.into())
    }

    fn delete(&self, text: &mut Rewrite, subject: Subject) -> Result<(), String> {
        let site = self.own_site(subject)?;
        let sites = self.origins.iter().map(|origin| &origin.site).chain(self.calls.iter().map(|call| &call.site));
        let is_alone = sites.filter(|other| other.statement == site.statement && other.call.is_none()).count() == 1;
        let removal = is_alone.then(|| self.delete_statement(text, site.statement));
        match (removal, site.inputs.first().filter(|_| site.whole != site.span)) {
            (Some(Ok(())), _) => {}
            (_, Some(receiver)) => {
                // Its readers get its receiver. Wires in its other arguments stay, under names of their own.
                self.inputs_of(subject)[1..].iter().try_for_each(|other| text.name_of(*other).map(drop))?;
                let dot = lex(&self.text[receiver.end as usize..], receiver.end as usize)
                    .find(|token| token.text == ".")
                    .map_or(site.span, |dot| dot.span);
                let is_bare = self.text[receiver.end as usize..dot.start as usize].trim().is_empty();
                text.replace(
                    Span { start: if is_bare { receiver.end } else { dot.start }, ..site.span },
                    String::new(),
                );
            }
            (removal, None) => {
                return removal
                    .unwrap_or_else(|| Err("something still reads this source: delete or rewire that first".into()));
            }
        }
        Ok(())
    }

    fn delete_statement(&self, text: &mut Rewrite, index: usize) -> Result<(), String> {
        let statement = &self.statements[index];
        let used = self
            .references
            .iter()
            .find(|(place, target)| statement.span.encloses(**target) && !statement.span.encloses(**place));
        if let Some((place, _)) = used {
            let (line, _) = crate::line_and_column(&self.text, place.start as usize);
            return Err(format!(
                "`{}` is still used on line {line}: delete or rewire that first",
                &self.text[place.range()]
            ));
        }
        let starts_line = statement.start == 0 || self.text[..statement.start].ends_with('\n');
        let end = statement.span.end as usize;
        text.replace(
            Span::new(statement.start, end + usize::from(starts_line && self.text[end..].starts_with('\n'))),
            String::new(),
        );
        Ok(())
    }
}

fn checked_name(text: &Rewrite, name: &str) -> Result<String, String> {
    match name {
        _ if !is_name(name) => Err(format!(
            "`{name}` cannot be a name: use letters, digits and `_`, and do not start with a capital or a digit"
        )),
        _ if text.is_declared(name) => Err(format!("the name `{name}` is taken")),
        _ => Ok(name.into()),
    }
}

/// Typed text must be expressions and no more, or it could swallow what follows it.
fn checked_expressions(text: &str) -> Result<String, String> {
    crate::parse::parse_expr(&format!("f({text})")).map(|_| text.trim().into()).map_err(|error| error.message)
}
