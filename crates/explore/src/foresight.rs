//! What each member might still do, found by letting it receive anything that anyone might ever send it, in any order.
//!
//! That covers all real runs and more. Where it stays small, it shows which messages a member will ignore for ever,
//! and which it can no longer send. Local states come [without histories](Locals::without_histories), or one message
//! received again and again would make endless new ones.

use crate::Table;
use crate::choice::Style;
use crate::locals::{Letter, Locals, Stimulus};
use fixedbitset::FixedBitSet;

/// Past either of these, the analysis gives up, and the search goes on without it.
const MAX_STEPS: usize = 12_000;
const MAX_OPERATIONS: usize = 1_000_000;

pub struct Foresight {
    locals: Table<u32>,
    /// Each receiver with a letter that it might get.
    letters: Table<(u32, Letter)>,
    /// By local state: the letters that would have an effect now or later, and those that it might still send.
    heeds: Vec<FixedBitSet>,
    sends: Vec<FixedBitSet>,
}

impl Foresight {
    pub fn new(table: &mut Locals, styles: &[Style], root: &[(u32, Vec<Letter>)]) -> Option<Self> {
        if styles.contains(&Style::Product) {
            return None;
        }
        let waiting =
            root.iter().zip(0..).flat_map(|((_, letters), member)| letters.iter().map(move |letter| (member, *letter)));
        let mut all = Self {
            locals: root.iter().map(|(local, _)| table.without_histories(*local)).collect(),
            letters: waiting.collect(),
            heeds: Vec::new(),
            sends: Vec::new(),
        };
        let (graph, mut arcs, mut letters_tried, mut work) = (table.graph.clone(), Vec::new(), Vec::<usize>::new(), 0);
        while letters_tried.len() < all.locals.len() || letters_tried.iter().any(|tried| *tried < all.letters.len()) {
            for from in 0..all.locals.len() {
                let (local, mut stimuli) = (all.locals[from], Vec::<(Option<usize>, Stimulus)>::new());
                let member = table.local(local).member;
                if from == letters_tried.len() {
                    letters_tried.push(0);
                    all.heeds.push(FixedBitSet::new());
                    all.sends.push(FixedBitSet::new());
                    stimuli.extend(
                        styles[member]
                            .stimuli(&graph, table.local(local), &[], MAX_STEPS)?
                            .into_iter()
                            .map(|stimulus| (None, stimulus)),
                    );
                }
                let fresh = std::mem::replace(&mut letters_tried[from], all.letters.len())..all.letters.len();
                work += 1 + fresh.len();
                stimuli.extend(
                    fresh
                        .filter(|index| all.letters[*index].0 as usize == member)
                        .map(|index| (Some(index), styles[member].taking(all.letters[index].1))),
                );
                for (letter, stimulus) in stimuli {
                    let effect = table.step(local, &stimulus);
                    if table.steps_computed() > MAX_STEPS || table.operations + work > MAX_OPERATIONS {
                        return None;
                    }
                    if effect.as_ref().is_none_or(|effect| effect.local != local || !effect.sends.is_empty()) {
                        all.heeds[from].extend(letter);
                    }
                    if let Some(effect) = effect {
                        all.sends[from].extend(effect.sends.iter().map(|sent| all.letters.insert_full(*sent).0));
                        arcs.push((from, all.locals.insert_full(table.without_histories(effect.local)).0));
                    }
                }
            }
        }
        for sets in [&mut all.heeds, &mut all.sends] {
            while arcs.iter().rev().fold(false, |has_grown, (from, to)| inherit(sets, *from, *to) | has_grown) {}
        }
        Some(all)
    }

    fn index(&self, local: u32) -> usize {
        self.locals.get_index_of(&local).expect("the analysis covers every real state")
    }

    /// Whether taking this letter would do nothing, now or ever.
    pub fn is_ignored(&self, local: u32, member: u32, letter: Letter) -> bool {
        self.letters
            .get_index_of(&(member, letter))
            .is_some_and(|letter| !self.heeds[self.index(local)].contains(letter))
    }

    /// The indices of the letters that a local state might heed, each with its channel.
    pub fn heeded(&self, local: u32) -> impl Iterator<Item = (usize, u32)> {
        self.heeds[self.index(local)].ones().map(|letter| (letter, self.letters[letter].1.0))
    }

    pub fn still_sendable(&self, local: u32) -> impl Iterator<Item = usize> {
        self.sends[self.index(local)].ones()
    }
}

fn inherit(sets: &mut [FixedBitSet], from: usize, to: usize) -> bool {
    let grows = !sets[to].is_subset(&sets[from]);
    if grows {
        let later = sets[to].clone();
        sets[from].union_with(&later);
    }
    grows
}
