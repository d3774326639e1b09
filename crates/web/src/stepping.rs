//! Taking steps, and moving through them.

use crate::app::App;
use gloo::timers::callback::Timeout;
use lockstep_engine::{Clause, Pace, Step, Who};
use lockstep_explore::{Restrictions, random_step};
use lockstep_view::{Branch, Pick, Refused};

const PLAY_MS: u32 = 600;

#[derive(Default)]
pub struct Controls {
    /// By member.
    pub picks: Vec<Pick>,
    pub restrictions: Restrictions,
    /// Inputs and timers wait for Tick or Stutter, and do not step at once.
    pub is_composing: bool,
    pub seed: u64,
    /// Why the last step that was asked for was not taken.
    pub refused: Option<Refused>,
    player: Option<Timeout>,
}

impl Controls {
    pub fn is_playing(&self) -> bool {
        self.player.is_some()
    }

    pub fn pick(&mut self, member: usize) -> &mut Pick {
        self.picks.resize_with(self.picks.len().max(member + 1), Pick::default);
        &mut self.picks[member]
    }
}

impl App {
    pub fn take(&mut self, step: Step) {
        let earlier = self.session.branch().name.clone();
        let branches = self.session.branches.len();
        self.controls.refused = self.work().take(step).err();
        self.has_stepped = self.controls.refused.is_none();
        if self.has_stepped {
            self.controls.picks.clear();
            self.panes.left_the_moment();
        }
        if self.session.branches.len() > branches {
            self.tell(format!("You have started a branch. “{earlier}” is kept under Branches."));
        }
    }

    /// Runs a member with what has been chosen on its card.
    pub fn run_member(&mut self, member: usize, pace: Pace) {
        let pick = self.controls.pick(member).clone();
        self.take(pick.step(self.world(), &self.controls.restrictions, member, pace));
        self.focus = Some((format!("#tick-{member}"), true));
    }

    /// Adds to a member's next step, and unless the user is composing one, takes it.
    pub fn stage(&mut self, member: usize, add: &dyn Fn(&mut Pick)) {
        let before = self.controls.pick(member).clone();
        add(self.controls.pick(member));
        if !self.controls.is_composing {
            self.run_member(member, Pace::Tick);
            if self.controls.refused.is_some() {
                *self.controls.pick(member) = before;
            }
        }
    }

    /// Everyone ticks, takes all that waits, and is fed the next item of each input.
    pub fn run_everyone(&mut self) {
        let (graph, director) = (self.graph(), &self.world().director);
        let has_more = |input: &usize| {
            (0..director.fed[*input].len()).any(|me| !director.script_left(graph, *input, me).is_empty())
        };
        let feeds = (0..graph.inputs.len())
            .filter(has_more)
            .map(|input| Clause::Feed { input: graph.inputs[input].name.clone(), count: 1 });
        self.take(Step {
            who: Who::Everyone,
            pace: Pace::Tick,
            clauses: [Clause::TakeAll].into_iter().chain(feeds).collect(),
        });
    }

    /// The same seed gives the same step from the same moment.
    pub fn run_at_random(&mut self) {
        let mut rng = fastrand::Rng::with_seed(self.controls.seed.rotate_left(32) ^ self.session.at() as u64);
        match random_step(self.world(), &self.controls.restrictions, &mut rng) {
            Some(step) => self.take(step),
            None if self.seen.is_settled => self.tell("The run has settled: nobody has anything left to do."),
            None => self.tell("No member that may run has anything to do."),
        }
    }

    pub fn go_to(&mut self, step: usize) {
        // Looking through a link or an example does not make it a document of one's own.
        if self.paper.id.is_some() {
            self.work();
        }
        self.has_stepped = step == self.session.at() + 1 && step <= self.session.length();
        self.session.go_to(step);
        (self.controls.picks, self.controls.refused) = Default::default();
        self.panes.left_the_moment();
    }

    pub fn toggle_play(&mut self) {
        if self.controls.player.take().is_none() {
            self.play_on();
        }
    }

    /// Plays the steps that lie ahead, and at the end of the branch, random ones.
    fn play_on(&mut self) {
        let (at, is_replay) = (self.session.at(), self.session.at() < self.session.length());
        if is_replay {
            self.go_to(at + 1)
        } else {
            self.run_at_random()
        }
        let has_ended = self.session.at() == at || (is_replay && at + 1 == self.session.length());
        self.controls.player = (!has_ended).then(|| self.post.after(PLAY_MS, Self::play_on));
    }

    pub fn load_run(&mut self, name: &str, step: usize) {
        self.work().load_run(name, step).unwrap_or_else(|why| self.warn(why));
        self.panes.left_the_moment();
    }

    /// Opens a branch at its end.
    pub fn load_steps(&mut self, name: &str, steps: Vec<Step>, settings: lockstep_lang::Settings) {
        self.work().open_branch(Branch { name: name.into(), steps, settings }, usize::MAX);
        self.panes.left_the_moment();
    }

    /// Changes the branches, and offers to put them back.
    pub fn rearrange(&mut self, done: &str, change: &dyn Fn(&mut lockstep_view::Session) -> Result<(), String>) {
        let (branches, current, at) = (self.session.branches.clone(), self.session.current, self.session.at());
        self.panes.left_the_moment();
        match change(self.work()) {
            Ok(()) => {
                let changed = self.session.branches.clone();
                self.offer(done, "Undo", move |app| {
                    // Whatever has been done since then stays, as branches of its own.
                    let later = app.session.branches.iter().filter(|branch| !changed.contains(branch));
                    let later =
                        later.map(|branch| Branch { name: format!("{} (later)", branch.name), ..branch.clone() });
                    let all = branches.iter().cloned().chain(later).collect();
                    app.work().restore(all, current, at);
                })
            }
            Err(why) => self.warn(format!("That cannot be done: {why}.")),
        }
    }
}
