//! Drops from a state the messages that their receiver will ignore for ever.
//!
//! **It leaves out** the states that differ only in such messages.
//!
//! **It applies** where there is [`Foresight`], which tries no fault and only one way to decide a choice.
//! **It is off** with faults, bounds, probes and liveness: a dead message
//! still fills a queue, is seen by `waiting`, can be the last one that a crashed sender loses, and may be heeded after a
//! restart.
//!
//! **It is sound** because taking such a message changes no cell and no history, sends nothing and does not fail,
//! in any state that its receiver can still reach. So it can be taken whenever it is in the way, and a run that is
//! shown does take it then. A state that has only dead messages leads to the settled state that has none.

use super::foresight::Foresight;
use super::path::{Aim, Path};
use super::{Feature, Kind, Objection, Reducer, Setup};
use crate::Termination;
use crate::model::{
    Action, EventSource, Filter, FragmentId, Granularity, Letter, LocalId, Locals, Mailbox, Space, State,
};
use std::sync::Arc;

pub struct DeadMessages;

impl Reducer for DeadMessages {
    fn kind(&self) -> Kind {
        Kind::DeadMessages
    }

    fn knows(&self, feature: Feature) -> bool {
        use Feature::*;
        matches!(feature, RunsGoRound)
    }

    fn set_up(&mut self, setup: &mut Setup) -> Result<Option<Objection>, Termination> {
        let Setup { situation, rules, tables, check } = setup;
        if rules.granularities.contains(&Granularity::Product) {
            return Ok(Some(Objection::StepsTakeBatches));
        }
        if tables.foresight.is_none() {
            let foresight =
                Foresight::new(&mut tables.locals, &rules.granularities, &tables.root, &situation.tuning, check)?;
            tables.foresight = foresight.map(Arc::new);
        }
        let Some(foresight) = tables.foresight.clone() else {
            // A failed analysis leaves states that no run reaches, which would mislead the account of what varies.
            tables.clear();
            return Ok(Some(Objection::TooManyLocalStates));
        };
        rules.filters.push(foresight);
        Ok(None)
    }

    /// Dead messages are taken where they are in the way, and by a member that is to come to rest.
    fn make_real(&self, space: &mut Space, root: &State, path: &mut Path) {
        let mut state = root.clone();
        for leg in &mut path.legs {
            let member = space.columns.owner(space.fragment(leg.start).column as usize);
            let granularity = space.granularities[member];
            let planned = std::mem::take(&mut leg.actions);
            let mut take = |state: &mut State, space: &mut Space, mut action: Action| {
                state.apply(&mut space.locals, &mut action);
                leg.actions.push((leg.start, action));
            };
            for (fragment, action) in planned {
                let wanted = first_letter(space, fragment, &action);
                while let Some(dead) = wanted.and_then(|wanted| state.mailboxes[member].head(wanted.channel))
                    && Some(dead) != wanted
                {
                    take(&mut state, space, granularity.taking(member, dead.channel).into());
                }
                take(&mut state, space, action);
            }
            if matches!(leg.aim, Aim::Rest) {
                for dead in state.mailboxes[member].clone().letters() {
                    take(&mut state, space, granularity.taking(member, dead.channel).into());
                }
            }
        }
    }
}

fn first_letter(space: &Space, fragment: FragmentId, action: &Action) -> Option<Letter> {
    let (EventSource::Queue(channel), _) = action.as_step()?.uses().next()? else { return None };
    space.fragment(fragment).mailbox.head(channel)
}

impl Filter for Foresight {
    fn keep_messages(&self, locals: &mut Locals, local: LocalId, mailbox: &mut Mailbox) {
        if !mailbox.is_empty() {
            let member = locals.local(local).member;
            let outlook = self.outlook(locals, local);
            mailbox.retain(|letter| self.may_heed(outlook, member, letter));
        }
    }
}
