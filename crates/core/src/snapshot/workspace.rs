//! The notebook or the project that runs in an environment.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Accelerator, Environment, Package};
use crate::names::normalise;

/// The frameworks whose import tells that a program is meant for the GPU.
const FRAMEWORK_MODULES: [&str; 5] = ["torch", "tensorflow", "jax", "cupy", "onnxruntime"];
/// Modules whose packages have another name.
const PACKAGES_OF: [(&str, &str); 8] = [
    ("tensorflow", "tf-nightly"),
    ("sklearn", "scikit-learn"),
    ("skimage", "scikit-image"),
    ("cv2", "opencv"),
    ("pil", "pillow"),
    ("yaml", "pyyaml"),
    ("bs4", "beautifulsoup4"),
    ("dotenv", "python-dotenv"),
];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Workspace {
    pub kind: WorkspaceKind,
    /// What leads to the environment: the notebook, the editor's settings, or the project's folder.
    pub path: String,
    /// The kernel that the notebook asks for, by its name.
    pub kernel: Option<String>,
    /// The top-level modules that its code imports whatever happens.
    pub imports: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum WorkspaceKind {
    Notebook,
    VsCode,
    Pycharm,
    /// The environment lies in the project's folder, or pyenv chooses it there.
    #[default]
    Project,
}

impl Workspace {
    pub fn frameworks(&self) -> impl Iterator<Item = &'static str> {
        FRAMEWORK_MODULES.into_iter().filter(|module| self.imports.iter().any(|import| import == module))
    }

    /// A framework that it imports and the environment lacks. A project may have scripts for several, and need one.
    pub fn missing_framework(&self, environment: &Environment) -> Option<&'static str> {
        let is_missing = |module: &&str| environment.providers(module).next().is_none();
        let needs_each = self.kind == WorkspaceKind::Notebook || self.frameworks().all(|module| is_missing(&module));
        self.frameworks().find(is_missing).filter(|_| needs_each)
    }

    /// Whether it starts its own Python, whichever the terminal has activated.
    pub fn ignores_terminal(&self) -> bool {
        self.kind != WorkspaceKind::Project
    }
}

impl Environment {
    /// The packages that may provide a module, by their names: `cupy-cuda12x` for `cupy`.
    pub fn providers(&self, module: &str) -> impl Iterator<Item = &Package> + use<'_> {
        let module = normalise(module);
        let other = PACKAGES_OF.iter().find(|(known, _)| *known == module).map(|(_, package)| *package);
        let is_named = |package: &Package, name: &str| match package.name.strip_prefix(name) {
            // torch-geometric and its like are modules of their own.
            Some(rest) => rest.is_empty() || rest.starts_with('-') && name != "torch",
            None => false,
        };
        let visible = self.packages.iter().filter(|package| !package.hidden);
        visible.filter(move |package| is_named(package, &module) || other.is_some_and(|name| is_named(package, name)))
    }

    /// What leads to this environment together with what runs in it: the notebook or the settings, else its own path.
    pub fn way_in(&self) -> &str {
        self.workspace.as_ref().map_or(&self.path, |workspace| &workspace.path)
    }

    /// Whether a notebook or an editor runs in it, and finds a framework missing or without CUDA.
    pub fn may_be_the_wrong_one(&self) -> bool {
        let Some(workspace) = self.workspace.as_ref().filter(|it| it.ignores_terminal()) else { return false };
        !self.has_gpu_packages()
            || workspace.missing_framework(self).is_some()
            || self.gpu_packages().any(|package| package.accelerator() == Accelerator::Cpu)
    }

    /// A name that Jupyter allows for its kernel.
    pub fn kernel_name(&self) -> String {
        let words = self.name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        Vec::from_iter(words.chain(["gpu"])).join("-").to_lowercase()
    }

    /// How surely the user means this one; zero where nothing speaks for it. An editor does not follow the terminal,
    /// and conda activates `base` in every terminal.
    pub(super) fn rank(&self) -> u8 {
        let uses_gpu = |workspace: &&Workspace| self.has_gpu_packages() || workspace.frameworks().next().is_some();
        match self.workspace.as_ref().filter(uses_gpu) {
            _ if self.chosen => 4,
            _ if self.active && self.name != "base" => 3,
            Some(workspace) if workspace.ignores_terminal() => 3,
            Some(_) => 2,
            None => u8::from(self.active),
        }
    }
}
