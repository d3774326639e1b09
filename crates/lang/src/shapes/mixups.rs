//! A name is sought where only one like it can be. Either may be the slip, so the one that is written less is blamed.

use super::slips::Evidence;
use super::table::Head;
use crate::Diagnostic;
use crate::diagnostic::closest;
use crate::token::{Token, is_tag, lex};
use foldhash::HashMap;
use lockstep_value::{Name, Span};
use std::collections::BTreeMap;

/// Two tags, or two fields.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mixup {
    pub sought: Name,
    pub found: Name,
}

/// A warning at a place where nothing fits.
#[derive(Clone)]
pub struct Complaint {
    pub warning: Diagnostic,
    pub mixup: Option<Mixup>,
}

impl From<Diagnostic> for Complaint {
    fn from(warning: Diagnostic) -> Self {
        Self { warning, mixup: None }
    }
}

impl Complaint {
    /// Suggests the known name that is closest to the one that is sought, if any is close.
    pub fn suggesting<'a>(warning: Diagnostic, sought: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let found = closest(sought, known);
        let mixup = found.map(|found| Mixup { sought: sought.into(), found: found.into() });
        Self { warning: warning.suggest(sought, found), mixup }
    }
}

fn word_counts(text: &str) -> HashMap<&str, usize> {
    let mut counts = HashMap::default();
    for word in lex(text, 0).filter(|lexeme| lexeme.token == Token::Word) {
        *counts.entry(word.text).or_default() += 1;
    }
    counts
}

impl Evidence {
    /// Turns the complaints that stem from one slip into a warning at that slip. It also gives the misspelt names.
    pub fn trace_to_slips(&self, complaints: Vec<Complaint>, text: &str) -> (Vec<Diagnostic>, Vec<Name>) {
        let has_mixup = complaints.iter().any(|complaint| complaint.mixup.is_some());
        let counts = if has_mixup { word_counts(text) } else { HashMap::default() };
        let mut warnings = Vec::new();
        let mut seekers = BTreeMap::<Mixup, Vec<Span>>::new();
        for Complaint { warning, mixup } in complaints {
            match mixup.filter(|mixup| self.is_misspelt_where_made(mixup, &counts)) {
                Some(mixup) => seekers.entry(mixup).or_default().push(warning.span),
                None => warnings.push(warning),
            }
        }
        for (Mixup { sought, found }, places) in &seekers {
            for span in &self.spellings[found] {
                let message = format!("nothing looks for `{found}`, though it goes where `{sought}` is looked for");
                let mut warning = Diagnostic::warning(*span, message).help(format!("did you mean `{sought}`?"));
                for place in places.iter().take(3) {
                    warning = warning.also(*place, format!("so this never meets `{sought}`"));
                }
                warnings.push(warning);
            }
        }
        (warnings, seekers.into_keys().map(|mixup| mixup.found).collect())
    }

    fn is_misspelt_where_made(&self, Mixup { sought, found }: &Mixup, counts: &HashMap<&str, usize>) -> bool {
        let count = |name: &Name| counts.get(&**name).copied().unwrap_or_default();
        let is_sought_too = match is_tag(found) {
            true => self.matched.iter().any(|head| matches!(head, Head::Tag(name, _) if name == found)),
            false => self.read_fields.contains(found),
        };
        (1..count(sought)).contains(&count(found))
            && (count(found) == 1 || !is_sought_too)
            && self.spellings.contains_key(found)
    }
}
