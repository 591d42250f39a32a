//! `lanescope check`

use serde_json::json;

use super::arguments::Check;
use super::{Session, Status, with_progress};
use crate::lessons;
use crate::run::{self, CheckedRun, EngineChoice, Options, locate};
use lanescope_core::base::error::{Result, bail};
use lanescope_core::report::{self, check::describe};

impl Session<'_> {
    pub(super) fn check(&mut self, arguments: Check) -> Result<Status> {
        let Check { files, strict, same_output, telling, running } = arguments;
        let (options, json) = (Options::from(running), telling.json);
        if options.engine == EngineChoice::Gpu {
            bail!("`check` tries every wave size, which only the simulator has; leave out --engine gpu");
        }
        self.each_file(&files, json, |session, file| {
            let checked = with_progress(|progress| {
                let scenario = session.runner.load(&locate(file)?, &lessons::files(), &options, progress)?;
                run::check(&scenario, &options, strict, progress)
            })?;
            if !checked.runs.iter().any(|run| run.claimed) {
                bail!("the options leave none of the wave sizes that {} is written for", file.display());
            }
            let passes = checked.passes() && !(same_output && checked.outputs_differ());
            if json {
                let run = |run: &CheckedRun| {
                    let mut report = report::json::run(&run.trace);
                    report.extend([("claimed".into(), run.claimed.into()), ("output".into(), run.output.into())]);
                    report
                };
                let (file, runs) =
                    (&checked.runs[0].trace.about.file, checked.runs.iter().map(run).collect::<Vec<_>>());
                writeln!(
                    session.out,
                    "{}",
                    json!({ "file": file, "passed": passes, "outputs_differ": checked.outputs_differ(), "runs": runs })
                )?;
            } else {
                write!(session.out, "{}", describe(&checked, passes, telling.full()).unwrap_or_default())?;
            }
            Ok(Status::of(passes))
        })
    }
}
