//! The keys and values in text of any syntax, and the pattern that finds one key's values again.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

const VALUE: &str = r"(\w[\w./-]*)";
/// In quotes, the first word of a value is not the value.
const QUOTED: &str = r"(\w[\w./ -]*)";

static PATH: LazyLock<Regex> = LazyLock::new(|| regex(&Key::Path.pattern()));
static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    let quoted = r#"(?:["']?[ \t]*[:=]|[ \t]*\(?)[ \t]*["']"#;
    let bare = r#"(?:["']?[ \t]*[:=]|\])[ \t]*"#;
    regex(&format!(r"((?-u:\b[A-Za-z_]\w*))(?:({quoted}){QUOTED}|({bare}){VALUE})"))
});
static STATEMENT: LazyLock<Regex> = LazyLock::new(|| regex(&statement(r"((?-u:[A-Za-z_]\w*))")));
static TAG: LazyLock<Regex> = LazyLock::new(|| regex(&format!(r"<((?-u:[\w-]+))(\s[^<>]*)?>\s*{VALUE}?")));
static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| regex(&format!(r#"\s((?-u:[\w-]+))=["']{QUOTED}"#)));

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    /// A path with no extension. It hardly fits a file by chance, so it needs no key.
    Path,
    /// `key: value`, `key = "value"`, `(key "value")`, `key("value")` or `[key] value`, with the marks between.
    Pair(String, String),
    /// `key value`, alone on its line.
    Statement(String),
    /// `<tag>value</tag>`.
    Element(String),
    /// `<tag key="value">`.
    Attribute(String, String),
    /// `<tag name="key" value="value">`, as Tiled writes properties.
    Property(String, String),
}

impl Key {
    pub fn pattern(&self) -> String {
        let attribute = |key: &str| format!(r#"\s(?:[^<>]*\s)?{key}=["']"#);
        match self {
            Self::Path => r#"(?-u:"(\w[\w.-]*/[\w./+ -]*\w)"|(\w[\w.-]*/[\w./-]*\w))(?:[^\w./-]|$)"#.into(),
            Self::Pair(key, marks) => {
                let mark = |it: char| if it == '"' { r#"["']"#.into() } else { regex::escape(&String::from(it)) };
                let marks: String = marks.chars().map(|it| format!(r"[ \t]*{}", mark(it))).collect();
                if marks.ends_with("']") {
                    format!(r"\b{key}{marks}{QUOTED}")
                } else {
                    format!(r"\b{key}{marks}[ \t]*{VALUE}")
                }
            }
            Self::Statement(key) => statement(key),
            Self::Element(tag) => format!(r"<{tag}(?:\s[^<>]*)?>\s*{VALUE}"),
            Self::Attribute(tag, key) => format!("<{tag}{}{QUOTED}", attribute(key)),
            Self::Property(tag, key) => {
                format!(r#"<{tag}{}{}["']{}{QUOTED}"#, attribute("name"), regex::escape(key), attribute("value"))
            }
        }
    }

    /// Whether a game, and not Tiled, gives the values of this key their meaning in a map.
    pub fn is_games_in_tiled(&self) -> bool {
        match self {
            Self::Attribute(tag, key) => tag == "object" && ["name", "type", "class"].contains(&key.as_str()),
            Self::Pair(key, _) => !["name", "image", "source", "template"].contains(&key.as_str()),
            _ => true,
        }
    }
}

/// Each key with a value that may be an id. Binary data has only paths.
pub fn values(text: &str) -> BTreeSet<(Key, String)> {
    let mut values = BTreeSet::new();
    let mut add = |key: Key, value: &str| {
        if value.len() > 2 && value.contains(char::is_alphabetic) {
            values.insert((key, value.trim_end().to_owned()));
        }
    };
    PATH.captures_iter(text).for_each(|path| add(Key::Path, path.extract::<1>().1[0]));
    if text.contains('\0') {
        return values;
    }
    if !text.trim_start().starts_with('<') {
        let mut at = 0;
        while let Some(pair) = PAIR.captures_at(text, at) {
            let (_, [key, marks, value]) = pair.extract();
            // What looks like a value may be the next key, as in `level:add("cave")`.
            at = pair.get_match().end() - if marks.ends_with(['"', '\'']) { 0 } else { value.len() };
            add(Key::Pair(key.into(), marks.replace([' ', '\t'], "").replace('\'', "\"")), value);
        }
        STATEMENT.captures_iter(text).for_each(|it| add(Key::Statement(it[1].into()), &it[2]));
        return values;
    }
    for element in TAG.captures_iter(text) {
        let [tag, attributes, content] = [1, 2, 3].map(|group| element.get(group).map_or("", |it| it.as_str()));
        add(Key::Element(tag.into()), content);
        let mut name = None;
        for (_, [key, value]) in ATTRIBUTE.captures_iter(attributes).map(|it| it.extract()) {
            match name.filter(|_| key == "value") {
                Some(name) => add(Key::Property(tag.into(), String::from(name)), value),
                None => add(Key::Attribute(tag.into(), key.into()), value),
            }
            name = name.or((key == "name").then_some(value));
        }
    }
    values
}

fn statement(key: &str) -> String {
    format!(r"(?mR)^[ \t(]*{key}[ \t]+{VALUE}[ \t;)]*$")
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}
