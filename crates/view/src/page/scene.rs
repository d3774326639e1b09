//! All that the panes read of the moment shown. It is made anew only when that moment is another.

use super::chips::{Chip, chips};
use super::looping::Looping;
use super::player::Player;
use super::trees::Tree;
use super::{Branch, Snapshot, State, Steps};
use crate::cards::{Card, Named};
use crate::explain::CallHistory;
use crate::stage::Facts;
use crate::{Activity, Detail, Moment, Refused, activity};
use lockstep_engine::{Graph, Name, NodeId, Process, Queue, World};
use lockstep_explore::Restrictions;
use lockstep_lang::Document;
use std::ops::Range;

/// Of a larger cluster, only so many members are shown until it is unfolded.
const FEW_MEMBERS: usize = 12;
/// Of a card's cells and of its outputs, so many may be trees.
const MAX_TREES: usize = 12;
/// Of each queue. No more tokens fit.
const MAX_TOKENS: usize = 16;

/// What a scene is read from.
#[derive(PartialEq)]
struct Source {
    document: Snapshot<Document>,
    steps: Steps,
    name: String,
    loop_start: Option<usize>,
    at: usize,
    length: usize,
    is_stale: bool,
    blocked: Option<Refused>,
    is_held: bool,
    unfolded: Vec<String>,
}

pub struct Scene {
    pub document: Snapshot<Document>,
    pub moment: Moment,
    pub steps: Steps,
    pub at: usize,
    /// How many of the steps can be visited.
    pub length: usize,
    /// Why the step after those does not apply.
    pub blocked: Option<Refused>,
    /// The text has errors, so this is of an earlier one.
    pub is_stale: bool,
    pub is_replaying: bool,
    /// The replay is costly, and waits for the user.
    pub is_held: bool,
    pub cards: Vec<Shown>,
    pub facts: Facts,
    /// By member and channel, the trace's numbers for the first waiting messages.
    pub messages: Vec<Vec<Vec<usize>>>,
    pub chips: Vec<Chip>,
    pub looping: Option<Looping>,
    /// Of each `linearizable`, up to this moment.
    pub histories: Vec<CallHistory>,
    pub activity: Activity,
    /// The first step after which the two views differ.
    pub disagreement: Option<usize>,
    /// The saved run that the branch is.
    pub run: Option<String>,
    pub note: Option<String>,
    source: Source,
}

pub struct Shown {
    pub member: usize,
    pub card: Card,
    /// By their places on the card, for those that are large.
    pub cell_trees: Vec<Option<Tree>>,
    pub output_trees: Vec<Option<Tree>>,
}

impl Shown {
    fn read(moment: &mut Moment, member: usize) -> Self {
        let (card, graph) = (moment.card(member, Detail::SCREEN), moment.now.graph.clone());
        let output = |output: &usize| {
            let before = moment.before.as_mut().map(|before| before.history_at(*output, member));
            Tree::of(&moment.now.history_at(*output, member), before.as_ref())
        };
        let output_trees = graph.program_of(member).outputs.iter().take(MAX_TREES).map(output).collect();
        let cell = |named: &Named| {
            let position = graph.position(named.node);
            let now = &moment.now.processes[member].cells[position];
            let before = moment.before.as_ref().map(|before| &before.processes[member].cells[position].state);
            Tree::of(&now.state, before).filter(|_| now.queues.iter().all(|queue| queue.is_empty()))
        };
        let mut left = MAX_TREES;
        let cells = card.cells.iter().map(|named| (left > 0).then(|| cell(named))?.inspect(|_| left -= 1));
        Self { member, cell_trees: cells.collect(), output_trees, card }
    }
}

/// The control that is highlighted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suggestion {
    Tick(usize),
    Stutter(usize),
    /// The member's first input that is not used up.
    Feed(usize),
    /// The first message of a member's channel.
    Deliver(usize, usize),
}

fn shown_members(graph: &Graph, location: usize, unfolded: &[String]) -> std::iter::Take<Range<usize>> {
    let is_whole = unfolded.contains(&Scene::members_key(&graph.locations[location].name));
    graph.members_of(location).take(if is_whole { usize::MAX } else { FEW_MEMBERS })
}

impl Source {
    fn new(player: &Player, branch: &Branch, unfolded: &[String]) -> Self {
        let session = &player.session;
        Self {
            document: session.document.clone().into(),
            steps: branch.steps.clone(),
            name: branch.name.clone(),
            loop_start: branch.loop_start,
            at: session.at(),
            length: session.length(),
            is_stale: session.is_stale(),
            blocked: session.blocked.clone(),
            is_held: player.is_held(),
            unfolded: unfolded.into(),
        }
    }
}

impl Scene {
    pub(super) fn read(player: &mut Player, branch: &Branch, unfolded: &[String]) -> Self {
        let source = Source::new(player, branch, unfolded);
        let (session, graph) = (&mut player.session, &source.document.graph);
        let (activity, trace) = (activity(&session.moment.now), &session.timeline.trace);
        let members = (0..graph.locations.len()).flat_map(|location| shown_members(graph, location, unfolded));
        let cards = members.map(|member| Shown::read(&mut session.moment, member)).collect();
        let waiting = |process: &Process| {
            let numbers = |(channel, queue): (usize, &Queue)| {
                let all = trace.on_channel(process.member, channel).iter().skip(queue.delivered);
                all.take(queue.pending.len().min(MAX_TOKENS)).copied().collect()
            };
            process.inbox.iter().enumerate().map(numbers).collect()
        };
        let messages = session.moment.now.processes.iter().map(waiting).collect();
        let facts = Facts::read(&source.document, &mut session.moment.now, session.moment.before.as_mut());
        let at_start = player.broken_at_start.iter().map(|property| (0, *property));
        let violations: Vec<_> = at_start.chain(trace.violations.iter().copied()).collect();
        let looping = Looping::of(session);
        let chips = chips(&mut session.moment.now, activity == Activity::Settled, &violations, looping.as_ref());
        Self {
            document: source.document.clone(),
            moment: Moment { now: session.moment.now.clone(), before: session.moment.before.clone() },
            steps: source.steps.clone(),
            at: source.at,
            length: source.length,
            blocked: source.blocked.clone(),
            is_stale: source.is_stale,
            is_replaying: session.is_replaying(),
            is_held: source.is_held,
            cards,
            facts,
            messages,
            chips,
            looping,
            histories: (0..graph.extras.linearizables.len())
                .map(|index| CallHistory::of(&session.moment.now, index))
                .collect(),
            activity,
            disagreement: session.timeline.disagreement.as_ref().map(|(step, _)| *step),
            run: session.saved_run().map(|run| run.name.clone()),
            note: session.note().map(String::from),
            source,
        }
    }

    pub fn graph(&self) -> &Graph {
        &self.document.graph
    }

    pub fn world(&self) -> &World {
        &self.moment.now
    }

    pub fn is_settled(&self) -> bool {
        self.activity == Activity::Settled
    }

    pub fn members_key(location: &Name) -> String {
        format!("members/{location}")
    }

    pub fn is_unfolded(&self, key: &str) -> bool {
        self.source.unfolded.iter().any(|known| known == key)
    }

    pub fn has_unfolded(&self) -> bool {
        !self.source.unfolded.is_empty()
    }

    /// Whether the last step changed a node's cell in the lock-step machine.
    pub fn has_changed_cell(&self, node: NodeId) -> bool {
        let before = self.moment.before.as_ref().and_then(|before| before.machine.as_ref());
        before.zip(self.world().machine.as_ref()).is_some_and(|(before, now)| before.cells[node] != now.cells[node])
    }

    /// How many members of a location get a card and a column.
    pub fn shown_members(&self, location: usize) -> usize {
        shown_members(self.graph(), location, &self.source.unfolded).len()
    }

    /// How many messages a member took from a channel in the last step. Its card lists only a few.
    pub fn took_count(&self, member: usize, channel: usize) -> usize {
        let planned = self.world().moves.iter().filter(|planned| planned.member == member);
        planned.flat_map(|planned| &planned.takes).filter(|take| take.0 == channel).map(|take| take.1).sum()
    }

    pub fn dropped_count(&self, member: usize) -> usize {
        let has_run = self.world().moves.iter().any(|planned| planned.member == member);
        if has_run { self.world().processes[member].last.dropped.len() } else { 0 }
    }

    /// Whose increments the wires of a location show, if anyone's. With none watched, it is whoever ran.
    pub fn watched_member(&self, location: usize, watched: Option<&Name>) -> Option<usize> {
        self.world().moves.iter().map(|planned| planned.member).find(|member| {
            let member = &self.graph().members[*member];
            member.location == location && watched.is_none_or(|name| *name == member.name)
        })
    }

    /// What a wire carried in this step at the watched member.
    pub fn increment(&self, wire: NodeId, watched: Option<&Name>) -> Option<String> {
        let node = &self.graph().nodes[wire];
        let process = &self.world().processes[self.watched_member(node.location, watched)?];
        Some(process.wire(self.graph(), wire).value(node.kind.shape)?.brief(200))
    }

    /// What gets the run on: mail first, then scripts. It leaves paused members and held queues alone.
    fn suggestion(&self, restrictions: &Restrictions) -> Option<Suggestion> {
        let Activity::Busy(busy) = self.activity else { return None };
        let world = self.world();
        let is_free = |member: &usize| !restrictions.paused.contains(&self.graph().members[*member].name);
        let has_free_mail = |member: &usize| {
            let mut queues = world.processes[*member].inbox.iter().enumerate();
            queues.any(|(channel, queue)| !queue.pending.is_empty() && !restrictions.holds(world, *member, channel))
        };
        if let Some(member) = world.living().filter(is_free).find(has_free_mail) {
            Some(Suggestion::Tick(member))
        } else if let Some(member) = world.living().filter(is_free).find(|member| self.can_be_fed(*member)) {
            Some(Suggestion::Feed(member))
        } else {
            (is_free(&busy) && !world.has_work(busy)).then_some(Suggestion::Tick(busy))
        }
    }

    fn can_be_fed(&self, member: usize) -> bool {
        let me = self.graph().members[member].index;
        let mut inputs = self.graph().program_of(member).inputs.iter();
        inputs.any(|input| !self.world().director.script_left(self.graph(), *input, me).is_empty())
    }
}

impl State {
    pub(super) fn refresh_scene(&mut self) {
        let branch = self.branch().clone();
        if self.scene.source != Source::new(&self.player, &branch, &self.panes.unfolded) {
            self.scene = Snapshot::new(Scene::read(&mut self.player, &branch, &self.panes.unfolded));
        }
    }

    pub fn suggestion(&self) -> Option<Suggestion> {
        let is_at_end = self.scene.at == self.scene.length;
        self.lesson_suggestion().or(self.scene.suggestion(self.restrictions())).filter(|_| is_at_end)
    }

    pub(super) fn find_member(&self, name: &str) -> Option<usize> {
        self.graph().members.iter().position(|member| *member.name == *name)
    }
}
