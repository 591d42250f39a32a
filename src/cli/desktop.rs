//! `lanescope install-desktop`

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Session;
use lanescope_core::base::error::{Error, Result};
use lanescope_core::files::{make_folder, write_whole};

const ENTRY: &str = include_str!("../../assets/lanescope.desktop");
const ICON: &str = include_str!("../../assets/icon.svg");
const FILE_TYPE: &str = include_str!("../../assets/lanescope.xml");

/// Where the desktop looks for a user's own programs.
fn data_home() -> Result<PathBuf> {
    if cfg!(any(windows, target_os = "macos")) {
        let error = Error::new("this system has no desktop entries");
        return Err(error.help("open a .lanes file with \"Open with\", and choose this program"));
    }
    dirs::data_dir().ok_or_else(|| Error::new("there is no home folder").help("set XDG_DATA_HOME"))
}

/// As a word of an `Exec` line, whose backslashes are read twice.
fn quoted(program: &Path) -> String {
    let escape = |c: char| match c {
        '\\' => r"\\\\".into(),
        '"' | '`' | '$' => format!(r"\\{c}"),
        '%' => "%%".into(),
        '\n' => r"\n".into(),
        _ => c.to_string(),
    };
    format!("\"{}\"", program.to_string_lossy().chars().map(escape).collect::<String>())
}

impl Session<'_> {
    pub(super) fn install_desktop(&mut self) -> Result<()> {
        let home = data_home()?;
        // A desktop's PATH seldom has the folder that Cargo installs into.
        let program = std::env::current_exe().map_err(|cause| Error::new(format!("cannot find myself: {cause}")))?;
        let entry = ENTRY.replace("Exec=lanescope", &format!("Exec={}", quoted(&program)));
        for (folder, name, text) in [
            ("applications", "lanescope.desktop", entry.as_str()),
            ("icons/hicolor/scalable/apps", "lanescope.svg", ICON),
            ("mime/packages", "lanescope.xml", FILE_TYPE),
        ] {
            let path = home.join(folder).join(name);
            make_folder(&home.join(folder))?;
            write_whole(&path, |out| out.write_all(text.as_bytes()))?;
            writeln!(self.out, "wrote {}", path.display())?;
        }
        for (tool, folder) in [("update-mime-database", "mime"), ("update-desktop-database", "applications")] {
            let trouble = match Command::new(tool).arg(home.join(folder)).output() {
                Ok(ended) if ended.status.success() => continue,
                Err(cause) if cause.kind() == ErrorKind::NotFound => "was not found",
                _ => "failed",
            };
            writeln!(self.out, "note: {tool} {trouble}, so .lanes files may not open in Lanescope on a click")?;
        }
        Ok(())
    }
}
