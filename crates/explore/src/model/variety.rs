//! Which parts of the state have had the most values. That is where to bound a model that is too large.

use super::locals::Local;
use super::{Id, Locals, Space};
use crate::{Hasher, Table, Variety};
use lockstep_engine::Reading;
use std::hash::BuildHasher;

/// The account is given when time is up, so it reads only this many of the first entries.
const MOST_READ: usize = 2_000_000;
const MOST_NAMED: usize = 5;

impl Space {
    pub fn variety(&self) -> Vec<Variety> {
        let mut all = self.locals.variety();
        all.extend(self.variety_of_queues());
        all.retain(|variety| variety.values > 1);
        all.sort_by_key(|variety| std::cmp::Reverse(variety.values));
        all.truncate(MOST_NAMED);
        all
    }

    fn variety_of_queues(&self) -> impl Iterator<Item = Variety> {
        let graph = &self.locals.graph;
        let mut contents = vec![Table::default(); graph.hops.len()];
        let mut read = 0;
        for fragment in self.fragments.iter() {
            let channels = &graph.program_of(self.locals.local(fragment.local).member).channels;
            let letters: Vec<_> = fragment.mailbox.letters().collect();
            for queue in letters.chunk_by(|a, b| a.channel == b.channel) {
                contents[channels[queue[0].channel.index()].hop].insert(Hasher::default().hash_one(queue));
            }
            read += 1 + letters.len();
            if read > MOST_READ {
                break;
            }
        }
        let named = graph.hops.iter().zip(contents);
        // An empty queue is one more value.
        named.map(|(hop, seen)| Variety { what: format!("the queues of `{}`", hop.name), values: seen.len() + 1 })
    }
}

impl Locals {
    fn variety(&self) -> Vec<Variety> {
        let graph = &self.graph;
        let mut varieties = Vec::new();
        for (location, program) in graph.programs.iter().enumerate() {
            let cells: Vec<_> =
                (0..program.nodes.len()).filter(|at| graph.nodes[program.nodes[*at]].has_cell()).collect();
            let most = MOST_READ / graph.programs.len() / (1 + cells.len() + self.watched[location].len());
            let hosted = self.locals.iter().filter(|local| graph.members[local.member].location == location);
            let locals: Vec<_> = hosted.take(most).collect();
            let mut count = |what: String, part: &dyn Fn(&Local) -> i64| {
                let values = locals.iter().map(|local| part(local)).collect::<Table<_>>().len();
                varieties.push(Variety { what: format!("{what} at {}", graph.locations[location].name), values });
            };
            for at in cells {
                count(format!("the cell `{}`", graph.nodes[program.nodes[at]].label), &|local| {
                    local.cells[at].0.into()
                });
            }
            for (at, reading) in self.watched[location].iter().enumerate() {
                let Reading::Output(output) = *reading else { continue };
                let what = format!("the output `{}`", graph.outputs[output].name);
                count(what, &|local| self.views[local.view][at].0.into());
            }
            count("the clock".into(), &|local| local.clock);
        }
        varieties
    }
}
