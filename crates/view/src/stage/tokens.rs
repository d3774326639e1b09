//! Where the waiting messages go: those of one queue in a row, with the first nearest to its receiver.

use super::seating::{Frame, ROW, Seating, part};
use super::{LETTER, letters};
use lockstep_draw::message_label;
use lockstep_engine::{Value, World};
use lockstep_value::abridged;
use std::collections::VecDeque;

const HEIGHT: i32 = 24;
const GAP: i32 = 2;
const PADDING: i32 = 10;
const MOST_LETTERS: i32 = 48;
/// A token is cut to this, and no shorter, to make room for the next.
const FEW_LETTERS: i32 = 10;
/// Each queue that is drawn has at least this width.
const NARROWEST: i32 = 26;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub frame: Frame,
    pub label: String,
    /// That of the last message which it stands for.
    pub position: usize,
    /// It stands for all that have no room.
    pub is_count: bool,
}

/// The messages of one queue.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Convoy {
    pub receiver: usize,
    pub channel: usize,
    pub sender: usize,
    pub tokens: Vec<Token>,
    /// As path data, from its sender to its last token.
    pub trail: String,
}

fn width(letters: i32) -> i32 {
    (letters * LETTER + PADDING).max(HEIGHT)
}

/// The tag that a message goes by, with its arguments.
fn tagged<'a>(value: &'a Value, name: &str) -> Option<&'a Value> {
    match value {
        Value::Tag(tag) if *tag.name == *name => Some(value),
        Value::Tuple(parts) => parts.iter().find_map(|part| tagged(part, name)),
        _ => None,
    }
}

/// The most that so many letters can say of a message. What tells it from the others of its queue counts for more
/// than `from`, its sender, whom its trail shows too.
fn label(from: &str, hop: &str, value: &Value, room: i32) -> String {
    let short = message_label(hop, value);
    let print = |value: &Value| value.brief(MOST_LETTERS as usize);
    let (whole, core, least) = match tagged(value, &short) {
        Some(tag) => (print(value), print(tag), letters(&short) + 4),
        None if *value == Value::Unit => (short.clone(), short.clone(), 0),
        None => (short.clone(), print(value), FEW_LETTERS - 2),
    };
    let choices = [format!("{from}{whole}"), format!("{from}{core}"), core.clone()];
    if let Some(fitting) = choices.into_iter().find(|choice| letters(choice) <= room) {
        return fitting;
    }
    let cut = |text: &str| abridged(&text, (room - 1).max(0) as usize);
    let signed = format!("{from}{short}");
    if room >= least + FEW_LETTERS {
        cut(&format!("{from}{core}"))
    } else if room >= least {
        cut(&core)
    } else {
        [signed, short.clone()].into_iter().find(|choice| letters(choice) <= room).unwrap_or_else(|| cut(&short))
    }
}

/// Of two messages that were cut before they differ, the later one skips to where they do.
fn tell_apart(tokens: &mut [Token], pending: &VecDeque<Value>) {
    const HEAD: usize = 3;
    for later in (1..tokens.len()).rev() {
        let label = &tokens[later].label;
        let room = (letters(label) as usize).saturating_sub(HEAD + 1);
        if *label != tokens[later - 1].label || room < HEAD {
            continue;
        }
        let [one, other] = [later - 1, later].map(|at| pending[tokens[at].position].brief(2_000));
        if one == other {
            continue;
        }
        let alike = one.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
        let rest = other.chars().skip(alike.saturating_sub(2)).take(room);
        tokens[later].label = label.chars().take(HEAD).chain(['…']).chain(rest).collect();
    }
}

/// From the right end of a strip to its left.
fn line_up(strip: Frame, count: usize, label: impl Fn(usize, i32) -> String) -> Vec<Token> {
    let (mut tokens, mut right) = (Vec::new(), strip.right());
    let frame =
        |right: i32, width: i32| Frame { x: right - width, y: strip.centre().1 - HEIGHT / 2, width, height: HEIGHT };
    let share = (strip.width / count.min(1000) as i32 - GAP - PADDING) / LETTER;
    for position in 0..count {
        let left = count - position;
        let for_a_count = if left > 1 { width(letters(&format!("+{}", left - 1))) + GAP } else { 0 };
        let room = (right - strip.x - for_a_count - PADDING) / LETTER;
        let text = label(position, FEW_LETTERS);
        if room < letters(&text).min(4) {
            let spare = (right - strip.x - PADDING) / LETTER - letters(&format!("×{left}"));
            let start = text.chars().take(if spare > 2 { spare as usize } else { 0 });
            let label =
                if position == 0 { format!("{}×{left}", String::from_iter(start)) } else { format!("+{left}") };
            let frame = frame(right, width(letters(&label)).min(right - strip.x));
            tokens.push(Token { frame, label, position: count - 1, is_count: true });
            break;
        }
        let label = label(position, share.clamp(FEW_LETTERS, MOST_LETTERS).min(room));
        let length = letters(&label);
        tokens.push(Token { frame: frame(right, width(length)), label, position, is_count: false });
        right -= width(length) + GAP;
    }
    tokens
}

fn trail(from: Frame, to: Frame) -> String {
    let (x2, y2) = (to.x, to.centre().1);
    // It leaves by the side that faces its tokens.
    let (x1, outwards) = if from.right() <= x2 { (from.right(), 1) } else { (from.x, -1) };
    let (y1, reach) = (from.centre().1, ((x2 - x1).abs() / 2).clamp(16, 70));
    format!("M{x1} {y1}C{} {y1} {} {y2} {x2} {y2}", x1 + outwards * reach, x2 - reach)
}

/// With, by member, how many messages wait in the queues that have no room at all.
pub fn convoys(world: &World, seating: &Seating) -> (Vec<Convoy>, Vec<usize>) {
    let (graph, mut all, mut unseen) = (&world.graph, Vec::new(), Vec::new());
    for (receiver, seat) in seating.seats.iter().enumerate() {
        let (inbox, rows) = (&world.processes[receiver].inbox, (seat.approach.height / ROW).max(1) as usize);
        // Where each queue can have a row of its own, it keeps it while it is empty.
        let mut channels: Vec<_> =
            (0..inbox.len()).filter(|channel| inbox.len() <= rows || !inbox[*channel].pending.is_empty()).collect();
        let left_out = channels.split_off(channels.len().min(rows * (seat.approach.width / NARROWEST) as usize));
        unseen.push(left_out.into_iter().map(|channel| inbox[channel].pending.len()).sum());
        let rows = rows.min(channels.len()).max(1);
        let columns = channels.len().div_ceil(rows);
        for (place, channel) in channels.into_iter().enumerate().filter(|(_, at)| !inbox[*at].pending.is_empty()) {
            let row = part(seat.approach, false, place % rows..place % rows + 1, rows);
            let strip = part(row, true, place / rows..place / rows + 1, columns);
            let (pending, sender) = (&inbox[channel].pending, graph.sender_on(receiver, channel));
            let hop = &graph.hops[graph.program_of(receiver).channels[channel].hop].name;
            let strip = Frame { x: strip.x + GAP, width: strip.width - GAP, ..strip };
            let who = &graph.members[sender];
            let from = if graph.locations[who.location].size > 1 { format!("{}›", who.index) } else { String::new() };
            let mut tokens =
                line_up(strip, pending.len(), |position, room| label(&from, hop, &pending[position], room));
            tell_apart(&mut tokens, pending);
            let trail = trail(seating.seats[sender].tile, tokens[tokens.len() - 1].frame);
            all.push(Convoy { receiver, channel, sender, tokens, trail });
        }
    }
    (all, unseen)
}
