//! What can happen to the page, and what the page can ask of the browser.

use super::board::Drawing;
use super::dialogs::Prompting;
use super::files::Filing;
use super::guide::Guiding;
use super::history::Gesture;
use super::tools::Inquiring;
use super::{Arranging, Branching, Errand, JobId, Pane, Stepping, Travel};
use crate::jobs::{Request, Response};
use lockstep_engine::{Name, Span};

#[derive(Clone, Debug)]
pub enum Action {
    /// The editor's text, after a key or a paste.
    Typed(String),
    Undo,
    Redo,
    Step(Stepping),
    Travel(Travel),
    Branch(Branching),
    Draw(Drawing),
    Inquire(Inquiring),
    File(Filing),
    Guide(Guiding),
    Prompt(Prompting),
    Arrange(Arranging),
    Elapsed(Timer),
    Answered(JobId, Box<Response>),
    /// The gallery as JSON, unless it could not be fetched.
    ExamplesFetched(Option<String>),
}

macro_rules! wraps {
    ($($variant:ident($part:ty)),*) => {
        $(impl From<$part> for Action {
            fn from(part: $part) -> Self {
                Self::$variant(part)
            }
        })*
    };
}

wraps!(
    Step(Stepping),
    Travel(Travel),
    Branch(Branching),
    Draw(Drawing),
    Inquire(Inquiring),
    File(Filing),
    Guide(Guiding),
    Prompt(Prompting),
    Arrange(Arranging)
);

impl Action {
    pub(super) fn gesture(&self) -> Gesture {
        match self {
            Self::Typed(_) => Gesture::Typing,
            Self::Undo | Self::Redo => Gesture::Undoing,
            Self::Elapsed(Timer::Play) | Self::Travel(Travel::TogglePlay) => Gesture::Playing,
            _ => Gesture::Single,
        }
    }

    /// An embedded stepper only steps. It has no tools, and never touches storage.
    pub(super) fn is_for_embeds(&self) -> bool {
        match self {
            Self::Typed(_) | Self::Draw(_) | Self::Inquire(_) | Self::Guide(_) => false,
            Self::File(filing) => matches!(filing, Filing::Navigated(_)),
            Self::Prompt(prompting) => prompting.is_for_embeds(),
            Self::Arrange(arranging) => !matches!(arranging, Arranging::Tab(_) | Arranging::Enlarge(_)),
            _ => true,
        }
    }
}

/// Starting one again replaces it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timer {
    Play,
    Replay,
    Save,
    Toast,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Shows another document in the editor.
    ResetText(String),
    ReplaceText(String),
    /// Selects a place in the editor.
    Reveal(Span),
    PushAddress(String),
    ReplaceAddress(String),
    /// Asks the browser not to clear its storage.
    Persist,
    /// In milliseconds.
    After(Timer, u32),
    FetchExamples,
    StartJob(JobId, Box<Request>),
    StopJob(JobId),
    /// Has a worker make a file, and downloads it under a name.
    Export(String, Box<Errand>),
    Copy(String),
    Download {
        name: String,
        text: String,
    },
    Focus(Focus),
    /// Scrolls a page that is taller than its window.
    BringIntoView(Pane),
    /// Scrolls to who ran, and moves each new message to its queue.
    ShowStep,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Focus {
    Selection,
    InspectorName,
    Fix,
    Tick(Name),
    Tile(Name),
    OpenCard,
    CurrentStep,
    OpenTab,
    Undelete,
    DialogInput,
    ChosenOffer,
    FirstOption,
}
