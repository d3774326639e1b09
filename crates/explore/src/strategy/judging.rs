//! Puts the questions to stored states, and to their images.

use super::Investigation;
use super::expand::{Appearance, appearance};
use crate::model::ViewId;
use crate::reduce::{Finish, ReducedModel};
use crate::store::{StateId, Store};
use crate::{Table, Termination};

/// One image of a stored state, which looks like none before it.
struct Image {
    state: StateId,
    number: usize,
    views: Vec<ViewId>,
    is_settled: bool,
}

pub fn judge(
    states: &[StateId],
    store: &Store,
    model: &mut ReducedModel,
    judged: &mut Table<Appearance>,
    run: &mut Investigation,
) -> Result<(), Termination> {
    let mut unjudged = Vec::new();
    let mut failing = None;
    for &state in states {
        let row = store.row(state);
        let views = model.space.views(&row);
        let is_settled = model.space.is_settled(&row);
        if !judged.contains(&appearance(&views, is_settled)) {
            let images = model.images(&views);
            let new = images.into_iter().enumerate().filter(|(_, views)| judged.insert(appearance(views, is_settled)));
            unjudged.extend(new.map(|(number, views)| Image { state, number, views, is_settled }));
        }
        if model.space.failing_action(&row).is_some() {
            failing = Some(state);
            break;
        }
    }
    let mut rest = &unjudged[..];
    while !rest.is_empty() && !run.inquiry.is_all_decided() {
        let seen: Vec<_> = rest.iter().take(1024).map(|image| (&image.views[..], image.is_settled)).collect();
        let are_dull = run.inquiry.screen(&run.workers, model, &seen);
        for (image, _) in rest.iter().zip(&are_dull).filter(|(_, is_dull)| !**is_dull) {
            let goals = run.goals_met(&model.space.locals, &image.views, image.is_settled);
            for goal in goals.met {
                let finish = if goal.needs_settling(&run.search.graph) { Finish::Settled } else { Finish::There };
                let actions = model.retrace(&store.rows(&store.path_to(image.state)), image.number, finish);
                run.report(goal, actions, &mut model.space.locals, &model.root)?;
            }
            goals.stop?;
        }
        run.limits.check_now(&mut run.inquiry.findings)?;
        rest = &rest[are_dull.len()..];
    }
    let Some(state) = failing else { return Ok(()) };
    let actions = model.retrace(&store.rows(&store.path_to(state)), 0, Finish::Failing);
    Err(run.report_failure(actions, &mut model.space.locals, &model.root))
}
