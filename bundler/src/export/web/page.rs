//! A page of the game, and the launcher that takes its place. `bindings/web/src/launcher.ts` is the launcher's script.

use std::borrow::Cow;
use std::sync::LazyLock;

use baler_loader::Bytes;
use baler_manifest::Hash;
use baler_manifest::site::PublicKey;
use encoding_rs::Encoding;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode, utf8_percent_encode};
use regex::bytes::Regex;
use serde_json::json;

use crate::paths::{extension, file_name, folder, has_extension, is_url, join, without_extension};

/// Comments and scripts are matched too, so that no tag is found inside one.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let attributes = r#"(?:"[^"]*"|'[^']*'|[^>])*"#;
    pattern(&format!(
        r"<!--.*?-->|(<script\b{attributes}>)(.*?)</script|(<title\b.*?</title\s*>|<(?:meta|link|html|body|!doctype)\b{attributes}>)"
    ))
});
static URL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\s(?:src|href)\s*=\s*(?:"([^"?#]*)|'([^'?#]*)|([^\s>?#]*))"#));
/// A script or style that every browser loads with the page.
static LOADED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^<script|^<link.*\b(?:stylesheet|modulepreload)\b"));
/// What search engines and link previews read, and what a browser needs before any script runs.
static DESCRIPTIVE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^<(?:title|meta)\b|^<link.*\srel\s*=\s*["']?[\w -]*icon\b"#));
/// A policy or a refresh is meant for the game's own page.
static DIRECTIVE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\shttp-equiv\s*=\s*["']?(?:content-security|refresh)"#));
static WHOLE_PAGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^<(?:!doctype|html|body)\b"));
static LEGACY: LazyLock<Regex> = LazyLock::new(|| pattern(r"\snomodule\b"));

pub(super) fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?is-u){text}")).expect("the patterns in this file are valid")
}

pub(super) struct Page<'a> {
    pub name: &'a str,
    pub original: Bytes,
    /// Its tags that matter here, in its own encoding or, if it starts with a byte order mark, in UTF-8.
    tags: Vec<Vec<u8>>,
    /// The text of its inline scripts and import maps.
    pub code: Vec<u8>,
}

/// Paths start from the upload's folder.
pub(super) struct Settings<'a> {
    pub site: &'a str,
    pub service_worker: &'a str,
    pub package: &'a str,
    pub public_keys: &'a [PublicKey],
    pub storage: Option<&'a str>,
    /// Whether the service worker must isolate the page, in place of the game's own.
    pub isolates: bool,
    pub hints: [Vec<String>; 2],
}

pub(super) fn is_html(path: &str) -> bool {
    has_extension(path, "html") || has_extension(path, "htm")
}

impl<'a> Page<'a> {
    /// `None` for a piece of HTML that a game loads into its page, for a page that runs no script, and for an error
    /// page such as `404.html`, which a host shows at any address.
    pub fn new(name: &'a str, original: Bytes) -> Option<Self> {
        let text = match Encoding::for_bom(&original) {
            Some((encoding, _)) => Cow::Owned(encoding.decode(&original).0.into_owned().into_bytes()),
            None => Cow::Borrowed(&original[..]),
        };
        let (mut tags, mut code) = (Vec::new(), Vec::new());
        for found in TAG.captures_iter(&text) {
            tags.extend(found.get(1).or(found.get(3)).map(|tag| tag.as_bytes().to_vec()));
            code.extend(found.get(2).iter().flat_map(|script| script.as_bytes().iter().chain(b"\n")));
        }
        let has_script = tags.iter().any(|tag| tag.get(..7).is_some_and(|it| it.eq_ignore_ascii_case(b"<script")));
        let is_front_page = without_extension(name).eq_ignore_ascii_case("index");
        let is_for_errors =
            without_extension(file_name(name)).parse().is_ok_and(|code: u16| (400..600).contains(&code));
        let is_page =
            is_front_page || (has_script && !is_for_errors && tags.iter().any(|tag| WHOLE_PAGE.is_match(tag)));
        is_page.then_some(Self { name, original, tags, code })
    }

    /// Where the original goes. It stays in its folder, so that its relative URLs hold.
    pub fn plain_name(&self) -> String {
        format!("{}.plain.{}", without_extension(self.name), extension(self.name))
    }

    pub fn plain_script_name(&self) -> String {
        self.plain_name() + ".js"
    }

    /// A script that hands the original to the launcher, with a character for each byte.
    pub fn plain_script(&self) -> Vec<u8> {
        let text = json!(String::from_iter(self.original.iter().copied().map(char::from))).to_string();
        format!("document.currentScript.gives = {};\n", script_safe(&text)).into()
    }

    /// The names of the scripts and styles that load with it. They need not exist.
    pub fn loads(&self) -> impl Iterator<Item = String> {
        self.tags
            .iter()
            .filter(|tag| LOADED.is_match(tag) && !LEGACY.is_match(tag))
            .filter_map(|tag| resolve(self.name, URL.captures(tag)?.iter().skip(1).flatten().next()?.as_bytes()))
    }

    /// The page that opens the site with `script`, and then shows this one.
    pub fn launcher(&self, script: &str, settings: &Settings<'_>) -> Vec<u8> {
        let up = "../".repeat(self.name.matches('/').count());
        let plain_name = self.plain_name();
        let parts = file_name(&plain_name).split('.').map(|it| utf8_percent_encode(it, NON_ALPHANUMERIC).to_string());
        let plain = Vec::from_iter(parts).join(".");
        let values = json!({
            "page": self.name,
            "plain": plain,
            "site": format!("{up}{}/", settings.site),
            "serviceWorker": format!("{up}{}", settings.service_worker),
            "publicKey": Vec::from_iter(settings.public_keys.iter().map(PublicKey::to_string)),
            "storage": settings.storage,
            "package": format!("{up}{}/", settings.package),
            "isolates": settings.isolates,
        });
        let (values, hints) = (script_safe(&values.to_string()), json!(settings.hints));
        // The service worker reads this, to tell whether the launcher that it has kept is as good as the host's.
        let stamp = Hash::of([script, &values].concat().as_bytes()).to_string();
        let stamp = format!("baler-stamp-{}{}", &stamp[..16], if settings.isolates { "-isolates" } else { "" });

        let mut page = Vec::from(if Encoding::for_bom(&self.original).is_some() { "\u{feff}" } else { "" });
        page.extend(b"<!doctype html>\n");
        for tag in self.tags.iter().filter(|tag| DESCRIPTIVE.is_match(tag) && !DIRECTIVE.is_match(tag)) {
            page.extend(tag.iter().chain(b"\n"));
        }
        page.extend(format!("<a id=\"baler-plain\" class=\"{stamp}\" href=\"{plain}\">Start</a>\n").bytes());
        page.extend(format!("<script>((settings, hints) => {{{script}}})({values}, {hints});</script>\n").bytes());
        page
    }
}

/// The name in the game's folder that a URL in the file `from` stands for.
pub(super) fn resolve(from: &str, written: &[u8]) -> Option<String> {
    let url = percent_decode(written.trim_ascii()).decode_utf8().ok().filter(|url| !is_url(url))?;
    let (start, rest) = url.strip_prefix('/').map_or((folder(from), &*url), |rest| ("", rest));
    join(start, rest, &mut String::new()).map(str::to_owned)
}

/// JSON that means the same in any encoding, and that cannot end the script which holds it.
fn script_safe(json: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() && byte != b'<' => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    json.encode_utf16().map(escape).collect()
}
