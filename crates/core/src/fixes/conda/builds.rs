//! How to ask conda for a build that suits the GPU and the driver.
//!
//! conda-forge has all builds of a package under one name. Most tell the CUDA in their build string, and all depend on
//! a range of `cuda-version`, of which an environment has one.

use crate::Version;
use crate::diagnose::{Scope, loaded_libraries, role};
use crate::kb::{self, LibraryName, Role};
use crate::names::TORCH_FAMILY;
use crate::plan::{CondaOrder, CondaSpec};
use crate::snapshot::{Accelerator, Need, NeedState, Package};

const CUDA_VERSION: &str = "cuda-version";
/// The first CUDA that `cuda-version` is used with.
const FIRST_MAJOR: u32 = 11;

/// The conda package that holds a Python package's GPU code, and whether its build string names CUDA.
fn carrier(name: &str) -> Option<(&'static str, bool)> {
    Some(match name {
        "torch" => ("pytorch", true),
        "torchvision" => ("torchvision", true),
        "torchaudio" => ("torchaudio", true),
        "tensorflow" | "tensorflow-cpu" | "tensorflow-gpu" => ("tensorflow", true),
        "onnxruntime" | "onnxruntime-gpu" => ("onnxruntime", true),
        "llama-cpp-python" => ("llama.cpp", true),
        "jax" | "jaxlib" => ("jaxlib", true),
        _ if name.starts_with("jax-cuda") => ("jaxlib", true),
        "numba" | "numba-cuda" => ("numba-cuda", false),
        _ if name == "cupy" || name.starts_with("cupy-cuda") => ("cupy", false),
        _ => return None,
    })
}

/// The package that programs import, where that is another than the carrier.
fn front(carrier: &str) -> Option<&'static str> {
    match carrier {
        "llama.cpp" => Some("llama-cpp-python"),
        "jaxlib" => Some("jax"),
        _ => None,
    }
}

pub(super) struct Builds<'s, 'a> {
    scope: &'s Scope<'a>,
    /// The installed package whose channel is asked.
    origin: Option<&'a Package>,
    least: Version,
    /// The first CUDA that is too new.
    below: Version,
}

impl<'s, 'a> Builds<'s, 'a> {
    /// For the Python package `name`. `None` without a GPU or a driver to choose for.
    pub fn new(scope: &'s Scope<'a>, name: &str) -> Option<Self> {
        let architecture = kb::architecture(scope.machine.strongest()?.sm())?;
        let driver = scope.machine.cuda.as_ref()?;
        let highest = architecture.last_toolkit.as_ref().map_or(driver, |last| last.min(driver)).major();
        let least = architecture.first_toolkit.clone().max(Version::new(&[FIRST_MAJOR]));
        let origin = scope.environment.package(name).filter(|package| package.conda.is_some());
        let builds = Self { scope, origin, least, below: Version::new(&[highest + 1]) };
        let major = builds.major_in_use(name).filter(|major| (builds.least.major()..=highest).contains(major));
        Some(major.into_iter().fold(builds, Self::of_major))
    }

    /// That of another of conda's frameworks here, which is to stay as it is.
    fn major_in_use(&self, name: &str) -> Option<u32> {
        let is_other = |package: &&Package| carrier(&package.name) != carrier(name) && package.name != name;
        let frameworks = self.scope.all_packages().filter(|it| role(it) == Role::Framework && it.conda.is_some());
        frameworks.filter(is_other).filter(|it| it.accelerator() == Accelerator::Cuda).find_map(major_of)
    }

    fn of_major(self, major: u32) -> Self {
        let (least, below) = (Version::new(&[major]), Version::new(&[major + 1]));
        Self { least: self.least.max(least), below: self.below.min(below), ..self }
    }

    /// For a GPU that this package's CUDA has dropped.
    pub fn before_cuda_of(self, package: &Package) -> Option<Self> {
        Some(Self { below: self.below.min(Version::new(&[major_of(package)?])), ..self })
    }

    /// For code that needs more of the driver than its major.
    pub fn within_driver(self) -> Option<Self> {
        Some(Self { below: self.past_driver()?.min(self.below), ..self })
    }

    fn past_driver(&self) -> Option<Version> {
        self.scope.machine.cuda.as_ref().map(|cuda| Version::new(&[cuda.major(), cuda.minor() + 1]))
    }

    fn channel(&self) -> Option<&'a str> {
        self.origin?.conda.as_ref()?.channel.as_deref()
    }

    fn is_pytorch_s_channel(&self) -> bool {
        self.channel() == Some("pytorch")
    }

    fn installed(&self, conda_name: &str) -> Option<&'a Package> {
        let packages = &self.scope.environment.packages;
        packages.iter().find(|package| package.conda.as_ref().is_some_and(|origin| origin.name == conda_name))
    }

    /// The CUDA builds of these Python packages, at the installed versions where the channel has those.
    pub fn of(&self, names: &[&str]) -> Option<CondaOrder> {
        let is_condas = |name: &&str| self.scope.environment.package(name).is_some_and(|it| it.conda.is_some());
        let companions = TORCH_FAMILY.into_iter().filter(|_| names.contains(&"torch")).filter(is_condas);
        let mut specs: Vec<CondaSpec> = Vec::new();
        for name in names.iter().copied().chain(companions) {
            let spec = self.spec(name)?;
            let front = front(&spec.name).map(|name| CondaSpec::new(name, ""));
            for spec in [spec].into_iter().chain(front) {
                if specs.iter().all(|known| known.name != spec.name) {
                    specs.push(spec);
                }
            }
        }
        if specs.iter().any(|spec| self.is_unpublished(&spec.name)) {
            return None;
        }
        let for_cpu = specs.iter().flat_map(|spec| match spec.name.as_str() {
            "pytorch" => vec!["pytorch-cpu".to_owned(), "cpuonly".to_owned()],
            name => vec![format!("{name}-cpu")],
        });
        let dropped = for_cpu.filter(|name| self.installed(name).is_some()).collect();
        Some(CondaOrder { dropped, ..self.order(specs)? })
    }

    /// For a GPU that the installed version has no code for.
    pub fn newer(&self, name: &str) -> Option<CondaOrder> {
        let mut order = self.of(&[name])?;
        for (place, spec) in order.specs.iter_mut().enumerate().filter(|(_, spec)| spec.may_move) {
            spec.versions = if place == 0 { format!(">{}", spec.versions) } else { String::new() };
            spec.may_move = false;
        }
        Some(order)
    }

    fn spec(&self, name: &str) -> Option<CondaSpec> {
        let own = self.scope.environment.package(name).filter(|package| package.conda.is_some());
        let by_record = || {
            let origin = own?.conda.as_ref()?;
            Some((origin.name.as_str(), origin.build.contains("cuda") || origin.build.contains("cpu")))
        };
        let (conda_name, names_cuda) = carrier(name).or_else(by_record)?;
        let build = match self.channel() {
            _ if !names_cuda => "",
            Some("pytorch") => "*_cu*",
            Some("conda-forge") | None if !matches!(conda_name, "onnxruntime") && carrier(name).is_some() => "cuda*",
            _ => "*cuda*",
        };
        // `tensorflow` and `cupy` are metapackages, of the version of the package that holds their files.
        let installed = self.installed(conda_name).or(own.filter(|package| package.name == conda_name));
        let version = installed.and_then(|package| package.version.as_deref()?.split('+').next());
        let spec = CondaSpec::new(conda_name, version.unwrap_or_default());
        Some(CondaSpec { build: build.into(), may_move: version.is_some(), ..spec })
    }

    /// Whether the channel is known to have no build of it for this CUDA and system.
    fn is_unpublished(&self, conda_name: &str) -> bool {
        if self.is_pytorch_s_channel() {
            // It ended with 2.5.1, for CUDA 12.4: https://github.com/pytorch/pytorch/issues/138506
            return self.least > Version::new(&[12, 4]);
        }
        self.scope.environment.windows
            && match conda_name {
                "tensorflow" | "jaxlib" => true,
                "pytorch" => self.below <= Version::new(&[12]),
                _ => false,
            }
    }

    /// The packages that hold all of NVIDIA's libraries that `package` needs and does not find.
    pub fn libraries_for(self, package: &'a Package) -> Option<CondaOrder> {
        let in_use = self.installed(CUDA_VERSION).and_then(Package::release).map(|cuda| cuda.major());
        let major = major_of(package).or(in_use);
        let libraries = loaded_libraries(self.scope, package);
        let needs = libraries.iter().flat_map(|library| &library.needs).filter(|it| it.state == NeedState::Missing);
        let known = kb::known_package(&package.name);
        let needs = needs.filter(|need| !known.is_some_and(|known| known.loading.is_optional(&need.name)));
        let mut specs = Vec::from_iter(needs.filter_map(|need| holder(need, major)));
        specs.sort_by(|one, other| one.name.cmp(&other.name));
        specs.dedup();
        major.into_iter().fold(self, Self::of_major).order(specs)
    }

    fn order(&self, specs: Vec<CondaSpec>) -> Option<CondaOrder> {
        let order = CondaOrder {
            specs,
            cuda: self.cuda_specs(),
            least_cuda: Some(self.least.clone()),
            driver_cuda: self.scope.machine.cuda.clone(),
            channel_of: self.origin.and_then(|package| Some(package.conda.as_ref()?.name.clone())),
            ..CondaOrder::default()
        };
        (self.least < self.below && order.is_valid()).then_some(order)
    }

    /// Any CUDA of the driver's major runs. Where the environment has none yet that does, one that the driver fully
    /// supports is tried first.
    fn cuda_specs(&self) -> Vec<CondaSpec> {
        let name = if self.is_pytorch_s_channel() { "pytorch-cuda" } else { CUDA_VERSION };
        let between = |least: &Version, below: &Version| CondaSpec::new(name, &format!(">={least},<{below}"));
        let mut specs = vec![between(&self.least, &self.below)];
        let stays = self.installed(name).and_then(Package::release).is_some_and(|cuda| cuda < self.below);
        if let Some(below) = self.past_driver().filter(|below| !stays && self.least < *below && *below < self.below) {
            specs.insert(0, between(&self.least.clone().max(Version::new(&[below.major()])), &below));
        }
        specs
    }
}

fn major_of(package: &Package) -> Option<u32> {
    package.cuda().map(Version::major)
}

/// The package that holds one of NVIDIA's libraries. Up to CUDA 11 the toolkit's are all in one.
fn holder(need: &Need, major: Option<u32>) -> Option<CondaSpec> {
    let LibraryName { stem, major: own_major } = LibraryName::new(&need.name);
    let part = match stem.as_str() {
        "nvvm" => "cuda-nvcc-impl",
        _ if stem.starts_with("cutensor") => "cutensor",
        _ => kb::cuda_library(&need.name)?.wheel.as_deref()?.strip_prefix("nvidia-")?,
    };
    let name = match part {
        "cudnn" => return Some(CondaSpec::new(part, &format!("{}.*", own_major?))),
        "nccl" | "cusparselt" | "cutensor" => part.to_owned(),
        _ if major.is_some_and(|major| major <= FIRST_MAJOR) => "cudatoolkit".to_owned(),
        "cuda-runtime" => "cuda-cudart".to_owned(),
        "nvtx" => "cuda-nvtx".to_owned(),
        _ if part.starts_with("cuda-") => part.to_owned(),
        _ => format!("lib{part}"),
    };
    Some(CondaSpec::new(&name, ""))
}
