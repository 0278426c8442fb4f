//! The operations that both front ends call.

pub mod check;
mod explain;
pub mod gpu_check;
mod history;
mod home;
pub mod inspect;
pub mod language;
pub mod mirror;
pub mod repair;
mod report;
mod scan;
pub mod set_up;
pub mod settings;
mod what_if;
pub mod window;

pub use explain::{DecodeError, ExplainError, Explainer, MAX_BYTES as MAX_PASTE_BYTES};
pub use history::History;
pub use report::{
    Comparison, Difference, Format, OpenError, Pair, Privacy, RedactError, Repair, RepairOutcome, Report, Sharer, Side,
    Since, Subject, check_destination, save_report,
};
pub use scan::{Consent, Hashes, LocateError, Progress, ScanRequest, Scanner};
pub use what_if::{WhatIf, WhatIfError};
