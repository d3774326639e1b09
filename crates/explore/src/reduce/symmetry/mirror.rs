//! What one swap makes of each local state, message and view, learned by playing every step again with the two swapped.

use super::Difference::{self, AtTheStart, InChoosing, InOutput, InSending, InState};
use super::group::Swap;
use crate::model::{
    Action, Check, Letter, LocalId, Locals, MAX_ACTIONS, Mailbox, MemberStep, State, StepKey, Taken, ViewId,
};
use crate::tuning::{Tuning, plant};
use crate::{Map, Table, Termination};
use std::hash::Hash;

pub struct Mirror {
    pub swap: Swap,
    tuning: Tuning,
    /// The steps, without their picks, whose image has the same ways to decide.
    decided_alike: Table<(LocalId, MemberStep, Taken)>,
    locals: Map<LocalId, LocalId>,
    /// By receiver.
    letters: Map<(usize, Letter), Letter>,
    /// By member.
    views: Map<(usize, ViewId), ViewId>,
}

/// A thing must have one image, however it comes about.
fn pair<K: Hash + Eq, V: Copy + Eq>(
    images: &mut Map<K, V>,
    original: K,
    image: V,
    otherwise: Difference,
) -> Result<(), Difference> {
    (*images.entry(original).or_insert(image) == image).then_some(()).ok_or(otherwise)
}

impl Mirror {
    pub fn new(swap: Swap, locals: &Locals, root: &State, tuning: Tuning) -> Result<Self, Difference> {
        let mut mirror = Self {
            swap,
            tuning,
            decided_alike: Table::default(),
            locals: Map::default(),
            letters: Map::default(),
            views: Map::default(),
        };
        for (member, local) in root.locals.iter().enumerate() {
            mirror.pair_locals(locals, *local, root.locals[swap.member(member)]).map_err(|_| AtTheStart)?;
        }
        let mail = root
            .mailboxes
            .iter()
            .enumerate()
            .flat_map(|(member, original)| original.letters().map(move |letter| (member, letter)));
        let mail: Vec<_> = mail.collect();
        mirror.pair_letters(locals, &mail, &mail).map_err(|_| AtTheStart)?;
        Ok(mirror)
    }

    pub fn bytes(&self) -> usize {
        self.locals.allocation_size() + self.letters.allocation_size() + self.views.allocation_size()
    }

    fn pair_locals(&mut self, locals: &Locals, original: LocalId, image: LocalId) -> Result<(), Difference> {
        let one = locals.local(original);
        let other = locals.local(image);
        one.has_the_offers_of(other).then_some(()).ok_or(AtTheStart)?;
        let mut paired = pair(&mut self.locals, original, image, InState);
        paired = paired.and(pair(&mut self.views, (one.member, one.view), other.view, InOutput));
        plant!(self.tuning, AlikeForEver, paired = Ok(()));
        paired
    }

    /// Both go by receiver and channel. The n-th letter of a queue goes with the n-th of that queue's image.
    fn pair_letters(
        &mut self,
        locals: &Locals,
        original: &[(usize, Letter)],
        images: &[(usize, Letter)],
    ) -> Result<(), Difference> {
        let swap = self.swap;
        let place = |(receiver, letter): &(usize, Letter)| {
            (swap.member(*receiver), swap.channel(&locals.graph, *receiver, letter.channel))
        };
        let mut original = original.to_vec();
        original.sort_by_key(place);
        original
            .iter()
            .map(place)
            .eq(images.iter().map(|(receiver, letter)| (*receiver, letter.channel)))
            .then_some(())
            .ok_or(InSending)?;
        original
            .into_iter()
            .zip(images)
            .try_for_each(|(original, image)| pair(&mut self.letters, original, image.1, InSending))
    }

    /// Of what a checked step has made.
    pub fn local(&self, local: LocalId) -> LocalId {
        self.locals[&local]
    }

    pub fn letter(&self, receiver: usize, letter: Letter) -> Letter {
        self.letters[&(receiver, letter)]
    }

    pub fn view(&self, member: usize, view: ViewId) -> ViewId {
        self.views[&(member, view)]
    }

    /// The steps that made its local state and its messages must have been checked.
    pub fn check(
        &mut self,
        locals: &mut Locals,
        key: &StepKey,
        check: &mut Check,
    ) -> Result<Result<(), Difference>, Termination> {
        let image = self.image_of(locals, key);
        if !self.decide_alike(locals, [key, &image], check)? {
            return Ok(Err(InChoosing));
        }
        Ok(match (locals.step(key.clone()), locals.step(image)) {
            (Ok(real), Ok(image)) if real.events == image.events => self
                .pair_letters(locals, &real.sends, &image.sends)
                .and_then(|()| self.pair_locals(locals, real.local, image.local)),
            (Err(_), Err(_)) => Ok(()),
            _ => Err(InState),
        })
    }

    fn image_of(&self, locals: &Locals, (local, action, taken): &StepKey) -> StepKey {
        let letters = action.as_step().into_iter().flat_map(|step| step.letters(taken));
        let mailbox: Mailbox = letters.map(|letter| self.letter(action.member(), letter)).collect();
        let taken = mailbox.letters().map(|letter| letter.message).collect();
        (self.local(*local), self.swap.action(&locals.graph, action), taken)
    }

    fn decide_alike(
        &mut self,
        locals: &mut Locals,
        keys: [&StepKey; 2],
        check: &mut Check,
    ) -> Result<bool, Termination> {
        let [(local, Action::Step(step), taken), (twin, Action::Step(image), twins_taken)] = keys else {
            return Ok(true);
        };
        if !locals.graph.has_choices_at(step.member) || locals.local(*local).is_crashed {
            return Ok(true);
        }
        let undecided = step.picking(Box::default());
        if !self.decided_alike.insert((*local, undecided.clone(), taken.clone())) {
            return Ok(true);
        }
        let ways = locals.ways_to_decide(*local, &undecided, taken, MAX_ACTIONS, check)?;
        let twins_ways =
            locals.ways_to_decide(*twin, &image.picking(Box::default()), twins_taken, MAX_ACTIONS, check)?;
        Ok(ways.is_some() && ways == twins_ways)
    }
}
