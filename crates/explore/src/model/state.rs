//! One state, for strategies that follow one run at a time.

use super::{Action, LocalId, Locals, Mailbox, Offer, ViewId};
use lockstep_engine::{Failure, World};
use std::sync::Arc;

/// Its ids are those of one [`Locals`], which every method is given. All lists go by member.
#[derive(Clone)]
pub struct State {
    pub locals: Vec<LocalId>,
    pub mailboxes: Vec<Mailbox>,
    pub views: Vec<ViewId>,
}

/// What came of an action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Transition {
    Changed,
    Unchanged,
    /// The state is then of no use.
    Failed(Arc<Failure>),
}

impl State {
    pub fn of(table: &mut Locals, world: &mut World) -> Self {
        let members = 0..world.processes.len();
        let (locals, mailboxes): (Vec<_>, _) = members.map(|member| table.capture(world, member)).unzip();
        Self { views: locals.iter().map(|local| table.local(*local).view).collect(), locals, mailboxes }
    }

    /// About what a copy of it costs, in looked-up steps.
    pub fn weight(&self) -> usize {
        self.mailboxes.iter().map(|mailbox| 1 + mailbox.len()).sum::<usize>() / 8
    }

    pub fn offers<'a>(&'a self, table: &'a Locals, member: usize) -> impl Iterator<Item = Offer> + 'a {
        table.offers(self.locals[member], &self.mailboxes[member])
    }

    pub fn has_mail(&self) -> bool {
        !self.mailboxes.iter().all(Mailbox::is_empty)
    }

    pub fn is_settled(&self, table: &mut Locals) -> bool {
        // Looking for mail first spares bare ticks.
        !self.has_mail() && self.locals.iter().zip(&self.mailboxes).all(|(local, mail)| table.is_at_rest(*local, mail))
    }

    /// Cuts an action down to what is enabled, and takes it.
    pub fn apply(&mut self, table: &mut Locals, action: &mut Action) -> Transition {
        let (member, before) = (action.member, self.locals[action.member]);
        action.clamp(self.offers(table, member));
        let taken = self.mailboxes[member].deliver(action);
        let effect = match table.step(before, action, taken) {
            Ok(effect) => effect,
            Err(failure) => return Transition::Failed(failure),
        };
        for &(receiver, letter) in &effect.sends {
            self.mailboxes[receiver].post(letter);
        }
        self.locals[member] = effect.local;
        self.views[member] = table.local(effect.local).view;
        if effect.is_none_from(before) && !action.takes_messages() {
            Transition::Unchanged
        } else {
            Transition::Changed
        }
    }

    /// Plays a run up to its first step that fails.
    pub fn failure_of(mut self, table: &mut Locals, run: Vec<Action>) -> Option<Failure> {
        run.into_iter().find_map(|mut action| match self.apply(table, &mut action) {
            Transition::Failed(failure) => Some(Failure::clone(&failure)),
            _ => None,
        })
    }
}
