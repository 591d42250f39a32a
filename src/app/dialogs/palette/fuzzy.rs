//! Matches what the user has typed against a name, even if letters are left out: `nwo` finds "Next wave op".

/// What a match gains if the letters are together, if they start a word, and if they are the whole name.
const TOGETHER: i32 = 1000;
const AT_WORD_START: i32 = 200;
const WHOLE: i32 = 1000;
/// What each scattered letter gains by starting a word, or by following the letter before it.
const LETTER_BONUS: i32 = 20;

/// How well a query matches a name, if it does. Higher is better. Both are in lower case.
pub fn score(query: &str, name: &str) -> Option<i32> {
    substring_score(query, name).or_else(|| scattered_score(query, name))
}

/// Like [`score`], but no letter may be left out. Among equals, the shorter name wins.
pub fn substring_score(query: &str, name: &str) -> Option<i32> {
    if query == name {
        return Some(TOGETHER + WHOLE);
    }
    let bonus = name.match_indices(query).map(|(at, _)| if starts_word(name, at) { AT_WORD_START } else { 0 }).max()?;
    Some(TOGETHER + bonus - length_penalty(name))
}

fn scattered_score(query: &str, name: &str) -> Option<i32> {
    let mut letters = name.char_indices();
    let mut score = -length_penalty(name);
    let mut follows_at = 0;
    for wanted in query.chars().filter(|letter| !letter.is_whitespace()) {
        let (at, _) = letters.find(|&(_, letter)| letter == wanted)?;
        if at == follows_at || starts_word(name, at) {
            score += LETTER_BONUS;
        }
        follows_at = at + wanted.len_utf8();
    }
    Some(score.min(TOGETHER - AT_WORD_START))
}

fn starts_word(name: &str, at: usize) -> bool {
    !name[..at].ends_with(char::is_alphanumeric)
}

fn length_penalty(name: &str) -> i32 {
    name.len().min(AT_WORD_START as usize / 2) as i32
}

#[cfg(test)]
mod tests {
    use super::score;

    #[test]
    fn closer_matches_come_first() {
        let names = ["over", "back over", "cover", "open a view here"];
        let scores = names.map(|name| score("over", name).unwrap());
        assert!(scores.is_sorted_by(|better, worse| better > worse), "{scores:?}");
    }

    #[test]
    fn letters_may_be_left_out_but_not_swapped() {
        assert!(score("nwo", "next wave op").is_some());
        assert!(score("größ", "die größe").is_some());
        assert_eq!(score("own", "next wave op"), None);
    }
}
