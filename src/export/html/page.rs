//! Makes the data of one page. `viewer.js` has its types.

use lanescope_core::base::error::{Result, bail};
use lanescope_core::base::progress::Progress;
use lanescope_core::base::span::Span;
use lanescope_core::figure::{Hit, colored_lines};
use lanescope_core::files::SourceFile;
use lanescope_core::report;
use lanescope_core::scenario::{Exercise, Note, Outcome};
use lanescope_core::trace::{StepIndex, Trace};
use serde_json::{Value, json};

use super::{Book, Entry};
use crate::export::frames::{self, Slide, Tooltip};
use crate::export::outlines::Outlines;
use crate::export::picture::Picture;
use crate::export::steps::covered_steps;
use crate::export::style::Style;
use crate::export::subject::Subject;
use crate::export::svg::{self, Viewer, css_color, escaped, rect_attributes};

/// The most steps of a page, unless `--steps` chooses them.
const DEFAULT_STEPS: usize = 200;

impl Book {
    /// Adds a page that steps through one wave of a trace. Returns a sentence on each thing that it leaves out.
    pub fn add_run(
        &mut self,
        entry: Entry,
        picture: &Picture,
        trace: &Trace,
        progress: &Progress,
    ) -> Result<Vec<String>> {
        if picture.subject(trace) == Subject::Window {
            bail!("a page has the source and the notes already, so it is of a view and not of the window");
        }
        // The page lays out the source and the caption itself.
        let style = Style { theme: picture.style.theme, legend: true, transparent: true, ..Style::default() };
        let stepped = with_all_steps(Picture { style: style.clone(), ..picture.clone() }, trace)?;
        let slides = frames::slides(&stepped, trace, progress)?;
        let mut omissions = Vec::from_iter(stepped.steps.and_then(|steps| omitted_steps(trace, steps, &slides)));

        let mut files = Vec::new();
        let frames: Vec<Value> = slides.iter().map(|slide| self.frame(trace, slide, &mut files)).collect();
        let mut notes = Vec::new();
        for note in &trace.about.guide.notes {
            let shown = Picture::of_note(note)?;
            let view = shown.view.or(picture.view);
            let frame = match frames::still_slide(&Picture { view, style: style.clone(), ..shown }, trace) {
                Ok(slide) => self.frame(trace, &slide, &mut files),
                Err(error) => {
                    omissions.push(format!("The note \"{}\" has no picture: {}.", note.title, error.message()));
                    Value::Null
                }
            };
            notes.push(note_data(note, frame));
        }

        let remarks: Vec<&String> = omissions.iter().chain(&trace.cut).collect();
        self.pages.push(json!({
            "name": entry.name,
            "chapter": entry.chapter,
            "title": trace.about.title,
            "about": trace.about.guide.summary,
            "run": run_line(trace),
            "caption": picture.style.caption,
            "faults": faults(trace),
            "remarks": remarks,
            "suggestion": trace.about.guide.suggestion,
            "files": files.iter().map(|file| self.listing(file)).collect::<Value>(),
            "frames": frames,
            "notes": notes,
        }));
        Ok(omissions)
    }

    /// Adds a page with an exercise, whose hints and solution are folded away.
    pub fn add_exercise(
        &mut self,
        entry: Entry,
        file: &str,
        exercise: &Exercise,
        shader: &SourceFile,
        solution: Option<&SourceFile>,
    ) {
        self.pages.push(json!({
            "name": entry.name,
            "chapter": entry.chapter,
            "title": format!("Exercise: {}", exercise.title),
            "about": exercise.task,
            "run": format!("Solve it with `lanescope {file}`, or with `lanescope exercise {file} --start DIR`."),
            "files": [self.listing(shader)],
            "hints": exercise.hints,
            "solution": solution.map(|file| self.listing(file)),
        }));
    }

    /// Adds a page that only says why it has no figure.
    pub fn add_absent(&mut self, entry: Entry, title: &str, about: &str, reason: &str) {
        self.pages.push(json!({ "name": entry.name, "chapter": entry.chapter, "title": title, "about": about, "remarks": [reason] }));
    }

    /// `files` gains the file of the slide's step.
    fn frame<'t>(&mut self, trace: &'t Trace, slide: &Slide, files: &mut Vec<&'t SourceFile>) -> Value {
        let step = trace.step(slide.step);
        let file = files.iter().position(|file| file.name == step.file().name).unwrap_or_else(|| {
            files.push(step.file());
            files.len() - 1
        });
        let mut elements = svg::elements(&slide.figure, Viewer::Any, &mut Outlines::default());
        elements.extend(slide.tooltips.iter().map(tooltip_element));
        let row = slide.figure.targets().find(|target| target.hit == Hit::Step(slide.step));
        json!({
            "step": slide.step.0,
            "label": report::label(&step),
            "where": format!("{}, workgroup {}, wave {}", trace.pass_in_words(step.wave.pass), step.wave.workgroup, step.wave.number),
            "file": file,
            "line": step.site.at.line,
            "width": slide.figure.width.ceil() as u32,
            "height": slide.figure.height.ceil() as u32,
            "focus": row.map(|target| target.area.y as u32),
            "runs": self.store(elements),
        })
    }

    fn listing(&self, file: &SourceFile) -> Value {
        let mut lines: Vec<Value> = Vec::new();
        for pieces in colored_lines(file, self.theme) {
            lines.push(pieces.iter().map(|piece| json!([piece.text, css_color(piece.color)])).collect());
        }
        json!({ "name": file.short_name(), "lines": lines })
    }
}

/// Unless the picture says where its steps end, it gets all those of its wave, or as many as fit around its own step.
fn with_all_steps(picture: Picture, trace: &Trace) -> Result<Picture> {
    picture.validate(trace)?;
    if picture.steps.is_some() {
        return Ok(picture);
    }
    let named = covered_steps(&picture, trace, 1)?[0];
    let all = trace.wave_steps(trace.step(named).wave_id);
    let position = all.partition_point(|&step| step < named);
    let end = if picture.step.is_some() {
        position + 1
    } else {
        (position + DEFAULT_STEPS / 2).max(DEFAULT_STEPS).min(all.len())
    };
    let steps = Span { start: all[end.saturating_sub(DEFAULT_STEPS)].0, end: all[end - 1].0 + 1 };
    Ok(Picture { steps: Some(steps), line: None, pass: None, in_workgroup: None, wave: None, turn: None, ..picture })
}

fn omitted_steps(trace: &Trace, steps: Span, slides: &[Slide]) -> Option<String> {
    let wave = trace.step(slides.first().map_or(StepIndex(steps.start), |slide| slide.step)).wave_id;
    let all = trace.wave_steps(wave);
    let covered = all.iter().filter(|step| steps.contains(step.0)).count();
    (covered < all.len())
        .then(|| format!("The page has {covered} of the wave's {} steps; --steps chooses them.", all.len()))
}

fn tooltip_element(Tooltip { area, lines }: &Tooltip) -> String {
    let lines: Vec<String> = lines.iter().map(|line| escaped(line)).collect();
    format!(r#"<rect{} data-tip="{}"/>"#, rect_attributes(area), lines.join("\n"))
}

fn note_data(note: &Note, frame: Value) -> Value {
    let term = note.term.as_ref().map(|term| {
        let spellings: Value =
            term.spellings.iter().map(|spelling| json!([spelling.language, spelling.name])).collect();
        json!({ "name": term.name, "meaning": term.meaning, "spellings": spellings })
    });
    json!({ "title": note.title, "text": note.text, "term": term, "frame": frame })
}

/// Says whether the values were captured or simulated.
fn run_line(trace: &Trace) -> String {
    let verdict = if trace.verdict.outcome == Outcome::Pass { " · output as expected" } else { "" };
    format!("{}{verdict}", trace.machine)
}

/// The findings and the first wrong value, for a bug report.
fn faults(trace: &Trace) -> Vec<String> {
    let mut faults = Vec::new();
    for finding in &trace.findings {
        let lines: Vec<String> = finding.line_numbers().map(|line| line.to_string()).collect();
        let place = if lines.is_empty() { String::new() } else { format!(", line {}", lines.join(" and ")) };
        let source = if finding.simulated { " (simulated)" } else { "" };
        faults.push(format!("{} {}{place}{source}: {}", finding.kind, finding.severity, finding.message));
    }
    if let Some(first) = trace.verdict.mismatches.first() {
        faults.push(format!("{} wrong in the output: {}", trace.verdict.wrong, report::text::mismatch(trace, first)));
    }
    faults
}
