//! The part of a run that the space-time diagram has room for. Making it costs the same however long the run is.

use crate::run::chips::Evidence;
use crate::{Entry, Scene, Snapshot, StepId, Steps};
use lockstep_draw::{Fate, Fates, message_label, struck_members};
use lockstep_engine::{Claim, FaultKind, Incident, Interlude, Name, Pace, Trace, Value};
use lockstep_value::abridged;
use lockstep_view::explain::{CallBar, CallHistory};
use std::ops::Range;
use std::rc::Rc;

const MAX_ARROWS: usize = 400;
const MAX_MARKS: usize = 1_500;
const MAX_CROSSES: usize = 100;
/// A tooltip tells of so many outputs of a step, and so many messages of an arrow.
const TOLD_OUTPUTS: usize = 6;
const TOLD_MESSAGES: usize = 8;

pub struct Timeline {
    /// Each member's name and location.
    pub lanes: Snapshot<Vec<(Name, usize)>>,
    pub all_steps: Steps,
    pub at: usize,
    /// How many of the steps can be visited.
    pub length: usize,
    /// The step after those does not apply.
    pub is_blocked: bool,
    /// Those that are drawn.
    pub steps: Range<usize>,
    pub marks: Vec<Mark>,
    pub arrows: Vec<Arrow>,
    pub faults: Vec<FaultMark>,
    /// In a timed graph, the time after each step that is drawn.
    pub times: Option<Vec<u64>>,
    /// The steps that mend every link.
    pub heals: Vec<usize>,
    /// By member, the step in which it crashes.
    pub crashes: Vec<Option<usize>>,
    /// Steps, each with the property that it broke.
    pub crosses: Vec<(usize, String)>,
    /// How many steps come before its loop, if it ends in one.
    pub loop_start: Option<usize>,
    /// Those of the first `linearizable`, if there is one.
    pub calls: Option<Vec<CallBar>>,
    /// What the loop and the calls mean.
    pub captions: Vec<String>,
    /// How many marks and arrows there was no room for.
    pub omitted: usize,
    pub is_traced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emphasis {
    Plain,
    Future,
    Cause,
    Faint,
}

/// A member's part in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    pub step: usize,
    pub id: StepId,
    pub member: usize,
}

#[derive(Clone, PartialEq)]
pub struct Mark {
    pub event: usize,
    pub spot: Spot,
    pub pace: Pace,
    pub emphasis: Emphasis,
    entry: Rc<Entry>,
    outputs: Vec<(Name, Value)>,
}

impl Mark {
    pub fn has_output(&self) -> bool {
        !self.outputs.is_empty()
    }

    pub fn words(&self) -> String {
        let outputs = self.outputs.iter().map(|(name, value)| format!("\n{name} = {}", value.brief(80)));
        abridged(&self.entry.step, 200) + &outputs.collect::<String>()
    }
}

pub struct FaultMark {
    pub spot: Spot,
    pub kind: FaultKind,
    pub words: String,
    pub emphasis: Emphasis,
}

#[derive(Clone, PartialEq)]
pub struct Arrow {
    pub message: usize,
    pub from: Spot,
    pub receiver: usize,
    /// In this branch.
    pub fate: Fate,
    pub is_waiting: bool,
    pub label: String,
    /// It stands for all messages that go the same way.
    pub count: usize,
    pub emphasis: Emphasis,
    /// The first of those, each with its hop.
    messages: Vec<(Name, Value)>,
}

impl Arrow {
    pub fn words(&self) -> String {
        let lines = self.messages.iter().map(|(hop, value)| format!("{hop}: {}", value.brief(200)));
        lines.collect::<Vec<_>>().join("\n")
    }
}

impl FaultMark {
    fn all_of<'a>(scene: &'a Scene, incident: &'a Incident) -> impl Iterator<Item = Self> {
        let (step, entry) = (incident.step, &scene.steps[incident.step - 1]);
        struck_members(incident).into_iter().map(move |member| Self {
            spot: Spot { step, id: entry.id, member },
            kind: incident.fault.kind,
            words: abridged(&entry.step, 200),
            emphasis: if step > scene.at { Emphasis::Future } else { Emphasis::Plain },
        })
    }
}

fn heals_in(trace: &Trace, steps: &Range<usize>) -> Vec<usize> {
    let later = &trace.interludes[trace.interludes.partition_point(|(step, ..)| *step < steps.start)..];
    let drawn = later.iter().take_while(|(step, ..)| *step < steps.end);
    drawn.filter(|(_, interlude, _)| *interlude == Interlude::Heal).map(|(step, ..)| *step).collect()
}

/// For each channel, the messages that were sent before some events and not taken before them.
fn in_flight<'a>(scene: &'a Scene, trace: &'a Trace, first_event: usize) -> impl Iterator<Item = &'a [usize]> {
    let graph = scene.graph();
    let channels = (0..graph.members.len())
        .flat_map(move |member| (0..graph.program_of(member).channels.len()).map(move |channel| (member, channel)));
    channels.map(move |(member, channel)| {
        let all = trace.on_channel(member, channel);
        let taken =
            all.partition_point(|message| trace.messages[*message].received_by.is_some_and(|by| by < first_event));
        &all[taken..][..all[taken..].partition_point(|message| trace.messages[*message].sent_by < first_event)]
    })
}

/// Those that were sent before the first step that is drawn all come from its left edge.
fn bundled(all: impl Iterator<Item = Arrow>, first_step: usize) -> Vec<Arrow> {
    let way = |arrow: &Arrow| {
        let start = Some(arrow.from.step).filter(|step| *step >= first_step);
        (start, arrow.from.member, arrow.receiver, arrow.fate, arrow.emphasis)
    };
    let mut bundles = Vec::<Arrow>::new();
    for arrow in all {
        match bundles.iter_mut().rfind(|bundle| way(bundle) == way(&arrow)) {
            Some(bundle) => {
                bundle.count += 1;
                if bundle.count <= TOLD_MESSAGES {
                    bundle.messages.extend(arrow.messages);
                }
            }
            None => bundles.push(arrow),
        }
    }
    bundles
}

fn captions(scene: &Scene, histories: &[CallHistory]) -> Vec<String> {
    let mut all = Vec::new();
    match scene.looping.as_ref().map(|looping| (looping.start + 1, &looping.judged)) {
        Some((_, Ok(broken))) if !broken.is_empty() => {
            all.extend(broken.iter().map(|(_, why)| format!("For ever: {why}.")))
        }
        Some((first, Ok(_))) => {
            all.push(format!("From step {first} on it goes round for ever, fairly, and breaks no `eventually`."))
        }
        Some((_, Err(why))) => all.push(format!("This run is not judged for liveness: {why}.")),
        None => {}
    }
    all.extend(histories.iter().map(|history| format!("Calls: {}.", history.summary)));
    all
}

impl Timeline {
    pub(super) fn new(
        scene: &Scene,
        trace: &Trace,
        steps: Range<usize>,
        traced: Option<usize>,
        earlier: Option<&Self>,
    ) -> Self {
        let (graph, events) = (scene.graph(), trace.events_of(steps.clone()));
        let (fates, incidents) = (Fates::new(trace), trace.incidents_of(steps.clone()));
        let causes = traced.filter(|event| *event < trace.events.len()).map(|event| trace.causes(event));
        let emphasis = |event: usize| match &causes {
            Some(latest) if latest[trace.events[event].member] >= Some(event) => Emphasis::Cause,
            Some(_) => Emphasis::Faint,
            None if trace.events[event].step > scene.at => Emphasis::Future,
            None => Emphasis::Plain,
        };
        let spot = |event: usize| {
            let event = &trace.events[event];
            Spot { step: event.step, id: scene.steps[event.step - 1].id, member: event.member }
        };
        let mark = |index: usize| {
            let event = &trace.events[index];
            let outputs = event.outputs.iter().take(TOLD_OUTPUTS);
            Mark {
                event: index,
                spot: spot(index),
                pace: event.pace,
                entry: scene.steps[event.step - 1].clone(),
                outputs: outputs.map(|(output, value)| (graph.outputs[*output].name.clone(), value.clone())).collect(),
                emphasis: emphasis(index),
            }
        };
        let arrow = |index: usize| {
            let message = &trace.messages[index];
            let taken_in = message.received_by.map(|event| trace.events[event].step);
            Arrow {
                message: index,
                from: spot(message.sent_by),
                receiver: message.receiver,
                fate: fates.of(index),
                is_waiting: taken_in.is_none_or(|step| step > scene.at),
                label: abridged(&message_label(&graph.hops[message.hop].name, &message.value), 14),
                count: 1,
                messages: vec![(graph.hops[message.hop].name.clone(), message.value.clone())],
                emphasis: emphasis(message.received_by.filter(|_| causes.is_some()).unwrap_or(message.sent_by)),
            }
        };
        let sent = || trace.events[events.clone()].iter().flat_map(|event| event.sent.clone());
        let older: Vec<_> = in_flight(scene, trace, events.start).filter(|messages| !messages.is_empty()).collect();
        // A long queue must not crowd out the other arrows, so each gives its first few.
        let each = (MAX_ARROWS / 8 / older.len().max(1)).max(1);
        let messages = sent().chain(older.iter().flat_map(|messages| messages.iter().take(each).copied()));
        let mut drawn: Vec<_> = messages.take(MAX_ARROWS).collect();
        let listed = drawn.len();
        for struck in incidents.iter().filter_map(|incident| incident.message) {
            drawn.extend((!drawn.contains(&struck)).then_some(struck));
        }
        // In the order in which they were sent, each keeps its place from step to step.
        drawn.sort();
        let arrows = bundled(drawn.into_iter().map(arrow), steps.start);
        let faults = incidents.iter().flat_map(|incident| FaultMark::all_of(scene, incident)).collect();
        let crashes = (0..graph.members.len()).map(|at| fates.crash_of(at)).collect();
        let own_events = events.clone().filter(|event| trace.events[*event].pace != Pace::Idle);
        let marks: Vec<_> = own_events.clone().take(MAX_MARKS).map(mark).collect();
        let all = own_events.count() + sent().count() + older.iter().map(|messages| messages.len()).sum::<usize>();

        let in_trace =
            trace.violations.iter().map(|(step, property)| (*step, graph.properties[*property].name.clone()));
        let others = scene.chips.iter().filter_map(|chip| match chip.showing {
            Evidence::BrokenAt(step) if step == 0 || chip.claim == Some(Claim::Finally) => {
                Some((step, chip.name.clone()))
            }
            _ => None,
        });
        let misses = trace.misses.iter().map(|(step, asked)| (*step, graph.extras.eventualities[*asked].name.clone()));
        let crosses =
            in_trace.chain(misses).chain(others).filter(|(step, _)| steps.contains(step)).take(MAX_CROSSES).collect();
        let omitted = all - listed - marks.len();
        let lanes = graph.members.iter().map(|member| (member.name.clone(), member.location)).collect();
        let histories: Vec<_> =
            (0..graph.extras.linearizables.len()).map(|index| CallHistory::of(scene.world(), index)).collect();
        Self {
            lanes: Snapshot::renewed(earlier.map(|timeline| &timeline.lanes), lanes),
            all_steps: scene.steps.clone(),
            at: scene.at,
            length: scene.length,
            is_blocked: scene.blocked.is_some(),
            times: graph.is_timed().then(|| steps.clone().map(|step| trace.time_after(step)).collect()),
            heals: heals_in(trace, &steps),
            steps,
            marks,
            arrows,
            faults,
            crashes,
            crosses,
            loop_start: scene.looping.as_ref().map(|looping| looping.start),
            captions: captions(scene, &histories),
            calls: histories.into_iter().next().map(|history| history.calls),
            omitted,
            is_traced: causes.is_some(),
        }
    }

    pub fn mark(&self, event: usize) -> Option<&Mark> {
        self.marks.iter().find(|mark| mark.event == event)
    }

    pub fn arrow(&self, message: usize) -> Option<&Arrow> {
        self.arrows.iter().find(|arrow| arrow.message == message)
    }

    /// Steps count from 1.
    pub fn id_of(&self, step: usize) -> Option<StepId> {
        Some(self.all_steps.get(step.checked_sub(1)?)?.id)
    }
}
