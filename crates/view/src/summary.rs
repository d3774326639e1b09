//! A search's report as text and numbers: what `--json` prints, and what the worker posts.

use lockstep_engine::{Claim, Step};
use lockstep_explore::{Ending, Moves, Options, Report, Variety, Verdict};
use lockstep_lang::{Document, line_and_column};
use lockstep_value::plural;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub moves: Moves,
    pub complete: bool,
    pub ending: Ending,
    pub states: usize,
    pub transitions: usize,
    pub local_steps: usize,
    pub random_runs: usize,
    pub bytes: usize,
    pub seconds: f64,
    pub failure: Option<Failure>,
    pub disagreement: Option<String>,
    pub warning: Option<String>,
    pub varies_most: Vec<Variety>,
    pub properties: Vec<Property>,
    pub outcomes: Vec<Outcome>,
    /// Listed or not.
    pub outcome_count: usize,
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

impl Summary {
    /// At most `outcomes` of them are listed.
    pub fn new(document: &Document, options: &Options, report: &Report, outcomes: usize) -> Self {
        let graph = &document.graph;
        let properties = graph.properties.iter().zip(&report.answers).map(|(property, answer)| {
            // One run of a `deterministic` that is still open shows nothing.
            let runs =
                if property.claim == Claim::Deterministic && answer.runs.len() < 2 { &[] } else { &answer.runs[..] };
            let name = |index| {
                if runs.len() == 1 {
                    property.name.clone()
                } else {
                    format!("{}, {}", property.name, ["one way", "another way"][index])
                }
            };
            let blocks: Vec<_> =
                runs.iter().enumerate().map(|(index, steps)| document.run_block(&name(index), steps)).collect();
            Property {
                name: property.name.clone(),
                claim: property.claim,
                verdict: answer.verdict,
                explanation: report.explain(property.claim, answer),
                run: (!blocks.is_empty()).then(|| blocks.join("\n")),
                steps: runs.iter().map(|steps| printed(steps)).collect(),
            }
        });
        let outcomes = report.outcomes.iter().take(outcomes).zip(1..).map(|(outcome, number)| Outcome {
            value: outcome.value.to_string(),
            run: document.run_block(&format!("outcome {number}"), &outcome.run),
            steps: printed(&outcome.run),
        });
        let failure = report.failure.as_ref().map(|found| {
            let (line, column) = line_and_column(&document.text, found.failure.span().start as usize);
            let message = format!(
                "line {line}, column {column}: {} ({})",
                found.failure.fault.message,
                found.failure.context(graph)
            );
            Failure { message, run: document.run_block("a step fails", &found.run), steps: printed(&found.run) }
        });
        Self {
            moves: options.moves,
            complete: report.is_complete(),
            ending: report.ending,
            states: report.states,
            transitions: report.transitions,
            local_steps: report.local_steps,
            random_runs: report.runs,
            bytes: report.bytes,
            seconds: report.seconds,
            failure,
            disagreement: report.disagreement.clone(),
            warning: report.warning(graph).map(String::from),
            varies_most: report.variety.clone(),
            properties: properties.collect(),
            outcomes: outcomes.collect(),
            outcome_count: report.outcomes.len(),
        }
    }

    /// How much was covered, and why it ended.
    pub fn coverage(&self) -> String {
        let counts = if self.states == 0 {
            plural(self.random_runs, "random run")
        } else {
            format!("{} and {}", plural(self.states, "state"), plural(self.transitions, "transition"))
        };
        let hundredths = (self.seconds * 100.0).round() as u64;
        format!("{counts} in {}.{:02} s: {}", hundredths / 100, hundredths % 100, self.ending.describe())
    }
}
