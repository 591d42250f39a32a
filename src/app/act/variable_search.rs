//! Goes to a variable that the user has named.

use lanescope_core::analysis::Input;
use lanescope_core::base::error::{Result, bail};
use lanescope_core::base::progress::Progress;
use lanescope_core::debugger::{Direction, Session};
use lanescope_core::trace::{Step, StepIndex, StepLane};

use crate::app::App;
use crate::app::jobs::Reply;

impl App {
    /// Selects the variable's value at its nearest step, in the selected lane if that is active there.
    pub(super) fn go_to_variable(&mut self, name: String) {
        let Some(shown) = &self.shown else { return };
        let session = shown.session.clone();
        let selected_lane = shown.selection.as_ref().map(|selection| selection.spot.lane);
        self.query("Searching", move |progress| {
            let Some(step) = nearest_access(&session, &name, progress)? else {
                bail!("the lanes that are followed never use `{name}`");
            };
            let active = session.trace().step(step).active;
            let lane = selected_lane.filter(|&lane| active.has(lane)).or(active.lowest()).unwrap_or_default();
            Ok(Reply::Writer(Input::Value { spot: StepLane { step, lane }, scalar: None, steers: false }))
        });
    }
}

/// The latest step so far that sets a local or accesses memory of this name, or else the next.
fn nearest_access(session: &Session, name: &str, progress: &Progress) -> Result<Option<StepIndex>> {
    let accesses =
        |step: &Step| step.site.kind.access().is_some_and(|to| step.debug_info.variables[to.variable].name == name);
    if let Some(current) = session.step().filter(accesses) {
        return Ok(Some(current.index));
    }
    match session.find_step(Direction::Back, progress, accesses)? {
        Some(earlier) => Ok(Some(earlier)),
        None => session.find_step(Direction::Forward, progress, accesses),
    }
}
