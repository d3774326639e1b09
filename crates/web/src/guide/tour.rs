//! Eight lessons. Each opens an example, asks for something, and notices when it is done.

use crate::app::App;
use crate::storage;
use crate::widgets::{button, prose, tag, text};
use lockstep_engine::Pace;
use lockstep_explore::Verdict;
use yew::prelude::*;

/// Holds the lesson, and whether the tour is open.
const KEY: &str = "lockstep/tour";

struct Lesson {
    title: &'static str,
    task: &'static str,
    moral: &'static str,
    open: fn(&mut App),
    is_done: fn(&App) -> bool,
}

/// The printed history of an output at a process.
fn output<'a>(app: &'a App, name: &str) -> &'a str {
    let mut outputs = app.seen.cards.iter().flat_map(|(_, card)| &card.outputs);
    outputs.find(|output| &*output.name == name).map_or("", |output| &output.change.value)
}

static LESSONS: [Lesson; 8] = [
    Lesson {
        title: "One member, one step",
        task: "Nothing runs until you say so. On the card of `alice`, click Feed 1.",
        moral: "Alice ran and sent a message. It waits in Bob's queue, as Bob has not run.",
        open: |app| app.visit_example("ping-pong"),
        is_done: |app| app.world().waiting() > 0,
    },
    Lesson {
        title: "You are the network",
        task: "Get a ball back to Alice: feed it, then press Tick on whoever has a message.",
        moral: "Each hop takes a step of its receiver. The timeline below draws who heard what from whom.",
        open: |app| app.visit_example("ping-pong"),
        is_done: |app| output(app, "returned").starts_with("[10"),
    },
    Lesson {
        title: "Order is your choice",
        task: "Feed both sources once. On the card of `sink`, click \"a\" to leave it waiting, and Tick. Then Tick again.",
        moral: "\"x\" overtook \"a\". One channel keeps its order, but two channels have none between them.",
        open: |app| app.visit_example("fan-in"),
        is_done: |app| output(app, "arrived").starts_with("[\"x\"") && output(app, "arrived").contains("\"a\""),
    },
    Lesson {
        title: "Tick and stutter",
        task: "Feed a client. Press Stutter on `server`, and look at its cells. Then press its Tick.",
        moral: "The stutter took the read in, where it waited in `batch`. Only the tick answered it.",
        open: |app| app.visit_example("lost-update"),
        is_done: |app| {
            let events = app.session.timeline.trace.events.iter().filter(|event| event.member == 0);
            events
                .skip_while(|event| event.pace != Pace::Stutter || event.received.is_empty())
                .any(|event| !event.sent.is_empty())
        },
    },
    Lesson {
        title: "Break a property",
        task: "Feed both clients before `server` ticks. Then tick whoever has a message, until the run settles.",
        moral: "Both read 0 and both wrote 1, so an increment is lost. The property under the cards has turned red.",
        open: |app| app.visit_example("lost-update"),
        is_done: App::has_broken_property,
    },
    Lesson {
        title: "Change the past",
        task: "Here is that run. Go back with ‹ or by clicking in the timeline, and take any other step.",
        moral: "That started a branch, and the old run is kept. The Branches tab compares them.",
        open: |app| {
            app.visit_example("lost-update");
            let _ = app.session.load_run("both read zero", usize::MAX);
        },
        is_done: |app| app.session.branches.len() > 1,
    },
    Lesson {
        title: "Try every interleaving",
        task: "Press Find bugs to have the search find that run. Then switch on `fixed` at the top, and press it again.",
        moral: "With the fix, no interleaving of two clients loses an increment. The search has tried them all.",
        open: |app| app.visit_example("lost-update"),
        is_done: |app| {
            let summary = app.panes.search.summary.as_ref();
            summary.is_some_and(|summary| {
                summary.complete && summary.properties.first().is_some_and(|found| found.verdict == Verdict::Holds)
            })
        },
    },
    Lesson {
        title: "Why the two views agree",
        task: "The cards and the table come from two evaluators, compared at each step. Break one of the three hypotheses below.",
        moral: "The evaluators parted. Every real run meets all three hypotheses, so you may think in lock-step and deploy processes.",
        open: App::open_hypotheses_example,
        is_done: |app| matches!(&app.panes.laws.experiment, Some(Ok(experiment)) if !experiment.law.holds()),
    },
];

pub struct Progress {
    lesson: usize,
    is_done: bool,
}

fn remembered() -> (usize, bool) {
    storage::read(KEY).ok().flatten().filter(|(lesson, _)| *lesson < LESSONS.len()).unwrap_or_default()
}

impl App {
    /// Goes on where the visitor left off.
    pub fn start_tour(&mut self) {
        self.open_lesson(remembered().0);
    }

    /// After a reload the lesson's document is open already.
    pub fn resume_tour(&mut self) {
        let (lesson, is_open) = remembered();
        let is_link = gloo::utils::window().location().hash().is_ok_and(|hash| hash.contains("doc="));
        self.guide.lesson = (is_open && !is_link).then_some(Progress { lesson, is_done: false });
    }

    fn open_lesson(&mut self, lesson: usize) {
        let _ = storage::write(KEY, &(lesson % LESSONS.len(), lesson < LESSONS.len()));
        self.guide.lesson = (lesson < LESSONS.len()).then_some(Progress { lesson, is_done: false });
        self.panes.enlarged = None;
        match LESSONS.get(lesson) {
            Some(lesson) => (lesson.open)(self),
            None => self.offer("That was the tour. Many examples have a challenge.", "See the examples", |app| {
                app.dialog = Some(crate::dialogs::Dialog::Gallery)
            }),
        }
    }

    fn leave_tour(&mut self) {
        let _ = self.guide.lesson.take().map(|progress| storage::write(KEY, &(progress.lesson, false)));
    }

    pub(super) fn refresh_tour(&mut self) {
        let is_done = self.guide.lesson.as_ref().is_some_and(|progress| (LESSONS[progress.lesson].is_done)(self));
        self.guide.lesson.iter_mut().for_each(|progress| progress.is_done |= is_done);
    }
}

pub fn view(app: &App) -> Option<Html> {
    let &Progress { lesson: index, is_done } = app.guide.lesson.as_ref()?;
    let lesson = &LESSONS[index];
    let title = text("strong", "", &format!("{} of {}: {}. ", index + 1, LESSONS.len(), lesson.title));
    let words = if is_done {
        Html::from_iter([text("span", "verdict good", "✓ Done"), Html::from(" "), prose(lesson.moral)])
    } else {
        prose(lesson.task)
    };
    let next = match is_done {
        true if index + 1 == LESSONS.len() => "Finish",
        true => "Next lesson",
        false => "Skip lesson",
    };
    Some(tag(
        "div",
        "row lesson",
        [
            html! { <p class="grow" role="status">{ title }{ words }</p> },
            button(if is_done { "primary" } else { "" }, next, app.on(move |app| app.open_lesson(index + 1))),
            button("quiet", "Leave the tour", app.on(App::leave_tour)),
        ],
    ))
}
