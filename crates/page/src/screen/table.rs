//! The lock-step view: the global state as nodes by members, and the law's three verdicts.

use super::queues::{self, Queued};
use super::trees::Tree;
use super::{members_key, shown_members};
use crate::{Panes, Scene, Snapshot};
use lockstep_engine::ops::Op;
use lockstep_engine::{Machine, Name, NodeId, Pace, Value};
use lockstep_view::{Detail, Moment};

/// The key under which every node has a row.
pub const ALL_NODES_KEY: &str = "table";
/// A location with no more nodes than this shows all that have a name.
const FEW_ROWS: usize = 8;
const MAX_ROWS: usize = 40;
/// Rows times columns, when the table is unfolded.
const MAX_ENTRIES: usize = 5_000;
/// A value that prints in no more letters needs no tree.
pub(super) const LINE: usize = 36;
const DETAIL: Detail = Detail { letters: 90, ..Detail::SCREEN };

/// What each of the law's three equations says.
pub const EQUATIONS: [&str; 3] = [
    "The global state is the old one with this member's cells written back and its sends appended",
    "The machine's outputs at this member are the process's",
    "No other member has any output",
];

pub struct Table {
    pub heading: Snapshot<Heading>,
    pub sections: Vec<Snapshot<Section>>,
    /// The most letters that a node's name has between two places at which it may break.
    pub longest_word: usize,
    /// How many nodes have no row.
    pub folded: usize,
    pub is_whole: bool,
}

#[derive(PartialEq)]
pub struct Heading {
    pub agreement: String,
    /// Each with its name, whether it holds, and what it says or why it fails.
    pub equations: Vec<(&'static str, Option<bool>, String)>,
}

#[derive(PartialEq)]
pub struct Section {
    pub location: usize,
    pub columns: Vec<Column>,
    pub rows: Vec<Snapshot<Row>>,
    /// How many members have no column, and the key that unfolds them.
    pub unlisted: Option<(usize, String)>,
}

#[derive(PartialEq)]
pub struct Column {
    pub member: Name,
    pub pace: &'static str,
    pub has_run: bool,
}

#[derive(PartialEq)]
pub struct Row {
    pub node: NodeId,
    pub name: Name,
    pub is_durable: bool,
    /// The row that has its state, which this one then leaves out.
    pub state_in: Option<Name>,
    /// Whether it is pinned, and its key. Rows are pinned while all of them are shown.
    pub pin: Option<(bool, String)>,
    pub entries: Vec<Snapshot<Entry>>,
}

#[derive(PartialEq)]
pub struct Entry {
    /// The node's cell, a singleton output's value, or a hop's queues by sender.
    pub lines: Vec<Line>,
    /// How many parts of that have no line.
    pub unlisted: usize,
    /// What the wire carried in this step, unless the lines say it already.
    pub wire: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum Line {
    Value(Tree),
    Message(Queued),
}

impl Table {
    pub(super) fn new(scene: &Scene, moment: &mut Moment, panes: &Panes, earlier: Option<&Self>) -> Self {
        let is_whole = panes.is_unfolded(ALL_NODES_KEY);
        let mut reader = Reader { scene, panes, moment, is_whole };
        let section = |location: usize| {
            let earlier = earlier.and_then(|table| table.sections.get(location));
            Snapshot::renewed(earlier, reader.section(location, earlier))
        };
        let sections: Vec<_> = (0..scene.graph().locations.len()).map(section).collect();
        let rows: usize = sections.iter().map(|section| section.rows.len()).sum();
        let heading = Snapshot::renewed(earlier.map(|table| &table.heading), Heading::new(scene));
        let longest_word = reader.longest_word();
        Self { heading, sections, longest_word, folded: scene.graph().nodes.len() - rows, is_whole }
    }
}

impl Heading {
    fn new(scene: &Scene) -> Self {
        let is_checked = scene.at > 0 && !scene.is_stale;
        let equations = scene.world().law.equations().into_iter().zip(EQUATIONS).map(|((name, mismatch), meaning)| {
            let words = mismatch.map_or(meaning.into(), |mismatch| mismatch.describe(scene.graph()));
            (name, is_checked.then_some(mismatch.is_none()), words)
        });
        let agreement = match scene.disagreement {
            Some(step) => format!("The views part at step {step}"),
            None if is_checked => "Both views agree".into(),
            None => "Do they agree?".into(),
        };
        Self { agreement, equations: equations.collect() }
    }
}

/// The value of a node that holds just one, and what it was before the step.
#[derive(PartialEq)]
struct Held {
    now: Value,
    before: Option<Value>,
}

struct Reader<'a> {
    scene: &'a Scene,
    panes: &'a Panes,
    moment: &'a mut Moment,
    is_whole: bool,
}

impl<'a> Reader<'a> {
    fn machine(&self) -> &'a Machine {
        self.scene.world().machine.as_ref().expect("a moment has both evaluators")
    }

    fn machine_before(&self) -> Option<&'a Machine> {
        self.scene.moment.before.as_ref()?.machine.as_ref()
    }

    fn has_run(&self, member: usize) -> bool {
        self.machine().paces[member] != Pace::Idle
    }

    fn output_of(&self, id: NodeId) -> Option<usize> {
        self.scene.graph().outputs.iter().position(|output| output.node == id)
    }

    fn pin_key(&self, id: NodeId) -> String {
        format!("pin/{}", self.scene.graph().nodes[id].label)
    }

    fn is_pinned(&self, id: NodeId) -> bool {
        !self.panes.unfolded.is_empty() && self.panes.is_unfolded(&self.pin_key(id))
    }

    /// A `durable` is the same wire as its input, which goes by the name.
    fn is_named(&self, id: NodeId) -> bool {
        let has_own_name = self.scene.document.origins[id].name.is_some() && !self.is_written_as(id, "durable");
        has_own_name || self.scene.graph().is_durable(id)
    }

    fn is_written_as(&self, id: NodeId, operator: &str) -> bool {
        self.scene.document.origins[id].operator.is_some_and(|own| own.name == operator)
    }

    /// Most nodes are only while they are lively, and one with no name only for its cell.
    fn is_worth_a_row(&self, id: NodeId) -> bool {
        let graph = self.scene.graph();
        let node = &graph.nodes[id];
        let is_one_of_few = graph.programs[node.location].nodes.len() <= FEW_ROWS;
        matches!(node.op, Op::Hop(_))
            || self.output_of(id).is_some()
            || (self.is_named(id) && (is_one_of_few || self.scene.moment.is_lively(id)))
            || self.machine_before().is_some_and(|before| before.cells[id] != self.machine().cells[id])
    }

    /// Of every node that some step may give a row, so that none moves the columns.
    fn longest_word(&self) -> usize {
        let graph = self.scene.graph();
        let may_have_row = |id: &NodeId| {
            let node = &graph.nodes[*id];
            self.is_whole
                || self.is_named(*id)
                || node.has_cell()
                || matches!(node.op, Op::Hop(_))
                || self.is_pinned(*id)
        };
        let labels = (0..graph.nodes.len()).filter(may_have_row).map(|id| &graph.nodes[id].label);
        let names = labels.chain(graph.outputs.iter().map(|output| &output.name));
        let words = names.flat_map(|name| name.split_inclusive(['.', '/']));
        words.map(|word| word.chars().count()).max().unwrap_or(0)
    }

    fn name(&self, id: NodeId) -> &'a Name {
        let graph = self.scene.graph();
        self.output_of(id).map_or(&graph.nodes[id].label, |output| &graph.outputs[output].name)
    }

    /// The member that ran has a column, however far back in its cluster it is.
    fn members(&self, location: usize) -> Vec<usize> {
        let graph = self.scene.graph();
        let mut members = shown_members(graph, location, self.panes);
        let first_that_ran = graph.members_of(location).find(|member| self.has_run(*member));
        members.extend(first_that_ran.filter(|member| !members.contains(member)));
        members
    }

    fn section(&mut self, location: usize, earlier: Option<&Snapshot<Section>>) -> Section {
        let graph = self.scene.graph();
        let members = self.members(location);
        let most_rows = if self.is_whole { MAX_ENTRIES / members.len().max(1) } else { MAX_ROWS };
        let is_shown = |id: &NodeId| self.is_whole || self.is_pinned(*id) || self.is_worth_a_row(*id);
        let nodes: Vec<_> = graph.programs[location].nodes.iter().copied().filter(is_shown).take(most_rows).collect();
        let rows = nodes.into_iter().map(|id| {
            let earlier = earlier.and_then(|section| section.rows.iter().find(|row| row.node == id));
            Snapshot::renewed(earlier, self.row(id, &members, earlier))
        });
        let rows = rows.collect();
        let column = |member: &usize| Column {
            member: graph.members[*member].name.clone(),
            pace: if self.scene.world().is_crashed(*member) { "crashed" } else { self.machine().paces[*member].name() },
            has_run: self.has_run(*member),
        };
        let unlisted = graph.locations[location].size - members.len();
        Section {
            location,
            columns: members.iter().map(column).collect(),
            rows,
            unlisted: (unlisted > 0).then(|| (unlisted, members_key(&graph.locations[location].name))),
        }
    }

    fn row(&mut self, id: NodeId, members: &[usize], earlier: Option<&Snapshot<Row>>) -> Row {
        let graph = self.scene.graph();
        let is_pinned = self.is_pinned(id);
        let held: Vec<_> = members.iter().map(|member| self.held(id, *member)).collect();
        let mirror = if self.is_whole || is_pinned { None } else { self.mirror(id, members, &held) };
        let entries = members.iter().zip(held).enumerate().map(|(column, (member, held))| {
            let wire = self.carried(id, *member, held.as_ref());
            let mut entry = Entry { lines: Vec::new(), unlisted: 0, wire };
            if mirror.is_none() {
                self.add_state(&mut entry, id, *member, held);
            }
            Snapshot::renewed(earlier.and_then(|row| row.entries.get(column)), entry)
        });
        let entries = entries.collect();
        Row {
            node: id,
            name: self.name(id).clone(),
            is_durable: graph.is_durable(id),
            state_in: mirror.map(|output| self.name(output).clone()),
            pin: (self.is_whole || is_pinned).then(|| (is_pinned, self.pin_key(id))),
            entries,
        }
    }

    /// The output that is a node's `state()`, if its row says just what the node's cells would.
    fn mirror(&mut self, id: NodeId, members: &[usize], held: &[Option<Held>]) -> Option<NodeId> {
        let graph = self.scene.graph();
        let is_its_state = |node: &NodeId| graph.nodes[*node].inputs == [id] && self.is_written_as(*node, "state");
        let output = graph.outputs.iter().map(|output| output.node).find(is_its_state)?;
        members.iter().zip(held).all(|(member, held)| *held == self.held(output, *member)).then_some(output)
    }

    /// What the wire carried in this step, unless that is nothing or what the node holds.
    fn carried(&self, id: NodeId, member: usize, held: Option<&Held>) -> Option<String> {
        if !self.has_run(member) {
            return None;
        }
        let graph = self.scene.graph();
        let carried = self.machine().wires[id][graph.members[member].index].value(graph.nodes[id].kind.shape)?;
        let is_news = carried != Value::list([]) && held.is_none_or(|held| held.now != carried);
        is_news.then(|| carried.brief(DETAIL.letters))
    }

    fn add_state(&self, entry: &mut Entry, id: NodeId, member: usize, held: Option<Held>) {
        let graph = self.scene.graph();
        let node = &graph.nodes[id];
        let me = graph.members[member].index;
        if let Op::Hop(hop) = node.op {
            let before = self.machine_before().map(|before| &before.channels[hop][me][..]);
            entry.lines = queues::lines(&self.machine().channels[hop][me], before);
            entry.wire.take_if(|_| entry.lines.iter().all(|line| matches!(line, Line::Message(_))));
        } else if let Some(Held { now, before }) = held {
            // A record's fields are what is compared from member to member, so each has a line of its own.
            if matches!(&now, Value::Record(record) if record.fields().next().is_some()) {
                let tree = Tree::unfolded(&now, before.as_ref(), LINE);
                entry.unlisted = tree.unlisted;
                entry.lines = tree.parts.into_iter().map(Line::Value).collect();
            } else {
                entry.lines.push(Line::Value(Tree::of(&now, before.as_ref(), LINE)));
            }
        } else if node.has_cell() {
            let before = self.machine_before().map(|before| &before.cells[id][me]);
            let change = DETAIL.change(&self.machine().cells[id][me], before);
            entry.lines.push(Line::Value(Tree::line(String::new(), change)));
        }
    }

    fn held(&mut self, id: NodeId, member: usize) -> Option<Held> {
        let node = &self.scene.graph().nodes[id];
        let me = self.scene.graph().members[member].index;
        // The machine has such a value only in the steps of its member, so this is the last that both views had.
        if let Some(output) = self.output_of(id).filter(|_| node.kind.is_standing()) {
            let before = self.moment.before.as_mut().map(|before| before.history_at(output, member));
            return Some(Held { now: self.moment.now.history_at(output, member), before });
        }
        let cell = &self.machine().cells[id][me];
        let is_one_value = node.has_cell() && !matches!(node.op, Op::Hop(_)) && cell.queues.is_empty();
        is_one_value.then(|| Held {
            now: cell.state.clone(),
            before: self.machine_before().map(|before| before.cells[id][me].state.clone()),
        })
    }
}
