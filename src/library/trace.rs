//! The public type for a trace.

use std::fmt;
use std::path::Path;

use lanescope_core::analysis::list_by_cause;
use lanescope_core::base::error;
use lanescope_core::base::limits::Limits;
use lanescope_core::report;
use lanescope_core::report::text::ReportOptions;
use lanescope_core::trace::{self, EngineKind};

use super::error::{Error, Result};
use super::finding::Finding;
use super::step::Step;
use super::value::Value;

/// The steps, findings and outputs of one run. It prints as `lanescope run` does.
pub struct Trace {
    pub(super) inner: trace::Trace,
}

impl Trace {
    /// Reads a `.lanes` file, such as a capture that `lanescope run --save` made on a GPU.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is corrupt, is of a newer version, or is past the default limits.
    pub fn open(file: impl AsRef<Path>) -> Result<Self> {
        let max_bytes = Limits::default().saved_trace_bytes();
        let inner = trace::Trace::open(file.as_ref(), max_bytes).map_err(Error::wrap)?;
        Ok(Self { inner })
    }

    /// Writes a `.lanes` file, which the window opens.
    ///
    /// # Errors
    ///
    /// If the file cannot be written. An old one is then left whole.
    pub fn save(&self, file: impl AsRef<Path>) -> Result<()> {
        self.inner.save(file.as_ref()).map_err(Error::wrap)
    }

    /// The number of lanes in a wave.
    #[must_use]
    pub fn wave_size(&self) -> u32 {
        self.inner.machine.wave_size
    }

    /// Whether a GPU wrote the values, and not the simulator.
    #[must_use]
    pub fn is_captured(&self) -> bool {
        self.inner.machine.engine == EngineKind::Gpu
    }

    /// Whether the run passed: no expectation failed, and no finding is an error.
    #[must_use]
    pub fn is_sound(&self) -> bool {
        self.inner.passed()
    }

    /// Why steps are missing from the end, if they are.
    #[must_use]
    pub fn cut(&self) -> Option<&str> {
        self.inner.cut.as_deref()
    }

    /// A buffer at the end of the run: its scalars in declaration order, without padding.
    ///
    /// # Errors
    ///
    /// If no buffer has that name.
    pub fn buffer(&self, name: &str) -> Result<Vec<Value>> {
        let views = self.inner.views();
        let Some(view) = views.iter().find(|view| view.name == name) else {
            let names = views.iter().map(|view| view.name);
            let error = error::Error::new(format!("there is no buffer `{name}`"));
            return Err(Error::wrap(error.suggest(name, names)));
        };
        let numbers = view.layout.numbers(self.inner.output(view.buffer));
        Ok(numbers.into_iter().map(Value::of_number).collect())
    }

    /// The findings that the scenario or a comment in the source allows. They do not make the run fail.
    pub fn allowed_findings(&self) -> impl Iterator<Item = Finding<'_>> {
        self.inner.allowed.iter().map(|finding| Finding { trace: &self.inner, inner: finding })
    }

    /// What the checks found, apart from the [`allowed_findings`](Self::allowed_findings).
    pub fn findings(&self) -> impl Iterator<Item = Finding<'_>> {
        list_by_cause(&self.inner).into_iter().map(|listed| Finding { trace: &self.inner, inner: listed.finding })
    }

    /// The recorded steps, in order.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = Step<'_>> {
        self.inner.all_steps().map(|inner| Step { inner })
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&report::text::run(&self.inner, ReportOptions::default()))
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Trace").field(&self.inner.about.file).field(&self.inner.machine.to_string()).finish()
    }
}
