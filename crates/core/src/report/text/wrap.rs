//! Breaks text into lines.

/// Breaks text between words, into lines of at most `width` characters. A longer word gets a line to itself.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.chars().count() + 1 + word.chars().count() <= width => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(word.into()),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::wrap;

    #[test]
    fn lines_are_filled_by_characters_and_no_word_is_broken() {
        assert_eq!(wrap("añb cd e fghijklm n", 6), ["añb cd", "e", "fghijklm", "n"]);
    }
}
