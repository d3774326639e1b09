//! A new text that knows which of its stretches came from the old one.

use lockstep_value::Span;

#[derive(Default)]
pub(super) struct Spliced {
    pub text: String,
    /// Stretches of the old text, each with where it starts now.
    kept: Vec<(Span, u32)>,
}

impl From<String> for Spliced {
    fn from(text: String) -> Self {
        Self { text, kept: Vec::new() }
    }
}

impl Spliced {
    pub fn keep(&mut self, old: &str, stretch: Span) {
        self.kept.push((stretch, self.text.len() as u32));
        self.text += &old[stretch.range()];
    }

    pub fn append(&mut self, more: &Self) {
        let shift = self.text.len() as u32;
        self.kept.extend(more.kept.iter().map(|(stretch, start)| (*stretch, start + shift)));
        self.text += &more.text;
    }

    /// Where the byte at an offset of the old text is now, if it is still there.
    pub fn place_of(&self, old: u32) -> Option<u32> {
        let (stretch, start) = self.kept.iter().find(|(stretch, _)| (stretch.start..stretch.end).contains(&old))?;
        Some(start + old - stretch.start)
    }
}
