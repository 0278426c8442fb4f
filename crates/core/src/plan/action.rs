//! The changes that the wizard can make by itself.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BuildSettings, CondaOrder, Wanted};
use crate::Version;
use crate::finding::Install;
use crate::indexes::IndexPart;
use crate::snapshot::Environment;

/// One change to what the user owns. Packages are named as in the snapshot, and are those of the finding's environment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub enum Action {
    /// Installs wheels in place of any installed version, even the same one.
    Install {
        /// With the versions as the index spells them.
        packages: Vec<Install>,
        /// The part of PyTorch's index that has them, such as `cu128`; null for the user's own index.
        torch_variant: Option<String>,
        /// What they require and the environment lacks is installed too.
        with_dependencies: bool,
    },
    /// Installs the versions that the user's installer chooses for these requirements, and what they require. A version
    /// that is installed stays if it meets them, and so do the other frameworks.
    Require {
        requirements: Vec<Wanted>,
        /// Where its makers publish the first, asked beside the user's own index; null for that alone.
        index: Option<IndexPart>,
    },
    /// Has the environment's Python load NVIDIA's libraries by their paths when this package is first imported.
    Preload { package: String },
    /// Adds `Include` and `libs` to an embedded Python, from this archive of the whole Python.
    AddPythonHeaders { archive: IndexPart },
    /// Has the environment's Python set these variables when a build starts in it.
    BuildWith { settings: BuildSettings },
    /// Replaces the damaged files of conda packages from a fresh download of the same builds.
    CondaReinstall { packages: Vec<String> },
    /// Installs the builds that the environment's conda, mamba or pixi chooses for this order, and what they depend on.
    CondaInstall { order: CondaOrder },
    /// Removes packages, whichever installer put them there, and nothing that depends on them.
    Remove { packages: Vec<String> },
    /// Empties the user's caches of compiled GPU code.
    ClearCaches,
    /// Takes files or folders out of the environment.
    MoveAway { paths: Vec<String> },
    /// Has a notebook ask for the kernel of another environment, which is installed for the user if Jupyter lacks it.
    SwitchKernel { notebook: String, environment: String },
    /// Makes the environment itself, from this Python; null for one of that version which is downloaded.
    MakeEnvironment { python: Option<String>, version: Version },
    /// Changes one of the user's variables for good.
    Variable { name: String, change: VariableChange },
}

impl Action {
    /// The requirements whose versions it leaves to the installer.
    pub fn required(&self) -> &[Wanted] {
        match self {
            Self::Require { requirements, .. } => requirements,
            _ => &[],
        }
    }

    /// The same, each with the maker's index that has it.
    pub fn required_from(&self) -> impl Iterator<Item = (&Wanted, Option<&IndexPart>)> {
        let index = if let Self::Require { index, .. } = self { index.as_ref() } else { None };
        self.required().iter().enumerate().map(move |(place, wanted)| (wanted, index.filter(|_| place == 0)))
    }

    /// What it asks of conda's solver.
    pub fn conda_order(&self) -> Option<&CondaOrder> {
        match self {
            Self::CondaInstall { order } => Some(order),
            _ => None,
        }
    }

    pub fn build_settings(&self) -> Option<&BuildSettings> {
        match self {
            Self::BuildWith { settings } => Some(settings),
            _ => None,
        }
    }

    /// The package whose libraries it makes findable.
    pub fn preloaded(&self) -> Option<&str> {
        match self {
            Self::Preload { package } => Some(package),
            _ => None,
        }
    }
}

/// Whether the actions do more to an environment's wheels than fetch again what it has.
pub fn changes_packages(actions: &[Action], environment: &Environment) -> bool {
    let is_installed = |wheel: &Install| {
        let installed = environment.package(&wheel.name).and_then(|package| package.version.as_deref());
        // PyPI's torch 2.8.0 is shown as 2.8.0+cu128.
        installed.is_some_and(|it| [Some(it), it.split('+').next()].contains(&wheel.version.as_deref()))
    };
    actions.iter().any(|action| match action {
        Action::Install { packages, with_dependencies, .. } => *with_dependencies || !packages.iter().all(is_installed),
        Action::Require { .. } | Action::Preload { .. } | Action::Remove { .. } => true,
        _ => false,
    })
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum VariableChange {
    Set(String),
    /// Puts a folder at the front of a list.
    Prepend(String),
    /// Takes a folder out of a list.
    Drop(String),
    Unset,
}

impl VariableChange {
    /// The value after the change; `None` when the variable is then unset.
    pub fn apply(&self, value: Option<&str>, windows: bool) -> Option<String> {
        let separator = if windows { ";" } else { ":" };
        let plain = |folder: &str| match windows {
            true => folder.trim().trim_matches('"').replace('/', "\\").trim_end_matches('\\').to_lowercase(),
            false => folder.trim_end_matches('/').to_owned(),
        };
        let without = |folder: &str| {
            let entries = value.unwrap_or_default().split(separator);
            Vec::from_iter(entries.filter(|entry| !entry.is_empty() && plain(entry) != plain(folder)))
        };
        match self {
            Self::Set(value) => Some(value.clone()),
            Self::Prepend(folder) => Some([vec![folder.as_str()], without(folder)].concat().join(separator)),
            Self::Drop(folder) => Some(without(folder).join(separator)).filter(|rest| !rest.is_empty()),
            Self::Unset => None,
        }
    }

    /// Whether a value is as the change leaves it. `None` for a folder that is in the list but not first: others are
    /// put in front of it that may or may not matter.
    pub fn holds(&self, value: Option<&str>, windows: bool) -> Option<bool> {
        let without = |folder: &str| Self::Drop(folder.into()).apply(value, windows);
        let lacks = |folder: &str| without(folder) == without("");
        match self {
            Self::Set(wanted) => Some(value == Some(wanted)),
            Self::Prepend(folder) if lacks(folder) => Some(false),
            Self::Prepend(folder) => {
                let first = value?.split(if windows { ';' } else { ':' }).next();
                Self::Drop(folder.clone()).apply(first, windows).is_none().then_some(true)
            }
            Self::Drop(folder) => Some(lacks(folder)),
            Self::Unset => Some(value.is_none()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_matched_by_the_rules_of_its_system() {
        let drop = |folder: &str, value, windows| VariableChange::Drop(folder.into()).apply(Some(value), windows);
        assert_eq!(drop("/a/lib", "/a/lib/:/b::/A/lib", false).unwrap(), "/b:/A/lib");
        assert_eq!(drop(r"C:\Cuda\bin", r#""c:\cuda\BIN\";D:\x"#, true).unwrap(), r"D:\x");
        assert_eq!(drop("/a", "/a", false), None);
        assert_eq!(VariableChange::Prepend("/b".into()).apply(Some("/a:/b"), false).unwrap(), "/b:/a");
    }
}
