//! The panes of the page, and what each remembers.

mod atlas;
mod branches;
mod bytes;
mod cost;
mod diagram;
mod dock;
mod header;
mod laws;
mod lockstep;
mod processes;
mod search;
mod source;
mod timeline;
mod walkthrough;

pub use dock::{Tab, view as dock};
pub use header::view as header;
pub use lockstep::view as lockstep;
pub use processes::view as processes;
pub use source::{Showing, view as source};

use crate::app::App;
use crate::widgets::{Icon, icon_toggle};
use yew::Html;

/// A pane that has the whole page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Enlarged {
    Source,
    Views,
    Dock,
}

impl Enlarged {
    pub fn class(self) -> &'static str {
        ["large-source", "large-views", "large-dock"][self as usize]
    }

    fn button(self, app: &App) -> Html {
        let label = ["Enlarge the graph and the text", "Enlarge the two views", "Enlarge this panel"][self as usize];
        let is_on = app.panes.enlarged == Some(self);
        crate::widgets::tag(
            "span",
            "enlarge",
            [icon_toggle(
                Icon::ENLARGE,
                label,
                Some(is_on),
                app.on(move |app| app.panes.enlarged = (!is_on).then_some(self)),
            )],
        )
    }
}

#[derive(Default)]
pub struct Panes {
    pub showing: Showing,
    pub tab: Tab,
    pub enlarged: Option<Enlarged>,
    /// The event whose causes are lit.
    pub traced: Option<usize>,
    pub search: search::State,
    pub laws: laws::State,
    pub cost: cost::State,
    branches: branches::State,
    bytes: bytes::State,
}

impl Panes {
    pub fn forget_results(&mut self) {
        // A pinned profile stays, so that two documents can be compared.
        let cost = self.cost.fresh();
        *self = Self { showing: self.showing, enlarged: self.enlarged, cost, ..Self::default() };
    }

    pub fn left_the_moment(&mut self) {
        (self.traced, self.laws.broken, self.laws.round) = (None, None, 0);
    }
}

impl App {
    /// Only the open tab is kept up to date.
    pub fn refresh_panes(&mut self) {
        match self.panes.tab {
            Tab::Search => self.refresh_atlas(),
            Tab::Laws => self.refresh_laws(),
            Tab::Cost => self.refresh_cost(),
            Tab::Branches => self.refresh_comparison(),
            Tab::Timeline | Tab::Bytes => {}
        }
    }
}
