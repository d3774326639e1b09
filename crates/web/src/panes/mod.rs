//! The panes of Step, and what every arrangement has. Each is drawn again only when its own props have changed.

mod clock;
mod diagram;
mod grid;
mod guide;
mod header;
mod lockstep;
mod overview;
mod parameters;
mod processes;
mod properties;
mod run_bar;
mod sky;
mod space_time;
mod stage;
mod tile;
mod timeline;
mod toasts;
mod tokens;

pub use guide::Guide;
pub use header::header;
pub use lockstep::Lockstep;
pub use overview::Overview;
pub use parameters::settings_in_force;
pub use processes::{Circumstances, processes};
pub use run_bar::run_bar;
pub use tile::whole_facts;
pub use timeline::Timeline;
