//! Operators that turn each item into zero or more items.

use super::{Closure, Site};
use crate::PerMember;
use lockstep_value::{Outcome, Value};
use std::mem::take;

#[derive(Debug)]
pub enum Each {
    /// Changes only the kind or the grade.
    Same,
    IntoKeyed,
    Values,
    Keys,
    Unique,
    /// The elements of a tick singleton's collection.
    Flatten,
    DictEntries,
    DictKeys,
    DictValues,
    Map(Closure),
    MapWithKey(Closure),
    Filter(Closure),
    FilterMap(Closure),
    FlatMap(Closure),
    Enumerate,
    Scan(PerMember, Closure),
    FoldEarlyStop(PerMember, Closure),
}

impl Each {
    pub(super) fn has_state(&self) -> bool {
        matches!(self, Self::Keys | Self::Unique | Self::Enumerate | Self::Scan(..) | Self::FoldEarlyStop(..))
    }

    pub(super) fn fresh_state(&self, is_keyed: bool, me: usize) -> Value {
        match self {
            Self::Keys | Self::Unique => Value::empty_set(),
            _ if is_keyed && self.has_state() => Value::empty_dict(),
            Self::Enumerate => Value::Int(0),
            Self::Scan(start, _) => start.at(me).clone(),
            Self::FoldEarlyStop(start, _) => Value::option(Some(start.at(me).clone())),
            _ => Value::Unit,
        }
    }

    pub(super) fn run(&self, site: &mut Site, state: &mut Value, item: &Value, out: &mut Vec<Value>) -> Outcome<()> {
        let (key, value) = site.split(item)?;
        match self {
            Self::Same => out.push(item.clone()),
            Self::IntoKeyed => out.push(item.as_pair("a pair (key, value)").map(|_| item.clone())?),
            Self::Values => out.push(value.clone()),
            Self::Keys | Self::Unique => {
                let seen = if let (Self::Keys, Some(key)) = (self, key) { key } else { item };
                site.eval.budget.traverse(seen)?;
                if !state.as_set()?.contains(seen) {
                    site.eval.before_update(state, site.span)?;
                    state.add(seen.clone())?;
                    out.push(seen.clone());
                }
            }
            Self::Flatten => site.eval.spread(item, out)?,
            Self::DictEntries => item.as_dict().and_then(|_| site.eval.spread(item, out))?,
            Self::DictKeys => out.extend(item.as_dict()?.keys().cloned()),
            Self::DictValues => out.extend(item.as_dict()?.values().cloned()),
            Self::Filter(f) => out.extend(site.call(f, [value.clone()], |keep| keep.as_bool())?.then(|| item.clone())),
            _ => {
                let first_new = out.len();
                match key.filter(|_| self.has_state()) {
                    Some(key) => {
                        let mut own = site.take_entry(state, key)?.unwrap_or_else(|| self.fresh_state(false, site.me));
                        self.produce(site, &mut own, item, value, out)?;
                        state.put(key.clone(), own)?;
                    }
                    None => self.produce(site, state, item, value, out)?,
                }
                for produced in &mut out[first_new..] {
                    *produced = site.rejoin(key, take(produced))?;
                }
            }
        }
        Ok(())
    }

    /// Appends the values that one item gives, without their key.
    fn produce(
        &self,
        site: &mut Site,
        state: &mut Value,
        item: &Value,
        value: &Value,
        out: &mut Vec<Value>,
    ) -> Outcome<()> {
        let mut spread =
            |site: &mut Site, f: &Closure, items| site.eval.spread(&items, out).map_err(|why| why.at(f.span()));
        match self {
            Self::FlatMap(f) => site.call(f, [value.clone()], Ok).and_then(|items| spread(site, f, items))?,
            Self::Scan(_, f) => {
                let items;
                (*state, items) = site
                    .eval
                    .call_for_pair(f, [take(state), value.clone()], "a pair (state, items)")
                    .map_err(|fault| fault.at(f.span()))?;
                spread(site, f, items)?;
            }
            Self::Map(f) => out.push(site.call(f, [value.clone()], Ok)?),
            Self::MapWithKey(f) => out.push(site.call(f, [item.clone()], Ok)?),
            Self::FilterMap(f) => out.extend(site.call(f, [value.clone()], |found| Ok(found.as_option()?.cloned()))?),
            Self::Enumerate => {
                let index = std::mem::replace(state, Value::Int(state.as_int()? + 1));
                out.push(site.pair(index, value.clone())?);
            }
            // A key's state is `Some(accumulator)` until it is done, and then `None`.
            Self::FoldEarlyStop(_, f) => {
                let Some(running) = state.as_option()?.cloned() else { return Ok(()) };
                *state = Value::option(None);
                let (next, is_done) = site.call(f, [running, value.clone()], |result| {
                    let (next, is_done) = result.into_pair("a pair (accumulator, done)")?;
                    Ok((next, is_done.as_bool()?))
                })?;
                if is_done { out.push(next) } else { *state = Value::option(Some(next)) }
            }
            _ => {}
        }
        Ok(())
    }
}
