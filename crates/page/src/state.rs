//! The page's parts, which of them each action is for, and what one is told of another's change.

use crate::canvas::Canvas;
use crate::deferred::Deferral;
use crate::files::{self, Files, Filing, Shelving};
use crate::guide::{Banner, Guide};
use crate::run::{Difference, Run};
use crate::screen::Screen;
use crate::shell::Shell;
use crate::tools::Tools;
use crate::writing::Imports;
use crate::{
    Action, Arrangement, Arranging, Branching, Browser, DeferredAction, Effect, Panes, Snapshot, Suggestion, Timer,
};
use lockstep_lang::compile_without_shapes;

pub struct State {
    pub run: Run,
    pub canvas: Snapshot<Canvas>,
    pub imports: Imports,
    pub tools: Tools,
    pub guide: Guide,
    pub files: Files,
    pub panes: Panes,
    /// What the panes that are in sight draw.
    pub screen: Screen,
    pub shell: Shell,
    /// Counts the documents opened.
    pub opening: u64,
    pub(crate) deferral: Deferral,
}

/// Does what an action asks, brings all that is derived up to date, and gives what the browser must do.
pub fn update(state: &mut State, action: Action) -> Vec<Effect> {
    match action {
        _ if state.files.open.is_embedded && !action.is_for_embeds() => {}
        Action::Fetched(portion, code) => {
            let waiting = state.note_fetched(portion, code);
            state.refresh();
            waiting.into_iter().for_each(|action| state.perform(action));
        }
        Action::FetchedExample(name, text) => {
            state.note_example(&name, text).into_iter().for_each(|action| state.perform(action));
        }
        _ => state.perform(action),
    }
    state.fetch_if_needed();
    state.shell.take_effects()
}

impl State {
    /// An empty page. The first action is the address that the browser has navigated to.
    pub fn new(browser: Box<dyn Browser>) -> Self {
        let mut shell = Shell::new(browser);
        let run = Run::of_text(&mut shell.ids, "", compile_without_shapes);
        Self {
            canvas: Snapshot::new(Canvas::new(run.scene.document.clone())),
            run,
            imports: Imports::default(),
            tools: Tools::default(),
            guide: Guide::default(),
            files: Files::default(),
            panes: Panes::default(),
            screen: Screen::default(),
            shell,
            opening: 0,
            deferral: Deferral::default(),
        }
    }

    pub fn name(&self) -> String {
        self.files.name(&self.run)
    }

    pub fn link(&self) -> String {
        files::link_to_moment(&self.run).url(&self.shell.browser.base_address())
    }

    pub fn banner(&self) -> Banner {
        self.guide.banner(&self.run, self.files.open.is_embedded, self.panes.has_processes())
    }

    pub fn suggestion(&self) -> Option<Suggestion> {
        self.run.suggestion(self.guide.suggestion(&self.run))
    }

    pub(crate) fn files(&mut self) -> files::Context<'_> {
        let score = self.guide.score(&self.run);
        files::Context { files: &mut self.files, run: &self.run, score, shell: &mut self.shell }
    }

    fn perform(&mut self, action: Action) {
        let opening = self.opening;
        let revision = self.run.revision();
        let score = self.guide.score(&self.run);
        let arrangement = self.panes.arrangement;
        let gesture = action.gesture();
        self.apply(action);

        let is_same_document = self.opening == opening;
        let mut difference = Difference::default();
        if is_same_document {
            difference = self.run.note_change(&mut self.shell, revision, gesture);
        }
        if difference.has_left_moment {
            self.tools.laws.leave_moment();
        }
        self.refresh();

        difference.is_work_changed |= is_same_document && self.guide.score(&self.run) != score;
        let is_in_lesson = self.guide.plan(&self.run).is_some();
        self.files().note_change(difference, is_in_lesson);
        self.files().save_if_urgent();
        if self.panes.arrangement != arrangement && !self.files.open.is_embedded {
            self.panes.remember_arrangement(&self.shell);
        }
    }

    fn apply(&mut self, action: Action) {
        match action {
            Action::Typed(text) => self.type_text(&text),
            Action::Undo => self.go_through_history(Run::undo),
            Action::Redo => self.go_through_history(Run::redo),
            Action::Step(stepping) => self.run.step(&mut self.shell, stepping),
            Action::Travel(travel) => self.run.travel(&mut self.shell, travel),
            Action::Branch(branching) => self.change_branches(branching),
            Action::File(filing) => self.file(filing),
            Action::Arrange(arranging) => self.arrange(arranging),
            Action::ScrollSteps(by) => self.screen.scroll_steps(by),
            Action::DismissToast => self.shell.toast = None,
            Action::Elapsed(Timer::Play) => self.run.play_on(&mut self.shell),
            Action::Elapsed(Timer::Replay) => self.run.replay_on(&mut self.shell),
            Action::Elapsed(Timer::Save) => self.files().save_in_passing(),
            Action::Elapsed(Timer::Toast) => self.shell.drop_passing_toast(),
            Action::Deferred(action) => self.apply_deferred(action),
            Action::FetchAgain => self.fetch_again(),
            Action::Fetched(..) | Action::FetchedExample(..) => {}
        }
    }

    pub(crate) fn refresh(&mut self) {
        self.run.refresh(&mut self.shell);
        self.canvas.follow(&self.run, &mut self.shell);
        self.refresh_deferred();
        let suggestion = self.suggestion();
        self.screen.refresh(&mut self.run, &self.panes, &self.canvas, suggestion);
    }

    fn go_through_history(&mut self, go: fn(&mut Run) -> bool) {
        if go(&mut self.run) {
            self.canvas.edit().forget_typing();
        }
    }

    fn change_branches(&mut self, branching: Branching) {
        if matches!(branching, Branching::LoadRun(_)) && !self.panes.has_processes() {
            self.panes.show(&mut self.shell, Arrangement::Step);
        }
        self.run.change_branches(&mut self.shell, branching);
    }

    fn arrange(&mut self, arranging: Arranging) {
        let is_listing = matches!(arranging, Arranging::List(_));
        self.panes.arrange(&mut self.shell, arranging);
        if is_listing && !self.files.open.is_embedded {
            self.panes.remember_listing(&self.shell);
        }
    }

    fn file(&mut self, filing: Filing) {
        if let Filing::Navigated(fragment) | Filing::Visit(fragment) = &filing
            && let Some(portion) = self.fetch_for(fragment)
        {
            return self.wait_for(portion, filing.into());
        }
        match filing {
            Filing::Navigated(fragment) => self.navigated(&fragment),
            Filing::Visit(fragment) => self.visit(&fragment),
            Filing::Leaving => self.files().save(),
            Filing::Returned => self.take_over_stored(),
            Filing::StorageChanged => {
                self.imports.forget();
                self.files().follow_name();
                if self.shell.shows_files() {
                    self.apply_deferred(DeferredAction::Shelve(Shelving::List));
                }
            }
            Filing::Download => {
                self.take_over_stored();
                let stored = self.files().stored();
                self.files().download(&stored);
            }
            Filing::StoreRescued(id) => self.files().store_rescued(&id),
            Filing::DownloadRescued(id) => self.files().download_rescued(&id),
            Filing::DiscardRescued(id) => self.files.shelf.discard_rescued(&id),
        }
    }
}
