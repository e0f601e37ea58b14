//! Which artifacts are not assets, by their names and kinds. `docs/settings.md` lists the same for users.

use super::catalog::Catalog;
use crate::build::cook::{Artifact, Origin};
use crate::build::sniff::ContentKind;
use crate::left_out::LeftOutReason;
use crate::scan::paths::{extension, file_name, folder};

/// The name of the plan that `export unity` writes. Its script puts a copy beside the bundles that it builds.
const UNITY_PLAN: &str = "BalerPlan.json";

/// Judges the artifacts of one project.
pub(super) struct Defaults<'a> {
    catalog: &'a Catalog<'a>,
    /// The folders that hold a [`UNITY_PLAN`].
    unity_exports: Vec<&'a str>,
    godot_folders: Vec<&'a str>,
    defold_folders: Vec<&'a str>,
}

impl<'a> Defaults<'a> {
    pub fn new(catalog: &'a Catalog<'a>) -> Self {
        let folders_with = |wanted: &'static str| {
            let paths = catalog.names.iter().map(|name| name.path);
            paths.filter(|path| path.ends_with(wanted) && file_name(path) == wanted).map(folder).collect()
        };
        Self {
            catalog,
            unity_exports: folders_with(UNITY_PLAN),
            godot_folders: folders_with("project.godot"),
            defold_folders: folders_with("game.project"),
        }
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
            // Godot loads a C# script as a resource, and before 4.4 gave it no sidecar.
            Some(LeftOutReason::SourceCode) if extension(path) == "cs" && is_in_any(&self.godot_folders, path) => None,
            // Defold's game objects are no Go.
            Some(LeftOutReason::SourceCode) if extension(path) == "go" && is_in_any(&self.defold_folders, path) => None,
            reason => reason,
        }
    }

    /// Godot's packs lie in a folder that the walk skips, so only its add-on is left to tell.
    fn is_export(&self, path: &str) -> bool {
        if path.ends_with(".gd") {
            return ["addons/baler/packs.gd", "addons/baler/engine.gd"].iter().any(|script| path.ends_with(script));
        }
        // Unity writes a `.manifest` beside each bundle.
        let is_bundle = || path.ends_with(".manifest") || self.catalog.find(&format!("{path}.manifest")).is_some();
        !self.unity_exports.is_empty()
            && self.unity_exports.contains(&folder(path))
            && ([UNITY_PLAN, "BalerBundles.cs"].contains(&file_name(path)) || is_bundle())
    }
}

fn is_in_any(folders: &[&str], path: &str) -> bool {
    folders.iter().any(|&it| it.is_empty() || path.strip_prefix(it).is_some_and(|it| it.starts_with('/')))
}

fn reason_for_name(name: &str) -> Option<LeftOutReason> {
    use LeftOutReason::{Backup, Credential, SourceCode, WorkingFile};

    let mut buffer = [0; 24];
    if let Some(lowered) = lower(name, &mut buffer) {
        match lowered {
            "export_presets.cfg" | "export_credentials.cfg" => return Some(Credential),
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
        "keystore" | "jks" | "bks" | "p12" | "kdbx" | "ppk" | "gdkey" => Credential,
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
