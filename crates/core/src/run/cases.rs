//! Checks a scenario on each of its `cases`.

use super::check::{CheckResults, CheckedCase, Coverage, check_scenario};
use super::explain::explain_check;
use super::options::Options;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::scenario::Scenario;

/// Loads the file again, with options that name a case.
pub type LoadCase<'a> = dyn FnMut(&Options) -> Result<Scenario> + 'a;

/// Adds the cases to the `results` of a scenario's own inputs, unless the options choose one case.
///
/// Only the first failure is explained, since only that is reported in full.
pub fn check_cases(
    scenario: &Scenario,
    results: &mut CheckResults,
    options: &Options,
    coverage: Coverage,
    load: &mut LoadCase,
    progress: &Progress,
) -> Result<()> {
    if options.overrides.case.is_some() {
        return Ok(());
    }
    for (number, title) in (1..).zip(&scenario.cases) {
        let mut options = options.clone();
        options.overrides.case = Some(number);
        let case = load(&options)?;
        let mut checked = check_scenario(&case, &options, coverage, progress)?;
        if results.passed() {
            explain_check(&case, &mut checked, progress)?;
        }
        results.cases.push(CheckedCase { number, title: title.clone(), results: checked });
    }
    Ok(())
}
