//! What the panes draw of the run. Only those that are in sight are worked out, and whatever a step has left alone stays
//! the same value, so that it is not drawn again.

pub mod cards;
pub mod queues;
pub mod stage;
pub mod table;
pub mod timeline;
pub mod traffic;
pub mod trees;
pub mod window;

use crate::canvas::Canvas;
use crate::run::Run;
use crate::{Arrangement, Drafts, Panes, Scene, Snapshot, Suggestion};
use lockstep_engine::{Graph, Name};
use lockstep_explore::Restrictions;
use std::ops::Range;

/// Of a larger cluster, only so many members get a card and a column until it is unfolded.
const FEW_MEMBERS: usize = 12;

/// The scene, the steps in sight, and the one whose causes are lit.
type TimelineInputs = (Snapshot<Scene>, Range<usize>, Option<usize>);

#[derive(Default)]
pub struct Screen {
    pub stage: Derived<(Controls, Panes), stage::Stage>,
    pub cards: Derived<(Controls, Panes), cards::Cards>,
    pub table: Derived<(Snapshot<Scene>, Vec<String>), table::Table>,
    pub timeline: Derived<TimelineInputs, timeline::Timeline>,
    pub traffic: Derived<(Snapshot<Scene>, Snapshot<Canvas>), traffic::Traffic>,
    window: window::Window,
}

/// A value, with all that it was made from.
pub struct Derived<Inputs, T>(Option<(Inputs, Snapshot<T>)>);

impl<Inputs, T> Default for Derived<Inputs, T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Inputs: PartialEq, T> Derived<Inputs, T> {
    /// There is none while its pane is out of sight.
    pub fn get(&self) -> Option<&Snapshot<T>> {
        self.0.as_ref().map(|(_, value)| value)
    }

    /// `make` is also given the value that it replaces.
    fn follow(&mut self, inputs: Option<Inputs>, make: impl FnOnce(&Inputs, Option<&T>) -> T) {
        if self.0.as_ref().map(|(known, _)| known) == inputs.as_ref() {
            return;
        }
        let earlier = self.0.take().map(|(_, value)| value);
        self.0 = inputs.map(|inputs| {
            let value = make(&inputs, earlier.as_deref());
            (inputs, Snapshot::new(value))
        });
    }
}

/// The moment, and what has been chosen for the step after it.
#[derive(Clone, PartialEq)]
pub struct Controls {
    pub scene: Snapshot<Scene>,
    pub drafts: Drafts,
    pub restrictions: Restrictions,
    pub suggestion: Option<Suggestion>,
}

impl Controls {
    fn new(run: &Run, suggestion: Option<Suggestion>) -> Self {
        let restrictions = run.restrictions().clone();
        Self { scene: run.scene.clone(), drafts: run.drafts.clone(), restrictions, suggestion }
    }
}

impl Screen {
    pub(crate) fn refresh(
        &mut self,
        run: &mut Run,
        panes: &Panes,
        canvas: &Snapshot<Canvas>,
        suggestion: Option<Suggestion>,
    ) {
        let scene = &run.scene.clone();
        let traced = run.traced;

        let has_stage = panes.has_processes() && !panes.is_listed;
        let inputs = has_stage.then(|| (Controls::new(run, suggestion), panes.clone()));
        let record = &mut run.record();
        self.stage.follow(inputs, |(controls, panes), earlier| stage::Stage::new(controls, record, panes, earlier));

        let inputs = (panes.arrangement == Arrangement::Step).then(|| (scene.clone(), panes.unfolded.clone()));
        self.table.follow(inputs, |_, earlier| table::Table::new(scene, record.moment, panes, earlier));

        let steps = self.window.follow(scene.at, scene.steps.len() + 1, panes.step_room.max(2));
        let inputs = panes.has_timeline().then(|| (scene.clone(), steps.clone(), traced));
        self.timeline.follow(inputs, |_, earlier| timeline::Timeline::new(scene, record.trace, steps, traced, earlier));

        let has_graph = panes.has_overview() || panes.arrangement == Arrangement::Build;
        let inputs = has_graph.then(|| (scene.clone(), canvas.clone()));
        self.traffic.follow(inputs, |_, _| traffic::Traffic::new(scene, canvas));
    }

    pub(crate) fn refresh_cards(&mut self, run: &mut Run, panes: &Panes, suggestion: Option<Suggestion>) {
        let inputs = panes.has_cards().then(|| (Controls::new(run, suggestion), panes.clone()));
        self.cards.follow(inputs, |(controls, panes), _| cards::Cards::new(controls, run.record(), panes));
    }

    pub(crate) fn scroll_steps(&mut self, by: isize) {
        self.window.scroll(by);
    }
}

/// The key under which all members of a location are unfolded.
pub fn members_key(location: &Name) -> String {
    format!("members/{location}")
}

fn shown_members(graph: &Graph, location: usize, panes: &Panes) -> Vec<usize> {
    let is_whole = panes.is_unfolded(&members_key(&graph.locations[location].name));
    graph.members_of(location).take(if is_whole { usize::MAX } else { FEW_MEMBERS }).collect()
}

/// The trace's number for a waiting message.
fn message_number(
    scene: &Scene,
    trace: &lockstep_engine::Trace,
    (member, channel): (usize, usize),
    position: usize,
) -> Option<usize> {
    let delivered = scene.world().processes[member].inbox[channel].delivered;
    trace.on_channel(member, channel).get(delivered + position).copied()
}
