//! Which of a tile's facts its room holds. What does not fit is counted, and of a list the newest items stay.

use super::{Fact, LETTER, Look, Piece, letters};
use lockstep_value::abridged;

/// The height of a line of facts.
pub const LINE: i32 = 18;
pub(super) const BETWEEN_FACTS: i32 = 10;
pub(super) const BETWEEN_PIECES: i32 = 2;
/// A name is in a narrower type than the values.
const NAME_LETTER: i32 = 6;
/// Some systems' fonts take so much more for each.
const WIDE_NAME_EXCESS: i32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fitted {
    /// A fact that goes on in a second line has no name there.
    pub lines: Vec<Vec<Fact>>,
    /// How many facts are missing, or have lost their end.
    pub hidden: usize,
}

impl Piece {
    pub(super) fn width(&self) -> i32 {
        match self.look {
            Look::Badge(_) => letters(&self.text) * LETTER + 14,
            Look::Box(_, length) => length * LETTER + 10,
            Look::Earlier(_) => letters(&self.text) * NAME_LETTER + 6,
            Look::Plain | Look::Faint | Look::Empty | Look::Failure => letters(&self.text) * LETTER + 4,
        }
    }

    fn is_box(&self) -> bool {
        matches!(self.look, Look::Box(..))
    }

    fn cut_to(&mut self, width: i32) {
        let excess = (self.width() - width + LETTER - 1) / LETTER;
        if excess <= 0 {
            return;
        }
        let length = match &mut self.look {
            Look::Box(_, length) => {
                *length = (*length - excess).max(2);
                *length
            }
            _ => (letters(&self.text) - excess).max(2),
        };
        if letters(&self.text) > length {
            self.text = abridged(&self.text, length as usize - 1);
        }
    }
}

impl Fact {
    pub(super) fn name_width(&self) -> i32 {
        if self.name.is_empty() { 0 } else { letters(&self.name) * NAME_LETTER + 3 }
    }

    pub(super) fn width(&self) -> i32 {
        self.name_width() + self.pieces.iter().map(|piece| piece.width() + BETWEEN_PIECES).sum::<i32>()
    }

    fn is_list(&self) -> bool {
        self.pieces.iter().any(|piece| piece.is_box() || piece.look == Look::Empty)
    }

    /// Of its first list that has several. It tells whether there was one.
    fn drop_oldest_item(&mut self) -> bool {
        let Some(oldest) = self.pieces.windows(2).position(|pair| pair.iter().all(Piece::is_box)) else { return false };
        match oldest.checked_sub(1).map(|before| self.pieces[before].look) {
            Some(Look::Earlier(count)) => {
                self.pieces[oldest - 1] = Piece::earlier(count + 1);
                self.pieces.remove(oldest);
            }
            _ => self.pieces[oldest] = Piece::earlier(1),
        }
        true
    }

    /// In as few lines of a width as it can.
    fn folded(&self, width: i32) -> Vec<Self> {
        let mut whole = self.clone();
        while whole.width() > width && whole.drop_oldest_item() {}
        let mut line = Self { pieces: Vec::new(), ..self.clone() };
        let mut lines = Vec::new();
        for mut piece in whole.pieces {
            let is_too_wide = line.width() + piece.width() + BETWEEN_PIECES > width;
            if is_too_wide && !line.pieces.is_empty() {
                lines.push(line);
                line = Self { name: String::new(), pieces: Vec::new(), value: None };
            }
            piece.cut_to(width - line.width() - BETWEEN_PIECES);
            line.pieces.push(piece);
        }
        lines.push(line);
        lines
    }
}

impl Fitted {
    /// Lists line up across members if each starts a line, so they do unless that hides something. On the same terms,
    /// names get the room that a wide font needs.
    pub fn new(facts: &[Fact], width: i32, height: i32) -> Self {
        let most_lines = (height / LINE).max(1) as usize;
        let roomy = Self::pack(facts, width, most_lines, true);
        if roomy.hidden == 0 { roomy } else { Self::pack(facts, width, most_lines, false) }
    }

    /// Each fact follows the last, where there is room for that.
    pub fn tight(facts: &[Fact], width: i32, most_lines: usize) -> Self {
        Self::pack(facts, width, most_lines, false)
    }

    fn pack(facts: &[Fact], width: i32, most_lines: usize, is_roomy: bool) -> Self {
        let mut fitted = Self::default();
        let mut room = 0;
        for (index, fact) in facts.iter().enumerate() {
            for part in fact.folded(width) {
                let spare = if is_roomy { letters(&part.name) * WIDE_NAME_EXCESS } else { 0 };
                let starts_line = part.width() + spare > room || (is_roomy && part.is_list());
                if starts_line || fitted.lines.is_empty() {
                    if fitted.lines.len() == most_lines {
                        fitted.hidden = facts.len() - index;
                        return fitted;
                    }
                    fitted.lines.push(Vec::new());
                    room = width;
                }
                room -= part.width() + spare + BETWEEN_FACTS;
                fitted.lines.last_mut().expect("a line has been started").push(part);
            }
        }
        fitted
    }
}
