//! The Branches tab: their list, and two of them side by side.

use super::Tab;
use crate::app::App;
use crate::errand::Errand;
use crate::widgets::{Icon, button, choice, field, hint, icon_button, row, table, tag, text, toggle};
use lockstep_lang::edit::appended;
use lockstep_lang::write_run;
use lockstep_value::{abridged, plural};
use lockstep_view::Branch;
use lockstep_view::jobs::{Job, Request, Response};
use lockstep_view::saved::SavedBranch;
use yew::prelude::*;

const STEPS_SHOWN: usize = 8;

#[derive(Default)]
pub struct State {
    pair: Option<[usize; 2]>,
    asked: Option<Request>,
    errand: Option<Errand>,
    /// For either branch, each output's history at its end.
    ends: Vec<Vec<String>>,
}

impl App {
    pub fn compare(&mut self, pair: [usize; 2]) {
        self.panes.branches.pair = Some(pair);
        self.show_tab(Tab::Branches);
    }

    /// The two that the user chose, or else the current one and its neighbour.
    fn compared_pair(&self) -> Option<[usize; 2]> {
        let (count, current) = (self.session.branches.len(), self.session.current);
        let chosen = self.panes.branches.pair.filter(|pair| pair.iter().all(|index| *index < count));
        (count > 1).then(|| chosen.unwrap_or([current.max(1) - 1, current.max(1)]))
    }

    pub(super) fn refresh_comparison(&mut self) {
        let Some(pair) = self.compared_pair() else { return };
        let request = Request::new(
            &self.session,
            0,
            Job::Ends(pair.map(|index| SavedBranch::of(&self.session.branches[index])).into()),
        );
        let state = &mut self.panes.branches;
        if state.asked.as_ref() != Some(&request) {
            state.ends.clear();
            state.errand = Some(Errand::start(&self.post, state.asked.insert(request), |app, reply| {
                app.panes.branches.errand = None;
                match reply {
                    Response::Ended(ends) => app.panes.branches.ends = ends,
                    Response::Failed(why) => app.warn(format!("The outputs cannot be compared: {why}.")),
                    _ => {}
                }
            }));
        }
    }

    fn save_as_run(&mut self, index: usize) {
        let Branch { name, steps, settings } = &self.session.branches[index];
        let name = self.document().free_run_name(name);
        self.rewrite(&appended(&self.session.text, &write_run(&name, settings, steps)));
        self.tell(format!("Saved as the run “{name}”, at the end of the text."));
        self.work().branches[index].name = name;
    }
}

pub fn view(app: &App) -> Html {
    let line = |(index, branch): (usize, &Branch)| {
        let is_current = index == app.session.current;
        let settings: Vec<_> =
            branch.settings.iter().map(|(name, value)| format!(", {name} = {}", value.brief(20))).collect();
        let deleted = format!("“{}” is deleted.", branch.name);
        let parts = [
            toggle(
                if is_current { "Current" } else { "Switch" },
                is_current,
                app.on(move |app| app.work().switch_to(index, usize::MAX)),
            ),
            field(
                "Name",
                "bare",
                &branch.name,
                app.with(move |app, name| {
                    app.work()
                        .branches
                        .iter_mut()
                        .skip(index)
                        .take(1)
                        .for_each(|branch| branch.name = String::clone(&name))
                }),
            ),
            text("span", "aside grow", &(plural(branch.steps.len(), "step") + &settings.concat())),
            button("", "Save as a run", app.on(move |app| app.save_as_run(index))),
            icon_button(
                Icon::TRASH,
                "Delete branch",
                app.on(move |app| {
                    app.rearrange(&deleted, &|session| {
                        session.delete_branch(index);
                        Ok(())
                    })
                }),
            ),
        ];
        html! { <div class="row branch" role="group" aria-label={format!("Branch {}", branch.name)}>{ for parts }</div> }
    };
    tag(
        "div",
        "panel",
        [tag("div", "columns", [tag("div", "", app.session.branches.iter().enumerate().map(line)), comparison(app)])],
    )
}

fn comparison(app: &App) -> Html {
    let Some(pair) = app.compared_pair() else {
        return hint(
            "Go back and take another step to start a branch. Nothing is lost, and two branches can be compared here.",
        );
    };
    let names: Vec<_> = app.session.branches.iter().map(|branch| abridged(&branch.name, 40)).collect();
    let choosers = [(0, "Compare"), (1, "with")].map(|(side, label)| {
        choice(
            label,
            "",
            names.clone(),
            pair[side],
            app.with(move |app, index| {
                let mut pair = pair;
                pair[side] = index;
                app.compare(pair);
            }),
        )
    });
    let line = |name: &str, [one, other]: &[String; 2], is_marked: bool| {
        let sides = [one, other].map(|side| tag("td", "", [text("code", "", side)]));
        tag("tr", if is_marked { "mismatch" } else { "" }, [text("th", "", name)].into_iter().chain(sides))
    };
    let (both, ends) = (pair.map(|index| &app.session.branches[index]), &app.panes.branches.ends);
    let shared = both[0].shared_steps(both[1]);
    let histories = ends.first().into_iter().flatten().zip(ends.last().into_iter().flatten());
    let outputs = app.graph().outputs.iter().zip(histories).take(100).map(|(output, (one, other))| {
        line(
            &format!("{} {}", output.name, if one == other { "(same)" } else { "(differs)" }),
            &[one, other].map(|history| abridged(history, 240)),
            one != other,
        )
    });
    let longest = both[0].steps.len().max(both[1].steps.len());
    let steps = (shared..longest).take(STEPS_SHOWN).map(|index| {
        line(
            &format!("step {}", index + 1),
            &both.map(|branch| branch.steps.get(index).map_or(String::new(), |step| abridged(step, 120))),
            false,
        )
    });
    let parting = if shared == longest {
        "They have the same steps.".into()
    } else {
        format!("They part at step {}.", shared + 1)
    };
    tag(
        "div",
        "comparison",
        [
            row(choosers.into_iter().chain([text("span", "", &parting)])),
            table(&["At the end", &names[pair[0]], &names[pair[1]]], outputs.chain(steps).collect()),
        ],
    )
}
