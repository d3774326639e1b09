use stateright::Expectation;
use stateright::actor::{Actor, ActorModel, Id, Network, Out, model_timeout};
use std::borrow::Cow;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    has_started: bool,
    is_elected: bool,
}

#[derive(Clone)]
pub struct Node {
    rank: usize,
    next: Id,
}

impl Node {
    /// A node wakes by itself, or on its first message.
    fn wake(&self, state: &mut Cow<State>, out: &mut Out<Self>) {
        if !state.has_started {
            state.to_mut().has_started = true;
            out.cancel_timer(());
            out.send(self.next, self.rank);
        }
    }
}

impl Actor for Node {
    type Msg = usize;
    type State = State;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, out: &mut Out<Self>) -> State {
        out.set_timer((), model_timeout());
        State::default()
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<State>, (): &(), out: &mut Out<Self>) {
        self.wake(state, out);
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, _: Id, rank: usize, out: &mut Out<Self>) {
        self.wake(state, out);
        if rank > self.rank {
            out.send(self.next, rank);
        } else if rank == self.rank {
            state.to_mut().is_elected = true;
        }
    }
}

pub fn model(size: usize) -> ActorModel<Node> {
    ActorModel::new((), ())
        .actors((0..size).map(|index| Node { rank: (index * 7 + 3) % 11, next: ((index + 1) % size).into() }))
        .init_network(Network::new_ordered([]))
        .property(Expectation::Always, "at most one leader", |_, state| {
            state.actor_states.iter().filter(|node| node.is_elected).count() <= 1
        })
}
