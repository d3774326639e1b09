//! The breadth-first search. Each batch of states is expanded and then stored, both by all threads at once.

use crate::choice::Choice;
use crate::columns::{Columns, MAX_COLUMNS};
use crate::expand::{Expander, Harvest, Keep};
use crate::findings::{Findings, Goal, Watcher};
use crate::space::Space;
use crate::store::{MAX_STATES, NO_PARENT, SHARDS, SUCCESSOR_HEAD, Shard, hash, read_row, state_id};
use crate::walk::{Scouts, Walker};
use crate::{Ending, Options, Report, Table};
use lockstep_engine::{Claim, Graph, StepError};
use std::sync::{Arc, Mutex};

/// The fewest and the most words of state that each shard adds to a batch. That is the same for any number of threads,
/// and so is the result.
const BATCH_WORDS: (usize, usize) = (512, 6144);
/// A smaller batch is not worth starting threads for.
const WORTH_THREADS: usize = 2048;
/// Up to here a search is cheap to begin again with more columns. It also goes without scouts, to find shorter runs.
const SMALL_SPACE: usize = 30_000;

/// Judges every property, or lists an output's outcomes. `progress` is called about 20 times a second, and stops the
/// search by returning `false`. It fails only if the steps of `options.start` cannot be taken.
pub fn search(
    graph: &Arc<Graph>,
    options: &Options,
    progress: &mut dyn FnMut(&Report) -> bool,
) -> Result<Report, StepError> {
    let mut findings = Findings::new(graph, options, progress)?;
    let mut search = Search::new(&mut findings, vec![options.columns; graph.locations.len()]);
    let ending = search.run(&mut findings);
    search.count(&mut findings.report);
    let is_finished = matches!(ending, Ending::Complete | Ending::AllDecided | Ending::StepFailed);
    findings.report.variety = if is_finished { Vec::new() } else { search.space.variety() };
    Ok(findings.finish(ending))
}

struct Search<'a> {
    space: Space,
    shards: Vec<Shard>,
    judged: Table<Box<[u32]>>,
    /// One for each shard, and one for the states that had to wait for the tables.
    harvests: Vec<Harvest>,
    reduction: Option<Keep>,
    options: &'a Options,
    /// By location, the number of columns wanted.
    spread: Vec<usize>,
    width: usize,
}

fn in_parallel<T: Send>(threads: usize, jobs: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
    if threads <= 1 {
        return jobs.for_each(work);
    }
    let jobs = Mutex::new(jobs);
    let worker = || std::iter::from_fn(|| jobs.lock().ok()?.next()).for_each(&work);
    std::thread::scope(|scope| {
        (1..threads.min(SHARDS)).for_each(|_| drop(scope.spawn(worker)));
        worker();
    });
}

impl<'a> Search<'a> {
    fn new(findings: &mut Findings<'a>, spread: Vec<usize>) -> Self {
        let (graph, options) = (&findings.start.graph, findings.options);
        let (space, root) = Space::new(&mut findings.start.clone(), &findings.watched, options, &spread);
        let mut shards: Vec<_> = (0..SHARDS).map(|_| Shard::new(root.len())).collect();
        let (shard, hash) = hash(&root);
        shards[shard].insert(&[&[hash, NO_PARENT], &root[..]].concat());
        let claims =
            || graph.properties.iter().map(|property| property.claim).filter(|_| options.outcomes_of.is_none());
        let keep = Keep {
            views: !claims().all(Claim::is_about_settled_states),
            settled_states: claims().count() == 0 || claims().any(Claim::is_about_settled_states),
        };
        (findings.report.transitions, findings.report.settled) = (0, 0);
        Self {
            space,
            shards,
            judged: Table::default(),
            harvests: (0..=SHARDS).map(|_| Harvest::default()).collect(),
            reduction: (options.reduce && (2..=MAX_COLUMNS).contains(&root.len())).then_some(keep),
            options,
            spread,
            width: root.len() + SUCCESSOR_HEAD,
        }
    }

    /// Twice the columns for the crowded locations, if they can have more.
    fn wider_spread(&self) -> Option<Vec<usize>> {
        let mut spread = self.spread.clone();
        self.space.crowded_locations().into_iter().for_each(|location| spread[location] *= 2);
        let wider = Columns::new(&self.space.locals.graph, &self.space.styles, &spread);
        (wider.len() > self.space.columns.len()).then_some(spread)
    }

    fn run(&mut self, findings: &mut Findings<'a>) -> Ending {
        let (mut scouts, mut reviewed_slots) = (None, 0);
        loop {
            // Looking over the slots each time they double adds only a constant factor.
            if self.space.slot_count() > 2 * reviewed_slots && !self.is_exhausted() {
                reviewed_slots = self.space.slot_count();
                if self.states() > SMALL_SPACE {
                    // For a caller that stops the search by force, and has only its progress.
                    findings.report.variety = self.space.variety();
                } else if let Some(spread) = self.wider_spread() {
                    (*self, reviewed_slots) = (Self::new(findings, spread), 0);
                }
            }
            if self.shards.iter().all(|shard| shard.expanded == shard.level_end) {
                self.shards.iter_mut().for_each(|shard| shard.level_end = shard.len());
            }
            if self.is_exhausted() {
                return Ending::Complete;
            }
            let before = findings.report.transitions;
            let mut result = self.batch(findings);
            self.count(&mut findings.report);
            if result.is_ok()
                && self.options.reduce
                && self.options.outcomes_of.is_none()
                && findings.report.states > SMALL_SPACE
            {
                // A deep bug lies behind millions of states in this order, but a random run may walk right into it.
                let steps = (findings.report.transitions - before) / 8;
                result = scouts.get_or_insert_with(|| Scouts::new(findings, 0)).roam(findings, steps);
            }
            match result.and_then(|()| findings.check(self.bytes())) {
                Err(Ending::AllDecided) if self.is_exhausted() => return Ending::Complete,
                Err(ending) => return ending,
                Ok(()) => {}
            }
        }
    }

    fn is_exhausted(&self) -> bool {
        self.shards.iter().all(|shard| shard.expanded == shard.len())
    }

    fn states(&self) -> usize {
        self.shards.iter().map(Shard::len).sum()
    }

    fn bytes(&self) -> usize {
        let buffers =
            self.harvests.iter().flat_map(|harvest| &harvest.successors).map(|records| records.capacity() * 4);
        self.shards.iter().map(Shard::bytes).chain(buffers).sum::<usize>()
            + self.space.bytes()
            + self.judged.len() * (self.width * 4 + 64)
    }

    fn count(&self, report: &mut Report) {
        (report.states, report.local_steps) = (self.states(), self.space.locals.steps_computed());
    }

    fn row(&self, id: u32) -> Vec<u32> {
        let mut row = Vec::new();
        read_row(&self.shards, id, &mut row);
        row
    }

    fn batch(&mut self, findings: &mut Findings) -> Result<(), Ending> {
        // Batches grow with the space and shrink with the fan-out, which keeps the buffers a small part of the memory.
        let words = (self.states() / 256).clamp(BATCH_WORDS.0, BATCH_WORDS.1);
        let fan_out =
            findings.report.transitions / self.shards.iter().map(|shard| shard.expanded).sum::<usize>().max(1);
        let size = (words / self.width / (1 + fan_out / 16)).max(1);
        let ranges: Vec<_> =
            self.shards.iter().map(|shard| shard.expanded..shard.level_end.min(shard.expanded + size)).collect();
        let threads = if ranges.iter().map(ExactSizeIterator::len).sum::<usize>() < WORTH_THREADS {
            1
        } else {
            self.options.threads
        };
        let stored = self.bytes() - self.space.bytes();
        let Self { space, shards, judged, harvests, reduction, width, .. } = self;
        let expander = Expander { space, shards, judged, reduction: *reduction };
        in_parallel(threads, harvests.iter_mut().zip(&ranges).enumerate(), |(shard, (harvest, range))| {
            range.clone().for_each(|index| expander.expand(state_id(shard, index), harvest));
        });
        let deferred: Vec<_> = harvests.iter_mut().flat_map(|harvest| harvest.deferred.drain(..)).collect();
        let mut row = Vec::new();
        for id in deferred {
            read_row(shards, id, &mut row);
            let bytes = stored + harvests[SHARDS].transitions * *width * 8;
            space.prepare(&row, &mut |space| findings.check(bytes + space.bytes()))?;
            Expander { space, shards, judged, reduction: *reduction }.expand(id, &mut harvests[SHARDS]);
        }
        shards.iter_mut().zip(ranges).for_each(|(shard, range)| shard.expanded = range.end);

        let (mut notable, mut transitions) = (Vec::new(), 0);
        for harvest in harvests {
            notable.append(&mut harvest.notable);
            transitions += std::mem::take(&mut harvest.transitions);
            findings.report.settled += std::mem::take(&mut harvest.settled);
        }
        findings.report.transitions += transitions;
        let stored_all = self.make_room(findings).and_then(|()| self.store(threads, transitions));
        notable.into_iter().try_for_each(|id| self.judge(id, findings)).and(stored_all)
    }

    /// Widens the rows if the slots have outgrown them, and the memory limit allows it.
    fn make_room(&mut self, findings: &mut Findings) -> Result<(), Ending> {
        if !self.shards[0].rows.has_room_for(self.space.slot_count()) {
            findings.check_limits(self.bytes() + self.shards.iter().map(|shard| shard.rows.bytes()).sum::<usize>())?;
            self.shards.iter_mut().for_each(|shard| shard.rows.widen());
        }
        Ok(())
    }

    fn store(&mut self, threads: usize, transitions: usize) -> Result<(), Ending> {
        let (limit, mut states) = (self.options.max_states.unwrap_or(MAX_STATES).min(MAX_STATES), self.states());
        let lists = |shard: usize| self.harvests.iter().map(move |harvest| &harvest.successors[shard]);
        if states + transitions <= limit {
            in_parallel(threads, self.shards.iter_mut().enumerate(), |(index, shard)| {
                lists(index).for_each(|successors| shard.insert(successors))
            });
        } else {
            for (index, shard) in self.shards.iter_mut().enumerate() {
                for successor in lists(index).flat_map(|successors| successors.chunks_exact(self.width)) {
                    if shard.find(successor[0], &successor[SUCCESSOR_HEAD..]).is_err() {
                        states = Some(states + 1).filter(|states| *states <= limit).ok_or(Ending::StateLimit)?;
                        shard.insert(successor);
                    }
                }
            }
        }
        self.harvests.iter_mut().flat_map(|harvest| &mut harvest.successors).for_each(Vec::clear);
        Ok(())
    }

    fn judge(&mut self, id: u32, findings: &mut Findings) -> Result<(), Ending> {
        let row = self.row(id);
        let facts = || row.iter().map(|slot| self.space.facts(*slot));
        let is_settled = facts().all(|facts| facts.is_at_rest);
        let views: Box<_> = facts().map(|facts| facts.view).chain([is_settled.into()]).collect();
        let failing = facts().enumerate().find_map(|(column, facts)| Some((column, facts.failing?)));
        if self.judged.insert(views.clone()) {
            for goal in findings.goals_met(&Watcher { locals: &self.space.locals, views: &views }, is_settled) {
                let run = self.run_to(id, None, is_settled && goal.needs_settling(&findings.start.graph), findings);
                findings.record(goal, run);
            }
        }
        if failing.is_some() {
            let run = self.run_to(id, failing, false, findings);
            findings.record(Goal::Failure, run);
            return Err(Ending::StepFailed);
        }
        findings.check_limits(0)
    }

    /// The steps to a state. The ignored messages that the search left out are taken where they are in the way.
    fn run_to(&self, id: u32, last: Option<(usize, u32)>, drains: bool, findings: &mut Findings) -> Vec<Choice> {
        let parent = |id: &u32| {
            Some(self.shards[*id as usize % SHARDS].parent(*id as usize / SHARDS)).filter(|parent| *parent != NO_PARENT)
        };
        let path: Vec<_> = std::iter::successors(Some(id), parent).collect();
        let between = |pair: &[u32]| {
            let (from, to) = (self.row(pair[1]), self.row(pair[0]));
            let edges = from
                .iter()
                .enumerate()
                .flat_map(|(column, slot)| self.space.edges(*slot).iter().map(move |edge| (column, edge)));
            let mut leading = edges.filter(|(column, edge)| {
                let mut row = from.clone();
                self.space.follow(&mut row, *column, edge).is_some() && row == to
            });
            leading.next().map(|(column, edge)| (column, edge.stimulus))
        };
        let (mut walker, mut run) = (findings.root.clone(), Vec::new());
        let ignore = |member: usize, channel: u32| Choice::of(member, &self.space.styles[member].taking((channel, 0)));
        let mut take = |walker: &mut Walker, locals: &mut _, mut choice: Choice| {
            walker.take(locals, &mut choice);
            run.push(choice);
        };
        for (column, stimulus) in path.windows(2).rev().filter_map(between).chain(last) {
            let (member, stimulus) = (self.space.columns.owner(column), &self.space.stimuli[stimulus as usize]);
            if let Some(&(channel, wanted)) = stimulus.delivered.first() {
                while walker
                    .head(member, channel)
                    .is_some_and(|head| findings.locals.value(head) != self.space.locals.value(wanted))
                {
                    take(&mut walker, &mut findings.locals, ignore(member, channel));
                }
            }
            take(&mut walker, &mut findings.locals, Choice::of(member, stimulus));
        }
        while let Some((member, channel)) = walker.first_waiting().filter(|_| drains) {
            take(&mut walker, &mut findings.locals, ignore(member, channel));
        }
        run
    }
}
