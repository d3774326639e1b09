//! What the canvas does, as changes to the text that leave the rest of it byte for byte the same.

mod rewrite;

use crate::ast::Item;
use crate::token::{is_name, lex};
use crate::{Diagnostic, Document, Operator, Site, compile};
use lockstep_engine::{NodeId, Shape};
use lockstep_value::Span;
use rewrite::Rewrite;

/// A box on the canvas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Node(NodeId),
    Call(usize),
}

#[derive(Clone, Debug)]
pub enum Edit {
    AddLocation {
        is_cluster: bool,
    },
    SetSize {
        location: usize,
        size: String,
    },
    RenameLocation {
        location: usize,
        name: String,
    },
    DeleteLocation(usize),
    AddInput {
        location: usize,
        is_tick: bool,
    },
    AddSource {
        location: usize,
        operator: &'static Operator,
    },
    /// A new `let` for an operator on a wire, with its destination or its second wire if it needs one.
    Apply {
        wire: NodeId,
        operator: &'static Operator,
        location: Option<usize>,
        other: Option<NodeId>,
    },
    /// Puts an operator between a subject and one of its inputs.
    Insert {
        reader: Subject,
        input: usize,
        operator: &'static Operator,
    },
    Rewire {
        reader: Subject,
        input: usize,
        source: NodeId,
    },
    Rename {
        wire: NodeId,
        name: String,
    },
    SetArguments {
        subject: Subject,
        text: String,
    },
    SetOutput {
        wire: NodeId,
        is_output: bool,
    },
    Delete(Subject),
    /// Adds a statement, such as a property or a run, at the end.
    Append(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edited {
    pub text: String,
    /// The name of the wire or location that the edit made or changed.
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub why: String,
    /// Operators that make the connection possible, and the edit with them.
    pub fix: Option<(String, Edited)>,
}

impl From<String> for Refusal {
    fn from(why: String) -> Self {
        Self { why, fix: None }
    }
}

const INSIDE_GRAPH: &str = "this lies inside a graph, which all its calls share: change it in the text";

impl Document {
    pub fn site(&self, subject: Subject) -> &Site {
        match subject {
            Subject::Node(node) => &self.origins[node].site,
            Subject::Call(call) => &self.calls[call].site,
        }
    }

    pub fn inputs_of(&self, subject: Subject) -> &[NodeId] {
        match subject {
            Subject::Node(node) => &self.graph.nodes[node].inputs,
            Subject::Call(call) => &self.calls[call].inputs,
        }
    }

    pub fn wire_name(&self, wire: NodeId) -> Option<&str> {
        let declared_with = |span: Span| self.statements[self.origins[wire].site.statement].span.encloses(span);
        self.wires
            .iter()
            .filter(|named| named.2 == wire)
            .max_by_key(|named| declared_with(named.1))
            .map(|named| &*named.0)
    }

    /// The expression of a cluster's size.
    pub fn size_text(&self, location: usize) -> Option<&str> {
        self.size_span(location).map(|span| &self.text[span.range()])
    }

    fn size_span(&self, location: usize) -> Option<Span> {
        match &self.statements[self.statement_at(self.graph.locations[location].span)].kind {
            Item::Location { size, .. } => size.as_ref().map(|size| size.span),
            _ => None,
        }
    }

    fn statement_at(&self, place: Span) -> usize {
        self.statements.partition_point(|statement| statement.span.end <= place.start)
    }

    /// The new text, which has no errors.
    pub fn edit(&self, edit: &Edit) -> Result<Edited, Refusal> {
        let edited = self.rewritten(edit, "")?;
        let Err(why) = self.verify(&edited) else { return Ok(edited) };
        let fix = self.adapters(edit).into_iter().find_map(|adapter| {
            let edited = self.rewritten(edit, &adapter).ok().filter(|edited| self.verify(edited).is_ok())?;
            Some((adapter, edited))
        });
        Err(Refusal { why, fix })
    }

    fn verify(&self, edited: &Edited) -> Result<(), String> {
        compile(&edited.text, &self.settings()).map(drop).map_err(|found| Diagnostic::first_error(&found))
    }

    /// Chains of operators that might fit a wire to its reader, the shortest first.
    fn adapters(&self, edit: &Edit) -> Vec<String> {
        let (source, target) = match *edit {
            Edit::Apply { wire, other: Some(other), .. } => (other, wire),
            Edit::Apply { wire, location: Some(_), .. } => (wire, wire),
            Edit::Rewire { reader, input, source } => (source, self.inputs_of(reader)[input]),
            _ => return Vec::new(),
        };
        let (from, to) = (&self.graph.nodes[source], &self.graph.locations[self.graph.nodes[target].location]);
        let hop = format!(".{}({})", if to.is_cluster { "broadcast" } else { "send" }, to.name);
        let leave = match from.kind {
            kind if kind.is_standing() => ".snapshot().all_ticks()",
            kind if kind.in_tick => ".all_ticks()",
            _ => "",
        };
        let unkey = if from.kind.shape == Shape::Keyed { ".entries()" } else { "" };
        let is_local = from.location == self.graph.nodes[target].location;
        let starts = if is_local { vec![String::new(), leave.into()] } else { vec![format!("{leave}{unkey}{hop}")] };
        let ends = [
            "",
            ".batch()",
            ".snapshot()",
            ".defer_tick()",
            ".defer_tick(0)",
            ".latest(None)",
            ".batch().last()",
            ".batch().defer_tick().all_ticks()",
        ];
        let chains = starts.iter().flat_map(|start| {
            ["", ".values()", ".into_keyed()"]
                .into_iter()
                .flat_map(move |middle| ends.map(|end| format!("{start}{middle}{end}")))
        });
        let mut chains: Vec<_> = chains.filter(|chain| !chain.is_empty()).collect();
        lockstep_value::sort_by_key(&mut chains, |chain| chain.matches('.').count());
        chains
    }

    fn rewritten(&self, edit: &Edit, adapter: &str) -> Result<Edited, String> {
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

/// A text with a statement after it, and a blank line between them.
pub fn appended(text: &str, statement: &str) -> String {
    let gap = if text.is_empty() || text.ends_with("\n\n") {
        ""
    } else if text.ends_with('\n') {
        "\n"
    } else {
        "\n\n"
    };
    format!("{text}{gap}{statement}\n")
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
