//! What is asked of the states that a strategy meets, and the answers. It does not know how they were reached.

mod findings;
mod inquiry;
mod wording;

pub use findings::{Conclusion, Findings, Outcome, StepFailure, Termination, Variety, Verdict};
pub use inquiry::{Goal, Inquiry};
