//! `lanescope run`

use std::path::Path;

use super::arguments::Run;
use super::{Session, Status, with_progress};
use crate::run::Options;
use lanescope_core::base::error::{Result, bail};
use lanescope_core::files::{make_folder, write_whole};
use lanescope_core::report;
use lanescope_core::trace::Trace;

fn dump(trace: &Trace, folder: &Path) -> Result<()> {
    make_folder(folder)?;
    trace.resource_ids().try_for_each(|id| {
        // A name such as `0:1` must not become a drive or a folder.
        let name = trace.buffers[id].name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
        write_whole(&folder.join(format!("{name}.bin")), |out| out.write_all(trace.output(id)))
    })
}

impl Session<'_> {
    pub(super) fn run(&mut self, arguments: Run) -> Result<Status> {
        let Run { files, save, dump: dump_folder, dump_spirv, time, telling, running } = arguments;
        let json = telling.json;
        if files.len() > 1 && (save.is_some() || dump_folder.is_some() || dump_spirv.is_some()) {
            bail!("--save, --dump and --dump-spirv take one file at a time, since the next would overwrite it");
        }
        if let Some(path) = save
            .as_ref()
            .filter(|path| crate::run::saved_trace(&lanescope_core::files::FilePath::Disk(path.into())).is_none())
        {
            bail!("the name of a trace ends in .{}, and {} does not", lanescope_core::trace::EXTENSION, path.display());
        }
        dump_spirv.iter().try_for_each(|folder| make_folder(folder))?;
        let options = Options { dump_spirv, timed_repeats: time, ..running.into() };
        self.each_file(&files, json, |session, file| {
            let trace = session.open(file, &options)?;
            if json {
                let timings = time.map(|_| serde_json::json!(std::mem::take(&mut session.runner.timings)));
                report::json::write_run(session.out, &trace, timings)?;
            } else {
                write!(session.out, "{}", report::text::run(&trace, telling.full()))?;
            }
            session.out.flush()?;
            with_progress(|progress| {
                progress.report("Saving".into());
                save.iter().try_for_each(|path| trace.save(path))?;
                dump_folder.iter().try_for_each(|folder| dump(&trace, folder))
            })?;
            Ok(Status::of(trace.is_sound()))
        })
    }
}
