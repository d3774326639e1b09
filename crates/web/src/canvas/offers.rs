//! What can be done with a wire or a location: the lists that the palette shows.

use crate::app::App;
use crate::dialogs::{Dialog, Offer};
use lockstep_engine::{NodeId, Shape};
use lockstep_lang::edit::{Edit, Subject};
use lockstep_lang::operators::Gives;
use lockstep_lang::{OPERATORS, Operator};

const MAX_WIRES: usize = 500;

fn editing(title: String, help: &str, edit: Edit) -> Offer {
    Offer::new(title, help, move |app| app.edit(&edit))
}

fn named(name: &str) -> &'static Operator {
    Operator::named(name).next().expect("the table has this operator")
}

impl App {
    fn label(&self, wire: NodeId) -> &str {
        &self.graph().nodes[wire].label
    }

    pub(super) fn offer_sources(&mut self, location: usize) {
        let inputs = [
            editing(
                "input".into(),
                "A stream that you feed by hand, from a script.",
                Edit::AddInput { location, is_tick: false },
            ),
            editing(
                "tick input".into(),
                "One value in each tick that you feed it.",
                Edit::AddInput { location, is_tick: true },
            ),
        ];
        let sources = OPERATORS.iter().filter(|operator| operator.is_source()).map(|operator| {
            let title = if operator.name == "source_interval" { "source_interval (a timer)" } else { operator.name };
            editing(title.into(), operator.help, Edit::AddSource { location, operator })
        });
        self.dialog = Some(Dialog::palette(
            format!("Add at {}", self.graph().locations[location].name),
            inputs.into_iter().chain(sources).collect(),
        ));
    }

    pub(super) fn offer_operators(&mut self, wire: NodeId) {
        let mut offers = Vec::new();
        for operator in Operator::fitting(self.graph().nodes[wire].kind) {
            let apply = |location| Edit::Apply { wire, operator, location, other: None };
            if operator.gives == Gives::Hop {
                let fitting = self
                    .graph()
                    .locations
                    .iter()
                    .enumerate()
                    .filter(|(_, to)| to.is_cluster != (operator.name == "send"));
                offers.extend(fitting.map(|(index, to)| {
                    editing(format!("{} to {}", operator.name, to.name), operator.help, apply(Some(index)))
                }));
            } else if operator.needs_second_wire() {
                offers.push(Offer::new(format!("{}…", operator.name), operator.help, move |app| {
                    app.offer_wires(format!("The second input of {}", operator.name), wire, &|other| Edit::Apply {
                        wire,
                        operator,
                        location: None,
                        other: Some(other),
                    })
                }));
            } else {
                offers.push(editing(operator.name.into(), operator.help, apply(None)));
            }
        }
        self.dialog = Some(Dialog::palette(
            format!("After {}: {}", self.label(wire), self.document().describe_wire(wire)),
            offers,
        ));
    }

    /// Every wire, with those at the location of `near` first.
    pub(super) fn offer_wires(&mut self, title: String, near: NodeId, edit: &dyn Fn(NodeId) -> Edit) {
        let (blocks, home) = (&self.board.layout.blocks, self.graph().nodes[near].location);
        let ordered = blocks
            .iter()
            .filter(|block| block.location == home)
            .chain(blocks.iter().filter(|block| block.location != home));
        let offers = ordered.take(MAX_WIRES).map(|block| {
            editing(self.label(block.wire).into(), &self.document().describe_wire(block.wire), edit(block.wire))
        });
        self.dialog = Some(Dialog::palette(title, offers.collect()));
    }

    pub(super) fn offer_insertions(&mut self, reader: Subject, input: usize) {
        let wire = self.document().inputs_of(reader)[input];
        let kind = self.graph().nodes[wire].kind;
        let single =
            || Operator::fitting(kind).filter(|operator| operator.gives != Gives::Hop && !operator.needs_second_wire());
        let keeping_first = single()
            .filter(|operator| operator.gives == Gives::Same)
            .chain(single().filter(|operator| operator.gives != Gives::Same));
        let offers = keeping_first
            .map(|operator| editing(operator.name.into(), operator.help, Edit::Insert { reader, input, operator }));
        self.dialog = Some(Dialog::palette(format!("Insert after {}", self.label(wire)), offers.collect()));
    }

    /// A wire was dropped on a block.
    pub(super) fn offer_connections(&mut self, wire: NodeId, block: usize) {
        let Some(block) = self.board.layout.blocks.get(block) else { return };
        let (reader, name, target) = (block.subject, self.label(wire), block.wire);
        let rewirings = self.document().inputs_of(reader).iter().enumerate().map(|(input, old)| {
            editing(
                format!("read {name} in place of {}", self.label(*old)),
                "Rewires this input.",
                Edit::Rewire { reader, input, source: wire },
            )
        });
        let pairings = Operator::fitting(self.graph().nodes[target].kind)
            .filter(|operator| operator.needs_second_wire())
            .map(|operator| {
                editing(
                    format!("{} with {name}", operator.name),
                    operator.help,
                    Edit::Apply { wire: target, operator, location: None, other: Some(wire) },
                )
            });
        self.dialog = Some(Dialog::palette(
            format!("Connect {name} to {}", self.label(target)),
            rewirings.chain(pairings).collect(),
        ));
    }

    /// A wire was dropped in another location.
    pub(super) fn hop(&mut self, wire: NodeId, location: usize) {
        let operator =
            named(match (self.graph().locations[location].is_cluster, self.graph().nodes[wire].kind.shape) {
                (false, _) => "send",
                (true, Shape::Keyed) => "demux",
                (true, _) => "broadcast",
            });
        self.edit(&Edit::Apply { wire, operator, location: Some(location), other: None });
    }
}
