//! Prints the dispatches of a program, for `record --list`.

use std::io::{self, Write};

use lanescope_core::base::printable::printable;
use lanescope_record::ListedDispatch;
use serde_json::json;

const HEADINGS: [&str; 5] = ["dispatch", "kernel", "module", "workgroups", "labels"];

pub fn print(out: &mut dyn Write, dispatches: &[ListedDispatch], as_json: bool) -> io::Result<()> {
    if as_json {
        for ListedDispatch { number, kernel, module, labels, workgroups } in dispatches {
            let object = json!({ "dispatch": number, "kernel": kernel, "module": module, "workgroups": workgroups, "labels": labels });
            writeln!(out, "{object}")?;
        }
        return Ok(());
    }
    if dispatches.is_empty() {
        return Ok(());
    }

    let mut rows = vec![HEADINGS.map(String::from)];
    rows.extend(dispatches.iter().map(row));
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let [number_width, kernel_width, module_width, size_width] = [0, 1, 2, 3].map(width);
    for [number, kernel, module, size, labels] in &rows {
        let line = format!(
            "{number:>number_width$}  {kernel:kernel_width$}  {module:module_width$}  {size:size_width$}  {labels}"
        );
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

fn row(dispatch: &ListedDispatch) -> [String; HEADINGS.len()] {
    let on_one_line = |text: &str| printable(text).replace(['\n', '\t'], " ");
    let size = match dispatch.workgroups {
        Some([x, 1, 1]) => x.to_string(),
        Some([x, y, 1]) => format!("{x}×{y}"),
        Some([x, y, z]) => format!("{x}×{y}×{z}"),
        None => "indirect".into(),
    };
    let labels = on_one_line(&dispatch.labels.join(" / "));
    [dispatch.number.to_string(), on_one_line(&dispatch.kernel), dispatch.module.clone(), size, labels]
}
