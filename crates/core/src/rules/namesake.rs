//! PyPI has something else under an add-on's name, and a plain install takes that.

use crate::Version;
use crate::diagnose::Scope;
use crate::finding::{Cause, Finding};
use crate::fixes::addons;
use crate::snapshot::Package;
use crate::text::t;

pub(super) fn check(scope: &Scope) -> Vec<Finding> {
    scope.package("torch").into_iter().flat_map(|_| [nunchaku(scope), mslk(scope)]).flatten().collect()
}

/// PyPI's nunchaku fits curves. Only an environment that makes pictures can be taken to have meant the other.
fn nunchaku(scope: &Scope) -> Option<Finding> {
    let environment = scope.environment;
    let is_for_pictures = environment.app.is_some() || environment.package("diffusers").is_some();
    let is_pypi_s = |package: &&Package| {
        package.gpu.is_none() && package.variant().is_none() && package.release().is_some_and(|it| it.major() == 0)
    };
    let package = environment.package("nunchaku").filter(is_pypi_s).filter(|_| is_for_pictures)?;
    let finding = Finding::new(Cause::PackageMismatch, t!("namesake", package = package.name))
        .likely_unless(false)
        .culprit(package)
        .evidence([t!("evidence-no-gpu-code", package = package.label())])
        .dead_ends([t!("dead-same-index", package = package.name)])
        .fixes(addons::fixes(scope, package));
    Some(finding)
}

/// From 0.0.36, xformers has its attention from mslk, for which PyPI has only an empty placeholder.
fn mslk(scope: &Scope) -> Option<Finding> {
    let xformers = scope.package("xformers").filter(|it| it.release() >= Some(Version::new(&[0, 0, 36])))?;
    let mslk = scope.environment.package("mslk").filter(|it| it.release() == Some(Version::new(&[0])))?;
    let mut fixes = Vec::from_iter(addons::install(scope, &mslk.name));
    fixes.extend(addons::install(scope, &xformers.name));
    if fixes.is_empty() {
        fixes = addons::fixes(scope, xformers);
    }
    let finding = Finding::new(Cause::PackageMismatch, t!("empty-mslk", build = xformers.label()))
        .culprit(xformers)
        .evidence([t!("evidence-no-gpu-code", package = mslk.label())])
        .evidence(scope.test_evidence(xformers))
        .dead_ends([t!("dead-same-index", package = mslk.name)])
        .fixes(fixes);
    Some(finding)
}
