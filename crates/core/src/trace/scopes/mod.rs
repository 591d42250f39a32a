//! Which variable a name stands for at a step.
//!
//! The debug information of naga, glslang and `slangc` has no lexical blocks. A trace has the source, though, so the
//! scopes are read from that (`declarations`), and a local gets the scope of the declaration that its first assignment
//! is in. A local whose declaration is not found, such as a parameter, is in scope in the whole of its function.

mod declarations;
mod globals;

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use self::declarations::{Declaration, declarations};
pub use self::globals::Global;
use self::globals::globals;
use super::{Local, Step, StepIndex, Trace, WaveId};
use crate::files::syntax::{Dialect, LogicalLine, logical_lines};
use crate::kernel::{DebugInfo, FileId, FrameId, Location, SiteId, SiteKind, Space, VariableId};
use crate::values::lanes::LaneMask;

/// The names of one kernel.
#[derive(Debug)]
pub struct Scopes {
    /// Its shared memory, buffers and uniforms.
    pub globals: Vec<Global>,
    /// The locals that any site assigns, in the order of their first assignments.
    locals: Vec<VariableId>,
    /// For each variable, the sites that assign it.
    assignments: Vec<Vec<SiteId>>,
    scopes: HashMap<VariableId, Scope>,
    /// The site that makes each call that was not inlined.
    calls: HashMap<FrameId, SiteId>,
    shadows: Vec<Shadow>,
}

/// Where a declaration in a function hides a constant. The trace may have no variable for it, if it is a constant too.
#[derive(Debug)]
struct Shadow {
    name: String,
    file: FileId,
    lines: RangeInclusive<u32>,
}

/// Where a local is in scope.
#[derive(Debug)]
struct Scope {
    file: FileId,
    lines: RangeInclusive<u32>,
    /// The position of its declaration among those of the file. A later one hides an earlier one.
    order: usize,
    is_outermost: bool,
    /// The site that gives it its first value, if its declaration does that.
    initializer: Option<SiteId>,
}

/// A local that is in scope at a step.
#[derive(Clone, Copy, Debug)]
pub struct LocalInScope {
    pub variable: VariableId,
    /// The last step that assigned it in any lane, if one has.
    pub last_set: Option<StepIndex>,
}

impl Scopes {
    fn new(debug_info: &DebugInfo) -> Self {
        let mut sources: Vec<Vec<LogicalLine>> = Vec::new();
        for file in &debug_info.files {
            sources.push(logical_lines(&file.text, Dialect::of_file(&file.name)));
        }
        let declared: Vec<Vec<Declaration>> = sources.iter().map(|lines| declarations(lines)).collect();

        let by_name: Vec<DeclarationsByName> = declared.iter().map(|in_file| by_name(in_file)).collect();

        let mut names = Self {
            globals: globals(debug_info, &sources),
            locals: Vec::new(),
            assignments: vec![Vec::new(); debug_info.variables.len()],
            scopes: HashMap::new(),
            calls: HashMap::new(),
            shadows: shadows(debug_info, &declared),
        };
        for (id, site) in (0..).map(SiteId).zip(&debug_info.sites) {
            match &site.kind {
                SiteKind::Call(frame) => {
                    names.calls.insert(*frame, id);
                }
                SiteKind::Assign(access) if debug_info.variables[access.variable].space == Space::Local => {
                    let variable = access.variable;
                    if names.assignments(variable).is_empty() {
                        names.locals.push(variable);
                        names
                            .scopes
                            .extend(Scope::of(debug_info, &by_name, variable, id).map(|scope| (variable, scope)));
                    }
                    names.assignments[variable.index()].push(id);
                }
                _ => {}
            }
        }
        names
    }

    /// The sites that assign to a local.
    pub fn assignments(&self, variable: VariableId) -> &[SiteId] {
        &self.assignments[variable.index()]
    }

    pub(super) fn call_site(&self, frame: FrameId) -> Option<SiteId> {
        self.calls.get(&frame).copied()
    }

    /// The locals of the call `frame`, and the private globals, whose scopes have a site in them. The site may be in a
    /// function that `frame` calls. Some of the locals may hide others.
    pub fn locals_at(&self, debug_info: &DebugInfo, site: SiteId, frame: FrameId) -> impl Iterator<Item = VariableId> {
        let at = location_in(debug_info, site, frame);
        self.locals.iter().copied().filter(move |&variable| {
            let is_assigned_here =
                matches!(&debug_info.sites[site].kind, SiteKind::Assign(to) if to.variable == variable);
            debug_info.variables[variable].frame.is_none_or(|owner| owner == frame)
                && (is_assigned_here || self.scopes.get(&variable).is_none_or(|scope| scope.has(site, at)))
        })
    }

    /// Whether a declaration in the call `frame` hides the constant of that name from a site.
    pub fn hides_constant(&self, debug_info: &DebugInfo, site: SiteId, frame: FrameId, name: &str) -> bool {
        let at = location_in(debug_info, site, frame);
        self.shadows
            .iter()
            .any(|shadow| shadow.name == name && shadow.file == at.file && shadow.lines.contains(&at.line))
    }

    /// Of two locals with one name that are both in scope, the one with the greater depth hides the other.
    pub fn depth(&self, debug_info: &DebugInfo, variable: VariableId) -> usize {
        match self.scopes.get(&variable) {
            Some(scope) => scope.order + 2,
            None => usize::from(debug_info.variables[variable].frame.is_some()),
        }
    }

    fn initializer(&self, variable: VariableId) -> Option<SiteId> {
        self.scopes.get(&variable)?.initializer
    }
}

impl Scope {
    /// The scope of the innermost declaration of a variable's name that its first assignment is in.
    fn of(
        debug_info: &DebugInfo,
        declared: &[DeclarationsByName],
        variable: VariableId,
        first: SiteId,
    ) -> Option<Self> {
        let variable = &debug_info.variables[variable];
        let at = location_in(debug_info, first, variable.frame?);
        let of_name = declared[at.file.index()].get(variable.name.as_str())?;
        let &(order, declaration) = of_name.iter().rfind(|(_, found)| found.scope.contains(&at.line))?;
        let Declaration { statement, scope, is_outermost, .. } = declaration;
        let initializer = statement.contains(&at.line).then_some(first);
        Some(Self { file: at.file, lines: scope.clone(), order, is_outermost: *is_outermost, initializer })
    }

    /// A site has a line but no column, so the order of the sites tells what comes before the declaration on its line.
    fn has(&self, site: SiteId, at: Location) -> bool {
        match self.initializer {
            Some(initializer) if site < initializer => false,
            Some(_) if self.is_outermost => true,
            _ => at.file != self.file || self.lines.contains(&at.line),
        }
    }
}

/// The declarations of each name in a file, with their positions among all those of the file.
type DeclarationsByName<'d> = HashMap<&'d str, Vec<(usize, &'d Declaration<'d>)>>;

fn by_name<'d>(declarations: &'d [Declaration]) -> DeclarationsByName<'d> {
    let mut by_name = DeclarationsByName::new();
    for (order, declaration) in declarations.iter().enumerate() {
        by_name.entry(declaration.name).or_default().push((order, declaration));
    }
    by_name
}

fn shadows(debug_info: &DebugInfo, declared: &[Vec<Declaration>]) -> Vec<Shadow> {
    let constants: HashSet<&str> = debug_info.constants.iter().map(|constant| constant.name.as_str()).collect();
    let mut shadows = Vec::new();
    for (file, declarations) in (0..).map(FileId).zip(declared) {
        for found in declarations.iter().filter(|found| constants.contains(found.name)) {
            shadows.push(Shadow { name: found.name.into(), file, lines: found.scope.clone() });
        }
    }
    shadows
}

/// The line that the call `frame` is on while a site runs: that of the site, or that of the call which leads to it.
fn location_in(debug_info: &DebugInfo, site: SiteId, frame: FrameId) -> Location {
    let site = &debug_info.sites[site];
    let mut calls = debug_info.stack(site.frame).filter_map(|callee| debug_info.frames[callee].caller);
    calls.find(|call| call.frame == frame).map_or(site.at, |call| call.at)
}

impl Trace {
    /// The scopes of each kernel, which are worked out on first use.
    pub fn all_scopes(&self) -> &[Scopes] {
        self.scopes.get_or_init(|| self.kernels.iter().map(|debug_info| Scopes::new(debug_info)).collect())
    }

    /// The scopes of the kernel that a wave runs.
    pub fn scopes_of(&self, wave: WaveId) -> &Scopes {
        &self.all_scopes()[self.passes[self.steps.waves[wave].pass].kernel]
    }

    /// The locals that the call `frame` can name at a step, in the order of their first assignments in the source.
    pub fn locals_in_scope(&self, step: &Step, frame: FrameId) -> Vec<LocalInScope> {
        self.visible_locals(step, frame, |_| true)
    }

    /// The local that a name stands for in the call `frame` at a step.
    pub fn local_named(&self, step: &Step, frame: FrameId, name: &str) -> Option<LocalInScope> {
        self.visible_locals(step, frame, |other| other == name).pop()
    }

    fn visible_locals(&self, step: &Step, frame: FrameId, is_wanted: impl Fn(&str) -> bool) -> Vec<LocalInScope> {
        let debug_info = step.debug_info;
        let scopes = self.scopes_of(step.wave_id);
        let name_of = |variable: VariableId| debug_info.variables[variable].name.as_str();
        // An unrolled loop has a variable for each iteration, all of one depth. The one that was set last counts.
        let rank = |local: &LocalInScope| (scopes.depth(debug_info, local.variable), local.last_set);

        let mut candidates: Vec<LocalInScope> = Vec::new();
        let mut winners: HashMap<&str, LocalInScope> = HashMap::new();
        for variable in scopes.locals_at(debug_info, step.site_id, frame).filter(|&id| is_wanted(name_of(id))) {
            let last_set_in = |lanes| self.last_assignment(step.wave_id, variable, lanes, step.index);
            // These lanes did not pass the declaration, so it is in another branch on the same line.
            if scopes.initializer(variable).is_some() && last_set_in(step.active).is_none() {
                continue;
            }
            let local = LocalInScope { variable, last_set: last_set_in(LaneMask::ALL) };
            if winners.get(name_of(variable)).is_none_or(|rival| rank(rival) <= rank(&local)) {
                winners.insert(name_of(variable), local);
                candidates.push(local);
            }
        }
        candidates.retain(|local| winners[name_of(local.variable)].variable == local.variable);
        candidates
    }

    /// A local that is in scope, once a step is done. A lane that skipped its declaration in this iteration of a loop
    /// has no value, whatever it was given in an earlier one.
    pub fn local_at(&self, step: &Step, variable: VariableId) -> Local {
        let mut local = self.local(step.wave_id, variable, step.index);
        if let Some(initializer) = self.scopes_of(step.wave_id).initializer(variable)
            && step.debug_info.enclosing_loops(initializer).next().is_some()
            && let Some(declared) = self.last_run(step.wave_id, initializer, LaneMask::ALL, step.index)
        {
            local.forget_before(declared, step.wave.lanes & !step.active);
        }
        local
    }
}
