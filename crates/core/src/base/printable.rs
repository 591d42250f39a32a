//! Makes text from users' files safe to print on a terminal.

use std::borrow::Cow;

/// Unicode has a symbol for each ASCII control character below the space, in order from this one.
const SYMBOL_FOR_NUL: char = '␀';

/// Replaces each character that could steer a terminal with one visible character, so an escape is shown as `␛`.
///
/// Tabs and line breaks are kept.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(steers_terminal) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| if steers_terminal(c) { symbol_for(c) } else { c }).collect()
}

fn steers_terminal(character: char) -> bool {
    match character {
        '\t' | '\n' => false,
        // These change the direction of the text that follows them.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => character.is_control(),
    }
}

fn symbol_for(control: char) -> char {
    match char::from_u32(u32::from(SYMBOL_FOR_NUL) + u32::from(control)) {
        Some(symbol) if control < ' ' => symbol,
        _ => char::REPLACEMENT_CHARACTER,
    }
}

#[cfg(test)]
mod tests {
    use super::printable;

    #[test]
    fn control_characters_become_visible_and_other_text_stays() {
        assert_eq!(printable("a\u{1b}[2J\u{7}\r\u{7f}\u{9b}\u{202e}b"), "a␛[2J␇␍\u{fffd}\u{fffd}\u{fffd}b");
        assert_eq!(printable("größe\t界\n"), "größe\t界\n");
    }
}
