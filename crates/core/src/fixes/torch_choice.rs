//! Chooses the published build of torch that runs here and is the smallest change from the installed one.

use std::cmp::Reverse;
use std::sync::LazyLock;

use cudamedic_fatbin::{Device, GpuCode, Verdict};

use super::addons::{Addons, Beside};
use super::torch::stays_on_pypi;
use crate::Version;
use crate::diagnose::{Scope, role};
use crate::kb::{self, Evidence, Role, TorchBuild, TorchRelease};
use crate::snapshot::{Accelerator, Package};

/// One published wheel of torch.
pub(crate) struct Choice {
    pub release: &'static TorchRelease,
    pub build: &'static TorchBuild,
    pub cuda: Version,
    /// The CUDA that the driver must report.
    pub cuda_needed: Version,
    pub code: GpuCode,
    /// That of the torchvision beside it, where the tables know it.
    pub torchvision_code: Option<GpuCode>,
    /// The place of its series among all of them.
    series: usize,
}

/// What a choice may take for granted.
#[derive(Clone, Copy, Default)]
pub(super) struct Allowing {
    pub newer_driver: bool,
    pub other_python: bool,
}

static CHOICES: LazyLock<Vec<Choice>> = LazyLock::new(|| {
    let wheels = kb::torch_builds().iter().filter(|build| build.channel == "wheel");
    wheels.flat_map(|build| build.releases.iter().filter_map(move |torch| Choice::new(build, torch))).collect()
});

impl Choice {
    fn new(build: &'static TorchBuild, torch: &Version) -> Option<Self> {
        let cuda = Version::from_cuda_variant(&build.variant)?;
        let torchvision = kb::torchvision_build(torch, &build.variant, &build.platform);
        Some(Self {
            release: kb::torch_release(torch)?,
            build,
            cuda_needed: kb::least_cuda_for_build(&cuda),
            code: kb::code_of_list(&build.architectures, &cuda),
            torchvision_code: torchvision.map(|row| kb::code_of_list(&row.architectures, &cuda)),
            series: series(torch),
            cuda,
        })
    }

    /// The wheel of this release and variant for the environment's platform.
    pub fn find(scope: &Scope, torch: &Version, variant: &str) -> Option<&'static Self> {
        let platform = platform(scope);
        CHOICES
            .iter()
            .find(|it| it.build.variant == variant && it.build.platform == platform && it.release.torch == *torch)
    }

    /// As its add-ons see it.
    pub(super) fn beside(&self, scope: &Scope) -> Beside {
        let is_from_pypi = stays_on_pypi(scope, self.release, &self.build.variant);
        Beside { torch: self.release.torch.clone(), cuda: self.cuda.clone(), is_from_pypi }
    }

    /// `2.8.0+cu128`.
    pub fn version(&self) -> String {
        format!("{}+{}", self.release.torch, self.build.variant)
    }

    /// The newest Python that there are wheels for: of torch alone, or also of torchvision and torchaudio.
    pub fn newest_python(&self, with_companions: bool) -> &'static Version {
        let release = self.release;
        let on_windows = release.windows_python_max.as_ref().filter(|_| self.build.platform.starts_with("windows"));
        let of_companions = release.companions_python_max.as_ref().filter(|_| with_companions);
        on_windows.into_iter().chain(of_companions).min().unwrap_or(&release.python_max)
    }

    /// Whether its wheels exist for this Python, or for any when it is `None`.
    pub fn is_published_for(&self, python: Option<&Version>, with_companions: bool) -> bool {
        if with_companions && self.build.lacks_companions {
            return false;
        }
        let pythons = &self.release.python_min..=self.newest_python(with_companions);
        python.is_none_or(|python| pythons.contains(&&python.release()))
    }

    /// Whether torch, and torchvision if it is wanted, run on `device` without the driver's compiler at its limit.
    pub fn runs_on(&self, device: &Device, with_torchvision: bool) -> bool {
        let verdict = |code: &GpuCode| device.fit(code).verdict(false);
        let torchvision = self.torchvision_code.as_ref().filter(|_| with_torchvision);
        verdict(&self.code) == Verdict::Native && torchvision.is_none_or(|code| verdict(code) != Verdict::Fails)
    }

    /// How far it is from the release to keep: 0 for the same, then by series, an upgrade before a downgrade. With
    /// nothing to keep, the newest is nearest.
    fn distance(&self, kept: Option<&(Version, usize)>) -> usize {
        match kept {
            Some((current, _)) if *current == self.release.torch => 0,
            Some((current, series)) => {
                1 + 2 * series.abs_diff(self.series) + usize::from(self.release.torch < *current)
            }
            None => usize::MAX - self.series,
        }
    }
}

pub(super) fn choose(scope: &Scope, allowing: Allowing) -> Option<&'static Choice> {
    choose_among(scope, allowing, |_| true)
}

pub(super) fn choose_among(
    scope: &Scope,
    allowing: Allowing,
    is_wanted: impl Fn(&Choice) -> bool,
) -> Option<&'static Choice> {
    let machine = scope.machine;
    let strongest = machine.strongest().filter(|_| !machine.is_jetson())?;
    let installed = scope.torch();
    let kept = installed.map_or_else(|| required(scope), Package::release).map(|torch| (torch.clone(), series(&torch)));
    let with_torchvision = scope.environment.package("torchvision").is_some();
    let runs_on = |choice: &Choice, device: &Device| {
        let device = if allowing.newer_driver { Device::with_any_driver(device.sm) } else { *device };
        choice.runs_on(&device, with_torchvision)
    };
    let newest_cuda = machine.cuda.clone().filter(|_| !allowing.newer_driver).or(super::driver::last_cuda(machine));
    let driver_suffices = |choice: &Choice| newest_cuda.as_ref().is_none_or(|cuda| *cuda >= choice.cuda_needed);
    let is_installed = |choice: &Choice| {
        installed.filter(|torch| torch.conda.is_none()).is_some_and(|torch| {
            torch.variant() == Some(&choice.build.variant) && torch.version == Some(choice.version())
        })
    };
    let python = scope.environment.python_version.as_ref().filter(|_| !allowing.other_python);
    let with_companions = with_torchvision || scope.environment.package("torchaudio").is_some();

    let left_out = |choice: &Choice| machine.cards.iter().skip(1).filter(|card| !runs_on(choice, &card.device)).count();
    let addons = Addons::new(scope);
    let harm = |choice: &Choice| addons.fates(&choice.beside(scope)).harm();
    // A build without CUDA has most often come by an upgrade that nobody meant, and the add-ons show what it replaced.
    let is_accident = installed.is_some_and(|torch| torch.accelerator() == Accelerator::Cpu);
    let nearness =
        |choice: &Choice| (left_out(choice), is_accident.then(|| harm(choice)), choice.distance(kept.as_ref()));
    let candidates: Vec<_> = published(scope)
        .filter(|choice| choice.is_published_for(python, with_companions))
        .filter(|choice| driver_suffices(choice) && is_wanted(choice))
        .filter(|choice| runs_on(choice, &strongest.device) && !is_installed(choice))
        .map(|choice| (nearness(choice), choice))
        .collect();
    let least = candidates.iter().map(|(nearness, _)| *nearness).min()?;
    let nearest = candidates.into_iter().filter(|(nearness, _)| *nearness == least).map(|(_, choice)| choice);
    nearest.min_by_key(|choice| {
        let beyond_driver = machine.cuda.as_ref().is_some_and(|cuda| choice.cuda > *cuda);
        // Of the builds that the driver fully supports take the newest, and of the others the oldest.
        let cuda = i64::from(choice.cuda.major() * 100 + choice.cuda.minor());
        let cuda = if beyond_driver || machine.cuda.is_none() { cuda } else { -cuda };
        let unconfirmed = choice.build.evidence == Evidence::Unconfirmed;
        // Add-ons are most often published for the build that PyPI serves.
        let unusual = choice.build.variant != choice.release.pypi_variant;
        (
            harm(choice),
            other_major(scope, choice),
            unconfirmed,
            Reverse(&choice.release.torch),
            beyond_driver,
            unusual,
            cuda,
        )
    })
}

/// How many of the other frameworks are for another CUDA major. They can borrow torch's libraries only within theirs.
fn other_major(scope: &Scope, choice: &Choice) -> usize {
    let frameworks = scope.all_packages().filter(|package| package.name != "torch" && role(package) == Role::Framework);
    frameworks.filter_map(Package::cuda).filter(|cuda| cuda.major() != choice.cuda.major()).count()
}

/// `linux-x86_64`, as the tables spell it.
pub(super) fn platform(scope: &Scope) -> String {
    let system = if scope.environment.windows { "windows" } else { "linux" };
    format!("{system}-{}", scope.machine.snapshot.os.processor.as_deref().unwrap_or("x86_64"))
}

/// The wheels for this system, processor and glibc.
fn published(scope: &Scope) -> impl Iterator<Item = &'static Choice> + use<> {
    let (os, platform) = (&scope.machine.snapshot.os, platform(scope));
    let old_glibc =
        !scope.environment.windows && os.glibc.as_ref().is_some_and(|glibc| *glibc < Version::new(&[2, 28]));
    let system_is_known = os.family.is_some() || scope.environment.windows;
    CHOICES.iter().filter(move |choice| {
        choice.build.platform == platform
            && !(old_glibc && needs_glibc_2_28(choice))
            && (system_is_known || also_for_windows(choice))
    })
}

fn also_for_windows(choice: &Choice) -> bool {
    let is_twin =
        |other: &Choice| other.build.variant == choice.build.variant && other.release.torch == choice.release.torch;
    CHOICES.iter().any(|other| other.build.platform.starts_with("windows") && is_twin(other))
}

/// <https://dev-discuss.pytorch.org/t/pytorch-linux-wheels-switching-to-new-wheel-build-platform-manylinux-2-28-on-november-12-2024/2581>
fn needs_glibc_2_28(choice: &Choice) -> bool {
    choice.release.torch >= Version::new(&[2, 7]) || choice.cuda >= Version::new(&[12, 6])
}

/// The torch that an add-on pins, in an environment that has none.
fn required(scope: &Scope) -> Option<Version> {
    scope
        .all_packages()
        .find_map(|package| Version::leading(package.requirement("torch")?.versions.strip_prefix("==")?))
}

fn series(torch: &Version) -> usize {
    static SERIES: LazyLock<Vec<Version>> = LazyLock::new(|| {
        let mut series: Vec<_> = kb::torch_releases().iter().map(|row| row.torch.release()).collect();
        series.dedup();
        series
    });
    let release = torch.release();
    SERIES.partition_point(|known| *known < release)
}
