//! The page without a browser: `update`, with a clock, storage and workers that the tests drive.

mod canvas;
mod claims;
mod deferred;
mod faults;
mod flights;
mod guide;
mod keeping;
mod moments;
mod monkey;
mod pauses;
mod screen;
mod sequels;
mod shape;
mod stage;
mod steps;
mod sweeps;
mod time;
mod words;
mod workers;
mod writing;

use lockstep_engine::Pace;
use lockstep_lang::Link;
use lockstep_page::canvas::{BlockId, Drawing, OnBlock};
use lockstep_page::files::{Filing, Sharing, Shelving};
use lockstep_page::screen::cards::MemberCard;
use lockstep_page::screen::timeline::Timeline;
use lockstep_page::tools::Inquiring;
use lockstep_page::tools::search::Searching;
use lockstep_page::*;
use lockstep_view::jobs::{Request, Response};
use lockstep_view::stage::Facts;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

const P: &str = "process p\ninput xs at p = [1, 2]\n";
const Q: &str =
    "process a\nprocess b\ninput x at a = [1, 2, 3]\nlet q = x.send(b)\noutput got = q.batch().all_ticks()\n";

/// What the tabs of one browser share.
#[derive(Clone, Default)]
struct Profile {
    storage: Rc<RefCell<BTreeMap<String, String>>>,
    is_full: Rc<Cell<bool>>,
    is_framed: bool,
    /// The deferred code comes only when the test sends it.
    is_slow: Rc<Cell<bool>>,
    clock: Rc<Cell<u64>>,
    counter: Rc<Cell<u16>>,
    touches: Rc<Cell<usize>>,
}

impl Profile {
    fn touched(&self) -> std::cell::RefMut<'_, BTreeMap<String, String>> {
        self.touches.set(self.touches.get() + 1);
        self.storage.borrow_mut()
    }

    fn documents(&self) -> usize {
        self.storage.borrow().keys().filter(|key| key.starts_with("lockstep/doc/")).count()
    }

    fn open(&self, fragment: &str) -> Window {
        let mut window = Window {
            state: State::new(Box::new(self.clone())),
            profile: self.clone(),
            address: fragment.into(),
            editor: String::new(),
            jobs: BTreeMap::new(),
            timers: BTreeSet::new(),
            others: Vec::new(),
        };
        window.act(Filing::Navigated(fragment.into()));
        window
    }
}

impl Browser for Profile {
    fn now(&self) -> u64 {
        self.clock.get()
    }

    fn random(&self) -> u16 {
        self.counter.replace(self.counter.get() + 1)
    }

    fn base_address(&self) -> String {
        String::new()
    }

    fn is_framed(&self) -> bool {
        self.is_framed
    }

    fn cores(&self) -> usize {
        3
    }

    fn keys(&self) -> Vec<String> {
        self.touched().keys().cloned().collect()
    }

    fn read(&self, key: &str) -> Option<String> {
        self.touched().get(key).cloned()
    }

    fn write(&self, key: &str, value: &str) -> Result<(), Trouble> {
        if self.is_full.get() {
            return Err(Trouble::Full);
        }
        self.touched().insert(key.into(), value.into());
        Ok(())
    }

    fn remove(&self, key: &str) {
        self.touched().remove(key);
    }
}

/// One tab.
struct Window {
    state: State,
    profile: Profile,
    address: String,
    editor: String,
    jobs: BTreeMap<JobId, Box<Request>>,
    timers: BTreeSet<Timer>,
    others: Vec<Effect>,
}

impl std::ops::Deref for Window {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

fn fragment_of(text: &str) -> String {
    Link { text: text.into(), ..Link::default() }.url("")[1..].into()
}

fn with_text(text: &str) -> Window {
    Profile::default().open(&fragment_of(text))
}

fn example(name: &str) -> Window {
    Profile::default().open(&format!("example={name}"))
}

impl Window {
    fn act(&mut self, action: impl Into<Action>) -> &mut Self {
        self.profile.clock.set(self.profile.clock.get() + 1_000);
        self.act_at_once(action.into())
    }

    fn act_at_once(&mut self, action: Action) -> &mut Self {
        if let Action::Typed(text) = &action {
            self.editor.clone_from(text);
        }
        for effect in update(&mut self.state, action) {
            match effect {
                Effect::ResetText(text) | Effect::ReplaceText(text) => self.editor = text,
                Effect::PushAddress(address) | Effect::ReplaceAddress(address) => self.address = address,
                Effect::After(timer, _) => drop(self.timers.insert(timer)),
                Effect::StartJob(job, request) => drop(self.jobs.insert(job, request)),
                Effect::StopJob(job) => drop(self.jobs.remove(&job)),
                other => self.others.push(other),
            }
        }
        if !self.profile.is_slow.get() {
            self.send_code();
        }
        self.elapse(Timer::Replay)
    }

    /// The first portion that has been asked for and not sent.
    fn take_fetch(&mut self) -> Option<Portion> {
        let asked = self.others.iter().position(|effect| matches!(effect, Effect::Fetch(_)))?;
        let Effect::Fetch(portion) = self.others.remove(asked) else { return None };
        Some(portion)
    }

    fn take_example_fetch(&mut self) -> Option<String> {
        let asked = self.others.iter().position(|effect| matches!(effect, Effect::FetchExample(_)))?;
        let Effect::FetchExample(name) = self.others.remove(asked) else { return None };
        Some(name)
    }

    fn send_code(&mut self) -> &mut Self {
        while let Some(name) = self.take_example_fetch() {
            let text = lockstep_lang::gallery::find(&name).map(|example| example.text.into());
            self.act_at_once(Action::FetchedExample(name, text));
        }
        while let Some(portion) = self.take_fetch() {
            let code = match portion {
                Portion::Shapes => DeferredCode::SHAPES,
                Portion::Links => DeferredCode::LINKS,
                Portion::All => DeferredCode::ALL,
            };
            self.act_at_once(Action::Fetched(portion, Some(code)));
        }
        self
    }

    fn facts(&self) -> &Facts {
        &self.screen.stage.get().expect("the stage is in sight").facts
    }

    fn timeline(&self) -> &Timeline {
        self.screen.timeline.get().expect("the timeline is in sight")
    }

    fn card(&mut self, member: &str) -> &MemberCard {
        self.act(Arranging::Select(Some(member.into())));
        &self.screen.cards.get().expect("the card is open").cards[0]
    }

    fn elapse(&mut self, timer: Timer) -> &mut Self {
        if self.timers.remove(&timer) { self.act_at_once(Action::Elapsed(timer)) } else { self }
    }

    fn save(&mut self) -> &mut Self {
        self.elapse(Timer::Save)
    }

    fn answer_jobs(&mut self) -> &mut Self {
        while let Some((job, request)) = self.jobs.pop_first() {
            request.respond(None, &mut |response| _ = self.act(DeferredAction::Answered(job, response.into())));
        }
        self
    }

    fn fail_jobs(&mut self) -> &mut Self {
        for job in std::mem::take(&mut self.jobs).into_keys() {
            self.act(DeferredAction::Answered(job, Response::Failed("the worker did not load".into()).into()));
        }
        self
    }

    fn reload(&mut self) -> Self {
        self.act(Filing::Leaving);
        self.profile.open(&self.address)
    }

    fn write(&mut self, text: &str) -> &mut Self {
        self.act(Action::Typed(text.into()))
    }

    fn append(&mut self, more: &str) -> &mut Self {
        self.write(&format!("{}{more}", self.run.work.text))
    }

    fn set(&mut self, param: &str, value: &str) -> &mut Self {
        self.act(Branching::Set(param.into(), value.into()))
    }

    fn feed(&mut self, member: &str, input: &str) -> &mut Self {
        self.act(Stepping::Add(member.into(), Addition::Items(input.into(), 1)))
    }

    fn tick(&mut self, member: &str) -> &mut Self {
        self.act(Stepping::Run(member.into(), Pace::Tick))
    }

    fn load(&mut self, run: &str) -> &mut Self {
        self.act(Branching::LoadRun(run.into())).act(Travel::To(usize::MAX))
    }

    fn search(&mut self, searching: Searching) -> &mut Self {
        self.act(Inquiring::Search(searching))
    }

    fn step_id(&self, number: usize) -> StepId {
        self.run.branch().steps[number - 1].id
    }

    fn move_step(&mut self, from: usize, to: usize) -> &mut Self {
        self.act(Meddling::MoveStep { step: self.step_id(from), to: self.step_id(to) })
    }

    fn block(&self, title: &str) -> BlockId {
        self.canvas.id(self.canvas.layout.blocks.iter().position(|block| block.title == title).expect("it has a box"))
    }

    fn on_block(&mut self, title: &str, action: OnBlock) -> &mut Self {
        self.act(Drawing::Block(self.block(title), action))
    }

    fn steps(&self) -> Vec<String> {
        self.run.branch().steps.iter().map(|entry| entry.step.to_string()).collect()
    }

    fn told(&self) -> &str {
        self.shell.toast.as_ref().map_or("", |toast| &toast.text)
    }

    fn download(&mut self) -> (String, String) {
        match self.act(Filing::Download).others.pop() {
            Some(Effect::Download { name, text }) => (name, text),
            other => panic!("{other:?}"),
        }
    }
}
