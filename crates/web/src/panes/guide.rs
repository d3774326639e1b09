//! The line under the header: what this is or what to do next, and whatever is not being saved.

use crate::dispatch::{Dispatch, use_dispatch};
use crate::widgets::{Icon, aside, button, icon_button, prose};
use lockstep_value::plural;
use lockstep_view::page::board::Drawing;
use lockstep_view::page::dialogs::Prompting;
use lockstep_view::page::files::Filing;
use lockstep_view::page::guide::{Banner, Challenge, Guiding, Lesson, Solution};
use lockstep_view::page::{Branching, DocumentId, Trouble};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub banner: Banner,
    pub trouble: Option<Trouble>,
    /// Documents that could not be stored and are no longer open, with their names.
    pub rescued: Vec<(DocumentId, String)>,
}

#[function_component]
pub fn Guide(props: &Props) -> Html {
    let dispatch = use_dispatch();
    let rescued = |(id, name): &(DocumentId, String)| {
        html! {
            <div key={id.0.as_str()} class="row refusal">
                <span class="grow">{ format!("“{name}” could not be saved, and is lost when this page closes.") }</span>
                { button("primary", "Download it", dispatch.on(Filing::DownloadRescued(id.clone()))) }
                { button("", "Try again", dispatch.on(Filing::StoreRescued(id.clone()))) }
                { button("", "Discard it", dispatch.on(Filing::DiscardRescued(id.clone()))) }
            </div>
        }
    };
    let banner = match &props.banner {
        Banner::Welcome => html! {
            <div class="row">
                <p>{ "This page is empty. Type a graph into the text, or:" }</p>
                { button("primary", "Add a process", dispatch.on(Drawing::AddLocation { is_cluster: false })) }
                { button("", "Open an example", dispatch.on(Prompting::Gallery)) }
                { button("", "Take the tour", dispatch.on(Guiding::StartTour)) }
            </div>
        },
        Banner::Introduction { words, is_note, next, has_challenge, bug_run } => html! {
            <div class="row">
                <p class={classes!("grow", is_note.then_some("narrated"))}>{ prose(words) }{ " " }{ aside(next) }</p>
                if let Some(run) = bug_run {
                    { button("", "Replay the bug", dispatch.on(Branching::LoadRun(run.clone()))) }
                }
                { has_challenge.then(|| button("", "Take the challenge", dispatch.on(Guiding::StartChallenge))) }
            </div>
        },
        Banner::Lesson(shown) => lesson(&dispatch, shown),
        Banner::Challenge(shown) => challenge(&dispatch, shown),
    };
    html! {
        <section class="guide" aria-label="Guide">
            <div role="alert">
                if let Some(trouble) = props.trouble {
                    <div class="row refusal">
                        <span class="grow">{ format!("{trouble}, so your work is not being saved.") }</span>
                        { button("primary", "Download it", dispatch.on(Filing::Download)) }
                    </div>
                }
                <div>{ for props.rescued.iter().map(rescued) }</div>
            </div>
            { banner }
        </section>
    }
}

fn lesson(dispatch: &Dispatch, &Lesson { index, count, title, words, is_done }: &Lesson) -> Html {
    let (class, next) = match is_done {
        true if index + 1 == count => ("primary next", "Finish"),
        true => ("primary next", "Next lesson"),
        false => ("next", "Skip lesson"),
    };
    html! {
        <div class="row lesson">
            <p class="grow" role="status">
                <strong>{ format!("{} of {count}: {title}. ", index + 1) }</strong>
                if is_done {
                    <span class="verdict good">{ "✓ Done" }</span>{ " " }
                }
                { prose(words) }
            </p>
            <div class="buttons">
                <span class={classes!((index == 0).then_some("absent"))}>
                    { button("quiet", "Back a lesson", dispatch.on(Guiding::OpenLesson(index.saturating_sub(1)))) }
                </span>
                { button("quiet", "Start again", dispatch.on(Guiding::OpenLesson(index))) }
                { button(class, next, dispatch.on(Guiding::OpenLesson(index + 1))) }
                { icon_button(Icon::CLOSE, "Leave the tour", dispatch.on(Guiding::LeaveTour)) }
            </div>
        </div>
    }
}

fn challenge(dispatch: &Dispatch, challenge: &Challenge) -> Html {
    let solution = match challenge.solution {
        Solution::Steps(steps) => format!("The shortest that the search found has {}.", plural(steps, "step")),
        Solution::Impossible => "This challenge cannot be solved: the search has tried every interleaving.".into(),
        Solution::NotWithinBounds => "The search found no way within the text's bounds.".into(),
        Solution::Unknown => String::new(),
    };
    let score = match (challenge.foul, challenge.best) {
        (Some(foul), _) => html! { <span class="warning">{ foul }</span> },
        (None, Some(best)) => {
            html! { <span class="verdict good">{ format!("✓ Solved in {}. {solution}", plural(best, "step")) }</span> }
        }
        (None, None) if challenge.solution == Solution::Impossible => {
            html! { <span class="warning">{ solution }</span> }
        }
        (None, None) => aside(&solution),
    };
    html! {
        <div class="row lesson">
            <p class="grow">
                <strong>{ "You are the network. " }</strong>{ prose(&challenge.goal) }
                { for challenge.hints.iter().map(|hint| html! { <span class="more">{ prose(hint) }</span> }) }
            </p>
            <span role="status">{ score }</span>
            <div class="buttons">
                <span class={classes!((!challenge.has_more_hints).then_some("absent"))}>
                    { button("", "Hint", dispatch.on(Guiding::Hints(challenge.hints.len() + 1))) }
                </span>
                { button("quiet", "Start again", dispatch.on(Guiding::StartChallenge)) }
                { icon_button(Icon::CLOSE, "Leave the challenge", dispatch.on(Guiding::LeaveChallenge)) }
            </div>
        </div>
    }
}
