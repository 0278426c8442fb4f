//! What the page draws of the screen “Set up”.

use cudamedic_core::finding::{Fix, Step};
use cudamedic_core::overview::{Health, TestLine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::repair::Preview;
use crate::window::progress::Progress;
use crate::window::wizard::view::Stop;

/// What can be ticked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Offer {
    Torch,
    Tensorflow,
    Jax,
    Onnxruntime,
    FasterWhisper,
    LlamaCpp,
    Cupy,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SetUpView {
    pub ticked: Vec<Offer>,
    /// The environment that is filled, or the folder in which one is made.
    pub folder: Option<String>,
    pub phase: SetUpPhase,
    pub progress: Progress,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "is", rename_all = "kebab-case")]
pub enum SetUpPhase {
    /// A folder or a package is yet to be chosen.
    #[default]
    Choosing,
    Planning,
    Previewed {
        preview: Box<Preview>,
    },
    /// Nothing can be installed as things are, and this is the way that remains.
    Guided {
        fix: Box<Fix>,
    },
    /// The check-up has a fault that must be fixed first.
    Faulty {
        headline: String,
        summary: String,
    },
    Running,
    Testing,
    Stopped {
        why: Stop,
        reason: String,
    },
    Done {
        health: Health,
        headline: String,
        summary: String,
        /// How to use the environment.
        usage: Vec<Step>,
        tests: Vec<TestLine>,
        /// The id of the repair; null when there was nothing to do.
        repair: Option<String>,
    },
}

impl Offer {
    pub(super) fn packages(self) -> &'static [&'static str] {
        match self {
            Self::Torch => &["torch", "torchvision"],
            Self::Tensorflow => &["tensorflow"],
            Self::Jax => &["jax"],
            Self::Onnxruntime => &["onnxruntime"],
            Self::FasterWhisper => &["faster-whisper"],
            Self::LlamaCpp => &["llama-cpp-python"],
            Self::Cupy => &["cupy"],
        }
    }
}
