//! Matches the lines of two runs, whose sources may differ.
//!
//! ```text
//! first                      second
//! 4  let a = items[t];       5  let a = items[t];         It is the same, wherever it now stands.
//! 5  tile[32 * t] = a;       7  tile[33 * t] = a;         It is the most alike of those that replaced it.
//!                            6  let b = subgroupAdd(a);   Only the second run has it.
//! ```

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};

use super::access::Unit;
use super::lines::{Costs, LineCost};

/// After this long, the diff takes whatever is left for one replaced block.
const MAX_DIFF_TIME: Duration = Duration::from_secs(2);
/// How alike two lines must be, from 0 to 1, for one to be taken as an edit of the other.
const MIN_SIMILARITY: f64 = 0.5;
/// In a replaced block with more pairs of lines than this, no edits are looked for.
const MAX_CANDIDATES: usize = 40_000;

/// A line of the first run, of the second, or of both. Each is an index into its run's [`Costs::lines`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinePair {
    pub first: Option<usize>,
    pub second: Option<usize>,
}

impl LinePair {
    pub fn lines(self, [first, second]: [&Costs; 2]) -> [Option<&LineCost>; 2] {
        [self.first.map(|index| &first.lines[index]), self.second.map(|index| &second.lines[index])]
    }

    /// Whether only one run has the line, or any of its counts differ.
    pub fn differs(self, runs: [&Costs; 2]) -> bool {
        let [Some(first), Some(second)] = self.lines(runs) else { return true };
        let counts = |line: &LineCost| {
            let traffic = Unit::ALL.map(|unit| line.traffic(unit).map(|traffic| (traffic.most, traffic.transactions)));
            (line.steps, line.active_percent(), traffic)
        };
        counts(first) != counts(second)
    }
}

/// A file of the first run, of the second, or of both.
#[derive(Debug)]
pub struct FilePair {
    /// Its name, or both of its names: `slow.wgsl → fast.wgsl`.
    pub title: String,
    /// They are in the order of the second run's source, as far as that has them.
    pub lines: Vec<LinePair>,
}

/// Every line of both runs, once.
pub fn pair_lines(first: &Costs, second: &Costs) -> Vec<FilePair> {
    let mut files = Vec::new();
    for [old, new] in pair_files(first, second) {
        let mut names: Vec<&str> = Vec::new();
        names.extend(first.lines[old.clone()].first().map(|line| line.file.as_str()));
        names.extend(second.lines[new.clone()].first().map(|line| line.file.as_str()));
        names.dedup();

        let mut lines = Vec::new();
        let old_code: Vec<String> = first.lines[old.clone()].iter().map(code_of).collect();
        let new_code: Vec<String> = second.lines[new.clone()].iter().map(code_of).collect();
        for pair in pair_texts(&old_code, &new_code) {
            let first = pair.first.map(|index| old.start + index);
            let second = pair.second.map(|index| new.start + index);
            lines.push(LinePair { first, second });
        }
        files.push(FilePair { title: names.join(" → "), lines });
    }
    files
}

/// A line without its spaces, and without a comment at its end.
fn code_of(line: &LineCost) -> String {
    let code = line.text.split_once("//").map_or(line.text.as_str(), |(code, _)| code);
    code.split_whitespace().collect()
}

/// The lines of one file, as a range of [`Costs::lines`].
struct FileLines<'c> {
    name: &'c str,
    lines: Range<usize>,
}

fn files_of(costs: &Costs) -> Vec<FileLines<'_>> {
    let mut files = Vec::new();
    let mut start = 0;
    for lines in costs.lines.chunk_by(|a, b| a.file == b.file) {
        files.push(FileLines { name: &lines[0].file, lines: start..start + lines.len() });
        start += lines.len();
    }
    files
}

/// Pairs files that have one path, then those that have one name, and then the rest in order. A file that is left over
/// is paired with no lines.
fn pair_files(first: &Costs, second: &Costs) -> Vec<[Range<usize>; 2]> {
    let keys: [fn(&str) -> &str; 3] = [|path| path, |path| path.rsplit(['/', '\\']).next().unwrap_or(path), |_| ""];
    let mut old_files = files_of(first);
    let new_files = files_of(second);
    let mut partners: Vec<Option<FileLines>> = new_files.iter().map(|_| None).collect();
    for key in keys {
        for (new, partner) in new_files.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            let position = old_files.iter().position(|old| key(old.name) == key(new.name));
            *partner = position.map(|position| old_files.remove(position));
        }
    }

    let mut pairs = Vec::new();
    for (new, partner) in new_files.into_iter().zip(partners) {
        pairs.push([partner.map_or(0..0, |old| old.lines), new.lines]);
    }
    pairs.extend(old_files.into_iter().map(|old| [old.lines, 0..0]));
    pairs
}

/// Which lines of two texts belong together so far.
struct Matching<'t> {
    old: &'t [String],
    new: &'t [String],
    /// For each new line, its old one.
    partners: Vec<Option<usize>>,
    /// For each old line, whether it has a new one.
    is_taken: Vec<bool>,
}

impl Matching<'_> {
    /// Joins two lines, unless one of them has a partner.
    fn join(&mut self, old: usize, new: usize) {
        if !self.is_taken[old] && self.partners[new].is_none() {
            self.partners[new] = Some(old);
            self.is_taken[old] = true;
        }
    }

    /// A diff sees a line that moved as deleted in one place and added in another.
    fn join_moved_lines(&mut self) {
        let free: Vec<usize> = (0..self.old.len()).filter(|&old| !self.is_taken[old]).collect();
        for new in 0..self.new.len() {
            if self.partners[new].is_none()
                && let Some(&old) = free.iter().find(|&&old| !self.is_taken[old] && self.old[old] == self.new[new])
            {
                self.join(old, new);
            }
        }
    }

    /// Joins the most alike lines of a block first. A lone line that replaced a lone line need not be like it.
    fn join_edited_lines(&mut self, block: &DiffOp) {
        let candidate_count = block.old_range().len() * block.new_range().len();
        if candidate_count > MAX_CANDIDATES {
            return;
        }
        let mut candidates = Vec::new();
        for old in block.old_range() {
            for new in block.new_range() {
                let similarity = strsim::sorensen_dice(&self.old[old], &self.new[new]);
                if similarity >= MIN_SIMILARITY || candidate_count == 1 {
                    candidates.push((similarity, old, new));
                }
            }
        }
        candidates.sort_by(|(a, ..), (b, ..)| b.total_cmp(a));
        for (_, old, new) in candidates {
            self.join(old, new);
        }
    }
}

fn pair_texts(old: &[String], new: &[String]) -> Vec<LinePair> {
    let blocks = capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + MAX_DIFF_TIME));
    let mut matching = Matching { old, new, partners: vec![None; new.len()], is_taken: vec![false; old.len()] };
    for block in blocks.iter().filter(|block| block.tag() == DiffTag::Equal) {
        for (old, new) in block.old_range().zip(block.new_range()) {
            matching.join(old, new);
        }
    }
    matching.join_moved_lines();
    for block in blocks.iter().filter(|block| block.tag() == DiffTag::Replace) {
        matching.join_edited_lines(block);
    }

    let mut pairs = Vec::new();
    for block in &blocks {
        let removed = block.old_range().filter(|&old| !matching.is_taken[old]);
        pairs.extend(removed.map(|old| LinePair { first: Some(old), second: None }));
        pairs.extend(block.new_range().map(|new| LinePair { first: matching.partners[new], second: Some(new) }));
    }
    pairs
}
