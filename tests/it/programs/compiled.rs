//! The random programs as ready SPIR-V: without source, which is shown as a listing, and as wgpu compiles them.

use std::collections::HashMap;

use super::*;
use crate::engines::tool;
use crate::wgsl::from_wgpu::{Device, compile_as_wgpu};

fn folder_for_module(program: &Program, source: &Source) -> Folder {
    let scenario = source.scenario(program).replace(source.file, "program.spv");
    Folder::with(&[(source.file, &source.text), ("program.json", &scenario)])
}

/// The unsigned integers that one thread has been shown, by the names that the listing has for them.
#[derive(Default)]
struct Known(HashMap<String, u32>);

impl Known {
    fn operand(&self, text: &str) -> Option<u32> {
        let literal = text.strip_suffix('u').filter(|digits| digits.starts_with(|first: char| first.is_ascii_digit()));
        match literal {
            Some(digits) if let Some(hexadecimal) = digits.strip_prefix("0x") => {
                u32::from_str_radix(hexadecimal, 16).ok()
            }
            Some(digits) => digits.parse().ok(),
            None => self.0.get(text).copied(),
        }
    }

    /// What a line assigns, if that is a copy or one operation on known values.
    fn assigned_by(&self, line: &str) -> Option<u32> {
        let (_, expression) = line.strip_suffix(';')?.split_once(" = ")?;
        let words: Vec<&str> = expression.split(' ').collect();
        let &[left, operator, right] = &words[..] else { return self.operand(expression) };
        let left = self.operand(left)?;
        let right = self.operand(right)?;
        match operator {
            "+" => Some(left.wrapping_add(right)),
            "-" => Some(left.wrapping_sub(right)),
            "*" => Some(left.wrapping_mul(right)),
            "/" => left.checked_div(right),
            "%" => left.checked_rem(right),
            "&" => Some(left & right),
            "|" => Some(left | right),
            "^" => Some(left ^ right),
            "<<" => left.checked_shl(right),
            ">>" => left.checked_shr(right),
            _ => None,
        }
    }
}

/// Works out the lines of a listing from their text, with the values of the steps before, and holds each step to that.
fn check_lines(trace: &lanescope_core::trace::Trace) -> Result<(), String> {
    let listing = &trace.main_file().text;
    let lines: Vec<&str> = listing.lines().collect();
    let mut by_thread: HashMap<_, Known> = HashMap::new();
    let mut checked = 0;
    for step in trace.all_steps().filter(|step| step.site.kind.name() == "assign") {
        let line = lines[step.site.at.line as usize - 1];
        for lane in step.active.lanes() {
            let known = by_thread.entry((step.wave_id, lane)).or_default();
            let name = step.name();
            let readings = step.values(lanescope_core::kernel::Role::Value, lane);
            let shown = match readings[..] {
                [only] if only.defined && only.number.scalar.to_string() == "u32" => Some(only.number.bits as u32),
                _ => None,
            };
            if let (Some(expected), Some(shown)) = (known.assigned_by(line), shown) {
                if expected != shown {
                    return Err(format!("`{line}` gives {expected}, but its step shows {shown}\n{listing}"));
                }
                checked += 1;
            }
            match shown {
                Some(shown) => known.0.insert(name, shown),
                None => known.0.remove(&name),
            };
        }
    }
    if checked == 0 { Err(format!("no line could be worked out\n{listing}")) } else { Ok(()) }
}

fn check_listing(program: &Program, source: &Source, engine: Engine) -> Result<(), String> {
    let folder = folder_for_module(program, source);
    tool(&folder, &format!("glslangValidator -V {} -o program.spv", source.file));
    check_results(program, &run_in_lanescope(&folder, engine)?)?;

    // Optimized code has one function, so a name stands for one thing in all of it.
    tool(&folder, "spirv-opt -O program.spv -o program.spv");
    let trace = run_in_lanescope(&folder, engine)?;
    check_results(program, &trace)?;
    trace.save(folder.path("saved.lanes")).unwrap();
    check_lines(&lanescope_core::trace::Trace::open(&folder.path("saved.lanes"), u64::MAX).unwrap())
}

fn check_wgpu_module(program: &Program, source: &Source, engine: Engine) -> Result<(), String> {
    let folder = folder_for_module(program, source);
    folder.write("program.spv", compile_as_wgpu(&source.text, Device::Current));
    let trace = run_in_lanescope(&folder, engine)?;
    let runs = check_results(program, &trace)?;
    for (thread, steps) in steps_by_thread(&trace).iter().enumerate() {
        let comparison = Comparison { program, source, thread };
        let result = comparison.check_some(&runs[thread].assignments, steps);
        let left_out = result.map_err(|difference| format!("wrong steps in thread {thread}\n{difference}"))?;
        if left_out > steps.len() {
            return Err(format!("thread {thread} has {} steps, and lacks {left_out}", steps.len()));
        }
    }
    Ok(())
}

#[test]
fn listings_on_the_simulator() {
    try_programs(Language::Glsl, Engine::Simulator, check_listing, 20);
}

#[test]
fn listings_on_the_gpu() {
    try_programs(Language::Glsl, Engine::Lavapipe, check_listing, 3);
}

#[test]
fn modules_of_wgpu_on_the_simulator() {
    try_programs(Language::Wgsl, Engine::Simulator, check_wgpu_module, 100);
}

#[test]
fn modules_of_wgpu_on_the_gpu() {
    try_programs(Language::Wgsl, Engine::Lavapipe, check_wgpu_module, 4);
}
