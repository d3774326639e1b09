//! The members' cards: all of them, or the one that lies open on the stage.

use super::trees::Tree;
use super::{Controls, message_number, shown_members};
use crate::run::Record;
use crate::{Panes, Scene};
use lockstep_engine::{Name, Trace};
use lockstep_view::cards::{Card, Inbox, Named};
use lockstep_view::{Detail, Moment};

/// Of a card's cells and of its outputs, so many may be trees.
const MAX_TREES: usize = 12;
/// A value that prints in no more letters is one line.
const LINE: usize = 60;

pub struct Cards {
    pub cards: Vec<MemberCard>,
    /// The clusters of which only the first members are listed, with their sizes.
    pub folded: Vec<(Name, usize)>,
    pub controls: Controls,
}

pub struct MemberCard {
    pub member: usize,
    pub card: Card,
    /// The user has asked for all its rows.
    pub is_whole: bool,
    /// By their places on the card, for those that are large.
    pub cell_trees: Vec<Option<Tree>>,
    pub output_trees: Vec<Option<Tree>>,
    /// By channel, the trace's numbers for the waiting messages that are listed.
    pub messages: Vec<Vec<usize>>,
    /// How many it took in the last step from each channel, and how many it dropped. The card lists only a few.
    pub took_counts: Vec<usize>,
    pub dropped_count: usize,
}

impl Cards {
    pub(super) fn new(controls: &Controls, record: Record, panes: &Panes) -> Self {
        let scene = &controls.scene;
        let graph = scene.graph();
        let mut members = Vec::new();
        let mut folded = Vec::new();
        if panes.is_listed {
            for (index, location) in graph.locations.iter().enumerate() {
                let shown = shown_members(graph, index, panes);
                folded.extend((shown.len() < location.size).then(|| (location.name.clone(), location.size)));
                members.extend(shown);
            }
        } else {
            members.extend(graph.members.iter().position(|member| Some(&member.name) == panes.selected.as_ref()));
        }
        let cards =
            members.into_iter().map(|member| MemberCard::read(scene, record.moment, record.trace, panes, member));
        Self { cards: cards.collect(), folded, controls: controls.clone() }
    }
}

impl MemberCard {
    /// The key under which a card is unfolded.
    pub fn key(member: &Name) -> String {
        format!("card/{member}")
    }

    fn read(scene: &Scene, moment: &mut Moment, trace: &Trace, panes: &Panes, member: usize) -> Self {
        let graph = scene.graph();
        let card = moment.card(member, Detail::SCREEN);
        let output = |output: &usize| {
            let before = moment.before.as_mut().map(|before| before.history_at(*output, member));
            Tree::if_large(&moment.now.history_at(*output, member), before.as_ref(), LINE)
        };
        let output_trees = graph.program_of(member).outputs.iter().take(MAX_TREES).map(output).collect();
        let cell = |named: &Named| {
            let position = graph.position(named.node);
            let now = &moment.now.processes[member].cells[position];
            let before = moment.before.as_ref().map(|before| &before.processes[member].cells[position].state);
            Tree::if_large(&now.state, before, LINE).filter(|_| now.queues.iter().all(|queue| queue.is_empty()))
        };
        let mut left = MAX_TREES;
        let cell_trees = card.cells.iter().map(|named| (left > 0).then(|| cell(named))?.inspect(|_| left -= 1));
        let numbers = |(channel, queue): (usize, &Inbox)| {
            let number = |position| message_number(scene, trace, (member, channel), position);
            (0..queue.waiting.len()).map_while(number).collect()
        };

        let planned = scene.world().moves.iter().find(|planned| planned.member == member);
        let mut took_counts = vec![0; card.inbox.len()];
        for (channel, count) in planned.iter().flat_map(|planned| &planned.takes) {
            took_counts[*channel] += count;
        }
        Self {
            member,
            is_whole: panes.is_unfolded(&Self::key(&card.member)),
            cell_trees: cell_trees.collect(),
            output_trees,
            messages: card.inbox.iter().enumerate().map(numbers).collect(),
            took_counts,
            dropped_count: planned.map_or(0, |_| scene.world().processes[member].last.dropped.len()),
            card,
        }
    }
}
