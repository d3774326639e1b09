//! The bottom of every arrangement: the properties, and the controls of time.

use super::clock::Interludes;
use super::properties::properties;
use crate::dispatch::use_dispatch;
use crate::host;
use crate::widgets::{Field, Icon, button, checkbox, hint, icon_button, prose, repeating, slider};
use lockstep_page::run::Run;
use lockstep_page::{Arranging, Stepping, Suggestion, Travel};
use yew::prelude::*;

pub fn run_bar(run: &Run, is_listed: bool, suggestion: Option<Suggestion>) -> Html {
    let scene = &run.scene;
    let blocked = scene.blocked.as_ref().map(|why| {
        let (first, last) = (scene.length + 1, scene.steps.len());
        let kept = if first == last { "It is kept".into() } else { format!("Steps {first} to {last} are kept") };
        format!("Step {first} does not apply: {}. {kept}, greyed.", why.message)
    });
    let refused = run.refused.as_ref().map(|why| format!("That step was not taken: {}.", why.message));
    let unmet = scene.unmet().map(|why| {
        let details = why.help.iter().flat_map(|help| help.lines()).map(|line| format!(" {}.", line.trim()));
        format!("In this run, {}.{}", why.message, details.collect::<String>())
    });
    let can_heal = !scene.world().director.schedule.cuts().is_empty();
    let has_interludes = can_heal || scene.clock.is_some();
    let interludes = has_interludes.then(|| {
        html! { <Interludes clock={scene.clock.clone()} is_suggested={suggestion == Some(Suggestion::Wait)} {can_heal} /> }
    });
    html! {
        <section class={classes!("pane", "run-bar", has_interludes.then_some("has-interludes"))} aria-label="The run">
            <Refusal words={refused.or(unmet).or(blocked)} held_after={scene.is_held.then_some(scene.length)} />
            { properties(scene) }
            <div class="transport">
                <Buttons is_playing={run.is_playing()} has_next={scene.at < scene.length} />
                { interludes.unwrap_or_default() }
                <Position at={scene.at} length={scene.length} is_replaying={scene.is_replaying} />
                <Options seed={run.work.controls.seed} is_composing={run.drafts.is_composing} {is_listed} />
            </div>
        </section>
    }
}

#[derive(PartialEq, Properties)]
struct RefusalProps {
    words: Option<String>,
    /// The step after which a costly replay waits for the user.
    held_after: Option<usize>,
}

#[function_component]
fn Refusal(props: &RefusalProps) -> Html {
    host::count_drawing("Refusal");
    let dispatch = use_dispatch();
    html! {
        <div role="alert">
            if let Some(step) = props.held_after {
                <div class="row refusal">
                    <span class="grow">{ format!("These steps are costly, so the replay has stopped after step {step}.") }</span>
                    { button("", "Replay the rest", dispatch.on(Travel::Resume)) }
                </div>
            }
            { props.words.as_ref().map(|words| html! { <p class="refusal">{ prose(words) }</p> }).unwrap_or_default() }
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct ButtonsProps {
    is_playing: bool,
    has_next: bool,
}

#[function_component]
fn Buttons(props: &ButtonsProps) -> Html {
    host::count_drawing("Buttons");
    let dispatch = use_dispatch();
    let (icon, play) = if props.is_playing { (Icon::PAUSE, "Pause") } else { (Icon::PLAY, "Play") };
    html! {
        <>
            <div class="buttons">
                { icon_button(Icon::START, "Reset to the start", dispatch.on(Travel::To(0))) }
                { repeating(Icon::BACK, "Back", true, dispatch.on(Travel::Back)) }
                <button type="button" class="play" title="Plays the steps ahead, or at the end, random ones"
                    onclick={dispatch.on(Travel::TogglePlay)}>{ icon.draw() }{ play }</button>
                <button type="button" id="forward" class={classes!("quiet", "square", props.has_next.then_some("suggested"))}
                    data-repeats="" aria-label="Forward" title="Forward"
                    onclick={dispatch.on(Travel::Forward)}>{ Icon::FORWARD.draw() }</button>
                { icon_button(Icon::END, "To the end", dispatch.on(Travel::To(usize::MAX))) }
            </div>
            <button type="button" class="random" data-steps="" title="Leaves paused members and held queues alone"
                onclick={dispatch.on(Stepping::Random)}>{ "Random step" }</button>
            <button type="button" class="everyone" data-steps="" title="Every member ticks at once, takes all that waits, and is fed its next items"
                onclick={dispatch.on(Stepping::Everyone)}>{ "Everyone" }</button>
        </>
    }
}

#[derive(PartialEq, Properties)]
struct PositionProps {
    at: usize,
    length: usize,
    is_replaying: bool,
}

#[function_component]
fn Position(&PositionProps { at, length, is_replaying }: &PositionProps) -> Html {
    host::count_drawing("Position");
    let dispatch = use_dispatch();
    let place = if is_replaying { format!("replaying step {length}…") } else { format!("step {at} of {length}") };
    html! { <>{ slider("Step", at, length, dispatch.with(Travel::To)) }<span class="place">{ place }</span></> }
}

#[derive(PartialEq, Properties)]
struct OptionsProps {
    seed: u32,
    is_composing: bool,
    is_listed: bool,
}

#[function_component]
fn Options(&OptionsProps { seed, is_composing, is_listed }: &OptionsProps) -> Html {
    host::count_drawing("Options");
    let dispatch = use_dispatch();
    html! {
        <>
            <button type="button" class="quiet square" popovertarget="options" aria-label="Options" title="Options: cards, Compose and the seed">
                { Icon::OPTIONS.draw() }
            </button>
            <div id="options" popover="auto" role="group" aria-label="The options of stepping">
                <div class="option">
                    { checkbox("Cards", None, is_listed, dispatch.on(Arranging::List(!is_listed))) }
                    { hint("Each member's full card, in place of the stage.") }
                </div>
                <div class="option">
                    { checkbox("Compose", None, is_composing, dispatch.on(Stepping::Compose(!is_composing))) }
                    { hint("Messages, inputs and timers wait for Tick or Stutter, so that one step can have several.") }
                </div>
                <div class="option">
                    <Field label="Seed" class="short" value={seed.to_string()} on_commit={dispatch.with(Stepping::Seed)} />
                    { hint("The same seed gives the same random steps.") }
                </div>
            </div>
        </>
    }
}
