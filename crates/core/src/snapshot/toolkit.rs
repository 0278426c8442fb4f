//! CUDA toolkits, and the C++ compiler that they need.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Version;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Toolkit {
    /// Major and minor: `12.8`.
    pub version: Option<Version>,
    /// The file or program that gave the version.
    pub source: Option<String>,
    /// The root, with links resolved.
    pub path: String,
    pub kind: ToolkitKind,
    /// The environment that holds it, for conda and pip toolkits.
    pub environment: Option<String>,
    pub nvcc: Option<String>,
    /// Its run-time compiler, which CuPy needs.
    pub nvrtc: Option<String>,
    /// The program that removes it, which only NVIDIA's `.run` file leaves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uninstaller: Option<String>,
    /// The newest glibc whose declarations of mathematical functions agree with its own; null for any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_glibc: Option<Version>,
    /// Everything that leads to this toolkit.
    pub found_by: Vec<ToolkitRoute>,
    /// The one that a build started from a new terminal would take: by `CUDA_HOME`, else `CUDA_PATH`, else the first
    /// nvcc on PATH, else the default folder.
    pub in_use: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ToolkitKind {
    #[default]
    System,
    Conda,
    Pip,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ToolkitRoute {
    CudaHome,
    CudaPath,
    /// A variable such as `CUDA_PATH_V12_8`.
    VersionedVariable,
    /// It has the first nvcc on PATH.
    FirstOnPath,
    LaterOnPath,
    /// `/usr/local/cuda`.
    DefaultFolder,
    UsualFolder,
    Registry,
    Environment,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct HostCompiler {
    pub kind: CompilerKind,
    pub path: String,
    /// `12.2.0` for gcc; for MSVC that of `cl.exe`, `19.44`.
    pub version: Option<Version>,
    /// It reads the C library's headers from a folder of its own, as conda's do.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_own_headers: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CompilerKind {
    #[default]
    Gcc,
    Clang,
    Msvc,
}
