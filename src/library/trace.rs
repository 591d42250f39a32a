//! The public API's view of a trace.

use std::fmt;
use std::path::Path;

use super::error::{Error, Result};
use lanescope_core::base::limits::Limits;
use lanescope_core::kernel::Role;
use lanescope_core::report;
use lanescope_core::trace::{self, EngineKind, Severity};
use lanescope_core::values::lanes::Lane;
use lanescope_core::values::scalar::{Number, ScalarKind};

/// One scalar of a buffer, or of a lane at a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// An integer of any width, signed or not.
    Integer(i128),
    /// A float of any width.
    Float(f64),
    /// One that the kernel may not rely on, such as the result of a shuffle from a lane that is off.
    Undefined,
}

fn value(number: Number) -> Value {
    match number.scalar.kind {
        ScalarKind::Bool => Value::Bool(number.bits != 0),
        ScalarKind::Int | ScalarKind::Uint => Value::Integer(number.to_integer()),
        ScalarKind::Float => Value::Float(number.to_f64()),
    }
}

/// The steps, findings and outputs of one run. It prints as `lanescope run` does.
pub struct Trace(pub(super) trace::Trace);

impl Trace {
    /// Reads a `.lanes` file, such as a capture that `lanescope run --save` made on a GPU.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is corrupt, is of a newer version, or is past the default limits.
    pub fn open(file: impl AsRef<Path>) -> Result<Self> {
        trace::Trace::open(file.as_ref(), Limits::default().saved_trace_bytes()).map(Self).map_err(Error)
    }

    /// Writes a `.lanes` file, which the window opens.
    ///
    /// # Errors
    ///
    /// If the file cannot be written. An old one is then left whole.
    pub fn save(&self, file: impl AsRef<Path>) -> Result<()> {
        self.0.save(file.as_ref()).map_err(Error)
    }

    /// The lanes of a wave.
    #[must_use]
    pub fn wave_size(&self) -> u32 {
        self.0.machine.wave_size
    }

    /// Whether a GPU wrote the values, and not the simulator.
    #[must_use]
    pub fn is_captured(&self) -> bool {
        self.0.machine.engine == EngineKind::Gpu
    }

    /// Whether no expectation failed, and no finding is an error.
    #[must_use]
    pub fn is_sound(&self) -> bool {
        self.0.is_sound()
    }

    /// Why steps are missing from the end, if they are.
    #[must_use]
    pub fn cut(&self) -> Option<&str> {
        self.0.cut.as_deref()
    }

    /// A buffer at the end of the run: its scalars in declaration order, without padding.
    ///
    /// # Errors
    ///
    /// If no buffer has that name.
    pub fn buffer(&self, name: &str) -> Result<Vec<Value>> {
        let views = self.0.views();
        let Some(view) = views.iter().find(|view| view.name == name) else {
            let names = views.iter().map(|view| view.name);
            let error = lanescope_core::base::error::Error::new(format!("there is no buffer `{name}`"));
            return Err(Error(error.suggest(name, names)));
        };
        let layout = view.layout;
        let bytes = self.0.output(view.buffer);
        let leaves = layout.leaves(layout.tail_len(bytes.len())).into_iter();
        Ok(leaves.map(|(offset, scalar)| value(scalar.read(bytes, offset as usize))).collect())
    }

    /// What the checks found.
    pub fn findings(&self) -> impl Iterator<Item = Finding<'_>> {
        self.0.findings.iter().map(|finding| Finding(&self.0, finding))
    }

    /// The recorded steps, in order.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = Step<'_>> {
        self.0.all_steps().map(Step)
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&report::text::run(&self.0, report::text::FULL_FINDINGS))
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Trace").field(&self.0.about.file).field(&self.0.machine.to_string()).finish()
    }
}

/// A fault in a kernel. It prints like a compiler's error.
#[derive(Clone, Copy)]
pub struct Finding<'t>(&'t trace::Trace, &'t trace::Finding);

impl<'t> Finding<'t> {
    /// As the JSON reports spell it, such as `data-race`. Later versions may add kinds.
    #[must_use]
    pub fn kind(&self) -> String {
        self.1.kind.to_string()
    }

    /// Whether it is an error, and not a warning.
    #[must_use]
    pub fn is_error(&self) -> bool {
        self.1.severity == Severity::Error
    }

    /// Each file and line that is involved. Lines count from 1.
    pub fn lines(&self) -> impl Iterator<Item = (&'t str, u32)> + use<'t> {
        self.1.lines.iter().map(|(file, line)| (file.as_str(), *line))
    }
}

impl fmt::Display for Finding<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&report::text::finding(self.0, self.1))
    }
}

impl fmt::Debug for Finding<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Finding").field(&self.kind()).field(&self.1.lines).finish()
    }
}

/// One place in a kernel, run by one wave.
#[derive(Clone, Copy)]
pub struct Step<'t>(trace::Step<'t>);

impl<'t> Step<'t> {
    /// The pass, from 0.
    #[must_use]
    pub fn pass(&self) -> u32 {
        self.0.wave.pass.0
    }

    /// The workgroup, counted along x, then y, then z.
    #[must_use]
    pub fn workgroup(&self) -> u32 {
        self.0.wave.workgroup
    }

    /// The wave's number in its workgroup.
    #[must_use]
    pub fn wave(&self) -> u32 {
        self.0.wave.number
    }

    /// The source file.
    #[must_use]
    pub fn file(&self) -> &'t str {
        &self.0.file().name
    }

    /// The line in that file, from 1.
    #[must_use]
    pub fn line(&self) -> u32 {
        self.0.site.at.line
    }

    /// `assign`, `wave`, `load`, `store`, `atomic`, `barrier`, `branch`, `call` or `return`. Later versions may add kinds.
    #[must_use]
    pub fn kind(&self) -> &'t str {
        self.0.site.kind.name()
    }

    /// The variable, operation or function.
    #[must_use]
    pub fn name(&self) -> String {
        self.0.name()
    }

    /// The index in the workgroup of the thread that a lane holds. `None` if the lane holds none.
    #[must_use]
    pub fn thread(&self, lane: u32) -> Option<u32> {
        if lane < self.0.wave_size { self.0.wave.thread(Lane(lane)) } else { None }
    }

    /// What a lane assigns, loads or stores, such as `pairs[3].key`. `None` if the lane takes no part, or the step
    /// touches no variable.
    #[must_use]
    pub fn place(&self, lane: u32) -> Option<String> {
        if lane < self.0.wave_size { self.0.place(Lane(lane)) } else { None }
    }

    /// The scalars of a lane's result, or of what it loaded or stored. `None` if the lane takes no part.
    ///
    /// It is empty for a step that has no value, such as a barrier, and for a value of more than 256 words.
    #[must_use]
    pub fn values(&self, lane: u32) -> Option<Vec<Value>> {
        (lane < self.0.wave_size && self.0.active.has(Lane(lane))).then(|| {
            let readings = self.0.values(Role::Value, Lane(lane)).into_iter();
            readings.map(|reading| if reading.defined { value(reading.number) } else { Value::Undefined }).collect()
        })
    }
}

impl fmt::Debug for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "step {} at {}:{}: {}", self.0.index.0, self.file(), self.line(), report::label(&self.0))
    }
}
