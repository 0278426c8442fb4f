//! Finds the published build of an add-on for a torch, this system, this Python and the GPU.

use cudamedic_fatbin::{Arch, Verdict};

use crate::Version;
use crate::diagnose::Scope;
use crate::fixes::torch::is_from_pypi;
use crate::fixes::torch_choice::platform;
use crate::indexes::IndexPart;
use crate::kb::{self, AddonBuild};
use crate::snapshot::Package;

/// The wheel of torch that an add-on is to go with.
pub(in crate::fixes) struct Beside {
    pub torch: Version,
    pub cuda: Version,
    /// It comes from the user's own index, and PyTorch's may be out of reach.
    pub is_from_pypi: bool,
}

pub(super) struct Build {
    pub row: &'static AddonBuild,
    /// `None` when one build serves every CUDA.
    pub cuda: Option<Version>,
    /// `None` for the user's own index.
    pub index: Option<IndexPart>,
    /// The one release that its address stands for.
    pub version: Option<String>,
}

impl Beside {
    /// `None` for a torch that nobody publishes add-ons for: conda's, a nightly, a vendor's or the user's own.
    pub fn installed(scope: &Scope) -> Option<Self> {
        let torch = scope.torch().filter(|torch| torch.conda.is_none() && !torch.is_from_source())?;
        let public = torch.version.as_deref()?.split('+').next()?;
        let cuda = Version::from_cuda_variant(torch.variant()?).filter(|_| !scope.machine.is_jetson())?;
        Some(Self { torch: public.parse().ok()?, cuda, is_from_pypi: is_from_pypi(torch) })
    }

    /// Whether it has the C++ library's newer binary interface.
    /// <https://dev-discuss.pytorch.org/t/pytorch-linux-wheels-switching-to-new-wheel-build-platform-manylinux-2-28-on-november-12-2024/2581>
    fn has_cxx11_abi(&self) -> bool {
        self.torch >= Version::new(&[2, 7]) || self.cuda >= Version::new(&[12, 6])
    }
}

/// Whether it was compiled from a source that may differ from its release. Where PyPI has only the source, a plain
/// `pip install` leaves a build that looks home-made, and the makers' wheel can take its place.
pub(in crate::fixes) fn is_own_work(package: &Package) -> bool {
    let has_checkout = package.gpu.as_ref().is_some_and(|gpu| gpu.checkout.is_some());
    let is_usually_compiled = kb::builds_of_addon(&package.name).any(AddonBuild::is_built_for_each_torch);
    let is_release =
        package.version.as_deref().is_none_or(|version| !version.contains("dev") && !version.contains("+g"));
    package.is_from_source() && (has_checkout || !is_usually_compiled || !is_release)
}

/// Whether the table has releases of it, and none for a GPU as old as this one.
pub(super) fn lacks_gpu(scope: &Scope, package: &Package) -> bool {
    let least = |row: &AddonBuild| {
        let listed = row.architectures.as_deref().and_then(|list| list.split([';', '+']).next()?.parse::<Arch>().ok());
        row.least_sm.or(listed.map(|arch| arch.sm))
    };
    let oldest = kb::builds_of_addon(&package.name).map(least).min().flatten();
    oldest.zip(scope.machine.strongest()).is_some_and(|(oldest, card)| card.sm() < oldest)
}

pub(super) fn find(scope: &Scope, package: &Package, beside: &Beside) -> Option<Build> {
    if is_own_work(package) {
        return None;
    }
    let python = scope.environment.python_version.as_ref();
    let fits = |row: &&AddonBuild| row.is_for_torch(&beside.torch) && python.is_none_or(|it| row.is_for_python(it));
    kb::builds_of_addon(&package.name).filter(fits).find_map(|row| of_row(scope, package, row, beside))
}

fn of_row(scope: &Scope, package: &Package, row: &'static AddonBuild, beside: &Beside) -> Option<Build> {
    let cuda = if row.variants.is_empty() { None } else { Some(nearest_cuda(scope, row, &beside.cuda)?) };
    if !runs(scope, row, cuda.as_ref()) {
        return None;
    }
    let on_pypi = row.pypi.as_deref().and_then(Version::from_cuda_variant);
    let is_on_pypi = beside.is_from_pypi && on_pypi.as_ref().is_some_and(|it| it.major() == beside.cuda.major());
    let Some((id, built_for)) = row.index.zip(cuda.as_ref()).filter(|_| !is_on_pypi) else {
        return Some(Build { row, cuda: on_pypi.or(cuda), index: None, version: row.exact_version() });
    };
    let version = row.exact_version().or_else(|| row.part.contains("{version}").then(|| release_of(package, row))?);
    let part = part(scope, row, version.as_deref(), built_for, beside)?;
    Some(Build { row, cuda, index: Some(IndexPart { id, part }), version })
}

/// The installed release if it is among the row's, else the row's first.
fn release_of(package: &Package, row: &AddonBuild) -> Option<String> {
    let installed = package.version.as_deref().and_then(|version| version.split('+').next());
    let first = || row.versions.first().map(|bound| bound.version().to_string());
    installed.filter(|version| row.has(version)).map(String::from).or_else(first)
}

/// Any build of torch's CUDA major loads beside it, but another toolkit than torch's may not have known the GPU.
fn nearest_cuda(scope: &Scope, row: &AddonBuild, cuda: &Version) -> Option<Version> {
    let architecture = scope.machine.strongest().and_then(|card| kb::architecture(card.sm()));
    let knows_gpu = |it: &Version| it == cuda || architecture.is_none_or(|known| known.nearest_toolkit(it) == *it);
    let published = row.variants.get(&platform(scope))?.iter().filter_map(|it| Version::from_cuda_variant(it));
    let usable = published.filter(|it| it.major() == cuda.major() && knows_gpu(it));
    usable.min_by_key(|it| (it > cuda, it.minor().abs_diff(cuda.minor())))
}

fn runs(scope: &Scope, row: &AddonBuild, cuda: Option<&Version>) -> bool {
    let Some(card) = scope.machine.strongest() else { return true };
    let code = row.architectures.as_ref().zip(cuda).map(|(list, cuda)| kb::code_of_list(list, cuda));
    row.least_sm.is_none_or(|least| card.sm() >= least)
        && code.is_none_or(|code| card.device.fit(&code).verdict(false) != Verdict::Fails)
}

/// `None` where it needs a fact that is not known.
fn part(scope: &Scope, row: &AddonBuild, version: Option<&str>, cuda: &Version, beside: &Beside) -> Option<String> {
    let python = scope.environment.python_version.as_ref();
    let platform = if scope.environment.windows { "win_amd64".into() } else { platform(scope).replace('-', "_") };
    let values = [
        ("{version}", version.map(String::from)),
        ("{variant}", Some(format!("cu{}{}", cuda.major(), cuda.minor()))),
        ("{cuda}", Some(cuda.to_string())),
        ("{major}", Some(cuda.major().to_string())),
        ("{torch}", Some(beside.torch.release().to_string())),
        ("{python}", python.map(|python| format!("cp{}{}", python.major(), python.minor()))),
        ("{platform}", Some(platform)),
        ("{abi}", Some(if beside.has_cxx11_abi() { "TRUE" } else { "FALSE" }.into())),
    ];
    let mut part = row.part.clone();
    for (name, value) in values.into_iter().filter(|(name, _)| row.part.contains(name)) {
        part = part.replace(name, &value?);
    }
    Some(part)
}
