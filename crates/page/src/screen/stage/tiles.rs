//! One member on the stage: what it is, what matters of its state, and what it can be made to do.

use crate::screen::Controls;
use crate::{Addition, Panes, Suggestion};
use lockstep_engine::Name;
use lockstep_view::stage::{Fact, Fitted, Frame, LINE, Ring, condition, remark};

/// A narrower tile leaves Stutter to its card.
const ROOMY: i32 = 250;
/// A button to feed or to fire is no narrower.
const SOURCE_WIDTH: i32 = 66;
/// What the style sheet takes from a tile's facts: its sides, its head, and a row of those buttons.
const SIDES: i32 = 12;
const HEAD: i32 = 28;
const SOURCES: i32 = 24;

#[derive(PartialEq)]
pub struct Tile {
    pub member: usize,
    pub name: Name,
    pub location: usize,
    pub frame: Frame,
    pub condition: Option<&'static str>,
    pub remark: Option<String>,
    pub is_alive: bool,
    pub has_run: bool,
    pub is_selected: bool,
    pub has_stutter: bool,
    /// Only if it is about this member.
    pub suggestion: Option<Suggestion>,
    pub sources: Vec<SourceButton>,
    pub facts: Fitted,
    /// How many facts and buttons have no room.
    pub hidden: usize,
}

/// It feeds an input or fires a timer.
#[derive(PartialEq)]
pub struct SourceButton {
    pub words: String,
    pub label: String,
    pub addition: Addition,
    /// It then leaves its place empty, so that nothing moves under the pointer.
    pub is_used_up: bool,
    pub is_suggested: bool,
    /// Only while the user is composing a step.
    pub is_chosen: Option<bool>,
    /// Only of an alarm.
    pub ring: Option<Ring>,
}

impl Tile {
    /// `unseen` messages wait in queues that the stage has no room for.
    pub(super) fn new(
        controls: &Controls,
        panes: &Panes,
        member: usize,
        frame: Frame,
        facts: &[Fact],
        unseen: usize,
    ) -> Self {
        let world = controls.scene.world();
        let name = world.graph.members[member].name.clone();
        let is_alive = !world.is_crashed(member);
        let is_paused = controls.restrictions.paused.contains(&name);
        let condition = condition(world, member).or(is_paused.then_some("paused"));
        let suggestion = controls.suggestion.filter(|suggestion| suggestion.member() == Some(member));

        let mut sources = if is_alive { sources(controls, member) } else { Vec::new() };
        let hidden_sources = sources.len().saturating_sub((frame.width / SOURCE_WIDTH) as usize);
        if hidden_sources > 0 {
            // Alarms that are not set are the first to go.
            let is_unset = |source: &SourceButton| source.ring.as_ref().is_some_and(|ring| ring.left.is_none());
            let (unset, others): (Vec<_>, Vec<_>) = sources.into_iter().partition(is_unset);
            sources = others.into_iter().chain(unset).collect();
        }
        sources.truncate(sources.len() - hidden_sources);
        let remark = remark(world, member).or(condition.map(String::from));
        let remark = remark.or((unseen > 0).then(|| format!("+{unseen} waiting")));
        // With buttons along its foot, a remark stands above those.
        let foot = if sources.is_empty() { 0 } else { SOURCES + if remark.is_some() { LINE } else { 0 } };
        let height = frame.height - HEAD - foot;
        let facts = Fitted::new(facts, frame.width - SIDES, height);
        Self {
            member,
            location: world.graph.members[member].location,
            frame,
            condition,
            remark,
            is_alive,
            has_run: world.moves.iter().any(|planned| planned.member == member),
            is_selected: panes.selected.as_ref() == Some(&name),
            has_stutter: frame.width >= ROOMY || suggestion == Some(Suggestion::Stutter(member)),
            suggestion,
            sources,
            hidden: facts.hidden + hidden_sources,
            facts,
            name,
        }
    }
}

fn sources(controls: &Controls, member: usize) -> Vec<SourceButton> {
    let graph = controls.scene.graph();
    let world = controls.scene.world();
    let director = &world.director;
    let program = graph.program_of(member);
    let me = graph.members[member].index;
    let drafts = &controls.drafts;
    let pick = drafts.is_composing.then(|| drafts.picks.get(&member).cloned().unwrap_or_default());

    let timers = program.timers.iter().filter(|timer| graph.timers[**timer].budget > 0).map(|index| {
        let timer = &graph.timers[*index];
        let ring = graph.alarm_of(*index).map(|alarm| Ring::of(world, alarm, member));
        let fire = format!("Fire {}", timer.name);
        SourceButton {
            words: ring.as_ref().map_or(fire.clone(), |ring| ring.name.to_string()),
            label: ring.as_ref().map_or(fire.clone(), |ring| format!("{fire}: {}", ring.state())),
            ring,
            addition: Addition::Pulse(timer.name.clone()),
            is_used_up: director.fired[*index][me] >= timer.budget,
            is_suggested: controls.suggestion == Some(Suggestion::Fire(member, *index)),
            is_chosen: pick.as_ref().map(|pick| pick.pulses.contains(index)),
        }
    });
    let left = |input: usize| director.script_left(graph, input, me);
    let first = program.inputs.iter().find(|input| !left(**input).is_empty());
    let scripted = program.inputs.iter().filter(|input| director.fed[**input][me] + left(**input).len() > 0);
    let inputs = scripted.map(|input| {
        let name = &graph.inputs[*input].name;
        let next = left(*input).first();
        let value = next.map_or(String::new(), |value| value.brief(12));
        let is_chosen = pick.as_ref().map(|pick| pick.feeds.get(input).is_some_and(|count| *count > 0));
        SourceButton {
            words: format!("Feed {}", if value == "()" { name } else { &*value }),
            label: format!("Feed {value} to {name}"),
            addition: Addition::Items(name.clone(), usize::from(is_chosen != Some(true))),
            is_used_up: next.is_none(),
            is_suggested: controls.suggestion == Some(Suggestion::Feed(member)) && first == Some(input),
            is_chosen,
            ring: None,
        }
    });
    timers.chain(inputs).collect()
}
