//! Which tags take each other's place, as `Leader` and `Follower` do. Those are the ones to tell apart on a screen.

use super::table::{Head, Table};
use lockstep_value::Name;

/// Nobody could tell more colours apart, and it bounds the work.
const MAX_TAGS: usize = 100;

impl Table {
    /// Each tag is in one family. All that never meet another are the last one.
    pub(super) fn tag_families(&self) -> Vec<Vec<Name>> {
        // Each with the position of a tag that stands for its family.
        let mut tags: Vec<(Name, usize)> = Vec::new();
        for variants in self.all() {
            let mut joined = None;
            for variant in variants.iter().filter(|variant| !variant.head.is_option()) {
                let Head::Tag(name, _) = &variant.head else { continue };
                if tags.len() < MAX_TAGS && tags.iter().all(|(known, _)| known != name) {
                    tags.push((name.clone(), tags.len()));
                }
                let Some(&(_, own)) = tags.iter().find(|(known, _)| known == name) else { continue };
                let joined = *joined.get_or_insert(own);
                tags.iter_mut().filter(|(_, family)| *family == own).for_each(|(_, family)| *family = joined);
            }
        }

        let mut families = vec![Vec::new(); tags.len()];
        for (name, family) in tags {
            families[family].push(name);
        }
        let loners = families.iter().filter(|family| family.len() == 1).flatten().cloned().collect();
        families.retain(|family| family.len() > 1);
        families.push(loners);
        families
    }
}
