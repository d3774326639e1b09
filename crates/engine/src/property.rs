use crate::ops::Closure;
use crate::{Blueprint, Graph};
use lockstep_value::{Eval, Outcome, Span, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Claim {
    Always,
    Finally,
    Sometimes,
    Deterministic,
}

impl Claim {
    pub fn keyword(self) -> &'static str {
        ["always", "finally", "sometimes", "deterministic"][self as usize]
    }

    pub fn is_about_settled_states(self) -> bool {
        matches!(self, Self::Finally | Self::Deterministic)
    }

    /// Whether a state that the claim is about, in which its test came out so, is a counterexample, or for
    /// `sometimes` a witness. A test that cannot be worked out is false, but one that passes a limit shows nothing.
    pub fn is_decided_by(self, truth: &Outcome<bool>) -> bool {
        let is_true = *truth == Ok(true);
        let is_past_limit = truth.as_ref().is_err_and(|fault| fault.is_limit);
        match self {
            Self::Always | Self::Finally => !is_true && !is_past_limit,
            Self::Sometimes => is_true,
            Self::Deterministic => false,
        }
    }
}

#[derive(Debug)]
pub struct Property {
    pub name: String,
    pub claim: Claim,
    /// The outputs that it names, and past the last output the graph's probes. They are the arguments of its test.
    pub outputs: Vec<usize>,
    /// `deterministic` has none.
    pub test: Option<Closure>,
    pub span: Span,
}

impl Property {
    /// Whether its expression is true of the given histories.
    pub fn judge(&self, history: impl FnMut(usize) -> Value) -> Outcome<bool> {
        self.judge_with(&mut Eval::default(), history)
    }

    /// Like [`Self::judge`], within the budget of an evaluator, which may keep a trail.
    pub fn judge_with(&self, eval: &mut Eval, history: impl FnMut(usize) -> Value) -> Outcome<bool> {
        let Some(test) = &self.test else { return Ok(true) };
        let result = eval.call(test, self.outputs.iter().copied().map(history));
        result.and_then(|truth| truth.as_bool()).map_err(|fault| fault.at(test.span()))
    }
}

impl Blueprint {
    /// The outputs that any property names, in order.
    pub fn judged_outputs(&self) -> Vec<usize> {
        let mut outputs: Vec<_> = self.properties.iter().flat_map(|property| &property.outputs).copied().collect();
        outputs.retain(|output| *output < self.outputs.len());
        outputs.sort();
        outputs.dedup();
        outputs
    }
}

impl Graph {
    /// An output's history from that of each member: at a process its own, at a cluster a list of them.
    pub fn gather(&self, output: usize, at_member: impl FnMut(usize) -> Value) -> Value {
        self.home_of(output).map_or(Value::Unit, |location| self.gather_at(location, at_member))
    }
}
