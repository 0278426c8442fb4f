//! The package indexes that a fix may name. Their addresses stand here alone, so that no report or entry can name one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::names::is_plain;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum IndexId {
    Pytorch,
    LlamaCpp,
    Paddle,
    Vllm,
    Openmmlab,
    Pyg,
}

/// The part of an index that has the builds for one CUDA.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct IndexPart {
    pub id: IndexId,
    /// Its path below the index's address: `cu124`.
    pub part: String,
}

impl IndexId {
    pub fn address(self) -> &'static str {
        match self {
            Self::Pytorch => "https://download.pytorch.org/whl",
            Self::LlamaCpp => "https://abetlen.github.io/llama-cpp-python/whl",
            Self::Paddle => "https://www.paddlepaddle.org.cn/packages/stable",
            Self::Vllm => "https://wheels.vllm.ai",
            Self::Openmmlab => "https://download.openmmlab.com/mmcv/dist",
            Self::Pyg => "https://data.pyg.org/whl",
        }
    }

    /// The variable in which a user names a mirror of it.
    pub fn mirror_variable(self) -> &'static str {
        match self {
            Self::Pytorch => "CUDAMEDIC_TORCH_INDEX",
            Self::LlamaCpp => "CUDAMEDIC_LLAMA_CPP_INDEX",
            Self::Paddle => "CUDAMEDIC_PADDLE_INDEX",
            Self::Vllm => "CUDAMEDIC_VLLM_INDEX",
            Self::Openmmlab => "CUDAMEDIC_OPENMMLAB_INDEX",
            Self::Pyg => "CUDAMEDIC_PYG_INDEX",
        }
    }

    /// Whether each part is one page of files, with no page for each package.
    pub fn is_flat(self) -> bool {
        matches!(self, Self::Openmmlab | Self::Pyg)
    }
}

impl IndexPart {
    /// Whether the part stays below the index's address.
    pub fn is_valid(&self) -> bool {
        self.part.split('/').all(is_plain)
    }

    pub fn address(&self) -> String {
        format!("{}/{}", self.id.address(), self.part)
    }
}
