//! A document as the browser stores it: format 1, with fields that its first release neither wrote nor minds.

use super::Context;
use crate::guide::Score;
use crate::run::{Position, Tail};
use crate::shell::Ids;
use crate::{Branch, Browser, Controls, DocumentId, Entry, QueueName, Text, Trouble, Work};
use lockstep_engine::Name;
use lockstep_explore::Restrictions;
use lockstep_lang::read_act;
use lockstep_view::saved::{VERSION, print_settings, read_settings};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::rc::Rc;

/// One key for each document, so that two tabs seldom write the same one.
const PREFIX: &str = "lockstep/doc/";
/// While a long run grows, this has what it has gained since the document was written whole.
const SEQUEL_PREFIX: &str = "lockstep/sequel/";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stored {
    pub version: u32,
    /// Empty unless the user or a file has named it.
    pub name: String,
    pub title: Option<String>,
    /// Milliseconds since 1970.
    pub saved_at: u64,
    pub text: String,
    pub branches: Vec<StoredBranch>,
    pub current: usize,
    pub step: usize,
    #[serde(default)]
    pub seed: u32,
    #[serde(default)]
    pub paused: Vec<Name>,
    #[serde(default)]
    pub held: Vec<QueueName>,
    /// An attempt at this text's challenge.
    pub attempt: Option<Score>,
    /// In a sequel, the `saved_at` of its whole, whose name, text and steps it leaves out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) follows: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredBranch {
    pub name: String,
    pub settings: Vec<(String, String)>,
    pub steps: Vec<Rc<str>>,
    /// Runs of steps that were chosen at random: the index of the first, how many, and their seed.
    #[serde(default)]
    pub random: Vec<(usize, usize, u32)>,
    /// The indices of those of them that were chosen under a pause or a hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub restricted: Vec<usize>,
    /// By the index of their step.
    #[serde(default)]
    pub tails: Vec<(usize, Tail)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub loop_start: Option<usize>,
}

fn sequel_key(id: &DocumentId) -> String {
    format!("{SEQUEL_PREFIX}{}", id.0)
}

fn key(id: &DocumentId) -> String {
    format!("{PREFIX}{}", id.0)
}

impl StoredBranch {
    /// `printed` are its first steps.
    fn of(branch: &Branch, printed: &[Rc<str>]) -> Self {
        let unprinted = branch.steps[printed.len()..].iter().map(|entry| entry.step.to_string().into());
        let (mut random, mut first) = (Vec::new(), 0);
        for alike in branch.steps.chunk_by(|a, b| a.seed == b.seed) {
            random.extend(alike[0].seed.map(|seed| (first, alike.len(), seed)));
            first += alike.len();
        }
        Self {
            name: branch.name.clone(),
            settings: print_settings(&branch.settings),
            steps: printed.iter().cloned().chain(unprinted).collect(),
            random,
            restricted: (0..branch.steps.len()).filter(|at| branch.steps[*at].was_restricted).collect(),
            loop_start: branch.loop_start,
            tails: branch.steps.iter().enumerate().filter_map(|(at, entry)| Some((at, entry.tail.clone()?))).collect(),
        }
    }

    fn read(&self, ids: &mut Ids) -> Result<Branch, String> {
        let settings = read_settings(&self.settings)?;
        let steps = self.steps.iter().map(|step| read_act(step)).collect::<Result<_, _>>()?;
        let mut branch = Branch::new(ids, &self.name, settings, steps);
        let mut entries: Vec<&mut Entry> = branch.steps.edit().iter_mut().map(Rc::make_mut).collect();
        let mut done = 0;
        for (first, count, seed) in &self.random {
            let rest = entries.get_mut(done.max(*first)..).unwrap_or_default();
            rest.iter_mut().take(*count).for_each(|entry| entry.seed = Some(*seed));
            done = done.max(*first).saturating_add(*count);
        }
        for at in &self.restricted {
            entries.get_mut(*at).into_iter().for_each(|entry| entry.was_restricted = true);
        }
        for (at, tail) in &self.tails {
            entries.get_mut(*at).into_iter().for_each(|entry| entry.tail = Some(tail.clone()));
        }
        Ok(Branch { loop_start: self.loop_start.filter(|start| *start <= self.steps.len()), ..branch })
    }
}

impl Stored {
    pub fn read(browser: &dyn Browser, id: &DocumentId) -> Result<Option<Self>, &'static str> {
        let parse = |json: String| match serde_json::from_str::<Self>(&json) {
            Ok(stored) if stored.version > VERSION => {
                Err("it was saved by a newer version of Lockstep: reload the page to get that version")
            }
            parsed => parsed.map_err(|_| "what this browser has stored for it is damaged"),
        };
        let Some(whole) = browser.read(&key(id)).map(parse).transpose()? else { return Ok(None) };
        // An earlier release knows nothing of a sequel, and so may have left one behind.
        let sequel = browser.read(&sequel_key(id)).and_then(|json| parse(json).ok());
        match sequel.filter(|sequel| sequel.follows == Some(whole.saved_at)) {
            Some(sequel) => Ok(Some(whole.followed_by(sequel))),
            None => Ok(Some(whole)),
        }
    }

    fn followed_by(self, mut sequel: Self) -> Self {
        for (mut first, rest) in self.branches.into_iter().zip(&mut sequel.branches) {
            first.steps.append(&mut rest.steps);
            rest.steps = first.steps;
        }
        Self { name: self.name, text: self.text, follows: None, ..sequel }
    }

    /// What it adds to a whole whose branches have so many steps.
    pub(super) fn sequel(&self, follows: u64, lengths: impl Iterator<Item = usize>) -> Self {
        let mut sequel = Self { name: String::new(), text: String::new(), follows: Some(follows), ..self.clone() };
        for (branch, length) in sequel.branches.iter_mut().zip(lengths) {
            branch.steps.drain(..length);
        }
        sequel
    }

    pub(super) fn json(&self) -> String {
        serde_json::to_string(self).expect("it is plain data")
    }

    pub fn write(&self, browser: &dyn Browser, id: &DocumentId) -> Result<(), Trouble> {
        Self::write_json(browser, id, &self.json())
    }

    pub(super) fn write_json(browser: &dyn Browser, id: &DocumentId, json: &str) -> Result<(), Trouble> {
        browser.write(&key(id), json)?;
        browser.remove(&sequel_key(id));
        Ok(())
    }

    pub(super) fn write_sequel(&self, browser: &dyn Browser, id: &DocumentId) -> Result<(), Trouble> {
        browser.write(&sequel_key(id), &self.json())
    }

    pub(super) fn is_stored_as(browser: &dyn Browser, id: &DocumentId, json: &str) -> bool {
        browser.holds(&key(id), json)
    }

    pub fn remove(browser: &dyn Browser, id: &DocumentId) {
        browser.remove(&key(id));
        browser.remove(&sequel_key(id));
    }

    fn each(browser: &dyn Browser) -> impl Iterator<Item = (DocumentId, Self)> {
        let ids = browser.keys().into_iter().filter_map(|key| Some(DocumentId(key.strip_prefix(PREFIX)?.into())));
        ids.filter_map(|id| Some((id.clone(), Self::read(browser, &id).ok()??)))
    }

    /// The latest come first.
    pub fn all(browser: &dyn Browser) -> Vec<(DocumentId, Self)> {
        let mut all: Vec<_> = Self::each(browser).collect();
        all.sort_by_key(|(_, stored)| Reverse(stored.saved_at));
        all
    }

    pub fn latest(browser: &dyn Browser) -> Option<DocumentId> {
        Self::each(browser).min_by_key(|(_, stored)| Reverse(stored.saved_at)).map(|(id, _)| id)
    }

    pub fn shown_name(&self) -> String {
        super::saving::shown_name(&self.name, self.title.as_deref())
    }

    /// Whether two have the same text and steps. The rest is too slight to keep two documents for.
    pub fn has_content_of(&self, other: &Self) -> bool {
        self.text == other.text && self.branches == other.branches
    }

    pub(crate) fn work(&self, ids: &mut Ids) -> Result<(Work, Position), String> {
        let branches = self.branches.iter().map(|branch| branch.read(ids)).collect::<Result<Vec<_>, _>>()?;
        let current = branches.get(self.current).ok_or("its current branch is missing")?;
        let position = Position { branch: current.id, step: self.step.min(current.steps.len()) };
        let restrictions = Restrictions { paused: self.paused.clone(), held: self.held.clone() };
        Ok((
            Work { text: Text::new(self.text.clone()), branches, controls: Controls { seed: self.seed, restrictions } },
            position,
        ))
    }
}

impl Context<'_> {
    pub(crate) fn stored(&self) -> Stored {
        let Work { text, branches, controls } = &*self.run.work;
        let receipt = self.files.open.receipt.as_ref();
        let branch = |own: &Branch| StoredBranch::of(own, receipt.map_or(&[], |receipt| receipt.printed_steps(own)));
        Stored {
            version: VERSION,
            name: self.files.open.name.clone(),
            title: self.run.document().title.clone(),
            saved_at: self.shell.browser.now(),
            text: text.to_string(),
            branches: branches.iter().map(branch).collect(),
            current: branches.iter().position(|branch| branch.id == self.run.position.branch).unwrap_or(0),
            step: self.run.position.step,
            seed: controls.seed,
            paused: controls.restrictions.paused.clone(),
            held: controls.restrictions.held.clone(),
            attempt: self.score,
            follows: None,
        }
    }

    pub(super) fn fresh_document_id(&self) -> DocumentId {
        DocumentId(format!("{:x}{:04x}", self.shell.browser.now(), self.shell.browser.random()))
    }
}
