//! `lanescope steps`

use std::io::Write;

use super::arguments::Steps;
use super::{Session, Status, output};
use lanescope_core::base::error::Result;
use lanescope_core::kernel::Role;
use lanescope_core::report;
use lanescope_core::trace::{Base, Step, Trace, spell};
use lanescope_core::values::lanes::Lane;

/// The labels and cells of the rows that show a step.
fn rows(step: &Step, base: Base) -> Vec<(String, Vec<String>)> {
    let lanes = || (0..=step.wave.lanes.highest().map_or(0, |last| last.0)).map(Lane);
    let row = |cell: &dyn Fn(Lane) -> String| {
        lanes().map(|lane| if step.active.has(lane) { cell(lane) } else { "·".into() }).collect()
    };
    let column = |column: &lanescope_core::kernel::Column| {
        row(&|lane| spell(&column.layout, &step.readings(column, lane), base))
    };
    let mut rows =
        vec![(report::label(step), step.site.column(Role::Value).map_or_else(|| row(&|_| "x".into()), column))];
    for other in step.site.columns.iter().filter(|column| column.role != Role::Value) {
        match other.role {
            Role::Argument if step.shuffle().is_some() => {}
            role => rows.push((format!("  {}", format!("{role:?}").to_lowercase()), column(other))),
        }
    }
    rows.extend(step.shuffle().map(|_| {
        ("  from lane".into(), row(&|lane| step.source(lane).map_or("none".into(), |source| source.to_string())))
    }));
    rows
}

/// A table for each stretch of steps of one wave. Long stretches are split, so that nothing waits for the whole trace.
fn tables<'t>(out: &mut dyn Write, trace: &Trace, steps: impl Iterator<Item = Step<'t>>, base: Base) -> Result<()> {
    const LONGEST: usize = 200;
    /// A value wider than this pushes its row along, and does not widen every column.
    const WIDEST: usize = 11;
    let mut steps = steps.peekable();
    while let Some(first) = steps.next() {
        let rest = std::iter::from_fn(|| steps.next_if(|step| step.wave_id == first.wave_id));
        let table: Vec<_> =
            [first].into_iter().chain(rest.take(LONGEST)).map(|step| (step, rows(&step, base))).collect();
        let all_rows = || table.iter().flat_map(|(_, rows)| rows);
        let label = all_rows().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
        let cell = all_rows()
            .flat_map(|(_, cells)| cells)
            .map(|cell| cell.chars().count())
            .filter(|width| *width <= WIDEST)
            .max()
            .unwrap_or(0)
            .max(3);
        let (pass, wave) = (first.wave.pass, first.wave.number);
        let workgroup = trace.passes[pass].workgroup_name(first.wave.workgroup);
        writeln!(
            out,
            "\npass {pass} · {} in {} · workgroup {workgroup} · wave {wave}",
            first.debug_info.entry,
            first.file().short_name()
        )?;
        let numbers: String = (0..table[0].1[0].1.len()).map(|lane| format!(" {lane:>cell$}")).collect();
        writeln!(out, "{:>6} {:>5}  {:>label$} {numbers}", "step", "line", "lane")?;
        for (step, rows) in &table {
            for (nth, (name, cells)) in rows.iter().enumerate() {
                let place =
                    if nth == 0 { format!("{:>6} {:>5}", step.index, step.site.at.line) } else { " ".repeat(12) };
                writeln!(
                    out,
                    "{place}  {name:label$} {}",
                    cells.iter().map(|text| format!(" {text:>cell$}")).collect::<String>()
                )?;
            }
        }
    }
    Ok(())
}

impl Session<'_> {
    pub(super) fn steps(&mut self, arguments: Steps) -> Result<Status> {
        let Steps { file, line, wave, pass, base, json, running } = arguments;
        let trace = self.open(&file, &running.into())?;
        let allows = |filter: &[u32], value: u32| filter.is_empty() || filter.contains(&value);
        let wanted = |step: &Step| {
            allows(&line, step.site.at.line) && allows(&wave, step.wave.number) && allows(&pass, step.wave.pass.0)
        };
        let mut steps = trace.all_steps().filter(wanted);
        let nothing = steps.clone().next().is_none().then(|| format!("none of the {} steps matches", trace.len()));
        let notes = report::text::notes(trace.about.remarks.iter().chain(&trace.cut).chain(&nothing));
        if json {
            steps.try_for_each(|step| writeln!(self.out, "{}", report::json::step(&trace, &step)))?;
            write!(output::stderr(), "{notes}")?;
        } else {
            writeln!(self.out, "{} · {}", trace.about.title, trace.machine)?;
            tables(self.out, &trace, steps, base)?;
            write!(self.out, "\n· lane is off   ? undefined   x lane takes part\n{notes}")?;
        }
        if !trace.is_sound() {
            writeln!(output::stderr(), "note: {}; `lanescope run` tells more", report::text::summary(&trace))?;
        }
        Ok(Status::of(trace.is_sound()))
    }
}
