//! Histories like those that Jepsen records of a register: five clients read, write and compare-and-set.

use fastrand::Rng;
use std::fmt::Write;

const CLIENTS: usize = 5;
const CALLS: usize = 85;
/// One update in so many is never answered, and half of those have an effect.
const UPDATES_PER_TIME_OUT: u8 = 4;
const REGISTER: &str = "input x at c = []\noutput events = x\n\
    linearizable \"register\" = events, 0, |now, op| match op {\n\
        Read => (now, now),\n\
        Write(new) => (new, Done),\n\
        Cas(old, new) => if now == old { (new, Done) } else { (now, Refused) },\n\
    }";

#[derive(Clone, Copy, Debug)]
enum Op {
    Read,
    Write(u8),
    Cas(u8, u8),
}

impl Op {
    fn random(rng: &mut Rng) -> Self {
        match rng.u8(..3) {
            0 => Self::Read,
            1 => Self::Write(rng.u8(..5)),
            _ => Self::Cas(rng.u8(..5), rng.u8(..5)),
        }
    }

    fn apply(self, register: &mut u8) -> String {
        match self {
            Self::Read => register.to_string(),
            Self::Cas(old, _) if old != *register => "Refused".into(),
            Self::Write(new) | Self::Cas(_, new) => {
                *register = new;
                "Done".into()
            }
        }
    }
}

enum Client {
    Idle,
    Calling(Op),
    Answered(String),
}

/// A file whose run is linearizable.
pub fn of_a_register(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut clients = [const { Client::Idle }; CLIENTS];
    let mut register = 0;
    let mut calls = 0;
    let mut steps = String::new();
    while calls < CALLS {
        let index = rng.usize(..CLIENTS);
        clients[index] = match &clients[index] {
            Client::Idle => {
                let op = Op::random(&mut rng);
                calls += 1;
                let _ = writeln!(steps, "c[{index}] tick: feed x = Call({op:?})");
                Client::Calling(op)
            }
            Client::Calling(op @ (Op::Write(_) | Op::Cas(..))) if rng.u8(..UPDATES_PER_TIME_OUT) == 0 => {
                if rng.bool() {
                    op.apply(&mut register);
                }
                Client::Idle
            }
            Client::Calling(op) => Client::Answered(op.apply(&mut register)),
            Client::Answered(result) => {
                let _ = writeln!(steps, "c[{index}] tick: feed x = Return({result})");
                Client::Idle
            }
        };
    }
    format!("cluster c = {CLIENTS}\n{REGISTER}\nrun \"history\" {{\n{steps}}}")
}
