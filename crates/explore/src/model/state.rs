//! One state, for strategies that follow one run at a time.

use super::ids::LedgerId;
use super::{Action, AllowedFault, Check, LocalId, Locals, Mailbox, MemberStep, Offer, Taken, ViewId};
use crate::Termination;
use lockstep_engine::{Failure, Value, World};
use std::sync::Arc;

/// Its ids are those of one [`Locals`], which every method is given. All lists go by member.
#[derive(Clone)]
pub struct State {
    pub locals: Vec<LocalId>,
    pub mailboxes: Vec<Mailbox>,
    /// And last the ledger's.
    pub views: Vec<ViewId>,
    pub(super) ledger: LedgerId,
}

/// What came of an action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Transition {
    Changed,
    Unchanged,
    /// It is a fault that is not allowed here, or it breaks this bound. The state is then of no use.
    Refused(Option<usize>),
    /// The state is then of no use.
    Failed(Arc<Failure>),
}

impl State {
    pub fn of(table: &mut Locals, world: &mut World) -> Self {
        let members = 0..world.processes.len();
        let (locals, mailboxes): (Vec<_>, Vec<_>) = members.map(|member| table.capture(world, member)).unzip();
        let mut views: Vec<_> =
            locals.iter().zip(&mailboxes).map(|(local, mail)| table.view_with_mail(*local, mail)).collect();
        let ledger = table.capture_ledger(world);
        views.push(table.ledger_view(ledger));
        Self { views, locals, mailboxes, ledger }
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

    pub fn is_settled(&self, table: &mut Locals, check: &mut Check) -> Result<bool, Termination> {
        // Looking for mail first spares bare ticks.
        Ok(!self.has_mail() && self.busy_member(table, check)?.is_none())
    }

    /// The first that is not at rest.
    pub fn busy_member(&self, table: &mut Locals, check: &mut Check) -> Result<Option<usize>, Termination> {
        for (member, (local, mailbox)) in self.locals.iter().zip(&self.mailboxes).enumerate() {
            if !table.is_at_rest(*local, mailbox, check)? {
                return Ok(Some(member));
            }
        }
        Ok(None)
    }

    /// Every fault that is allowed now, unless a bound cuts it.
    pub fn faults(&self, table: &mut Locals) -> Vec<AllowedFault> {
        let members = self.locals.iter().zip(&self.mailboxes);
        let mut all: Vec<_> = members.flat_map(|(local, mailbox)| table.faults(*local, mailbox)).collect();
        all.retain(|fault| {
            let entry = table.ledgers.entry(&table.graph, &Action::Fault(*fault), &[]);
            table.enter(self.ledger, entry).is_some()
        });
        all
    }

    /// Gives an enabled step the picks that `take` makes among each dilemma's options.
    pub fn decide(&self, table: &mut Locals, step: &mut MemberStep, take: &mut dyn FnMut(usize, &[Value]) -> usize) {
        let taken = self.mailboxes[step.member].peek(step);
        table.decide(self.locals[step.member], step, &taken, take);
    }

    /// Cuts an action down to what is enabled, and gives what it takes, unless nothing of it is.
    fn fit(&self, table: &mut Locals, action: &mut Action) -> Option<Taken> {
        let member = action.member();
        let local = self.locals[member];
        match action {
            Action::Fault(fault) => table.faults(local, &self.mailboxes[member]).contains(fault).then(Taken::new),
            Action::Step(_) if table.local(local).is_crashed => None,
            Action::Step(step) => {
                step.clamp(self.offers(table, member));
                let taken = self.mailboxes[member].peek(step);
                if table.graph.has_choices_at(member) {
                    table.fit_picks(local, step, &taken);
                }
                Some(taken)
            }
        }
    }

    /// Cuts an action down to what is enabled, and takes it.
    pub fn apply(&mut self, table: &mut Locals, action: &mut Action) -> Transition {
        let member = action.member();
        let before = self.locals[member];
        let Some(taken) = self.fit(table, action) else { return Transition::Refused(None) };
        self.mailboxes[member].apply(action);
        let effect = table.step((before, action.clone(), taken));
        let entry = table.ledgers.entry(&table.graph, action, effect.as_ref().map_or(&[], |effect| &effect.events));
        let Some(ledger) = table.enter(self.ledger, entry) else { return Transition::Refused(None) };
        let effect = match effect {
            Ok(effect) => effect,
            Err(failure) => return Transition::Failed(failure),
        };
        (self.locals[member], self.ledger) = (effect.local, ledger);
        for &(receiver, letter) in effect.sends.iter().filter(|sent| !table.local(self.locals[sent.0]).is_crashed) {
            self.mailboxes[receiver].post(letter);
        }
        let mut touched = effect.sends.chunk_by(|a, b| a.0 == b.0).map(|sends| sends[0].0).chain([member]);
        touched.clone().for_each(|at| self.views[at] = table.view_with_mail(self.locals[at], &self.mailboxes[at]));
        self.views[self.locals.len()] = table.ledger_view(ledger);

        let overfull = table
            .queue_bound
            .filter(|(_, most)| touched.any(|at| self.mailboxes[at].queues().any(|queue| queue.1 > *most)));
        if let Some(bound) = overfull.map(|(bound, _)| bound).or_else(|| table.broken_bound(&self.views)) {
            Transition::Refused(Some(bound))
        } else if effect.is_none_from(before) && action.as_step().is_some_and(|step| !step.takes_messages()) {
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
