//! `lanescope install-desktop` adds Lanescope to a freedesktop.org desktop, for the current user only.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::files::{make_folder, write_whole};

const DESKTOP_ENTRY: &str = include_str!("../../../assets/lanescope.desktop");
const ICON: &str = include_str!("../../../assets/icon.svg");
const MIME_TYPE: &str = include_str!("../../../assets/lanescope.xml");

pub fn install_desktop(out: &mut dyn Write) -> Result<()> {
    let home = data_home()?;
    // The entry has the program's full path, since a desktop's PATH seldom has the folder that Cargo installs into.
    let program = std::env::current_exe()
        .map_err(|cause| Error::of_kind(ErrorKind::Io, format!("cannot find the path of this program: {cause}")))?;
    let entry = DESKTOP_ENTRY.replace("Exec=lanescope", &format!("Exec={}", quote_for_exec(&program)));

    install_file(out, &home.join("applications"), "lanescope.desktop", &entry)?;
    install_file(out, &home.join("icons/hicolor/scalable/apps"), "lanescope.svg", ICON)?;
    install_file(out, &home.join("mime/packages"), "lanescope.xml", MIME_TYPE)?;

    update_database(out, "update-mime-database", &home.join("mime"))?;
    update_database(out, "update-desktop-database", &home.join("applications"))?;
    Ok(())
}

/// The folder in which the desktop looks for a user's own programs.
fn data_home() -> Result<PathBuf> {
    if cfg!(any(windows, target_os = "macos")) {
        let error = Error::of_kind(ErrorKind::Unsupported, "this system has no desktop entries");
        return Err(error.help("open a .lanes file with \"Open with\", and choose this program"));
    }
    dirs::data_dir().ok_or_else(|| Error::of_kind(ErrorKind::Io, "there is no home folder").help("set XDG_DATA_HOME"))
}

/// Quotes a path for the `Exec` line of a desktop entry.
///
/// That line is unescaped twice, first as a string and then as a command, so one backslash is written as four.
fn quote_for_exec(program: &Path) -> String {
    let mut escaped = String::new();
    for character in program.to_string_lossy().chars() {
        match character {
            '\\' => escaped += r"\\\\",
            '"' | '`' | '$' => escaped += &format!(r"\\{character}"),
            '%' => escaped += "%%",
            '\n' => escaped += r"\n",
            _ => escaped.push(character),
        }
    }
    format!("\"{escaped}\"")
}

fn install_file(out: &mut dyn Write, folder: &Path, name: &str, text: &str) -> Result<()> {
    let path = folder.join(name);
    make_folder(folder)?;
    write_whole(&path, |file| file.write_all(text.as_bytes()))?;
    writeln!(out, "wrote {}", path.display())?;
    Ok(())
}

/// Runs a tool that tells the desktop of the new files. The menu entry works without it, so a failure is only a note.
fn update_database(out: &mut dyn Write, tool: &str, folder: &Path) -> io::Result<()> {
    let problem = match Command::new(tool).arg(folder).output() {
        Ok(output) if output.status.success() => return Ok(()),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => "was not found",
        failure => {
            log::warn!("{tool} failed: {failure:?}");
            "failed"
        }
    };
    writeln!(out, "note: {tool} {problem}, so .lanes files may not open in Lanescope on a click")
}
