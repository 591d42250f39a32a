//! `lanescope course` writes the course, or the user's own lessons, as one web page.

use std::path::{Path, PathBuf};

use lanescope_core::base::error::{ErrorKind, Result, bail};
use lanescope_core::base::printable::printable;
use lanescope_core::files::write_whole;
use lanescope_core::run::Options;
use lanescope_core::scenario::{PictureOptions, read_exercise};

use super::render::PictureRun;
use crate::cli::context::CommandContext;
use crate::cli::spinner::with_spinner;
use crate::export::{Book, Entry, Format, Picture, Style, ThemeChoice, parse_options};
use crate::lessons;

#[derive(clap::Args)]
pub struct Arguments {
    /// Lessons and exercises, in order; by default the whole built-in course
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The page, whose name ends in .html
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// What the browser calls the page
    #[arg(long, default_value = "Wave algorithms", value_name = "TEXT")]
    title: String,
    /// The colours
    #[arg(long, value_enum, default_value_t)]
    theme: ThemeChoice,
}

pub fn course(context: &mut CommandContext, arguments: Arguments) -> Result<()> {
    let Arguments { files, output, title, theme } = arguments;
    if !Format::of(&output).is_ok_and(|format| format == Format::Html) {
        bail!("the course is a web page, so the name {} must end in .html", output.display());
    }
    let picture = Picture { style: Style { theme: Some(theme), ..Style::default() }, ..Picture::default() };
    let mut book = Book::new(&title, picture.style.theme());

    for (index, file) in files.iter().enumerate() {
        let entry = Entry { name: &format!("page{}", index + 1), chapter: &title };
        add_page(context, &mut book, entry, file, &picture)?;
    }
    if files.is_empty() {
        add_built_in(context, &mut book, &picture)?;
    }
    let page = book.finish();
    write_whole(&output, |out| out.write_all(page.as_bytes()))
}

/// A lesson whose compiler is missing gets a page that says so.
fn add_built_in(context: &mut CommandContext, book: &mut Book, picture: &Picture) -> Result<()> {
    for chapter in lessons::CHAPTERS {
        for name in chapter.names() {
            let entry = Entry { name, chapter: chapter.title };
            match add_page(context, book, entry, Path::new(name), picture) {
                Err(error) if error.kind() == ErrorKind::Tool => {
                    let reason = format!("It has no figure, since {}.", error.message());
                    writeln!(context.out, "note: {name}: {}", printable(&reason))?;
                    book.add_absent(entry, &lessons::title(name), &lessons::summary(name), &reason);
                }
                result => result?,
            }
        }
    }
    Ok(())
}

fn add_page(context: &mut CommandContext, book: &mut Book, entry: Entry, file: &Path, picture: &Picture) -> Result<()> {
    let (path, files) = context.locate(file, &Options::default())?;
    if let Some(exercise) = read_exercise(&path, &files)? {
        let solution = exercise.solution.as_ref().map(|solution| files.text(solution)).transpose()?;
        book.add_exercise(entry, &file.to_string_lossy(), &exercise, &files.text(&exercise.shader)?, solution.as_ref());
        return Ok(());
    }

    let run = PictureRun::new(file, parse_options(&PictureOptions::default())?)?;
    let (trace, picture) = run.prepare(context, picture, Format::Html)?;
    let notes = with_spinner(|progress| {
        progress.report(format!("Drawing {}", trace.about.title));
        book.add_run(entry, &picture, &trace, progress)
    })?;
    for note in notes {
        writeln!(context.out, "note: {}: {}", printable(&path.short_name()), printable(&note))?;
    }
    Ok(())
}
