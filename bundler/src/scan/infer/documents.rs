//! Files that name others without the game loading those: notes for people, translations and tools.

use foldhash::HashMap;

use super::Index;
use crate::scan::paths;

/// As a word of a file's name.
const NOTES: &str = "readme license licence licenses licensing copying copyright authors contributors credits \
                     attribution attributions changelog todo md5sums sha256sums checksums";
/// As the whole name of a text file.
const PLAIN_NOTES: &str = "news changes install history notes thanks notice sources bugs manifest";
const NOTE_FOLDERS: &str = "doc docs documentation licenses licences";
const TRANSLATIONS: &str = "xlf xliff ftl resx strings arb lang qm gmo";
const TRANSLATION_FOLDERS: &str = "po locale locales lang langs language languages i18n l10n translation translations \
                                   localization localisation";
/// Scripts, projects and lists for other programs than the game.
const TOOLS: &str = "sh bash bat ps1 in am diff desktop appdata iss nsi wxs qrc sha1 sha256 sfv tps tiled-session";
const LANGUAGES: &str = "ar bg ca cs da de el en eo es et eu fi fr gl he hr hu it ja ko lt lv nb nl pl pt ro ru sk sl sr \
                         sv tr uk vi zh";
/// Files whose paths differ only in this many languages' codes are translations.
const LEAST_LANGUAGES: usize = 3;
const LICENCE_WORDS: [&str; 7] =
    ["cc-by", "cc by", "cc0", "creative commons", "public domain", "gpl", "licensed under"];

/// For each file, a pattern that covers it if its path shows it to be a document.
pub fn by_path(index: &Index<'_>) -> Vec<Option<String>> {
    let mut languages = HashMap::<String, usize>::default();
    index
        .numbered()
        .filter_map(|(_, path)| in_any_language(path))
        .for_each(|it| *languages.entry(it).or_default() += 1);
    let pattern = |path: &str| {
        let (name, extension) = (paths::file_name(path), paths::extension(path));
        let stem = paths::without_extension(name);
        let is_folder =
            |it: &&str| [NOTE_FOLDERS, TRANSLATION_FOLDERS].iter().any(|list| is_in(list, paths::file_name(it)));
        if let Some(folder) = paths::ancestors(path).filter(is_folder).last() {
            return Some(format!("**/{}/**", paths::file_name(folder)));
        }
        // `credits.lua` is a screen of the game, but `README.de` is a note.
        let is_note = if is_plain_text(path) {
            is_in(PLAIN_NOTES, stem) || stem.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| is_in(NOTES, word))
        } else {
            is_in(NOTES, stem) && (stem.eq_ignore_ascii_case("readme") || !stem.contains(char::is_lowercase))
        };
        if is_note || is_in(TRANSLATIONS, extension) || is_in(TOOLS, extension) {
            return Some(format!("**/{}", literal(name)));
        }
        let pattern = in_any_language(path).filter(|it| languages.get(it).is_some_and(|&it| it >= LEAST_LANGUAGES));
        // One pattern for `dialog_de.lua` serves every folder, but `de.lua` alone says too little.
        pattern.map(|_| if stem.len() > "pt_BR".len() { format!("**/{}", literal(name)) } else { literal(path) })
    };
    index.numbered().map(|(_, path)| pattern(path)).collect()
}

/// Whether `text` is a script for a shell, or says who made which file.
pub fn by_content(path: &str, text: &str) -> bool {
    let names_licence = |line: &str| {
        let line = line.trim_start().to_ascii_lowercase();
        !line.starts_with(['#', '/', ';', '-', '*']) && LICENCE_WORDS.iter().any(|word| line.contains(word))
    };
    text.starts_with("#!/") || is_plain_text(path) && !text.contains('\0') && text.lines().any(names_licence)
}

/// The pattern that matches `path` alone.
pub fn literal(path: &str) -> String {
    path.chars().map(|c| if "*?[{}".contains(c) { format!("[{c}]") } else { c.into() }).collect()
}

fn is_plain_text(path: &str) -> bool {
    paths::extension(path).is_empty() || is_in("txt text csv tsv rtf nfo", paths::extension(path))
}

/// `text/ui_*.xml` for `text/ui_de.xml` and for `text/ui_pt_BR.xml`.
fn in_any_language(path: &str) -> Option<String> {
    let stem = paths::without_extension(path);
    let is_region = |it: &str| it.len() == 2 && it.bytes().all(|byte| byte.is_ascii_uppercase());
    let stem = stem.rsplit_once(['_', '-']).filter(|it| is_region(it.1)).map_or(stem, |it| it.0);
    let code = stem.rsplit(['_', '-', '.', '/']).next().filter(|code| is_in(LANGUAGES, code))?;
    Some(format!("{}*.{}", &stem[..stem.len() - code.len()], paths::extension(path)))
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known.eq_ignore_ascii_case(word))
}
