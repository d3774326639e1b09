//! The moment shown, and what is said of it whichever panes are open. It is made anew only when that moment is another.

use super::chips::{Chip, chips};
use super::looping::Looping;
use super::player::Player;
use super::{Branch, Clock, Run, Steps};
use crate::Snapshot;
use lockstep_engine::{Graph, Name, NodeId, Trace, World};
use lockstep_explore::Restrictions;
use lockstep_lang::{Diagnostic, Document};
use lockstep_view::{Activity, Moment, Refused, activity};

/// What a scene is read from.
#[derive(PartialEq)]
struct SceneKey {
    document: Snapshot<Document>,
    steps: Steps,
    name: String,
    loop_start: Option<usize>,
    at: usize,
    length: usize,
    is_stale: bool,
    blocked: Option<Refused>,
    is_held: bool,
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
    pub chips: Vec<Chip>,
    pub looping: Option<Looping>,
    pub activity: Activity,
    pub clock: Option<Clock>,
    /// The first step after which the two views differ.
    pub disagreement: Option<usize>,
    /// The saved run that the branch is.
    pub run: Option<String>,
    pub note: Option<String>,
    /// The first `expect` of that run that fails, with how many steps come before it.
    unmet: Option<(usize, Diagnostic)>,
    key: SceneKey,
}

/// What the panes read beside a scene.
pub(crate) struct Record<'a> {
    pub trace: &'a Trace,
    /// The scene's, but open to change, since reading an output's history changes what a world has at hand.
    pub moment: &'a mut Moment,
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
    /// A member's alarm, by its timer.
    Fire(usize, usize),
    Wait,
}

impl Suggestion {
    pub fn member(self) -> Option<usize> {
        match self {
            Self::Tick(member) | Self::Stutter(member) | Self::Feed(member) => Some(member),
            Self::Deliver(member, _) | Self::Fire(member, _) => Some(member),
            Self::Wait => None,
        }
    }
}

impl SceneKey {
    fn has_run_of(&self, other: &Self) -> bool {
        (&self.document, &self.steps, &self.name, self.length)
            == (&other.document, &other.steps, &other.name, other.length)
    }

    fn new(player: &Player, branch: &Branch) -> Self {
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
        }
    }
}

impl Scene {
    pub(super) fn read(player: &mut Player, branch: &Branch) -> Self {
        let key = SceneKey::new(player, branch);
        let session = &mut player.session;
        let activity = activity(&session.moment.now);
        let trace = &session.timeline.trace;
        let at_start = player.broken_at_start.iter().map(|property| (0, *property));
        let violations: Vec<_> = at_start.chain(trace.violations.iter().copied()).collect();
        let looping = Looping::of(session);
        let chips = chips(&mut session.moment.now, activity == Activity::Settled, &violations, looping.as_ref());
        Self {
            document: key.document.clone(),
            moment: Moment { now: session.moment.now.clone(), before: session.moment.before.clone() },
            steps: key.steps.clone(),
            at: key.at,
            length: key.length,
            blocked: key.blocked.clone(),
            is_stale: key.is_stale,
            is_replaying: session.is_replaying(),
            is_held: key.is_held,
            chips,
            looping,
            activity,
            clock: Clock::read(&session.moment.now),
            disagreement: session.timeline.disagreement.as_ref().map(|(step, _)| *step),
            run: session.saved_run().map(|run| run.name.clone()),
            note: session.note().map(String::from),
            unmet: None,
            key,
        }
    }

    /// The `expect` that has failed by now.
    pub fn unmet(&self) -> Option<&Diagnostic> {
        self.unmet.as_ref().filter(|(after, _)| *after <= self.at).map(|(_, why)| why)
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

    /// What gets the run on: mail first, then scripts, then time. It leaves paused members and held queues alone.
    fn suggestion(&self, restrictions: &Restrictions) -> Option<Suggestion> {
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
        } else if let Some(clock) = &self.clock {
            clock.suggestion().filter(|suggestion| suggestion.member().iter().all(is_free))
        } else if let Activity::Busy(busy) = self.activity {
            (is_free(&busy) && !world.has_work(busy)).then_some(Suggestion::Tick(busy))
        } else {
            None
        }
    }

    fn can_be_fed(&self, member: usize) -> bool {
        let me = self.graph().members[member].index;
        let mut inputs = self.graph().program_of(member).inputs.iter();
        inputs.any(|input| !self.world().director.script_left(self.graph(), *input, me).is_empty())
    }
}

impl Run {
    pub(super) fn refresh_scene(&mut self) {
        let branch = self.branch().clone();
        if self.scene.key != SceneKey::new(&self.player, &branch) {
            let mut scene = Scene::read(&mut self.player, &branch);
            if scene.key.has_run_of(&self.scene.key) {
                scene.unmet.clone_from(&self.scene.unmet);
            } else if !scene.is_replaying {
                scene.unmet = self.session().unmet_expectation();
            }
            self.scene = Snapshot::new(scene);
        }
    }

    pub(crate) fn record(&mut self) -> Record<'_> {
        let session = &mut self.player.session;
        Record { trace: &session.timeline.trace, moment: &mut session.moment }
    }

    /// With a lesson's own, if it has one. In the past there is none, as the next step is known.
    pub(crate) fn suggestion(&self, of_lesson: Option<Suggestion>) -> Option<Suggestion> {
        let is_at_end = self.scene.at == self.scene.length;
        of_lesson.or(self.scene.suggestion(self.restrictions())).filter(|_| is_at_end)
    }
}
