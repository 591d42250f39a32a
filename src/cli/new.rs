//! `lanescope new`

use std::path::{Path, PathBuf};

use super::arguments::New;
use super::{Session, with_progress};
use crate::lessons;
use crate::run::{Options, locate};
use lanescope_core::base::error::{Error, Result};
use lanescope_core::base::limits::Limits;
use lanescope_core::files::write_whole;
use lanescope_core::scenario::{self, Overrides, template};
use lanescope_core::shader::Define;

/// The way to `path` from the folder of `file`.
fn seen_from(file: &Path, path: &Path) -> Result<PathBuf> {
    let real = |path: &Path| {
        let found = Path::new(".").join(path).canonicalize();
        found.map_err(|cause| Error::new(format!("cannot find {}: {cause}", path.display())))
    };
    let (from, to) = (real(file.parent().unwrap_or(file))?, real(path)?);
    let common = from.components().zip(to.components()).take_while(|(ours, theirs)| ours == theirs).count();
    let up = from.components().skip(common).map(|_| std::path::Component::ParentDir);
    Ok(up.chain(to.components().skip(common)).collect())
}

impl Session<'_> {
    pub(super) fn new_scenario(&mut self, arguments: New) -> Result<()> {
        let New { mut shader, output, compiling, limiting } = arguments;
        let limits = Limits::from(limiting);
        let (origin, files, mut overrides) = (locate(&shader)?, lessons::files(), Overrides::from(compiling));
        files.keep_to(limits);
        if origin.is_scenario() {
            return Err(Error::new(format!("{} is a scenario already", origin.name())).help("name a shader"));
        }
        if let Some(taken) = output.as_ref().filter(|output| output.exists()) {
            return Err(Error::new(format!("{} exists already", taken.display())).help("name a new file"));
        }
        if let Some(mut test) = scenario::test_request(&origin, &files, &limits)? {
            if test.allow_glsl {
                return Err(Error::new("a scenario cannot ask for -allow-glsl").help("run the test file as it is"));
            }
            test.defines.retain(|own| overrides.defines.iter().map(Define::name).all(|name| name != own.name()));
            overrides.defines.extend(test.defines);
            overrides.entry = overrides.entry.or(test.entry);
        }
        let entries = match lanescope_compile::entry_points(&origin, &files)? {
            found if overrides.entry.is_none() && found.len() > 1 => found.into_iter().map(Some).collect(),
            _ => vec![overrides.entry.clone()],
        };
        let load = |entry| {
            let options = Options { overrides: Overrides { entry, ..overrides.clone() }, limits, ..Options::default() };
            with_progress(|progress| self.runner.load(&origin, &files, &options, progress))
        };
        let scenarios = entries.into_iter().map(load).collect::<Result<Vec<_>>>()?;
        if let Some(output) = &output {
            for path in overrides.includes.iter_mut().chain([&mut shader]) {
                *path = seen_from(output, path)?;
            }
        }
        let scenario = template::scenario(&shader.to_string_lossy().replace('\\', "/"), &scenarios, &overrides);
        let text = template::pretty(&scenario, 0);
        match output {
            Some(output) => write_whole(&output, |out| writeln!(out, "{text}")),
            None => Ok(writeln!(self.out, "{text}")?),
        }
    }
}
