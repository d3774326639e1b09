//! Places one lane's blocks in rows. It has no randomness and starts from text order, so a small edit moves little.

/// A block, or the place where a long edge crosses a row.
pub(crate) struct Spot {
    pub row: usize,
    pub width: f32,
    /// Of its middle.
    pub x: f32,
    above: Vec<usize>,
    below: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Layers {
    pub spots: Vec<Spot>,
}

const GAP: f32 = 14.0;

impl Layers {
    pub fn add(&mut self, row: usize, width: f32) -> usize {
        self.spots.push(Spot { row, width, x: 0.0, above: Vec::new(), below: Vec::new() });
        self.spots.len() - 1
    }

    /// Joins two spots, and gives the new ones in the rows between them.
    pub fn join(&mut self, top: usize, bottom: usize) -> Vec<usize> {
        let between: Vec<_> = (self.spots[top].row + 1..self.spots[bottom].row).map(|row| self.add(row, 2.0)).collect();
        for pair in [&[top], &between[..], &[bottom]].concat().windows(2) {
            self.spots[pair[0]].below.push(pair[1]);
            self.spots[pair[1]].above.push(pair[0]);
        }
        between
    }

    /// Gives each spot its `x`, counted from the left edge, and returns the width.
    pub fn arrange(&mut self) -> f32 {
        let mut rows = vec![Vec::new(); self.spots.iter().map(|spot| spot.row + 1).max().unwrap_or(0)];
        self.spots.iter().enumerate().for_each(|(index, spot)| rows[spot.row].push(index));
        rows.iter().for_each(|row| self.pack(row, &vec![0.0; row.len()]));
        for sweep in 0..7 {
            let (is_downward, count) = (sweep % 2 == 0, rows.len());
            for step in 0..count {
                let row = &mut rows[if is_downward { step } else { count - 1 - step }];
                let wish = |index: &usize| {
                    let spot = &self.spots[*index];
                    let near = if is_downward { &spot.above } else { &spot.below };
                    if near.is_empty() {
                        spot.x
                    } else {
                        near.iter().map(|other| self.spots[*other].x).sum::<f32>() / near.len() as f32
                    }
                };
                let mut wishes: Vec<_> = row.iter().map(|index| (wish(index) as i32, *index)).collect();
                wishes.sort_by_key(|wish| wish.0);
                row.iter_mut().zip(wishes).for_each(|(index, wish)| *index = wish.1);
                // A pull to the middle keeps separate chains from drifting apart.
                self.pack(
                    row,
                    &row.iter().map(|index| wish(index) * if sweep < 5 { 0.8 } else { 1.0 }).collect::<Vec<_>>(),
                );
            }
        }
        let left = self.spots.iter().map(|spot| spot.x - spot.width / 2.0).fold(f32::INFINITY, f32::min);
        self.spots.iter_mut().for_each(|spot| spot.x -= left);
        self.spots.iter().map(|spot| spot.x + spot.width / 2.0).fold(0.0, f32::max)
    }

    /// Puts a row's spots as near to their wishes as their widths allow: neighbours that collide move as one group.
    fn pack(&mut self, row: &[usize], wishes: &[f32]) {
        let (mut offsets, mut groups, mut edge) = (Vec::new(), Vec::<(f32, usize)>::new(), 0.0);
        for (index, wish) in row.iter().zip(wishes) {
            let offset = edge + self.spots[*index].width / 2.0;
            edge += self.spots[*index].width + GAP;
            offsets.push(offset);
            let (mut sum, mut count) = (wish - offset, 1);
            while let Some(before) = groups.pop_if(|before| before.0 / before.1 as f32 > sum / count as f32) {
                (sum, count) = (sum + before.0, count + before.1);
            }
            groups.push((sum, count));
        }
        let shifts = groups.into_iter().flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f32, count));
        row.iter().zip(offsets).zip(shifts).for_each(|((index, offset), shift)| self.spots[*index].x = offset + shift);
    }
}
