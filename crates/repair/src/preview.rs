//! What a repair would do, for the user to read before it starts.

use cudamedic_core::finding::{Command, Step};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
pub struct Preview {
    /// What the wizard does, in order, with the exact commands that it runs.
    pub steps: Vec<Step>,
    /// Every package that changes.
    pub packages: Vec<PackageChange>,
    /// The user's own files that it edits, such as a project's manifest and lock file.
    pub files: Vec<FileDiff>,
    /// Null when the index does not tell.
    pub download_bytes: Option<u64>,
    /// An estimate of the free space needed.
    pub disk_bytes: Option<u64>,
    /// What stops working or moves along. The user must accept these.
    pub losses: Vec<String>,
    pub cautions: Vec<String>,
    /// What would stop it now, such as a program that holds the files. They are looked for again at the start.
    pub obstacles: Vec<String>,
    /// The same change as a script for each shell of this system, which keeps no backup.
    pub scripts: Vec<Command>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PackageChange {
    pub name: String,
    /// Null for a new package.
    pub from: Option<String>,
    /// Null for one that is removed; the same as `from` for a fresh copy.
    pub to: Option<String>,
    pub download_bytes: Option<u64>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct FileDiff {
    pub path: String,
    pub is_new: bool,
    /// A program writes it, as it does a lock file.
    pub is_generated: bool,
    /// Counted in lines.
    pub added: usize,
    pub removed: usize,
    /// The hunks of a unified diff, without any login.
    pub diff: String,
}
