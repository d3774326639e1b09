//! Small parts that many panes use.

mod buttons;
mod fields;
mod icons;
mod listening;
mod size;
pub mod svg;
mod trees;
mod words;

pub use buttons::*;
pub use fields::*;
pub use icons::{Icon, ring};
pub use listening::{take_wheel, use_listener};
pub use size::{marked, use_resizing, use_size};
pub use trees::tree;
pub use words::*;
