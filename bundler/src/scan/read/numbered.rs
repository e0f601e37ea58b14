//! Names that stand for numbered files, such as the frames of an animation.

use std::sync::LazyLock;

use regex::Regex;

use crate::scan::paths::ANY_NUMBER;

/// A longer range is taken for all the numbers that files have.
const MAX_RANGE: u32 = 256;

static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    let blanks = [
        r"%[0-9.]{0,3}[diu]",
        r"\$?\{(?:[0-9ijn]?|frame|index|num|number)(?::[0-9dD]{1,4})?\}",
        r"#{1,6}",
        r#"["'] *(?:\.\.|\+) *[\w.()]{1,40}? *(?:\.\.|\+) *["']"#,
        r"\[([0-9]{1,6})(?:~|-|\.\.)([0-9]{1,6})\]",
    ];
    let pattern = format!(r"(?-u)([\w./-]+)(?:{})([\w-]*\.[A-Za-z]\w*)", blanks.join("|"));
    Regex::new(&pattern).expect("the pattern is a constant")
});

/// What `walk%02d.png`, `walk{0}.png`, `walk##.png` and `"walk" .. i .. ".png"` stand for, with [`ANY_NUMBER`] in the
/// blank, and each name of `walk[1~4].png`. Each comes with the slice of `text` that it starts at.
pub fn numbered_names(text: &str) -> impl Iterator<Item = (String, &str)> {
    NUMBERED.captures_iter(text).flat_map(|groups| {
        let [start, first, last, end] = [1, 2, 3, 4].map(|group| groups.get(group).map_or("", |it| it.as_str()));
        let numbers = match (first.parse::<u32>(), last.parse::<u32>()) {
            (Ok(a), Ok(b)) if a.abs_diff(b) < MAX_RANGE => {
                let width = first.len().min(last.len());
                (a.min(b)..=a.max(b)).map(|number| format!("{number:0width$}")).collect()
            }
            _ => vec![ANY_NUMBER.to_owned()],
        };
        numbers.into_iter().map(move |number| (format!("{start}{number}{end}"), start))
    })
}
