//! Godot's text syntax of `[section]`s and `key = value`s: scenes, resources, `.import` and `project.godot`.

use super::{add_path_strings, external, path_string, script};
use crate::scan::findings::Written;
use crate::scan::formats::{Format, shader};
use crate::scan::read::{Dialect, Kind, Text, Token, Tokens};
use crate::scan::scanned::{Id, parse_uid};
use crate::scan::{Findings, Reference, ScanError, paths};

pub const FORMAT: Format = Format { extensions: "tscn tres escn godot import remap gdns gdnlib gdextension cfg", scan };

/// Import settings whose file the imported resource loads.
const LOADED_BY_IMPORT: [&str; 5] = [
    "use_external/path",
    "use_external/fallback_path",
    "save_to_file/path",
    "save_to_file/fallback_path",
    "group_file",
];

/// Where a `.gdextension` names files, also by relative paths.
const EXTENSION_SECTIONS: [&str; 3] = ["libraries", "dependencies", "icons"];

fn scan(path: &str, bytes: &[u8], findings: &mut Findings) -> Result<(), ScanError> {
    let is_plugin = paths::file_name(path) == "plugin.cfg";
    if paths::has_extension(path, "cfg") && !is_plugin {
        return Ok(());
    }
    if paths::file_name(path) == "project.godot" {
        // The engine loads it although no setting names it.
        findings.add(Reference::new("default_bus_layout.tres").weak().optional());
    }
    let text = Text::decode(bytes);
    Reader { text: &text, tokens: Tokens::new(&text, Dialect::GodotText), section: "", key: "", findings }.read()
}

struct Reader<'a, 'f> {
    text: &'a Text<'a>,
    tokens: Tokens<'a>,
    section: &'a str,
    /// The last key, of the section or of a dictionary in it.
    key: &'a str,
    findings: &'f mut Findings,
}

impl<'a> Reader<'a, '_> {
    fn read(mut self) -> Result<(), ScanError> {
        let (mut depth, mut previous) = (0usize, Token::default());
        while let Some(token) = self.tokens.next() {
            let starts_statement = depth == 0 && !previous.is("=") && self.starts_line(token);
            match (token.kind, token.text) {
                (Kind::Mark, "[") if starts_statement => self.header()?,
                (Kind::Word | Kind::String, _) if starts_statement => self.key(token),
                (Kind::Mark, "(") if previous.is("Resource") => self.resource(),
                (Kind::Mark, "[" | "{" | "(") => {
                    depth += 1;
                    // Meshes and tile maps are mostly these.
                    if is_number_array(previous.text) && previous.kind == Kind::Word {
                        self.tokens.skip_to(b')');
                    }
                }
                (Kind::Mark, "]" | "}" | ")") => depth = depth.saturating_sub(1),
                (Kind::Mark, ":") if previous.kind == Kind::String => self.key = previous.text,
                (Kind::String, _) => self.value(token),
                (Kind::OpenString, _) => return self.cut_short(token.text),
                _ => {}
            }
            previous = token;
        }
        if depth > 0 { self.cut_short(self.tokens.rest()) } else { Ok(()) }
    }

    /// Reads `[section name="value" …]` after its bracket.
    fn header(&mut self) -> Result<(), ScanError> {
        self.section = self.tokens.peek().text;
        let (mut uid, mut path, mut name, mut depth) = (None, None, "", 1usize);
        while depth > 0 {
            let Some(token) = self.tokens.next() else { return self.cut_short(self.section) };
            match (token.kind, name) {
                (Kind::Word, _) => name = token.text,
                (Kind::String, "uid") => uid = parse_uid(token.text),
                (Kind::String, "path") => path = Some(token),
                (Kind::String, "instance_placeholder") => {
                    self.findings.add(Reference::new(&token.unescaped()).weak().at_line(self.text.line_of(token.text)));
                }
                _ => depth = depth + usize::from(token.is("[")) - usize::from(token.is("]")),
            }
        }
        match (self.section, uid) {
            ("ext_resource", _) => {
                let path = path.unwrap_or_default().unescaped();
                self.findings.add(external(uid, &path).at_line(self.text.line_of(self.section)));
            }
            ("gd_scene" | "gd_resource", Some(uid)) => self.findings.declare(Id::Uid(uid)),
            _ => {}
        }
        Ok(())
    }

    /// Reads `Resource("path")` or `Resource("uid", "path")` after its parenthesis.
    fn resource(&mut self) {
        let line = self.text.line_of(self.tokens.rest());
        let (mut uid, mut path) = (None, Token::default());
        for token in self.tokens.by_ref().take_while(|token| !token.is(")")) {
            match parse_uid(token.text) {
                None if token.kind == Kind::String => path = token,
                found => uid = found.or(uid),
            }
        }
        self.findings.add(external(uid, &path.unescaped()).at_line(line));
    }

    fn value(&mut self, string: Token) {
        let (text, key) = (self.text, self.key);
        let is_code = matches!((self.section, key), ("sub_resource" | "resource", "script/source" | "code"));
        let is_extension = EXTENSION_SECTIONS.contains(&self.section);
        if !is_code && !is_extension && !matches!(self.section, "autoload" | "plugin") && !string.text.contains("://") {
            return;
        }
        let (value, line) = (string.unescaped(), text.line_of(string.text));
        let reference = match (self.section, key) {
            (_, "script/source") if is_code => return script::read(&value, &|_| line, self.findings),
            (_, "code") if is_code => return shader::read(&value, &|_| line, self.findings),
            ("remap", "uid") => {
                return parse_uid(&value).into_iter().for_each(|uid| self.findings.declare(Id::Uid(uid)));
            }
            ("remap", _) if key.split('.').next() == Some("path") => Some(Reference::to(Written::Imported(&value))),
            ("deps", "dest_files" | "files") => Some(Reference::to(Written::Imported(&value))),
            ("deps", "source_file") => None,
            ("remap" | "params", _) if LOADED_BY_IMPORT.contains(&key) => Some(Reference::new(&value).optional()),
            // A star marks a singleton.
            ("autoload", _) => Some(Reference::new(value.trim_start_matches('*'))),
            ("application", "run/main_scene") | ("plugin", "script") => Some(Reference::new(&value)),
            // A remapped resource is followed by its locale: `res://hello.ogg:fr`.
            ("internationalization" | "locale", _) => {
                value.rsplit_once(':').and_then(|(path, _)| path_string(path)).or_else(|| path_string(&value))
            }
            // It lists libraries for systems that it may not be built for.
            _ if is_extension => Some(Reference::new(&value).weak().optional()),
            _ => return add_path_strings(&value, line, self.findings),
        };
        if let Some(reference) = reference {
            self.findings.add(reference.at_line(line));
        }
    }

    fn starts_line(&self, token: Token) -> bool {
        let quote = usize::from(matches!(token.kind, Kind::String | Kind::OpenString));
        let before = self.text[..self.text.offset_of(token.text) - quote].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with(['\n', '\r'])
    }

    /// Reads a key up to its `=`. A key is not quoted for holding brackets, as in `parameters/Hit(1/active`.
    fn key(&mut self, first: Token<'a>) {
        let rest = &self.text[self.text.offset_of(first.text)..];
        self.key = rest.split(['=', '\n', '\r']).next().unwrap_or_default();
        if first.kind == Kind::Word && rest[self.key.len()..].starts_with('=') {
            self.tokens.skip_to(b'=');
        }
        self.key = self.key.trim_end();
    }

    fn cut_short(&self, at: &str) -> Result<(), ScanError> {
        if self.section.is_empty() {
            // It has no section, so it is not Godot's.
            return Ok(());
        }
        Err(ScanError::new("a bracket or a quote is never closed").at_line(self.text.line_of(at)))
    }
}

fn is_number_array(type_name: &str) -> bool {
    (type_name.starts_with("Packed") || type_name.starts_with("Pool"))
        && type_name.ends_with("Array")
        && !type_name.ends_with("StringArray")
}
