//! A run on the stage, as an SVG that plays by itself. It has no script, so it also moves inside an `<img>`.

use super::{Convoy, Fact, Facts, Frame, LETTER, Look, Piece, Seating, condition, convoys, letters};
use lockstep_draw::{location_colour, svg_text};
use lockstep_engine::{Act, Claim, World};
use lockstep_lang::Document;
use lockstep_value::abridged;
use std::fmt::Write;

pub const FILM_NAME: &str = "animated-svg";
pub const FILM_DESCRIPTION: &str = "Run as an animated SVG";

const MAX_STEPS: usize = 200;
const MAX_BYTES: usize = 8 << 20;
const ROOM: (i32, i32) = (800, 348);
const HEAD: i32 = 36;
const FOOT: i32 = 34;
const SECONDS_A_STEP: f64 = 1.6;
/// The share of a step in which its tokens move.
const FLIGHT: f64 = 0.35;
/// The last state stays for so many more steps.
const REST: usize = 2;
const STYLE: &str = "text{font:12px system-ui,sans-serif;fill:#1c2230}.m{font:11.5px ui-monospace,Menlo,Consolas,monospace}\
    .f{fill:#565f73}.b{font-weight:700}.c{text-anchor:middle}.w{fill:#fff}.r{fill:#b42318}";

fn rect(frame: Frame, radius: i32, paint: &str) -> String {
    let Frame { x, y, width, height } = frame;
    format!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" {paint}/>"#)
}

fn text(class: &str, (x, y): (i32, i32), words: &str) -> String {
    format!(r#"<text class="{class}" x="{x}" y="{}">{}</text>"#, y + 4, svg_text(words, 120))
}

/// It starts at `x`, and moves that on.
fn piece(piece: &Piece, x: &mut i32, y: i32) -> String {
    let (length, radius, hue, class) = match piece.look {
        Look::Badge(hue) => (letters(&piece.text), 9, Some(hue), "m c b"),
        Look::Box(hue, length) => (length, 3, Some(hue), "m c"),
        Look::Plain => (letters(&piece.text), 3, None, "m c"),
        Look::Faint | Look::Empty => (letters(&piece.text), 3, None, "m c f"),
        Look::Failure => (letters(&piece.text), 3, None, "m c r"),
    };
    let frame = Frame { x: *x, y: y - 9, width: length * LETTER + if hue.is_some() { 10 } else { 4 }, height: 18 };
    let fill =
        hue.map_or(if piece.is_changed { "#fff1bd" } else { "none" }.into(), |hue| format!("hsl({hue},70%,84%)"));
    let stroke = if piece.is_changed && hue.is_some() { "#1c2230" } else { "none" };
    *x = frame.right() + 2;
    rect(frame, radius, &format!(r#"fill="{fill}" stroke="{stroke}""#)) + &text(class, frame.centre(), &piece.text)
}

/// One after the other, in as many lines as the room has.
fn facts(facts: &[Fact], room: Frame) -> String {
    let (mut drawn, mut x, mut y) = (String::new(), 0, 10);
    for fact in facts {
        let (name, mut width) = (Piece { text: fact.name.clone(), look: Look::Faint, is_changed: false }, 0);
        let row =
            |x: &mut i32, y| [&name].into_iter().chain(&fact.pieces).map(|own| piece(own, x, y)).collect::<String>();
        row(&mut width, y);
        // On a tile, lists line up across members if each starts a line.
        let is_list = room.height > 40 && fact.pieces.iter().any(|own| matches!(own.look, Look::Box(..) | Look::Empty));
        if x > 0 && (is_list || x + width > room.width) {
            (x, y) = (0, y + 21);
        }
        if y + 9 <= room.height {
            drawn += &row(&mut x, y);
        }
        x += 8;
    }
    let Frame { x, y, width, height } = room;
    format!(r#"<svg x="{x}" y="{y}" width="{width}" height="{height}">{drawn}</svg>"#)
}

/// One state, and the way to it.
struct Shot<'a> {
    seating: &'a Seating,
    world: &'a World,
    before: Option<&'a World>,
    /// Its start and its length, as shares of the whole film.
    time: (f64, f64),
    seconds: f64,
}

impl Shot<'_> {
    fn colour(&self, member: usize) -> &'static str {
        location_colour(self.world.graph.members[member].location)
    }

    fn tile(&self, member: usize, own: &[Fact], unseen: usize) -> String {
        let (tile, colour) = (self.seating.seats[member].tile, self.colour(member));
        let has_run = self.world.moves.iter().any(|planned| planned.member == member);
        let (fill, dashes) = if self.world.is_crashed(member) { ("#eef0f5", "4 3") } else { ("#fff", "none") };
        let width = if has_run { 2.5 } else { 0.8 };
        let paint = format!(r#"fill="{fill}" stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}""#);
        let name = &self.world.graph.members[member].name;
        let remark = condition(self.world, member).map(String::from).or((unseen > 0).then(|| format!("+{unseen}")));
        rect(tile, 8, &paint)
            + &text("b", (tile.x + 8, tile.y + 14), name)
            + &remark.map_or(String::new(), |remark| text("r c", (tile.right() - 34, tile.y + 14), &remark))
            + &facts(own, Frame { x: tile.x + 6, y: tile.y + 26, width: tile.width - 10, height: tile.height - 27 })
    }

    /// A token that is drawn at `frame` goes from one centre to another.
    fn token(&self, sender: usize, frame: Frame, label: &str, way: [(i32, i32); 2]) -> String {
        let (x, y) = frame.centre();
        let [from, to] = way.map(|point| format!("{} {}", point.0 - x, point.1 - y));
        let (start, length) = self.time;
        let flight = (from != to).then(|| format!(
            r#"<animateTransform attributeName="transform" type="translate" values="{from};{from};{to};{to}" keyTimes="0;{start:.5};{:.5};1" dur="{:.1}s" repeatCount="indefinite"/>"#,
            start + length * FLIGHT, self.seconds
        ));
        let pill = rect(frame, 12, &format!(r#"fill="{}""#, self.colour(sender)));
        format!("<g>{}{pill}{}</g>", flight.unwrap_or_default(), text("m c w", (x, y), label))
    }

    fn taken(&self, convoy: &Convoy) -> usize {
        let delivered = |world: &World| world.processes[convoy.receiver].inbox[convoy.channel].delivered;
        delivered(self.world) - self.before.map_or(0, delivered)
    }

    fn draw(&self, all: &Facts) -> String {
        let ((waiting, unseen), seats) = (convoys(self.world, self.seating), &self.seating.seats);
        let earlier = self.before.map_or(Vec::new(), |before| convoys(before, self.seating).0);
        let mut drawn = String::new();
        for Convoy { trail, sender, .. } in &waiting {
            let colour = self.colour(*sender);
            let _ = write!(drawn, r#"<path d="{trail}" fill="none" stroke="{colour}" stroke-dasharray="3 3"/>"#);
        }
        // Those that were taken slip under their receiver's tile.
        for convoy in &earlier {
            for token in convoy.tokens.iter().filter(|token| token.position < self.taken(convoy)) {
                let way = [token.frame.centre(), seats[convoy.receiver].tile.centre()];
                drawn += &self.token(convoy.sender, token.frame, &token.label, way);
            }
        }
        drawn.extend((0..seats.len()).map(|member| self.tile(member, &all.by_member[member], unseen[member])));
        for convoy in &waiting {
            let old = earlier.iter().find(|old| (old.receiver, old.channel) == (convoy.receiver, convoy.channel));
            for token in &convoy.tokens {
                let position = token.position + self.taken(convoy);
                let was = old.and_then(|old| old.tokens.iter().find(|old| old.position >= position));
                let from = match was {
                    _ if self.world.fault.is_some() => token.frame,
                    Some(was) => was.frame,
                    None => seats[convoy.sender].tile,
                };
                drawn += &self.token(convoy.sender, token.frame, &token.label, [from.centre(), token.frame.centre()]);
            }
        }
        drawn
    }
}

/// The run's first steps, up to one that cannot be taken. A viewer that cannot animate shows the last of them.
pub fn film<'a>(document: &Document, acts: impl Iterator<Item = &'a Act>) -> String {
    film_while(document, acts, &|| true)
}

/// The same, but it ends at the step at which it is told not to go on.
pub fn film_while<'a>(document: &Document, acts: impl Iterator<Item = &'a Act>, goes_on: &dyn Fn() -> bool) -> String {
    let acts: Vec<_> = acts.collect();
    let mut world = World::processes_only(&document.graph).expect("compiling has started this graph once");
    let mut trial = world.clone();
    let steps = acts.iter().take(MAX_STEPS).take_while(|act| goes_on() && trial.act(act).is_ok()).count();
    let seating = Seating::new(&document.graph, ROOM, true);
    let (width, height, shots) = (seating.width, seating.height, (steps + 1 + REST) as f64);
    let (title, seconds) = (document.title.as_deref().unwrap_or("Lockstep"), shots * SECONDS_A_STEP);
    let mut drawn = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"-8 -{HEAD} {0} {1}\" width=\"{0}\" height=\"{1}\">\n<title>{2}</title><style>{STYLE}</style>\n",
        width + 16,
        height + HEAD + FOOT,
        svg_text(title, 200)
    );
    drawn += &rect(Frame { x: -8, y: -HEAD, width: width + 16, height: height + HEAD + FOOT }, 10, r##"fill="#fff""##);
    drawn += &text("b", (4, -HEAD / 2), &abridged(&title, 26));
    for (location, group) in seating.groups.iter().enumerate() {
        drawn += &rect(*group, 10, &format!(r#"fill="{}" fill-opacity=".07""#, location_colour(location)));
    }
    let mut before = None;
    for step in 0..=steps {
        if let Some(act) = step.checked_sub(1).map(|index| acts[index]) {
            before = Some(world.clone());
            world.act(act).expect("it has been taken once");
        }
        let is_last = step == steps || drawn.len() > MAX_BYTES || !goes_on();
        let all = Facts::read(document, &mut world, before.as_mut());
        let caption = match step {
            0 => "The start".into(),
            _ => format!("Step {step} of {}: {}", acts.len(), acts[step - 1]),
        };
        let (start, end) = (step as f64 / shots, if is_last { 1.0 } else { (step + 1) as f64 / shots });
        let broken =
            broken(&mut world).map(|name| text("r b", (width - 10 - 7 * letters(&name), height + FOOT / 2), &name));
        let shot =
            Shot { seating: &seating, world: &world, before: before.as_ref(), time: (start, 1.0 / shots), seconds };
        let _ = writeln!(
            drawn,
            r#"<g visibility="{}"><animate attributeName="visibility" calcMode="discrete" values="hidden;visible;hidden" keyTimes="0;{start:.5};{end:.5}" dur="{seconds:.1}s" repeatCount="indefinite"/>{}{}{}{}</g>"#,
            if is_last { "visible" } else { "hidden" },
            facts(&all.overall, Frame { x: 200, y: -HEAD / 2 - 10, width: width - 200, height: 20 }),
            shot.draw(&all),
            text("m", (4, height + FOOT / 2), &abridged(&caption, if broken.is_some() { 66 } else { 110 })),
            broken.unwrap_or_default(),
        );
        if is_last {
            break;
        }
    }
    drawn + "</svg>\n"
}

/// The first property that this state breaks, with a cross.
fn broken(world: &mut World) -> Option<String> {
    let (graph, is_settled) = (world.graph.clone(), crate::activity(world) == crate::Activity::Settled);
    let is_due = |claim| claim == Claim::Always || (claim == Claim::Finally && is_settled);
    let mut due = graph.properties.iter().enumerate().filter(|(_, property)| is_due(property.claim));
    let (_, property) = due.find(|(index, property)| property.claim.is_decided_by(&world.judge(*index)))?;
    Some(format!("✗ {}", abridged(&property.name, 40)))
}
