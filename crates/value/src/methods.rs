use crate::code::{Closure, Constructor, Operator};
use crate::{Eval, Fault, Items, MAX_NEW_BYTES, Outcome, Span, Value};
use std::ops::RangeInclusive;

macro_rules! methods {
    ($($variant:ident $name:literal $values:expr, $closure:expr;)*) => {
        /// A method of values.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Method { $($variant),* }

        impl Method {
            pub const ALL: &[Method] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            /// How many values it takes, and the arity of the closure after them.
            pub fn signature(self) -> (RangeInclusive<usize>, Option<usize>) {
                match self { $(Self::$variant => ($values, $closure)),* }
            }
        }
    };
}

methods! {
    Len "len" 0..=0, None;
    IsEmpty "is_empty" 0..=0, None;
    Contains "contains" 1..=1, None;
    Map "map" 0..=0, Some(1);
    Filter "filter" 0..=0, Some(1);
    FilterMap "filter_map" 0..=0, Some(1);
    FlatMap "flat_map" 0..=0, Some(1);
    Flatten "flatten" 0..=0, None;
    Enumerate "enumerate" 0..=0, None;
    Sort "sort" 0..=0, None;
    ToList "to_list" 0..=0, None;
    ToSet "to_set" 0..=0, None;
    ToDict "to_dict" 0..=0, None;
    Sum "sum" 0..=0, None;
    Fold "fold" 1..=1, Some(2);
    Any "any" 0..=0, Some(1);
    All "all" 0..=0, Some(1);
    Min "min" 0..=0, None;
    Max "max" 0..=0, None;
    First "first" 0..=0, None;
    Last "last" 0..=0, None;
    Push "push" 1..=1, None;
    Insert "insert" 1..=2, None;
    Remove "remove" 1..=1, None;
    Union "union" 1..=1, None;
    Intersection "intersection" 1..=1, None;
    Difference "difference" 1..=1, None;
    IsSubset "is_subset" 1..=1, None;
    Keys "keys" 0..=0, None;
    Values "values" 0..=0, None;
    Get "get" 1..=1, None;
    IsSome "is_some" 0..=0, None;
    IsNone "is_none" 0..=0, None;
    Unwrap "unwrap" 0..=0, None;
    UnwrapOr "unwrap_or" 1..=1, None;
    ToString "to_string" 0..=0, None;
}

impl Eval {
    pub(crate) fn method(
        &mut self,
        method: Method,
        receiver: Value,
        arguments: [Value; 2],
        count: usize,
        closure: Option<&Closure>,
        site: Span,
    ) -> Outcome {
        use Method::*;
        let [first, second] = arguments;
        match (method, closure) {
            (_, Some(closure)) => self.with_closure(method, receiver, first, closure),
            (Push | Insert | Remove | Union, _) => {
                self.update(method, receiver, first, (count == 2).then_some(second), site)
            }
            (Len | IsEmpty, _) => {
                let length = match &receiver {
                    Value::Str(text) => self.budget.traverse(&receiver).map(|()| text.chars().count())?,
                    _ => receiver.elements()?.len(),
                };
                Ok(if method == Len { Value::count(length) } else { Value::Bool(length == 0) })
            }
            (Contains, _) => self.contains(&receiver, &first).map(Value::Bool),
            (Get, _) => self.look_up(&receiver, &first).and_then(|found| self.admit(1, Value::option(found))),
            (First, _) => self.admit(1, Value::option(receiver.elements()?.next())),
            (Last, _) => self.admit(1, Value::option(receiver.elements()?.next_back())),
            (IsSome | IsNone, _) => Ok(Value::Bool(receiver.as_option()?.is_some() == (method == IsSome))),
            (Unwrap, _) => receiver.as_option()?.cloned().ok_or_else(|| Fault::new("`unwrap` was called on `None`")),
            (UnwrapOr, _) => Ok(receiver.as_option()?.cloned().unwrap_or(first)),
            (ToString, _) if matches!(receiver, Value::Str(_)) => Ok(receiver),
            (ToString, _) => {
                self.budget.traverse(&receiver)?;
                let text = receiver.brief(MAX_NEW_BYTES);
                self.admit(text.len() / 16, Value::string(text))
            }
            _ => self.over_elements(method, &receiver, &first, site),
        }
    }

    fn update(&mut self, method: Method, target: Value, first: Value, second: Option<Value>, site: Span) -> Outcome {
        if method != Method::Push {
            self.budget.traverse(&first)?;
        }
        let updated = self.edit(target, site, |target, budget| match (method, second) {
            (Method::Push, _) => target.push(first),
            (Method::Insert, Some(value)) => target.as_dict().map(drop).and_then(|()| target.put(first, value)),
            (Method::Insert, None) => target.add(first).map(drop),
            (Method::Remove, _) => target.remove(&first).map(drop),
            _ => {
                target.as_set()?;
                budget.allocate(first.as_set()?.len())?;
                first.elements()?.try_for_each(|item| target.add(item).map(drop))
            }
        })?;
        self.admit(1, updated)
    }

    fn contains(&mut self, collection: &Value, sought: &Value) -> Outcome<bool> {
        let is_sorted = matches!(collection, Value::Set(_) | Value::Dict(_));
        self.budget.traverse(if is_sorted { sought } else { collection })?;
        match (collection, sought) {
            (Value::Set(items), _) => Ok(items.contains(sought)),
            (Value::Dict(entries), _) => Ok(entries.contains_key(sought)),
            (Value::Str(text), Value::Str(part)) => Ok(text.contains(part.as_str())),
            (Value::Str(_), _) => Err(Fault::expected("a string to look for", sought)),
            _ => Ok(collection.elements()?.any(|item| item == *sought)),
        }
    }

    fn over_elements(&mut self, method: Method, receiver: &Value, other: &Value, site: Span) -> Outcome {
        use Method::*;
        let mut elements = receiver.elements()?;
        let compares = matches!(method, Sort | Min | Max | Intersection | Difference | IsSubset);
        self.budget.spend(if compares { receiver.parts() } else { elements.len() })?;
        let items: Items = match method {
            Sum => return elements.try_fold(Value::Int(0), |sum, x| self.operate(Operator::Add, sum, x, site)),
            Min => return self.admit(1, Value::option(elements.min())),
            Max => return self.admit(1, Value::option(elements.max())),
            ToSet => return self.build(&Constructor::Set, elements.collect()),
            ToDict => return self.build(&Constructor::Dict, elements.collect()),
            IsSubset => return Ok(Value::Bool(receiver.as_set()?.is_subset(other.as_set()?))),
            Intersection | Difference => {
                let (ours, theirs) = (receiver.as_set()?, other.as_set()?);
                let kept = ours.iter().filter(|item| theirs.contains(item) == (method == Intersection));
                return self.build(&Constructor::Set, kept.cloned().collect());
            }
            Keys => receiver.as_dict()?.keys().cloned().collect(),
            Values => receiver.as_dict()?.values().cloned().collect(),
            Enumerate => {
                self.budget.allocate(3 * elements.len())?;
                elements.enumerate().map(|(index, item)| Value::pair(Value::count(index), item)).collect()
            }
            Flatten => {
                let mut items = Items::new();
                elements.try_for_each(|inner| self.spread(&inner, &mut items))?;
                return self.admit(0, Value::list_of(items));
            }
            _ => {
                let mut items: Items = elements.collect();
                if method == Sort {
                    items.sort();
                }
                items
            }
        };
        self.build(&Constructor::List, items)
    }

    /// Appends the elements of a collection, having paid for them.
    pub fn spread(&mut self, collection: &Value, into: &mut impl Extend<Value>) -> Outcome<()> {
        let elements = collection.elements()?;
        self.budget.allocate(elements.len())?;
        into.extend(elements);
        Ok(())
    }

    fn with_closure(&mut self, method: Method, receiver: Value, start: Value, closure: &Closure) -> Outcome {
        use Method::*;
        if let (Map, Value::Tag(_)) = (method, &receiver) {
            let mapped = receiver.as_option()?.map(|value| self.apply(closure, [value.clone()])).transpose()?;
            return self.admit(1, Value::option(mapped));
        }
        let mut elements = receiver.elements()?;
        if method == Fold {
            return elements.try_fold(start, |accumulator, item| self.apply(closure, [accumulator, item]));
        }
        let mut items = Items::new();
        for item in elements {
            let result = self.apply(closure, [item.clone()])?;
            let mut gather = || {
                match method {
                    Any | All => return Ok(result.as_bool()? == (method == Any)),
                    Filter => items.extend(result.as_bool()?.then(|| item.clone())),
                    FilterMap => items.extend(result.as_option()?.cloned()),
                    FlatMap => self.spread(&result, &mut items)?,
                    _ => items.push(result.clone()),
                }
                Ok(false)
            };
            let is_decided: Outcome<bool> = gather();
            if is_decided.map_err(|fault| fault.at(closure.body.span))? {
                return Ok(Value::Bool(method == Any));
            }
        }
        match method {
            Any | All => Ok(Value::Bool(method == All)),
            _ => self.admit(if method == FlatMap { 0 } else { items.len() }, Value::list_of(items)),
        }
    }
}
