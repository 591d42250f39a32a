//! Writes one HTML file that steps through figures beside their source and notes, and loads nothing.
//!
//! All that comes from a user's files is in one block of JSON. `viewer.js` puts it on the page as text, except for the
//! figures, whose markup `svg` has escaped. Frames of one figure are mostly alike, so each element is stored once.

mod page;

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use lanescope_core::figure::Theme;
use serde_json::{Value, json};

use super::fonts;
use super::svg::{MONO_FAMILIES, css_color, escaped};

/// The browser itself then refuses to load anything.
const POLICY: &str =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; font-src data:; img-src data:";

/// The pages of a file. With more than one, it gets a table of contents.
pub struct Book {
    title: String,
    theme: &'static Theme,
    pages: Vec<Value>,
    /// The markup of each element of any figure, and its position in that list.
    elements: Vec<String>,
    positions: HashMap<String, usize>,
}

/// Where a page stands in a book.
#[derive(Clone, Copy, Default)]
pub struct Entry<'a> {
    /// What follows `#` in the page's address.
    pub name: &'a str,
    pub chapter: &'a str,
}

impl Book {
    pub fn new(title: &str, theme: &'static Theme) -> Self {
        Self { title: title.into(), theme, pages: Vec::new(), elements: Vec::new(), positions: HashMap::new() }
    }

    /// Stores elements, and returns them as runs of the list: a position and a length, again and again.
    fn store(&mut self, elements: Vec<String>) -> Vec<usize> {
        let mut runs: Vec<[usize; 2]> = Vec::new();
        for element in elements {
            let position = *self.positions.entry(element).or_insert_with_key(|element| {
                self.elements.push(element.clone());
                self.elements.len() - 1
            });
            match runs.last_mut() {
                Some([start, length]) if *start + *length == position => *length += 1,
                _ => runs.push([position, 1]),
            }
        }
        runs.into_flattened()
    }

    pub fn finish(self) -> String {
        // Without a `<`, nothing in the data can end its script or start a comment.
        let data = json!({ "pages": self.pages, "elements": self.elements }).to_string().replace('<', r"\u003c");
        format!(
            include_str!("frame.html"),
            policy = POLICY,
            title = escaped(&self.title),
            fonts = font_faces(),
            colors = css_variables(self.theme),
            style = include_str!("viewer.css"),
            data = data,
            script = include_str!("viewer.js"),
        )
    }
}

fn font_faces() -> String {
    let mut rules = String::new();
    for (family, weight, bytes) in
        [("Inter", 400, fonts::SANS), ("Inter", 600, fonts::BOLD), ("JetBrains Mono", 400, fonts::MONO)]
    {
        let source = format!("url(data:font/otf;base64,{})", BASE64_STANDARD.encode(bytes));
        rules += &format!("@font-face {{ font-family: '{family}'; font-weight: {weight}; src: {source}; }}\n");
    }
    rules
}

fn css_variables(theme: &Theme) -> String {
    let mut variables =
        format!("color-scheme: {}; --mono: {MONO_FAMILIES};", if theme.dark { "dark" } else { "light" });
    for (name, color) in [
        ("canvas", theme.canvas),
        ("panel", theme.panel),
        ("control", theme.control),
        ("border", theme.border),
        ("text", theme.text),
        ("dim", theme.text_dim),
        ("faint", theme.text_faint),
        ("accent", theme.accent),
        ("current", theme.current_line),
        ("bad", theme.bad),
    ] {
        variables += &format!(" --{name}: {};", css_color(color));
    }
    variables
}
