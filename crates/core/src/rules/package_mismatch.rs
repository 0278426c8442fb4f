//! Packages that must match do not.

use crate::Version;
use crate::diagnose::{Alternatives, Scope, loaded_libraries};
use crate::finding::{Cause, Finding, Severity};
use crate::fixes::addons::Claim;
use crate::fixes::{addons, packages, torch};
use crate::kb::{self, Elsewhere};
use crate::snapshot::{Accelerator, Need, NeedState, Package, file_name};
use crate::text::{Text, list, t};

/// How a package fails to match torch.
struct Mismatch {
    severity: Severity,
    /// Whether the files show it, not only their version numbers.
    confirmed: bool,
    evidence: Text,
}

pub(super) fn check(scope: &Scope) -> Vec<Finding> {
    let Some(torch) = scope.package("torch") else { return without_torch(scope).into_iter().collect() };
    let others = scope.packages().filter(|package| package.name != torch.name);
    let mut findings: Vec<_> = others.filter_map(|package| Some((package, finding(scope, torch, package)?))).collect();

    // A change of torch leaves many add-ons behind at once.
    let broken: Vec<_> =
        findings.iter().filter(|(_, finding)| finding.is_error()).map(|(package, _)| *package).collect();
    for (package, finding) in findings.iter_mut().filter(|(_, finding)| finding.is_error()) {
        finding.fixes.splice(0..0, addons::match_all(scope, package, &broken));
    }
    findings.into_iter().map(|(_, finding)| finding).collect()
}

/// Python's own error is clear about this, and the environment may be half built, so it is only a warning.
fn without_torch(scope: &Scope) -> Option<Finding> {
    let package = scope.packages().find(|package| package.requirement("torch").is_some() && scope.torch().is_none())?;
    let finding = Finding::new(Cause::PackageMismatch, t!("without-torch", package = package.name))
        .severity(if scope.failed_test(package).is_some() { Severity::Error } else { Severity::Warning })
        .culprit(package)
        .evidence([t!("evidence-requires-torch", package = package.label())])
        .fixes([torch::switch_by_any_means(scope)]);
    Some(finding)
}

fn finding<'a>(scope: &Scope<'a>, torch: &Package, package: &'a Package) -> Option<Finding> {
    let checks = [
        symbols(scope, package),
        alternative(scope, torch, package),
        other_cuda(scope, torch, package),
        for_cpu(scope, package),
        build(torch, package),
        version(scope, torch, package),
    ];
    let mut mismatches: Vec<_> = checks.into_iter().flatten().collect();
    mismatches.sort_by_key(|mismatch| mismatch.severity);
    let worst = mismatches.first()?;
    let test_fails = scope.failed_test(package).is_some() && scope.failed_test(scope.torch()?).is_none();
    let severity = match worst.severity {
        _ if test_fails => Severity::Error,
        Severity::Error if worst.confirmed && !has_launched(scope, package) => Severity::Error,
        Severity::Error => scope.error_unless_it_works(package),
        milder => milder,
    };
    let mut fixes = addons::fixes(scope, package);
    let is_removed = fixes.iter().any(|fix| fix.lost_packages.contains(&package.name));
    if torch::match_companion(scope, package).is_none() && !package.is_from_source() && !is_removed {
        fixes.push(packages::remove(scope, package));
    }
    let text = t!("package-mismatch", package = package.name, build = package.label(), torch = torch.label());
    let finding = Finding::new(Cause::PackageMismatch, text)
        .severity(severity)
        .likely_unless(worst.confirmed || test_fails)
        .culprit(package)
        .evidence(mismatches.into_iter().map(|mismatch| mismatch.evidence))
        .evidence(scope.test_evidence(package))
        .dead_ends([t!("dead-upgrade-one", package = package.name), t!("dead-toolkit")])
        .fixes(fixes);
    Some(finding)
}

/// Many add-ons import although their compiled part does not load, so nothing less than a launch clears that part.
fn has_launched<'a>(scope: &Scope<'a>, package: &'a Package) -> bool {
    let is_optional = kb::known_package(&package.name).is_some_and(|known| known.optional);
    !is_optional && scope.tests(package).iter().any(|test| test.proves_a_launch())
}

/// It calls functions that this torch does not have.
fn symbols<'a>(scope: &Scope<'a>, package: &'a Package) -> Option<Mismatch> {
    let of_torch = |need: &&Need| need.taken.as_ref().is_some_and(|copy| copy.owner.as_deref() == Some("torch"));
    let (library, need) = loaded_libraries(scope, package).into_iter().find_map(|library| {
        Some((library, library.needs.iter().filter(of_torch).find(|need| !need.missing_symbols.is_empty())?))
    })?;
    let symbols = list(need.missing_symbols.iter().take(2));
    let evidence = t!("evidence-symbols", file = file_name(&library.path), path = need.taken.as_ref()?.path, symbols);
    let goes_on = Claim::of(scope, package).is_some_and(|claim| claim.elsewhere == Some(Elsewhere::InPart));
    Some(Mismatch { severity: if goes_on { Severity::Warning } else { Severity::Error }, confirmed: true, evidence })
}

/// Of its libraries for each CUDA version, it would load none.
fn alternative(scope: &Scope, torch: &Package, package: &Package) -> Option<Mismatch> {
    let (alternatives, cuda) = (Alternatives::of(package)?, torch.cuda()?);
    let versions = list(alternatives.cuda_versions());
    let evidence = t!("evidence-no-alternative", package = package.label(), versions, cuda);
    alternatives.chosen(scope).is_none().then_some(Mismatch { severity: Severity::Error, confirmed: true, evidence })
}

/// It lacks the libraries of another CUDA major than torch's, and its makers have a build that needs none of them.
fn other_cuda<'a>(scope: &Scope<'a>, torch: &Package, package: &'a Package) -> Option<Mismatch> {
    let torch_cuda = torch.cuda()?;
    let needs = loaded_libraries(scope, package).into_iter().flat_map(|library| &library.needs);
    let mut majors =
        needs.filter(|it| it.state == NeedState::Missing).filter_map(|it| kb::cuda_major_of_library(&it.name));
    let cuda =
        majors.find(|major| *major != torch_cuda.major()).filter(|_| addons::has_build_for_torch(scope, package))?;
    let goes_on = Claim::of(scope, package).is_some_and(|claim| claim.elsewhere == Some(Elsewhere::InPart));
    let evidence = t!("evidence-cuda-differs", package = package.name, cuda, torch_cuda);
    Some(Mismatch { severity: if goes_on { Severity::Warning } else { Severity::Error }, confirmed: false, evidence })
}

/// PyG's extensions for the CPU refuse tensors on the GPU.
fn for_cpu(scope: &Scope, package: &Package) -> Option<Mismatch> {
    let is_pyg_s = package.variant().is_some_and(|build| build.starts_with("pt") && build.ends_with("cpu"));
    let evidence = t!("evidence-cpu-companion", package = package.label());
    let mismatch = Mismatch { severity: Severity::Error, confirmed: true, evidence };
    (is_pyg_s && addons::has_build_for_torch(scope, package)).then_some(mismatch)
}

/// torchvision and torchaudio refuse to import beside a torch for another CUDA, and torchvision's CPU build has no
/// operators for the GPU.
fn build(torch: &Package, package: &Package) -> Option<Mismatch> {
    let torch_cuda = torch.cuda().filter(|_| torch::is_family(package))?;
    if package.name == "torchvision" && package.accelerator() == Accelerator::Cpu {
        let evidence = t!("evidence-cpu-companion", package = package.label());
        return Some(Mismatch { severity: Severity::Error, confirmed: true, evidence });
    }
    let cuda = package.cuda()?;
    let checks_minor = package.name == "torchaudio"
        && package.conda.is_none()
        && cuda.precision().min(torch_cuda.precision()) > 1
        && package.release().is_some_and(|release| release < Version::new(&[2, 11, 1]));
    let differs = cuda.major() != torch_cuda.major() || checks_minor && cuda.minor() != torch_cuda.minor();
    let evidence = t!("evidence-cuda-differs", package = package.name, cuda, torch_cuda);
    differs.then_some(Mismatch { severity: Severity::Error, confirmed: false, evidence })
}

/// Its own word, or failing that a table, asks for another torch.
fn version(scope: &Scope, torch: &Package, package: &Package) -> Option<Mismatch> {
    let installed = torch.release()?;
    let by_table = || from_table(package, &installed).map(Claim::to).filter(|_| !torch.is_from_source());
    let claim = Claim::of(scope, package).or_else(by_table)?;
    let full = torch.version.as_deref()?.split('+').next()?;
    if claim.allows(full) || !claim.refuses(&installed) {
        return None;
    }
    // The table says nothing of nightlies, nor of an add-on that has no release for this torch and this GPU.
    if claim.elsewhere.is_some() && !addons::has_build_for_torch(scope, package) {
        return None;
    }
    let is_strict = torch::is_family(package) || claim.elsewhere == Some(Elsewhere::Fails);
    let severity = if is_strict && !claim.allows_series_of(&installed) { Severity::Error } else { Severity::Warning };
    let evidence = t!("evidence-requires", package = package.label(), wanted = claim.wanted(), installed = full);
    Some(Mismatch { severity, confirmed: false, evidence })
}

/// The torch that a torchvision without a requirement of its own, such as conda's, was released for.
fn from_table(package: &Package, installed: &Version) -> Option<String> {
    kb::torch_release(installed).filter(|_| package.name == "torchvision" && !package.is_from_source())?;
    let series = package.release()?.release();
    let has_it = |row: &&kb::TorchRelease| {
        row.torchvision.iter().any(|version| Version::leading(version).is_some_and(|v| v.release() == series))
    };
    let fitting: Vec<_> = kb::torch_releases().iter().filter(has_it).map(|row| row.torch.release()).collect();
    (!fitting.contains(&installed.release())).then(|| Some(format!("=={}.*", fitting.first()?)))?
}
