//! The panes of the page. Each is a component that is drawn again only when its own props have changed.

mod atlas;
mod branches;
mod bytes;
mod card;
mod cost;
mod diagram;
mod dock;
mod explanation;
mod guide;
mod header;
mod hypotheses;
mod laws;
mod lockstep;
mod parts;
mod processes;
mod program;
mod search;
mod source;
mod timeline;
mod toasts;
mod walkthrough;
mod watch;

pub use branches::Branches;
pub use bytes::Bytes;
pub use cost::Cost;
pub use dock::Dock;
pub use guide::Guide;
pub use header::Header;
pub use laws::Laws;
pub use lockstep::Lockstep;
pub use processes::Processes;
pub use search::Search;
pub use source::{Problems, Source};
pub use timeline::Timeline;
pub use toasts::Toasts;
pub use watch::Watch;
