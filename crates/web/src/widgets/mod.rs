//! Small parts that many panes use.

mod buttons;
mod fields;
mod icons;
mod size;
pub mod svg;
mod words;

pub use buttons::*;
pub use fields::*;
pub use icons::Icon;
pub use size::{marked, use_size};
pub use words::*;
