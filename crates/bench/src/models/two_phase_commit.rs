use stateright::Expectation;
use stateright::actor::{Actor, ActorModel, Id, Network, Out, model_timeout};
use std::borrow::Cow;

const TRANSACTIONS: usize = 2;

/// Transactions count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Message {
    Prepare(usize),
    Vote(usize, bool),
    Decide(usize, bool),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum State {
    /// For each transaction, how many have voted, and whether all said yes.
    Coordinator {
        begun: usize,
        tallies: [(usize, bool); TRANSACTIONS],
    },
    Participant([Option<bool>; TRANSACTIONS]),
}

/// Actor 0 coordinates.
#[derive(Clone)]
pub struct Party {
    participants: usize,
}

impl Party {
    fn broadcast(&self, message: Message, out: &mut Out<Self>) {
        (1..=self.participants).for_each(|participant| out.send(participant.into(), message));
    }
}

impl Actor for Party {
    type Msg = Message;
    type State = State;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, out: &mut Out<Self>) -> State {
        if usize::from(id) > 0 {
            return State::Participant([None; TRANSACTIONS]);
        }
        out.set_timer((), model_timeout());
        State::Coordinator { begun: 0, tallies: [(0, true); TRANSACTIONS] }
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<State>, (): &(), out: &mut Out<Self>) {
        let State::Coordinator { begun, .. } = state.to_mut() else { return };
        self.broadcast(Message::Prepare(*begun), out);
        *begun += 1;
        if *begun < TRANSACTIONS {
            out.set_timer((), model_timeout());
        }
    }

    fn on_msg(&self, id: Id, state: &mut Cow<State>, from: Id, message: Message, out: &mut Out<Self>) {
        if let Message::Prepare(transaction) = message {
            return out.send(from, Message::Vote(transaction, usize::from(id) < self.participants || transaction == 0));
        }
        match (state.to_mut(), message) {
            (State::Coordinator { tallies, .. }, Message::Vote(transaction, yes)) => {
                let (count, all_yes) = &mut tallies[transaction];
                (*count, *all_yes) = (*count + 1, *all_yes && yes);
                if *count == self.participants {
                    self.broadcast(Message::Decide(transaction, *all_yes), out);
                }
            }
            (State::Participant(learnt), Message::Decide(transaction, commits)) => learnt[transaction] = Some(commits),
            _ => {}
        }
    }
}

pub fn model(participants: usize) -> ActorModel<Party> {
    ActorModel::new((), ())
        .actors(vec![Party { participants }; participants + 1])
        .init_network(Network::new_ordered([]))
        .property(Expectation::Always, "commits are unanimous", |_, state| {
            !state.actor_states.iter().any(|state| matches!(**state, State::Participant([_, Some(true)])))
        })
}
