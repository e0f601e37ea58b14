//! Reads the list of files that a compiler has read, which it writes as rules for Make.

use std::mem::take;

/// What follows the colon of each rule.
pub(super) fn prerequisites(text: &str) -> Vec<String> {
    text.replace("\r\n", "\n").replace("\\\n", " ").lines().flat_map(of_rule).filter(|it| !it.is_empty()).collect()
}

/// A backslash escapes only what Make would misread, since it also parts the folders of a Windows path.
fn of_rule(line: &str) -> Vec<String> {
    let (mut words, mut word, mut chars) = (None::<Vec<String>>, String::new(), line.chars().peekable());
    while let Some(char) = chars.next() {
        let is_drive = word.len() == 1 && matches!(chars.peek(), Some('/' | '\\'));
        match char {
            '\\' => word.push(chars.next_if(|&next| matches!(next, ' ' | '#' | ':')).unwrap_or('\\')),
            '$' => word.push(chars.next_if_eq(&'$').unwrap_or('$')),
            '#' if word.is_empty() => break,
            ':' if words.is_none() && !is_drive => (words, word) = (Some(Vec::new()), String::new()),
            ' ' | '\t' if let Some(words) = &mut words => words.push(take(&mut word)),
            ' ' | '\t' => word.clear(),
            _ => word.push(char),
        }
    }
    words.map_or_else(Vec::new, |words| [words, vec![word]].concat())
}
