//! The stretch of a run that a pane has room for.

use std::ops::Range;

/// Which steps are drawn. It moves by most of its width at once, so that most steps only add to the picture.
#[derive(Default)]
pub struct Window {
    first: usize,
    /// The step that it last moved to show, and the room that it then had.
    followed: Option<(usize, usize)>,
    /// How long the run was when last seen.
    count: usize,
}

impl Window {
    pub(super) fn scroll(&mut self, by: isize) {
        self.first = self.first.saturating_add_signed(by);
    }

    /// `at` is one of `count` places, from 0. There is room for at least one.
    pub fn follow(&mut self, at: usize, count: usize, room: usize) -> Range<usize> {
        let lead = room / 3;
        self.first = if count <= room { 0 } else { self.first.min(count - 1 - lead) };
        let followed = self.followed.replace((at, room));
        if followed.is_none_or(|(_, earlier_room)| earlier_room != room) {
            self.first = self.first.min(count.saturating_sub(room));
        }
        let is_new = followed != Some((at, room));
        let is_growing = count == self.count + 1;
        self.count = count;
        if is_new && at == self.first + room {
            // Only steps that are still to be made need room left for them.
            self.first = if is_growing { at - lead } else { (at - lead).min(count - room) };
        } else if is_new && !(self.first..self.first + room).contains(&at) {
            self.first = at.saturating_sub(room / 2).min(count - room);
        }
        self.first..count.min(self.first + room)
    }
}
