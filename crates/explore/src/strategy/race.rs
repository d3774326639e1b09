//! Runs the search of every state, and beside it a rival with other reductions if it has one. The first to end counts.

use super::Investigation;
use super::exhaustive::{Exhaustive, Progress};
use super::limits::discard;
use crate::{Findings, Termination};
use lockstep_engine::Act;

pub fn search_exhaustively(mut run: Investigation) -> Findings<Act> {
    let mut searches = Vec::new();
    let termination = race(&mut searches, &mut run).unwrap_or_else(|termination| termination);
    let findings = run.finish(termination);
    discard(searches, &findings);
    findings
}

/// It leaves the searches' tables behind, which are slow to free.
#[allow(clippy::vec_box, reason = "a search is moved out for each batch")]
fn race(searches: &mut Vec<Box<Exhaustive>>, run: &mut Investigation) -> Result<Termination, Termination> {
    let mut next = Exhaustive::new(run)?;
    loop {
        let (mut search, ending) = match next.step(run) {
            Progress::Going(search) => (search, None),
            Progress::Ended(Some(search), termination) => (search, Some(termination)),
            Progress::Ended(None, termination) => return Ok(termination),
        };
        // These limits are each search's own.
        let has_given_up = matches!(ending, Some(Termination::StateLimit | Termination::MoveLimit));
        if ending.is_none() || has_given_up {
            searches.extend(search.rival(run, has_given_up)?);
        }
        match ending {
            None => searches.push(search),
            Some(_) if has_given_up && !searches.is_empty() => {}
            Some(termination) => {
                search.sum_up(run, termination);
                searches.push(search);
                return Ok(termination);
            }
        }
        let behind = (0..searches.len()).min_by_key(|at| searches[*at].work());
        next = searches.swap_remove(behind.unwrap_or_default());
    }
}
