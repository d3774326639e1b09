//! The stage: a tile for each member, and a token for each waiting message. The page and the film both draw from this.
//!
//! It is public only for the front ends, and is no part of this crate's promises.

mod captions;
mod facts;
mod figures;
mod film;
mod fitting;
mod seating;
mod tokens;

pub use facts::{Fact, Facts};
pub use figures::{Look, Piece};
pub use film::{FILM_DESCRIPTION, FILM_NAME, film, film_while};
pub use fitting::{Fitted, LINE};
pub use seating::{Frame, Seat, Seating};
pub use tokens::{Convoy, Token, convoys};

/// The width of a letter of the stage's monospaced type, in pixels.
pub const LETTER: i32 = 7;

fn letters(text: &str) -> i32 {
    text.chars().count() as i32
}

/// What a member is, or has just been through, if that is out of the ordinary.
pub fn condition(world: &lockstep_engine::World, member: usize) -> Option<&'static str> {
    let restart = (member, lockstep_engine::FaultKind::Restart);
    let has_restarted = world.fault.is_some_and(|fault| (fault.member, fault.kind) == restart);
    world.is_crashed(member).then_some("crashed").or(has_restarted.then_some("restarted"))
}
