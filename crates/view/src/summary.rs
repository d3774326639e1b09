//! A search's report as text and numbers: what `--json` prints, and what the worker posts.

use crate::explain::{self, Counterexample, Remark};
use lockstep_engine::{Claim, Span, Step};
use lockstep_explore::{Conclusion, Findings, Moves, Termination, Variety, Verdict};
use lockstep_lang::{Document, line_and_column};
use lockstep_value::plural;
use serde::{Deserialize, Serialize};

#[allow(deprecated)]
pub use crate::released::Summary;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SearchReport {
    pub moves: Moves,
    pub complete: bool,
    pub ending: Termination,
    /// The same, as a sentence.
    pub ending_in_words: String,
    /// All findings in one.
    pub verdict: Verdict,
    /// What every verdict takes for granted.
    pub assumes: Vec<String>,
    pub states: usize,
    pub transitions: usize,
    pub local_steps: usize,
    pub random_runs: usize,
    pub bytes: usize,
    pub seconds: f64,
    pub failure: Option<Failure>,
    pub disagreement: Option<String>,
    /// The first of the warnings.
    pub warning: Option<String>,
    pub warnings: Vec<String>,
    pub varies_most: Vec<Variety>,
    pub properties: Vec<Property>,
    pub outcomes: Vec<Outcome>,
    /// Listed or not.
    pub outcome_count: usize,
    /// The text's warnings, and the claims that the search has refuted.
    pub mistakes: Vec<Remark>,
    /// What the search never exercised, and what it saw dropped.
    pub gaps: Vec<Remark>,
    /// Only once the search has ended.
    pub counterexamples: Vec<Counterexample>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Property {
    pub name: String,
    pub claim: Claim,
    pub verdict: Verdict,
    pub explanation: String,
    /// `run` blocks, to paste into the file.
    pub run: Option<String>,
    /// The same runs, step by step.
    pub steps: Vec<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    pub value: String,
    pub run: String,
    pub steps: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub message: String,
    pub run: String,
    pub steps: Vec<String>,
}

fn printed(steps: &[Step]) -> Vec<String> {
    steps.iter().map(Step::to_string).collect()
}

fn place(document: &Document, span: Span) -> String {
    let (line, column) = line_and_column(&document.text, span.start as usize);
    format!("line {line}, column {column}")
}

fn property(document: &Document, findings: &Findings, name: &str, conclusion: &Conclusion) -> Property {
    let names = match conclusion.runs.len() {
        1 => vec![name.to_string()],
        _ => vec![format!("{name}, one way"), format!("{name}, another way")],
    };
    let blocks: Vec<_> = names.iter().zip(&conclusion.runs).map(|(name, run)| document.run_block(name, run)).collect();
    let error_span = conclusion.error.as_ref().and_then(|fault| fault.span);
    let at = error_span.map_or(String::new(), |span| format!(" ({})", place(document, span)));
    Property {
        name: name.into(),
        claim: conclusion.claim,
        verdict: conclusion.verdict,
        explanation: findings.explain(conclusion) + &at,
        run: (!blocks.is_empty()).then(|| blocks.join("\n")),
        steps: conclusion.runs.iter().map(|steps| printed(steps)).collect(),
    }
}

impl SearchReport {
    /// At most `outcomes` of them are listed.
    pub fn new(document: &Document, findings: &Findings, outcomes: usize) -> Self {
        let graph = &document.graph;
        let judged = graph.properties.iter().zip(&findings.conclusions);
        let outcomes = findings.outcomes.iter().take(outcomes).zip(1..).map(|(outcome, number)| Outcome {
            value: outcome.value.to_string(),
            run: document.run_block(&format!("outcome {number}"), &outcome.run),
            steps: printed(&outcome.run),
        });
        let failure = findings.failure.as_ref().map(|found| {
            let (at, context) = (place(document, found.failure.span()), found.failure.context(graph));
            Failure {
                message: format!("{at}: {} ({context})", found.failure.fault.message),
                run: document.run_block("a step fails", &found.run),
                steps: printed(&found.run),
            }
        });
        let warnings = findings.warnings();
        Self {
            moves: findings.moves,
            complete: findings.is_complete(),
            ending: findings.termination,
            ending_in_words: findings.describe_ending(),
            verdict: findings.verdict(),
            assumes: findings.assumptions(),
            states: findings.states,
            transitions: findings.transitions,
            local_steps: findings.local_steps,
            random_runs: findings.random_runs,
            bytes: findings.bytes,
            seconds: findings.seconds,
            failure,
            disagreement: findings.disagreement.clone(),
            warning: warnings.first().cloned(),
            warnings,
            varies_most: findings.variety.clone(),
            properties: judged.map(|(asked, found)| property(document, findings, &asked.name, found)).collect(),
            outcomes: outcomes.collect(),
            outcome_count: findings.outcomes.len(),
            mistakes: explain::mistakes(document, findings),
            gaps: explain::gaps(document, findings),
            counterexamples: match findings.termination {
                Termination::Running => Vec::new(),
                _ => Counterexample::all(document, findings),
            },
        }
    }

    pub fn counterexample(&self, property: usize) -> Option<&Counterexample> {
        self.counterexamples.iter().find(|found| found.property == property)
    }

    /// The gaps that are worth a line, each with the words to put before it.
    pub fn caveats(&self) -> impl Iterator<Item = (&'static str, &Remark)> {
        self.gaps.iter().filter(|gap| !gap.is_switched).map(|gap| {
            let verdict = gap.property.map_or(self.verdict, |property| self.properties[property].verdict);
            (if verdict == Verdict::Holds { "Holds, but" } else { "Note that" }, gap)
        })
    }

    /// How much was covered, and why it ended.
    pub fn coverage(&self) -> String {
        self.coverage_with(&self.ending_in_words)
    }

    pub(crate) fn coverage_with(&self, ending: &str) -> String {
        let counts = if self.states == 0 && self.random_runs > 0 {
            plural(self.random_runs, "random run")
        } else {
            format!("{} and {}", plural(self.states, "state"), plural(self.transitions, "transition"))
        };
        format!("{counts} in {:.2} s: {ending}", self.seconds)
    }
}
