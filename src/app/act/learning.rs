//! Turns the pages of a tour, judges an exercise, and keeps the reader's progress.

use lanescope_core::base::error::Result;
use lanescope_core::figure::ViewOptions;
use lanescope_core::run::{Options, Recorded};
use lanescope_core::scenario::Exercise;
use lanescope_core::trace::{StepLane, Trace};
use lanescope_core::values::lanes::Lane;

use crate::app::App;
use crate::app::action::{Dialog, Edit, File, Learn};
use crate::app::course::{Attempt, OpenExercise, Page, TurnedPage};
use crate::app::jobs::Goal;
use crate::export::Picture;
use crate::lessons;

impl App {
    pub(super) fn learn(&mut self, action: Learn) {
        match action {
            Learn::Turn(page) => self.turn_to(page),
            Learn::Next => match self.adjacent_page(1) {
                Some(page) => self.turn_to(page),
                None => self.open_next_in_course(),
            },
            Learn::Back => {
                if let Some(page) = self.adjacent_page(-1) {
                    self.turn_to(page);
                }
            }
            Learn::Hint => {
                if let Some(open) = &mut self.exercise {
                    open.hints_shown += 1;
                }
            }
            Learn::ShowFailure => self.show_failure(),
            Learn::ShowSolution => self.show_solution(),
            Learn::UseSolution(text) => {
                let Some(open) = &self.exercise else { return };
                self.dialog = None;
                self.edit(Edit::Text(open.exercise.shader.clone(), text));
                self.tell("The solution has replaced your text. Undo brings yours back.");
            }
            Learn::ResetProgress => self.change_settings(|settings| settings.course.done.clear()),
        }
    }

    fn adjacent_page(&self, offset: isize) -> Option<Page> {
        if self.exercise.is_some() {
            return None;
        }
        let shown = self.shown.as_ref()?;
        let pages = Page::all(&shown.trace.about.guide);
        let current = self.current_page()?;
        let position = pages.iter().position(|&page| page == current)?;
        pages.get(position.checked_add_signed(offset)?).copied()
    }

    /// The page that the reader has turned to. Once they step away from it, it is the note on the latest line that has one.
    ///
    /// What there is to try stays, since trying it means stepping.
    pub(in crate::app) fn current_page(&self) -> Option<Page> {
        let shown = self.shown.as_ref()?;
        let pages = Page::all(&shown.trace.about.guide);
        let turned = self.turned_page.filter(|turned| pages.contains(&turned.page));
        if let Some(TurnedPage { page, step }) = turned
            && (page == Page::Suggestion || step == self.current_step_index())
        {
            return Some(page);
        }
        shown.latest_note().map(Page::Note).or(pages.first().copied())
    }

    fn open_next_in_course(&mut self) {
        let Some(name) = lessons::name_of(&self.document.opened) else { return };
        match lessons::after(name).and_then(lessons::path) {
            Some(next) => self.handle_file_action(File::Open(next)),
            None => self.dialog = Some(Dialog::Gallery),
        }
    }

    pub(super) fn turn_to(&mut self, page: Page) {
        let Some(trace) = self.shown.as_ref().map(|shown| shown.trace.clone()) else { return };
        self.notice = None;
        self.playing = None;
        let result = match page {
            Page::Overview => self.show_beginning(&trace),
            Page::Note(index) => self.show_note(&trace, index),
            Page::Suggestion => self.show_whole_picture(&trace),
        };
        if let Err(error) = result {
            self.tell(format!("This page's picture cannot be shown: {}.", error.message()));
        }
        self.stay_on(page);
        if Page::all(&trace.about.guide).last() == Some(&page) && self.exercise.is_none() {
            self.mark_done();
        }
    }

    /// Makes a page the one that goes with the current step.
    pub(super) fn stay_on(&mut self, page: Page) {
        self.turned_page = Some(TurnedPage { page, step: self.current_step_index() });
    }

    fn show_beginning(&mut self, trace: &Trace) -> Result<()> {
        let picture = Picture::of_scenario(trace)?.for_stepping();
        if let Some(first) = trace.all_steps().next() {
            self.go_to(first.index);
        }
        self.take_view_of(trace, &Picture { banks: false, ..picture });
        Ok(())
    }

    /// Goes to the scenario's own `picture`, without its marks.
    pub(super) fn show_whole_picture(&mut self, trace: &Trace) -> Result<()> {
        let picture = Picture::of_scenario(trace)?.for_stepping();
        // The wave that the author chose may not be there at another wave size.
        let step = picture.named_step(trace).or_else(|_| Picture::default().named_step(trace))?;
        if let Some(step) = step {
            self.go_to(step);
        }
        self.take_view_of(trace, &picture);
        Ok(())
    }

    fn show_note(&mut self, trace: &Trace, index: usize) -> Result<()> {
        let Some(note) = trace.about.guide.notes.get(index) else { return Ok(()) };
        let mut picture = Picture::of_note(note)?;
        picture.view.get_or_insert(self.view.into());
        if picture.wants_every_workgroup(trace) && self.can_record_more(trace) {
            self.rerun_with(Options { recorded: Recorded::ALL, ..self.options.clone() }, Goal::Page(Page::Note(index)));
            self.records_all_unasked = true;
            return Ok(());
        }

        let anywhere = Picture { line: picture.line.clone(), turn: Some(1), ..Picture::default() };
        let Some(step) = picture.named_step(trace).or_else(|_| anywhere.named_step(trace))? else { return Ok(()) };
        if step.index() >= trace.len() {
            return Ok(());
        }
        self.go_to(step);
        self.take_view_of(trace, &picture);
        self.view_options.highlights.extend(picture.labels()?.into_iter().map(|label| label.place));
        if let Some(lane) = picture.origins.filter(|&lane| lane < trace.machine.wave_size) {
            self.select(StepLane { step, lane: Lane(lane) }, None);
        }
        Ok(())
    }

    /// Shows a picture's view with its options, and drops whatever an earlier page had lit.
    fn take_view_of(&mut self, trace: &Trace, picture: &Picture) {
        self.show_view(picture.subject(trace).view().unwrap_or_default());
        self.view_options = ViewOptions { base: self.view_options.base, ..picture.view_options() };
        if let Some(shown) = &mut self.shown {
            shown.selection = None;
        }
    }

    fn mark_done(&mut self) {
        if let Some(name) = lessons::name_of(&self.document.opened)
            && !self.settings.course.done.contains(name)
        {
            self.change_settings(|settings| _ = settings.course.done.insert(name.into()));
        }
    }

    /// Takes the exercise from a run, which may have failed. The hints that are on show stay.
    pub(super) fn take_exercise(&mut self, exercise: Option<Exercise>) {
        let hints_shown = self.exercise.as_ref().map_or(0, |open| open.hints_shown);
        self.exercise = exercise.map(|exercise| OpenExercise { exercise, hints_shown, verdict: None });
    }

    pub(super) fn take_verdict(&mut self, verdict: Result<Attempt>) {
        if matches!(verdict, Ok(Attempt::Solved { .. })) {
            self.mark_done();
        }
        if let Some(open) = &mut self.exercise {
            open.verdict = Some(verdict);
        }
    }

    fn show_failure(&mut self) {
        if let Some(OpenExercise { verdict: Some(Ok(Attempt::Failed(failure))), .. }) = &self.exercise {
            let options = Options { recorded: Recorded::default(), ..failure.options.clone() };
            self.rerun_with(options, Goal::WrongLane);
        }
    }

    fn show_solution(&mut self) {
        let Some(file) = self.exercise.as_ref().and_then(|open| open.exercise.solution.as_ref()) else { return };
        match lessons::files().text(file) {
            Ok(solution) => self.dialog = Some(Dialog::Solution(solution.text)),
            Err(error) => self.report(&error),
        }
    }
}
