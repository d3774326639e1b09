//! Which tags take each other's place, as `Leader` and `Follower` do. Those are the ones to tell apart on a screen.

use super::table::{Head, Table};
use lockstep_value::Name;
use std::collections::{BTreeMap, BTreeSet};

impl Table {
    /// Each tag is in one family. All that never meet another are the last one.
    pub(super) fn tag_families(&self) -> Vec<Vec<Name>> {
        let mut neighbours = BTreeMap::<&Name, BTreeSet<&Name>>::new();
        for variants in self.all() {
            let mut tags = variants.iter().filter_map(|variant| match &variant.head {
                Head::Tag(name, _) if !variant.head.is_option() => Some(name),
                _ => None,
            });
            let Some(first) = tags.next() else { continue };
            neighbours.entry(first).or_default();
            for other in tags {
                neighbours.entry(first).or_default().insert(other);
                neighbours.entry(other).or_default().insert(first);
            }
        }

        let mut families = Vec::new();
        let mut loners = Vec::new();
        while let Some(&first) = neighbours.keys().next() {
            let mut family = BTreeSet::new();
            let mut waiting = vec![first];
            while let Some(tag) = waiting.pop() {
                family.insert(tag.clone());
                waiting.extend(neighbours.remove(tag).unwrap_or_default());
            }
            if family.len() == 1 {
                loners.extend(family);
            } else {
                families.push(Vec::from_iter(family));
            }
        }
        families.push(loners);
        families
    }
}
