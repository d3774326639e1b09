//! One member on the stage: what it is, what matters of its state, and what it can be made to do.

use crate::dispatch::Dispatch;
use crate::widgets::{Icon, code, flag, icon_button, tint};
use lockstep_engine::{Name, Pace};
use lockstep_view::Pick;
use lockstep_view::page::{Addition, Arranging, Scene, Stepping, Suggestion};
use lockstep_view::stage::{Fact, Fitted, Frame, Look, Piece, condition};
use yew::prelude::*;

/// A narrower tile leaves Stutter to its card.
const ROOMY: i32 = 250;
/// A button to feed or to fire is no narrower.
const SOURCE_WIDTH: i32 = 66;
/// What the style sheet takes from a tile's facts: its sides, its head, and a row of those buttons.
const SIDES: i32 = 12;
const HEAD: i32 = 28;
const SOURCES: i32 = 24;

pub fn placed(frame: Frame) -> String {
    format!("left:{}px;top:{}px;width:{}px;height:{}px", frame.x, frame.y, frame.width, frame.height)
}

fn piece(piece: &Piece) -> Html {
    let (class, style) = match piece.look {
        Look::Plain => ("plain", None),
        Look::Faint => ("aside", None),
        Look::Empty => ("aside empty", None),
        Look::Failure => ("failure", None),
        Look::Earlier(_) => ("earlier", None),
        Look::Badge(hue) => ("tag", Some(format!("--hue:{hue}"))),
        Look::Box(hue, letters) => ("item", Some(format!("--hue:{hue};--letters:{letters}"))),
    };
    html! { <span class={classes!(class, piece.is_changed.then_some("changed"))} {style}>{ &piece.text }</span> }
}

fn fact(fact: &Fact) -> Html {
    let title = fact.value.as_ref().map(|value| format!("{} {}", fact.name, value.brief(200)));
    let name = (!fact.name.is_empty()).then(|| html! { <span class="what">{ &fact.name }</span> });
    html! { <div class="shown" {title}>{ name }{ for fact.pieces.iter().map(piece) }</div> }
}

pub fn lines(fitted: &Fitted) -> Html {
    fitted.lines.iter().map(|line| html! { <div class="fact-line">{ for line.iter().map(fact) }</div> }).collect()
}

/// With all the room that they need.
pub fn whole_facts(facts: &[Fact]) -> Html {
    let whole = |fact: &Fact| {
        let value = match &fact.value {
            Some(value) => code(&value.brief(2_000)),
            None => fact.pieces.iter().map(piece).collect(),
        };
        html! { <><dt>{ &fact.name }</dt><dd>{ value }</dd></> }
    };
    html! { <dl class="whole-facts">{ for facts.iter().map(whole) }</dl> }
}

pub struct Tile<'a> {
    pub dispatch: &'a Dispatch,
    pub scene: &'a Scene,
    pub member: usize,
    pub frame: Frame,
    /// What has been chosen for its next step, if the user is composing.
    pub pick: Option<Pick>,
    pub suggestion: Option<Suggestion>,
    pub is_paused: bool,
    pub is_selected: bool,
    /// How many messages wait in queues that the stage has no room for.
    pub unseen: usize,
}

impl Tile<'_> {
    fn name(&self) -> Name {
        self.scene.graph().members[self.member].name.clone()
    }

    fn step_button(
        &self,
        class: &'static str,
        words: &str,
        label: String,
        state: (bool, Option<bool>),
        stepping: Stepping,
    ) -> Html {
        let (is_suggested, is_chosen) = state;
        html! {
            <button type="button" class={classes!(class, is_suggested.then_some("suggested"))} data-steps="" title={label.clone()}
                aria-label={label} aria-pressed={is_chosen.map(flag)} onclick={self.dispatch.on(stepping)}>{ words }</button>
        }
    }

    fn pace_button(&self, class: &'static str, word: &str, pace: Pace, suggestion: Suggestion) -> Html {
        let state = (self.suggestion == Some(suggestion), None);
        self.step_button(class, word, format!("{word} {}", self.name()), state, Stepping::Run(self.name(), pace))
    }

    /// What is used up leaves its place empty, so that nothing moves under the pointer.
    fn sources(&self) -> Vec<Html> {
        let (world, graph) = (self.scene.world(), self.scene.graph());
        let (program, me) = (graph.program_of(self.member), graph.members[self.member].index);
        let left = |input: usize| world.director.script_left(graph, input, me);
        let first = program.inputs.iter().find(|input| !left(**input).is_empty());
        let inputs = program
            .inputs
            .iter()
            .filter(|input| world.director.fed[**input][me] + left(**input).len() > 0)
            .map(|input| {
                let (name, next) = (&graph.inputs[*input].name, left(*input).first());
                let is_chosen = self.pick.as_ref().map(|pick| pick.feeds.get(input).is_some_and(|count| *count > 0));
                let is_suggested = self.suggestion == Some(Suggestion::Feed(self.member)) && first == Some(input);
                let value = next.map_or(String::new(), |value| value.brief(12));
                let words = format!("Feed {}", if value == "()" { name } else { &*value });
                let feed =
                    Stepping::Add(self.name(), Addition::Items(name.clone(), usize::from(is_chosen != Some(true))));
                let class = if next.is_some() { "chip feed" } else { "chip feed absent" };
                self.step_button(class, &words, format!("Feed {value} to {name}"), (is_suggested, is_chosen), feed)
            });
        let timers = program.timers.iter().filter(|timer| graph.timers[**timer].budget > 0).map(|index| {
            let timer = &graph.timers[*index];
            let is_chosen = self.pick.as_ref().map(|pick| pick.pulses.contains(index));
            let class = if world.director.fired[*index][me] < timer.budget { "chip feed" } else { "chip feed absent" };
            let fire = Stepping::Add(self.name(), Addition::Pulse(timer.name.clone()));
            let words = format!("Fire {}", timer.name);
            self.step_button(class, &words, words.clone(), (false, is_chosen), fire)
        });
        timers.chain(inputs).collect()
    }

    pub fn view(&self) -> Html {
        let (world, member, name) = (self.scene.world(), self.member, self.name());
        let (is_alive, is_roomy) = (!world.is_crashed(member), self.frame.width >= ROOMY);
        let condition = condition(world, member).or(self.is_paused.then_some("paused"));
        let has_run = world.moves.iter().any(|planned| planned.member == member);
        let class = classes!(
            "tile",
            tint(world.graph.members[member].location),
            condition,
            has_run.then_some("ran"),
            is_roomy.then_some("roomy")
        );
        let location = &*world.graph.locations[world.graph.members[member].location].name;
        let select = self.dispatch.on(Arranging::Select((!self.is_selected).then(|| name.clone())));
        let remark = condition.map(String::from).or((self.unseen > 0).then(|| format!("+{} waiting", self.unseen)));
        let mut sources = if is_alive { self.sources() } else { Vec::new() };
        let hidden_sources = sources.len().saturating_sub((self.frame.width / SOURCE_WIDTH) as usize);
        sources.truncate(sources.len() - hidden_sources);
        let height = self.frame.height - HEAD - if sources.is_empty() { 0 } else { SOURCES };
        let fitted = Fitted::new(&self.scene.facts.by_member[member], self.frame.width - SIDES, height);
        let hidden = fitted.hidden + hidden_sources;
        html! {
            <div {class} style={placed(self.frame)} role="group" aria-label={name.to_string()} id={format!("tile-{member}")}>
                <div class="tile-head">
                    <button type="button" class="who" aria-label={name.to_string()} title="Opens its full card" aria-expanded={flag(self.is_selected)} onclick={select.clone()}>
                        <span>{ location }</span><span>{ &name[location.len()..] }</span>
                    </button>
                    if hidden > 0 {
                        <button type="button" class="rest" title="These have no room here, and are on its card"
                            aria-label={format!("+{hidden} more of {name}")} onclick={select.clone()}>{ format!("+{hidden}") }</button>
                    }
                    if is_alive {
                        { icon_button(Icon::FAULT, "Faults: crash, restart, or strike a message", self.dispatch.on(Stepping::OfferFaults(name.clone()))) }
                        if is_roomy || self.suggestion == Some(Suggestion::Stutter(member)) {
                            { self.pace_button("stutter", "Stutter", Pace::Stutter, Suggestion::Stutter(member)) }
                        }
                        { self.pace_button("tick", "Tick", Pace::Tick, Suggestion::Tick(member)) }
                    }
                </div>
                <div class="facts">{ lines(&fitted) }</div>
                <div class="sources">{ for sources }</div>
                if let Some(remark) = remark {
                    <span class="condition">{ remark }</span>
                }
            </div>
        }
    }
}
