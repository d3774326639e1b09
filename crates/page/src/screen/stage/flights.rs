//! How the tokens get from where they were a step ago to where they are.

use super::{Approach, Message, Stage};
use lockstep_view::stage::Seating;

type Point = (i32, i32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Course {
    Comes,
    /// Along its queue.
    Shifts,
    Goes,
}

pub struct Flight {
    pub message: Message,
    pub course: Course,
    /// The middle of where it comes from, or of where it goes. The other end is the token's own place.
    pub far_end: Point,
    /// The location on whose colour it lies.
    pub ground: usize,
}

/// There are none after a jump, or if the tiles have moved.
pub(super) fn flights(earlier: &Stage, now: &Stage) -> Vec<Flight> {
    let Some(seating) = now.seating.as_ref().filter(|_| now.seating == earlier.seating) else { return Vec::new() };
    if now.at.abs_diff(earlier.at) != 1 {
        return Vec::new();
    }
    let is_forward = now.at > earlier.at;
    let step = Step { seating, is_forward, is_fault: if is_forward { now.is_fault } else { earlier.is_fault } };
    let mut all = Vec::new();
    for ((old, new), tile) in earlier.approaches.iter().zip(&now.approaches).zip(&now.tiles) {
        if old != new {
            step.add_flights(old, new, tile.location, &mut all);
        }
    }
    all
}

struct Step<'a> {
    seating: &'a Seating,
    is_forward: bool,
    is_fault: bool,
}

impl Step<'_> {
    fn add_flights(&self, old: &Approach, new: &Approach, ground: usize, all: &mut Vec<Flight>) {
        let mut add = |message: &Message, course: Course, far_end: Point| {
            all.push(Flight { message: message.clone(), course, far_end, ground })
        };
        for message in numbered(old).filter(|message| place_in(new, message).is_none()) {
            add(message, Course::Goes, self.beyond(message, Course::Goes));
        }
        for message in numbered(new) {
            match place_in(old, message) {
                None => add(message, Course::Comes, self.beyond(message, Course::Comes)),
                Some(was) if was != message.token.frame.centre() => add(message, Course::Shifts, was),
                Some(_) => {}
            }
        }
    }

    /// A fault makes and ends a token where it stands.
    fn beyond(&self, message: &Message, course: Course) -> Point {
        if self.is_fault {
            return message.token.frame.centre();
        }
        let is_at_sender = self.is_forward == (course == Course::Comes);
        let member = if is_at_sender { message.sender } else { message.receiver };
        self.seating.seats[member].tile.centre()
    }
}

/// A count stands for no one message, and so does not fly.
fn numbered(approach: &Approach) -> impl Iterator<Item = &Message> {
    approach.messages.iter().filter(|message| message.number.is_some())
}

fn place_in(approach: &Approach, message: &Message) -> Option<Point> {
    let same = approach.messages.iter().find(|other| other.number == message.number)?;
    Some(same.token.frame.centre())
}
