//! The graph as a picture that can be edited.

mod camera;
mod drawing;
mod gestures;
mod inspector;
mod toolbar;
mod viewport;

pub use inspector::Inspector;
pub use toolbar::Toolbar;
pub use viewport::Canvas;
