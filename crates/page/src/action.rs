//! What can happen to the page, and what the page can ask of the browser.

use crate::canvas::Drawing;
use crate::files::{Filing, Sharing, Shelving};
use crate::guide::Guiding;
use crate::run::Gesture;
use crate::shell::dialogs::Prompting;
use crate::tools::Inquiring;
use crate::writing::Writing;
use crate::{Arranging, Branching, DeferredCode, JobId, Meddling, Portion, Stepping, Travel};
use lockstep_engine::experiment::Hypothesis;
use lockstep_engine::{Name, Span};
use lockstep_view::jobs::{Request, Response};
use lockstep_view::worker::WorkerRequest;
use std::rc::Rc;

#[derive(Clone, Debug)]
pub enum Action {
    /// The editor's text, after a key or a paste.
    Typed(String),
    Undo,
    Redo,
    Step(Stepping),
    Travel(Travel),
    Branch(Branching),
    File(Filing),
    Arrange(Arranging),
    ScrollSteps(isize),
    DismissToast,
    Elapsed(Timer),
    Deferred(DeferredAction),
    FetchAgain,
    /// With none, it could not be had.
    Fetched(Portion, Option<DeferredCode>),
    /// The same for an example's text, with its name.
    FetchedExample(String, Option<String>),
}

/// One that waits until the deferred code has come.
#[derive(Clone, Debug)]
pub enum DeferredAction {
    Draw(Drawing),
    Write(Writing),
    Meddle(Meddling),
    Inquire(Inquiring),
    Share(Sharing),
    Shelve(Shelving),
    Guide(Guiding),
    Prompt(Prompting),
    /// Opens the example that is made for it, and breaks a hypothesis there.
    BreakInExample(Hypothesis),
    /// It is shared, so that to copy an action never copies a report.
    Answered(JobId, Rc<Response>),
}

macro_rules! wraps {
    ($($variant:ident($part:ty)),*; deferred: $($deferred:ident($deferred_part:ty)),*) => {
        $(impl From<$part> for Action {
            fn from(part: $part) -> Self {
                Self::$variant(part)
            }
        })*
        $(impl From<$deferred_part> for Action {
            fn from(part: $deferred_part) -> Self {
                Self::Deferred(DeferredAction::$deferred(part))
            }
        })*
    };
}

wraps!(
    Step(Stepping), Travel(Travel), Branch(Branching), File(Filing), Arrange(Arranging), Deferred(DeferredAction);
    deferred: Draw(Drawing), Meddle(Meddling), Inquire(Inquiring), Share(Sharing), Shelve(Shelving), Guide(Guiding),
        Prompt(Prompting), Write(Writing)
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
            Self::Deferred(DeferredAction::Prompt(prompting)) => prompting.is_for_embeds(),
            Self::Deferred(DeferredAction::Meddle(_)) => true,
            Self::Typed(_) | Self::Deferred(_) => false,
            Self::File(filing) => matches!(filing, Filing::Navigated(_)),
            Self::Arrange(Arranging::Show(_) | Arranging::Tab(_) | Arranging::Reveal(_)) => false,
            _ => true,
        }
    }
}

/// Starting one again replaces it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    Fetch(Portion),
    FetchExample(String),
    StartJob(JobId, Box<Request>),
    StopJob(JobId),
    /// Has a worker make a file, and downloads it under a name.
    Export(String, Box<WorkerRequest>),
    Copy(String),
    Download {
        name: String,
        text: String,
    },
    Focus(Focus),
    /// Another arrangement is shown, so a narrow page scrolls to its start.
    ShowArrangement,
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
