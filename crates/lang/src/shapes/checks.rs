//! Places at which no value fits. A function or a graph may be used with several shapes, and one that fits is enough.

use super::mixups::Complaint;
use super::table::{Head, ShapeId, Table, Variant};
use super::{Inference, slips};
use crate::{Diagnostic, library};
use foldhash::HashMap;
use lockstep_value::{Name, Span};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Checks {
    /// By the place to show, the place of the check, and what is checked there. One at which something fits has none.
    places: BTreeMap<(Span, Span, &'static str), Option<Complaint>>,
    /// Where each tag and each record is first made.
    pub makers: HashMap<Head, Span>,
    /// What each branch and arm gives, by its body.
    pub branches: HashMap<Span, ShapeId>,
    pub slips: slips::Evidence,
}

/// What a place needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Bool,
    Number,
    Pair,
    Option,
    Collection,
    Dict,
}

impl Need {
    fn words(self) -> &'static str {
        match self {
            Self::Bool => "true or false",
            Self::Number => "a number",
            Self::Pair => "a pair",
            Self::Option => "`Some(…)` or `None`",
            Self::Collection => "a list, a set, a dict or an option",
            Self::Dict => "a dict",
        }
    }

    /// The items of a collection or an option, and the pairs of a dict. Anything else gives itself.
    pub fn content(self, table: &mut Table, variant: &Variant) -> Option<ShapeId> {
        match (self, &variant.head) {
            (Self::Bool, Head::Bool) | (Self::Number, Head::Number) | (Self::Pair, Head::Tuple(2)) => {
                Some(table.make(variant.head.clone(), variant.parts.iter().copied()))
            }
            (Self::Collection | Self::Dict, Head::Dict) => Some(table.pair(variant.parts[0], variant.parts[1])),
            (Self::Collection, Head::List | Head::Set) => Some(variant.parts[0]),
            (Self::Collection | Self::Option, head) if head.is_option() => {
                Some(variant.parts.first().copied().unwrap_or(ShapeId::NOTHING))
            }
            _ => None,
        }
    }

    pub fn advice(self, table: &Table, shape: ShapeId) -> Option<&'static str> {
        let has = |wanted: fn(&Head) -> bool| table.variants(shape).iter().any(|variant| wanted(&variant.head));
        let (is_option, is_collection) =
            (has(Head::is_option), has(|head| matches!(head, Head::List | Head::Set | Head::Dict)));
        Some(match self {
            Self::Bool if is_option => "ask `is_some()`, or for a wire add `.map(|x| x.is_some())`",
            Self::Bool if is_collection => "ask `!….is_empty()`, `any(…)` or `all(…)`",
            Self::Bool => "compare it, as in `x != 0`",
            Self::Option => "wrap it in `Some(…)`",
            Self::Collection => "for one item, write `[x]`",
            _ if is_option => "take it out of its `Some` with `unwrap_or(…)` or a `match`",
            Self::Number if is_collection => {
                "take `len()`, `sum()` or one item. An output at a cluster is a list, by member"
            }
            _ => return None,
        })
    }
}

impl Inference<'_> {
    /// Notes whether a shape fits at a place. One that nothing is known to reach shows nothing.
    pub(super) fn check<C: Into<Complaint>>(
        &mut self,
        span: Span,
        what: &'static str,
        shape: ShapeId,
        fits: bool,
        complain: impl FnOnce(&Self) -> C,
    ) {
        if self.checks.is_none() || shape == ShapeId::NOTHING {
            return;
        }
        let call = self.scope.call.map(|call| &self.written.calls[call]).filter(|_| library::holds(span));
        let complaint = (!fits).then(|| {
            let Complaint { warning, mixup } = complain(self).into();
            let mut warning = self.with_maker(warning, shape, mixup.as_ref().map(|mixup| &mixup.found));
            if let Some(call) = call {
                warning.span = call.place;
                warning.message = format!("in `{}`, {}", call.graph, warning.message);
            }
            Complaint { warning, mixup }
        });
        if let Some(checks) = &mut self.checks {
            let known = checks
                .places
                .entry((call.map_or(span, |call| call.place), span, what))
                .or_insert_with(|| complaint.clone());
            known.take_if(|_| fits);
        }
    }

    /// Points at where the shape comes from: where its tag or record is made, or else the wire or name that has it.
    /// Of several tags, that is the one that was probably meant.
    fn with_maker(&self, complaint: Diagnostic, shape: ShapeId, meant: Option<&Name>) -> Diagnostic {
        let (table, makers) = (&self.found.table, self.checks.as_ref().map(|checks| &checks.makers));
        let variants = table.variants(shape);
        let is_other_tag = |head: &Head| matches!(head, Head::Tag(name, _) if meant.is_some_and(|meant| meant != name));
        let mut made = variants.iter().filter(|variant| !variant.head.is_option() && !is_other_tag(&variant.head));
        let maker =
            made.find_map(|variant| makers?.get(&variant.head)).filter(|place| !complaint.span.encloses(**place));
        match (maker, self.source_of(shape).filter(|(place, _)| !place.encloses(complaint.span))) {
            (Some(place), _) => complaint.also(*place, "such a value is made here"),
            (None, Some((place, carried))) => complaint.also(place, format!("this gives {}", table.describe(carried))),
            (None, None) => complaint,
        }
    }

    /// The wire that the present closure or property reads a shape from.
    fn source_of(&self, shape: ShapeId) -> Option<(Span, ShapeId)> {
        let of_property = self.context.property.iter().flat_map(|property| &self.graph.properties[*property].outputs);
        let read = of_property.filter_map(|output| Some(self.graph.outputs.get(*output)?.node));
        let mut read =
            read.chain(self.context.node.iter().flat_map(|node| self.graph.nodes[*node].inputs.iter().copied()));
        let is_it =
            |node: &usize| self.found.nodes[*node] == shape || self.outputs.values().any(|history| *history == shape);
        let node = read.clone().find(|node| self.found.nodes[*node] == shape).or_else(|| read.find(is_it))?;
        Some((self.graph.nodes[node].span, self.found.nodes[node]))
    }

    pub(super) fn describe(&self, shape: ShapeId) -> String {
        format!("`{}`", self.found.table.describe(shape))
    }

    /// What a place gets out of a shape. `user` is the subject of "needs".
    pub(super) fn need(&mut self, span: Span, user: &str, need: Need, shape: ShapeId) -> ShapeId {
        let content = self.found.table.select(shape, |table, variant| need.content(table, variant));
        self.check(span, need.words(), shape, content.is_some(), |own| {
            let warning = Diagnostic::warning(
                span,
                format!("{user} needs {}, but this is {}", need.words(), own.describe(shape)),
            );
            Diagnostic { help: need.advice(&own.found.table, shape).map(String::from), ..warning }
        });
        content.unwrap_or(ShapeId::NOTHING)
    }

    pub(super) fn need_pair(&mut self, span: Span, user: &str, shape: ShapeId) -> (ShapeId, ShapeId) {
        let pair = self.need(span, user, Need::Pair, shape);
        self.halves(pair)
    }

    pub(super) fn halves(&self, pair: ShapeId) -> (ShapeId, ShapeId) {
        match self.found.table.variant(pair, &Head::Tuple(2)) {
            Some(variant) => (variant.parts[0], variant.parts[1]),
            None if pair == ShapeId::ANY => (pair, pair),
            None => (ShapeId::NOTHING, ShapeId::NOTHING),
        }
    }

    /// Two shapes whose values are meant to be equal at times. `outcome` is what follows if they never are.
    pub(super) fn need_overlap(&mut self, span: Span, outcome: &str, one: ShapeId, other: ShapeId) {
        if self.checks.is_some() && other != ShapeId::NOTHING && !library::holds(span) {
            self.note_compared(one, other);
            let fits = self.found.table.overlap(one, other);
            self.check(span, "overlap", one, fits, |own| {
                let message =
                    format!("{outcome}: one side is {}, and the other {}", own.describe(one), own.describe(other));
                own.with_comparison_advice(Diagnostic::warning(span, message), one, other)
            });
        }
    }

    pub(super) fn with_comparison_advice(&self, warning: Diagnostic, one: ShapeId, other: ShapeId) -> Complaint {
        let table = &self.found.table;
        let has = |shape, head: &Head| table.variant(shape, head).is_some();
        let (ours, theirs) = (table.tags(one), table.tags(other));
        let is_against_text =
            |head: &Head| (has(one, head) && has(other, &Head::Text)) || (has(other, head) && has(one, &Head::Text));
        let advised = if has(one, &Head::some()) != has(other, &Head::some()) {
            warning.help("wrap the plain side in `Some(…)`, or take the other out of its option with `unwrap_or(…)`")
        } else if has(one, &Head::List) != has(other, &Head::List) {
            warning.help("compare the list's items with `all(…)` or `any(…)`, or take its `len()`. An output at a cluster is a list, by member")
        } else if let Some((tag, _)) = [(other, &ours), (one, &theirs)]
            .iter()
            .find_map(|(text, tags)| tags.first().filter(|_| has(*text, &Head::Text)))
        {
            warning.help(format!("a tag has no quotes, as in `{tag}`"))
        } else if let Some(example) = [(Head::Bool, "true"), (Head::Number, "3")]
            .into_iter()
            .find_map(|(head, example)| is_against_text(&head).then_some(example))
        {
            warning.help(format!("quotes make a text: write it without them, as in `{example}`"))
        } else if let ([(wrong, _)], known) | (known, [(wrong, _)]) = (&theirs[..], &ours[..]) {
            let others = known.iter().map(|(name, _)| name.as_str()).filter(|name| name != wrong);
            return Complaint::suggesting(warning, wrong, others);
        } else {
            warning
        };
        advised.into()
    }

    pub(super) fn mistakes(&mut self, text: &str) -> Vec<Diagnostic> {
        let Some(checks) = self.checks.take() else { return Vec::new() };
        let complaints = checks.places.into_values().flatten().collect();
        let (mut mistakes, misspelt) = checks.slips.trace_to_slips(complaints, text);
        let slips = checks.slips.conclude(&checks.makers, &mistakes, &misspelt);
        mistakes.extend(slips);
        mistakes
    }
}
