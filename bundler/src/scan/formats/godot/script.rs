//! GDScript: `preload`, `load`, `extends`, path strings, and the use of other scripts' classes.

use foldhash::{HashMap, HashSet};

use super::{add_path_strings, is_path};
use crate::scan::formats::Format;
use crate::scan::read::{Dialect, Kind, Text, Token, Tokens};
use crate::scan::scanned::Id;
use crate::scan::{Findings, Reference, ScanError, paths};

pub const FORMAT: Format = Format { extensions: "gd", scan };

/// The word after one of these is the script's own throughout, whatever class has that name.
const TYPE_DECLARATIONS: [&str; 3] = ["const", "enum", "class"];
/// The word after one of these is no class, but may be one elsewhere, as in `var Stats: Stats`.
const VALUE_DECLARATIONS: [&str; 4] = ["var", "func", "signal", "for"];
/// Methods, of any object, whose first argument is a resource's path.
const LOADERS: [&str; 4] = ["load_threaded_request", "load_interactive", "change_scene", "change_scene_to_file"];

fn scan(_path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let text = Text::decode(bytes);
    read(&text, &|part| text.line_of(part), findings);
    Ok(())
}

/// `line_of` gives the line of a slice of `source`, which may be embedded in a scene.
pub fn read(source: &str, line_of: &dyn Fn(&str) -> u32, findings: &mut Findings) {
    let mut tokens = Tokens::new(source, Dialect::GdScript);
    // The latest first.
    let mut before = [Token::default(); 4];
    let (mut used, mut own) = (Vec::new(), HashSet::default());
    let constants = string_constants(source);
    while let Some(token) = tokens.next() {
        if token.is("(")
            && before[0].is("preload")
            && let Some(path) = joined(tokens.clone(), &constants)
        {
            findings.add(Reference::new(&path).at_line(line_of(token.text)));
        }
        match token.kind {
            Kind::String => read_string(token, &before, tokens.peek(), line_of(token.text), findings),
            // The mark of a raw string.
            Kind::Word if token.text == "r" && tokens.rest().starts_with(['"', '\'']) => continue,
            Kind::Word if before[0].is("class_name") => findings.declare(Id::Class(token.text)),
            Kind::Word if TYPE_DECLARATIONS.iter().any(|keyword| before[0].is(keyword)) => _ = own.insert(token.text),
            Kind::Word if VALUE_DECLARATIONS.iter().any(|keyword| before[0].is(keyword)) => {}
            Kind::Word if before[0].is(".") || token.text.starts_with(|c: char| c.is_ascii_digit()) => {}
            Kind::Word => used.push(token.text),
            Kind::Mark if token.is("$") || (token.is("%") && starts_unique_name(source, &tokens)) => {
                skip_node_path(&mut tokens);
            }
            Kind::Mark | Kind::OpenString => {}
        }
        before.rotate_right(1);
        before[0] = token;
    }
    // Which names are classes is known only once all scripts are read.
    for name in used.into_iter().filter(|name| own.insert(name)) {
        findings.add(Reference::id(Id::Class(name)).optional());
    }
}

fn read_string(string: Token, before: &[Token; 4], after: Token, line: u32, findings: &mut Findings) {
    let [opener, function, dot, object] = before;
    let value = string.unescaped();
    let is_whole_argument = opener.is("(") && (after.is(")") || after.is(","));
    let is_load = function.is("load") && (!dot.is(".") || object.is("ResourceLoader"));
    if opener.is("extends") {
        findings.add(Reference::new(&value).at_line(line));
    } else if is_whole_argument && function.is("preload") {
        // It was added at its bracket.
    } else if is_whole_argument && (is_load || LOADERS.iter().any(|loader| function.is(loader))) {
        if is_path(&value) {
            findings.add(Reference::new(&value).weak().at_line(line));
        } else if is_load && !paths::is_url(&value) && !paths::is_absolute(&value) {
            // Unlike `preload`, `load` starts a relative path at the project's folder.
            findings.add(Reference::new(&format!("res://{value}")).weak().at_line(line));
        }
    } else {
        add_path_strings(&value, line, findings);
    }
}

/// The constants whose values are strings, which `preload` takes as it takes literals.
fn string_constants(source: &str) -> HashMap<&str, String> {
    let (mut tokens, mut constants) = (Tokens::new(source, Dialect::GdScript), HashMap::default());
    let is_needed = source.contains("preload");
    while is_needed && tokens.any(|token| token.is("const")) {
        let name = tokens.peek().text;
        // There may be a type before the sign.
        if tokens.by_ref().take(4).any(|token| token.is("=")) {
            constants.extend(joined(tokens.clone(), &constants).map(|value| (name, value)));
        }
    }
    constants
}

/// The value of literals and constants that are joined by `+`.
fn joined(mut tokens: Tokens<'_>, constants: &HashMap<&str, String>) -> Option<String> {
    const LONGEST: usize = 4096;
    let mut value = String::new();
    while value.len() < LONGEST {
        let token = tokens.next()?;
        match token.kind {
            Kind::String => value += &token.unescaped(),
            Kind::Word if token.text == "r" && tokens.rest().starts_with(['"', '\'']) => continue,
            _ => value += constants.get(token.text)?,
        }
        let after = tokens.next().unwrap_or_default();
        if !after.is("+") {
            return (!["%", ".", "["].iter().any(|mark| after.is(mark))).then_some(value);
        }
    }
    None
}

/// Tells `%Player`, a node, from the remainders `a % Limits.MAX` and `a%Limits.MAX`.
fn starts_unique_name(source: &str, after_mark: &Tokens) -> bool {
    let before_mark = &source[..source.len() - after_mark.rest().len() - 1];
    after_mark.rest().starts_with(char::is_alphabetic)
        && !before_mark.ends_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | ')' | ']' | '"'))
}

/// Nodes are often named like classes, but `$Level/Player` uses none.
fn skip_node_path(tokens: &mut Tokens) {
    while tokens.rest().starts_with(|c: char| c.is_alphabetic() || matches!(c, '_' | '/' | '%')) {
        tokens.next();
    }
}
