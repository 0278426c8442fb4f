//! The repair that a scan would offer, where a message says that an add-on of torch is absent or of the wrong release.

use std::sync::LazyLock;

use regex::Regex;

use super::facts::Facts;
use crate::catalogue::Candidate;
use crate::finding::{Cause, Fix};
use crate::fixes::{addons, python_headers};
use crate::names::normalise;

/// It comes before the entry's own fix, which is for when less is known.
pub(super) fn addon_fix(facts: &Facts, candidate: &Candidate) -> Option<Fix> {
    let (scope, text) = (facts.scope, &facts.message.text);
    match (facts.message.id.as_str(), candidate.cause) {
        ("flash-attn-missing", Cause::LibraryMissing) => addons::install(scope, "flash-attn"),
        ("sageattention-missing", Cause::LibraryMissing) => addons::provide(scope, "sageattention"),
        ("addon-missing", Cause::LibraryMissing) => {
            let name = absent_package(text)?;
            addons::provide(scope, &name).or_else(|| addons::provide_unlisted(scope, &name))
        }
        ("triton-missing", Cause::LibraryMissing) | ("triton-other-version", Cause::PackageMismatch) => {
            addons::triton(scope)
        }
        ("triton-no-python-headers", Cause::LibraryMissing) if scope.environment.windows => python_headers::add(scope),
        ("mmcv-version", Cause::PackageMismatch) => {
            let range = range_of_mmcv(text)?;
            addons::install_within(scope, "mmcv", &range).or_else(|| addons::compile_within(scope, "mmcv", &range))
        }
        // The entry's own fix is to compile it again.
        (_, Cause::CpuOnlyBuild) if candidate.fix.is_some() => addons::install(scope, &facts.culprit(candidate)?),
        _ => None,
    }
}

fn absent_package(text: &str) -> Option<String> {
    if text.contains("TorchCodec") {
        return Some("torchcodec".into());
    }
    Some(normalise(text.split_once("No module named '")?.1.split(['\'', '.']).next()?))
}

/// `>=2.0.0rc4,<2.2.0` for “Please install mmcv>=2.0.0rc4, <2.2.0.”
fn range_of_mmcv(text: &str) -> Option<String> {
    static RANGE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"install mmcv(>=\d[\w.]{0,20}),\s*(<=?\d[\w.]{0,20}\w)").expect("the pattern is valid")
    });
    let found = RANGE.captures(text)?;
    Some(format!("{},{}", &found[1], &found[2]))
}
