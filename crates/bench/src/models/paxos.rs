use stateright::Expectation;
use stateright::actor::{Actor, ActorModel, Id, Network, Out, model_timeout};
use std::borrow::Cow;

const RIVALS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Message {
    Prepare(u32),
    Promise(u32, Option<(u32, u8)>),
    Accept(u32, u8),
    Accepted(u32, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Idle,
    Preparing,
    Accepting(u8),
    Done(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum State {
    /// `votes` has a bit for each acceptor.
    Proposer {
        ballot: u32,
        phase: Phase,
        votes: u16,
        best: Option<(u32, u8)>,
    },
    Acceptor {
        promised: u32,
        accepted: Option<(u32, u8)>,
    },
}

#[derive(Clone)]
pub struct Paxos {
    pub voters: usize,
}

impl Paxos {
    /// The next state and what to send, unless the message is ignored. A proposer sends to all acceptors.
    pub fn react(&self, me: usize, state: State, from: usize, message: Message) -> Option<(State, Option<Message>)> {
        use {Message::*, Phase::*, State::*};
        let is_quorum = |votes: u16| votes.count_ones() as usize > self.voters / 2;
        Some(match (state, message) {
            (Acceptor { promised, accepted }, Prepare(ballot)) if ballot >= promised => {
                (Acceptor { promised: ballot, accepted }, Some(Promise(ballot, accepted)))
            }
            (Acceptor { promised, .. }, Accept(ballot, value)) if ballot >= promised => {
                (Acceptor { promised: ballot, accepted: Some((ballot, value)) }, Some(Accepted(ballot, value)))
            }
            (Proposer { ballot, phase: Preparing, votes, best }, Promise(promised, accepted)) if promised == ballot => {
                let (votes, best) = (votes | 1 << from, best.max(accepted));
                let value = best.map_or(me as u8, |(_, value)| value);
                match is_quorum(votes) {
                    true => (
                        Proposer { ballot, phase: Accepting(value), votes: 0, best: None },
                        Some(Accept(ballot, value)),
                    ),
                    false => (Proposer { ballot, phase: Preparing, votes, best }, None),
                }
            }
            (Proposer { ballot, phase: Accepting(value), votes, best }, Accepted(..))
                if message == Accepted(ballot, value) =>
            {
                match votes | 1 << from {
                    votes if is_quorum(votes) => (Proposer { ballot, phase: Done(value), votes: 0, best }, None),
                    votes => (Proposer { ballot, phase: Accepting(value), votes, best }, None),
                }
            }
            _ => return None,
        })
    }

    fn broadcast(&self, message: Message, out: &mut Out<Self>) {
        (RIVALS..RIVALS + self.voters).for_each(|acceptor| out.send(acceptor.into(), message));
    }
}

impl Actor for Paxos {
    type Msg = Message;
    type State = State;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, id: Id, _: &Option<()>, out: &mut Out<Self>) -> State {
        if usize::from(id) >= RIVALS {
            return State::Acceptor { promised: 0, accepted: None };
        }
        out.set_timer((), model_timeout());
        State::Proposer { ballot: usize::from(id) as u32, phase: Phase::Idle, votes: 0, best: None }
    }

    fn on_timeout(&self, id: Id, state: &mut Cow<State>, (): &(), out: &mut Out<Self>) {
        let ballot = (usize::from(id) + RIVALS) as u32;
        *state = Cow::Owned(State::Proposer { ballot, phase: Phase::Preparing, votes: 0, best: None });
        self.broadcast(Message::Prepare(ballot), out);
    }

    fn on_msg(&self, id: Id, state: &mut Cow<State>, from: Id, message: Message, out: &mut Out<Self>) {
        let Some((next, reply)) = self.react(id.into(), **state, from.into(), message) else { return };
        *state = Cow::Owned(next);
        match (next, reply) {
            (State::Acceptor { .. }, Some(reply)) => out.send(from, reply),
            (State::Proposer { .. }, Some(request)) => self.broadcast(request, out),
            (_, None) => {}
        }
    }
}

pub fn model(voters: usize) -> ActorModel<Paxos> {
    fn decided(state: &State) -> Option<u8> {
        if let State::Proposer { phase: Phase::Done(value), .. } = state { Some(*value) } else { None }
    }
    ActorModel::new((), ())
        .actors(vec![Paxos { voters }; RIVALS + voters])
        .init_network(Network::new_ordered([]))
        .property(Expectation::Always, "agreement", |_, state| {
            let values = || state.actor_states.iter().filter_map(|state| decided(state));
            values().min() == values().max()
        })
        .property(Expectation::Sometimes, "a value is decided", |_, state| {
            state.actor_states.iter().any(|state| decided(state).is_some())
        })
}
