//! The knowledge base: the tables in `kb/`, compiled in and parsed on first use.
//!
//! An installed file always outranks a table. What is newer than the tables is unknown, never broken.

mod addons;
mod cuda;
mod families;
mod gpus;
mod loading;
mod packages;
mod recipes;
mod spare_files;
mod torch;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

pub use addons::*;
pub use cuda::*;
pub use families::*;
pub use gpus::*;
pub use loading::*;
pub use packages::*;
pub use recipes::*;
pub use spare_files::is_never_loaded;
pub use torch::*;

/// One file of the knowledge base.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Table<T> {
    #[serde(rename = "$schema")]
    pub schema: String,
    /// The day on which the rows were last checked.
    pub as_of: String,
    /// What each row's `source` stands for.
    pub sources: BTreeMap<String, String>,
    pub rows: Vec<T>,
}

/// Declares a function that returns the rows of `kb/<file>.json`.
macro_rules! table {
    ($(#[$doc:meta])* $function:ident, $row:ty, $file:literal) => {
        $(#[$doc])*
        pub fn $function() -> &'static [$row] {
            static TABLE: std::sync::LazyLock<$crate::kb::Table<$row>> = std::sync::LazyLock::new(|| {
                serde_json::from_str(include_str!(concat!("../../../../kb/", $file, ".json")))
                    .expect(concat!("kb/", $file, ".json fits its schema"))
            });
            &TABLE.rows
        }
    };
}
pub(crate) use table;
