//! Reads the sections into which Godot divides a file of GLSL.
//!
//! ```text
//! #[versions]
//! fast = "#define FAST";
//! exact = "";
//!
//! #[compute]
//! #version 450
//! #VERSION_DEFINES
//! ```

use lanescope_core::base::error::Result;
use lanescope_core::files::SourceFile;
use lanescope_core::shader::not_compute;

/// The line that Godot replaces with the defines of a version.
const DEFINES_MARKER: &str = "#VERSION_DEFINES";

/// One way to compile the shader.
pub struct Version {
    pub name: String,
    /// Lines of directives.
    pub defines: String,
}

/// The name of the section that starts on this line, if one does.
fn section_name(line: &str) -> Option<&str> {
    let (name, _) = line.trim().strip_prefix("#[")?.split_once(']')?;
    Some(name.trim())
}

/// The text with spaces in the place of all but its compute section, so that nothing moves. A file without sections
/// stays as it is.
pub fn compute_section(source: &SourceFile) -> Result<String> {
    let Some(first_heading) = source.text.lines().position(|line| section_name(line).is_some()) else {
        return Ok(source.text.clone());
    };
    if !source.text.lines().any(|line| section_name(line) == Some("compute")) {
        return Err(not_compute().at(source, first_heading as u32 + 1, None));
    }

    let mut text = String::new();
    let mut section = "";
    for line in source.text.lines() {
        let heading = section_name(line);
        section = heading.unwrap_or(section);
        if section == "compute" && heading.is_none() && line.trim() != DEFINES_MARKER {
            text += line;
        } else {
            text += &" ".repeat(line.len());
        }
        text.push('\n');
    }
    Ok(text)
}

pub fn versions(text: &str) -> Vec<Version> {
    let section = text.lines().skip_while(|line| section_name(line) != Some("versions")).skip(1);
    let mut versions = Vec::new();
    for line in section.take_while(|line| section_name(line).is_none()) {
        if !line.trim_start().starts_with("//")
            && let Some((name, value)) = line.split_once('=')
            && let Some(quoted) = value.split('"').nth(1)
        {
            versions.push(Version { name: name.trim().into(), defines: quoted.replace(r"\n", "\n") + "\n" });
        }
    }
    versions
}
