//! The files of a project that a build does not ship, although the settings do not exclude them.

use serde::{Deserialize, Serialize};

/// A file or a folder that was left out. `[build] include` ships it all the same.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// Why.
    pub reason: LeftOutReason,
    /// From the project's folder. A folder's ends in a slash. Sidecars go with their files, and are not listed.
    pub path: String,
}

/// Why a file was left out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LeftOutReason {
    /// A private key, a keystore, or a file of passwords.
    Credential,
    /// A folder that a tool fills for itself, such as `node_modules`.
    ToolCache,
    /// A backup, or a file that the system keeps, such as `Thumbs.db`.
    Backup,
    /// An editor's own file, such as a `.psd`, that nothing refers to.
    WorkingFile,
    /// The source of a compiled language, that nothing refers to.
    SourceCode,
    /// Something that Baler wrote.
    BalerOutput,
    /// No root reaches it, and the settings say `unreferenced = "skip"`.
    Unreferenced,
    /// A model's buffer, whose data the cooked model holds.
    CookedIn,
    /// A whole game's debugging symbols, or a folder that its engine marks as not for shipping.
    Symbols,
}

impl std::fmt::Display for LeftOutReason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Credential => "credential",
            Self::ToolCache => "tool cache",
            Self::Backup => "backup or system file",
            Self::WorkingFile => "working file",
            Self::SourceCode => "source file",
            Self::BalerOutput => "Baler output",
            Self::Unreferenced => "unreferenced file",
            Self::CookedIn => "cooked-in buffer",
            Self::Symbols => "debugging file",
        })
    }
}
