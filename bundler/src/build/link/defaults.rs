//! Which artifacts are not assets, by their names and kinds. `docs/settings.md` lists the same for users.

use super::catalog::Catalog;
use crate::build::cook::{Artifact, Origin};
use crate::build::sniff::ContentKind;
use crate::engines::{self, ENGINES, Engine};
use crate::left_out::LeftOutReason;
use crate::paths::{ancestors, endings, extension, file_name, folder, has_extension};

/// Judges the artifacts of one project.
pub(super) struct Defaults<'a> {
    catalog: &'a Catalog<'a>,
    /// Each engine's projects, by folder.
    projects: Vec<(&'a Engine, &'a str)>,
    /// The folders that hold an export for an engine.
    exports: Vec<(&'a Engine, &'a str)>,
}

impl<'a> Defaults<'a> {
    pub fn new(catalog: &'a Catalog<'a>) -> Self {
        let (mut projects, mut exports) = (Vec::new(), Vec::new());
        for engine in &ENGINES {
            let folders_with = |end: &'static str| {
                let paths = catalog.names.iter().map(|name| name.path);
                paths
                    .filter(move |path| path.ends_with(end) && endings(path).any(|it| it == end))
                    .map(move |it| (engine, folder(it)))
            };
            projects.extend(folders_with(engine.project_marker));
            exports.extend(engine.export_markers.iter().copied().flat_map(folders_with));
        }
        Self { catalog, projects, exports }
    }

    /// Why the artifact is left out unless something calls for it.
    pub fn reason(&self, artifact: &Artifact<'_>) -> Option<LeftOutReason> {
        let path = artifact.name;
        match artifact.kind {
            ContentKind::SecretKey | ContentKind::Credential => return Some(LeftOutReason::Credential),
            ContentKind::BalerOutput => return Some(LeftOutReason::BalerOutput),
            _ if matches!(artifact.origin, Origin::Exported) => return None,
            _ if matches!(artifact.origin, Origin::CookedIn) => return Some(LeftOutReason::CookedIn),
            ContentKind::Asset | ContentKind::LfsPointer => {}
        }
        match reason_for_name(file_name(path)) {
            _ if self.is_export(path) || is_cached_scan(path) => Some(LeftOutReason::BalerOutput),
            Some(LeftOutReason::WorkingFile | LeftOutReason::SourceCode) if artifact.product().is_some() => None,
            Some(LeftOutReason::SourceCode) if self.is_engines_asset(path) => None,
            reason => reason,
        }
    }

    fn is_engines_asset(&self, path: &str) -> bool {
        let is_in = |project| ancestors(path).any(|folder| folder == project);
        self.projects
            .iter()
            .any(|&(engine, project)| engine.assets_like_code.contains(&extension(path)) && is_in(project))
    }

    fn is_export(&self, path: &str) -> bool {
        let exists = |other: &str| self.catalog.find(other).is_some();
        self.exports.iter().any(|&(engine, export)| export == folder(path) && (engine.is_export)(path, &exists))
    }
}

fn reason_for_name(name: &str) -> Option<LeftOutReason> {
    use LeftOutReason::{Backup, Credential, SourceCode, WorkingFile};

    let is_named =
        |it: &str| it.strip_prefix('.').map_or_else(|| name.eq_ignore_ascii_case(it), |it| has_extension(name, it));
    if engines::all(|engine| engine.credentials).any(is_named) {
        return Some(Credential);
    }
    let mut buffer = [0; 24];
    if let Some(lowered) = lower(name, &mut buffer) {
        match lowered {
            "credentials" | "credentials.json" | "key.properties" | "keystore.properties" => return Some(Credential),
            "thumbs.db" | "ehthumbs.db" | "desktop.ini" | "icon\r" => return Some(Backup),
            _ => {}
        }
    }
    // Emacs' copies, and Office's lock files.
    if name.ends_with('~') || name.starts_with("~$") || name.starts_with('#') && name.ends_with('#') {
        return Some(Backup);
    }
    Some(match lower(extension(name), &mut buffer)? {
        "keystore" | "jks" | "bks" | "p12" | "kdbx" | "ppk" => Credential,
        "bak" | "orig" | "rej" | "tmp" | "swp" | "pyc" => Backup,
        "psd" | "psb" | "xcf" | "kra" | "blend" | "max" | "ma" | "mb" | "c4d" | "ztl" | "spp" | "afphoto" => {
            WorkingFile
        }
        "rs" | "c" | "cc" | "cpp" | "cxx" | "h" | "hh" | "hpp" | "cs" | "go" | "java" | "kt" | "swift" | "zig" => {
            SourceCode
        }
        // Blender numbers its backups.
        other if other.strip_prefix("blend").is_some_and(|number| number.parse::<u8>().is_ok()) => Backup,
        _ => return None,
    })
}

/// An entry of a shared cache. Its bundles are told by their content.
fn is_cached_scan(path: &str) -> bool {
    baler_manifest::Hash::from_hex(file_name(path)).is_some()
        && ["scans-1", "cooked-1", "cooked-2"].contains(&file_name(folder(path)))
}

/// `text` in lower case, unless it is too long to be any name that is looked for.
fn lower<'a>(text: &str, buffer: &'a mut [u8]) -> Option<&'a str> {
    let lowered = buffer.get_mut(..text.len())?;
    lowered.copy_from_slice(text.as_bytes());
    lowered.make_ascii_lowercase();
    str::from_utf8(lowered).ok()
}
