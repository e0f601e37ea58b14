//! What an export did, or why it could not.

use serde::Serialize;

/// Why a build could not be exported.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ExportError {
    #[error(transparent)]
    File(#[from] crate::Error),
    #[error(transparent)]
    Load(#[from] baler_loader::Error),
    #[error("the build holds several projects, among them `{0}` and `{1}`; choose one with `--project`")]
    SeveralProjects(String, String),
    #[error("the build has no folder `{0}`")]
    NoSuchFolder(String),
    #[error("{0}; say which engine the packs are for with `--godot 3` or `--godot 4`")]
    UnknownGodot(String),
    #[error(
        "{first}{}; Godot loads imported files, not their sources, so import the project and build again: open it in \
         the editor, or run `{command}` in its folder",
        if *others == 0 { String::new() } else { format!(" (and {others} more like it)") }
    )]
    NotImported { first: String, others: usize, command: &'static str },
    #[error("the build has nothing for Unity to bundle; build the folder that holds `Assets`, not `Assets` itself")]
    NoUnityAssets,
    #[error(
        "`{0}` holds the export of {1}, which this one would delete; export each into a folder of its own, or give \
         `--replace`"
    )]
    OtherExport(String, &'static str),
    #[error(
        "`{0}` holds the content of `{1}`, which this export would replace; export each preset into a folder of its own"
    )]
    OtherPreset(String, String),
    #[error("`--boot-pack` is for a build that was made with `--godot-pack`, and this one was not")]
    NotFromPack,
    #[error("this build was made with `--godot-pack`; give the pack beside the executable as `--boot-pack`")]
    NeedsBootPack,
    #[error("the game has no `Baler` autoload to mount its packs; run `baler addon`, and enable the plug-in in Godot")]
    NoAddon,
}

/// What an export did.
#[derive(Default, Serialize)]
pub(crate) struct Exported<'a> {
    /// How many of the engine's bundles there are.
    pub bundles: usize,
    /// How many assets they stand for, without sidecars.
    pub assets: usize,
    /// Sorted by path.
    pub left_out: Vec<LeftOut<'a>>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct LeftOut<'a> {
    pub path: &'a str,
    pub reason: &'static str,
}
