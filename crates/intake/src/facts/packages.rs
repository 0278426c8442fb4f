//! Packages, put together from imports, lists and notes.

use cudamedic_core::names::TORCH_FAMILY;
use cudamedic_core::snapshot::{Accelerator, CondaOrigin, GpuPackage, Library, Package};
use cudamedic_core::{Version, kb};

use super::build::{Build, architecture_list};
use super::{fill, names};
use crate::pattern::{Search, pattern};

/// The packages whose wheels on PyTorch's index have the build in their version.
/// More than any environment has that matter.
const MOST_PACKAGES: usize = 500;

/// How a package is known, from the surest way on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Seen {
    /// A program imported it and printed its version.
    Imported,
    /// A package manager lists it.
    Listed,
    #[default]
    Noted,
}

#[derive(Default)]
pub(crate) struct Entry {
    name: String,
    version: Option<String>,
    seen: Seen,
    hidden: bool,
    build: Build,
    build_source: Option<String>,
    architectures: Option<String>,
    pub conda: Option<CondaOrigin>,
    pub from_source: bool,
}

impl Entry {
    pub fn built(&mut self, build: Option<Build>, source: &str) -> &mut Self {
        if let Some(build) = build.filter(|build| build.refines(&self.build)) {
            (self.build, self.build_source) = (build, Some(source.to_owned()));
        }
        self
    }

    /// Whether `version` may be this copy's. pip, conda and the package itself each spell it their own way.
    fn may_be(&self, version: &str) -> bool {
        let (Some(known), Some(other)) =
            (self.version.as_deref().and_then(Version::leading), Version::leading(version))
        else {
            return true;
        };
        let tagged = version.split_once('+').and_then(|(_, tag)| Build::from_tag(tag));
        known == other && tagged.is_none_or(|build| build == self.build || build.refines(&self.build))
    }

    fn into_package(self) -> Package {
        let mut version = self.version;
        if let (true, Some(version), Some(variant)) =
            (TORCH_FAMILY.contains(&&*self.name), &mut version, self.build.variant())
            && !version.contains('+')
        {
            *version += &format!("+{variant}");
        }
        // Without a CUDA release, the version of the PTX stays unknown.
        let cuda = self.build.cuda.clone().unwrap_or_else(|| Version::new(&[0]));
        let library = |list: String| Library::of_list(&self.name, kb::code_of_list(&list, &cuda));
        let gpu = GpuPackage {
            accelerator: self.build.accelerator,
            cuda: self.build.cuda,
            build_source: self.build_source,
            from_source: self.from_source,
            libraries: self.architectures.map(library).into_iter().collect(),
            ..GpuPackage::default()
        };
        let gpu = kb::known_package(&self.name).map(|_| gpu);
        Package { name: self.name, version, conda: self.conda, hidden: self.hidden, gpu, ..Package::default() }
    }
}

#[derive(Default)]
pub(crate) struct Packages {
    entries: Vec<Entry>,
}

impl Packages {
    /// Notes a package, if it matters. The version may be empty. A list that disagrees with what was imported shows a
    /// second copy; a note that disagrees is dropped.
    pub fn add(&mut self, name: &str, version: &str, seen: Seen) -> Option<&mut Entry> {
        if !names::matters(name) || self.entries.len() >= MOST_PACKAGES {
            return None;
        }
        let name = self.distribution(names::normalise(name), version, seen);
        let first = self.entries.iter().find(|entry| entry.name == name);
        let same = self.entries.iter().position(|entry| entry.name == name && entry.may_be(version));
        let index = match (same, first) {
            (Some(index), _) => index,
            (None, Some(first)) if !(first.seen == Seen::Imported && seen == Seen::Listed) => return None,
            (None, first) => {
                self.entries.push(Entry { name, seen, hidden: first.is_some(), ..Entry::default() });
                self.entries.len() - 1
            }
        };
        let entry = &mut self.entries[index];
        let tag = version.split_once('+').map_or("", |(_, tag)| tag);
        if !version.is_empty() && entry.version.as_ref().is_none_or(|known| version.starts_with(&format!("{known}+"))) {
            (entry.version, entry.seen) = (Some(version.to_owned()), seen);
        }
        entry.from_source |= names_commit(version);
        let by_name = build_by_name(&entry.name, version, seen);
        Some(entry.built(Build::from_tag(tag), "its version").built(by_name, "its name"))
    }

    /// Notes a package that was imported, if its version is given.
    pub fn imported(&mut self, name: &str, version: &str) {
        if !version.is_empty() {
            self.add(name, version, Seen::Imported);
        }
    }

    /// Says what the copy in use was built for, which shows that there is one.
    pub fn built(&mut self, name: &str, build: Option<Build>, source: &str) {
        if let Some(entry) = build.as_ref().and_then(|_| self.add(name, "", Seen::Noted)) {
            entry.built(build, source);
        }
    }

    /// Says which architectures the copy in use has code for.
    pub fn architectures(&mut self, name: &str, list: &str) {
        let list = Some(architecture_list(list)).filter(|list| !list.is_empty());
        if let Some(entry) = list.as_ref().and_then(|_| self.add(name, "", Seen::Noted)) {
            fill(&mut entry.architectures, list);
            entry.built(Some(Build::of(Accelerator::Cuda)), "its list of architectures");
        }
    }

    pub fn cuda_of(&self, name: &str) -> Option<Version> {
        self.entries.iter().find(|entry| entry.name == name)?.build.cuda.clone()
    }

    fn release_of(&self, name: &str) -> Option<Version> {
        Version::leading(self.entries.iter().find(|entry| entry.name == name)?.version.as_deref()?)
    }

    /// `cupy` is imported from `cupy-cuda12x` and `onnxruntime` from `onnxruntime-gpu`: that is one package, not two.
    fn distribution(&mut self, name: String, version: &str, seen: Seen) -> String {
        let provides = |distribution: &str, module: &str| {
            distribution.strip_prefix(module).is_some_and(|rest| rest.has(pattern!(r"^-(?:cuda\d+x?|gpu|full)$")))
        };
        let module = self.entries.iter_mut().find(|entry| provides(&name, &entry.name) && entry.may_be(version));
        if let Some(module) = module
            .filter(|entry| entry.seen == Seen::Imported || entry.build_source.is_none() && entry.version.is_none())
        {
            module.name.clone_from(&name);
        }
        let provider = self.entries.iter().find(|entry| seen != Seen::Listed && provides(&entry.name, &name));
        provider.map_or(name, |entry| entry.name.clone())
    }

    pub(super) fn into_packages(mut self, pypi_has_no_cuda: bool) -> Vec<Package> {
        self.infer_builds(pypi_has_no_cuda);
        self.entries.sort_by(|a, b| (&a.name, a.hidden).cmp(&(&b.name, b.hidden)));
        self.entries.into_iter().map(Entry::into_package).collect()
    }

    /// Tells the build of a torch without a tag from the packages beside it.
    fn infer_builds(&mut self, pypi_has_no_cuda: bool) {
        let runtimes: Vec<&Entry> =
            self.entries.iter().filter(|entry| entry.name.starts_with("nvidia-cuda-runtime")).collect();
        let by_runtime = if let [only] = runtimes[..] { Some(only.build.clone()) } else { None };
        let by_conda = self.release_of("pytorch-cuda").and_then(|cuda| Build::for_cuda(cuda.as_str()));
        let with_conda =
            self.entries.iter().any(|entry| entry.conda.as_ref().is_some_and(|conda| conda.name == "pytorch"));
        for entry in self.entries.iter_mut().filter(|entry| !entry.hidden && TORCH_FAMILY.contains(&&*entry.name)) {
            let is_plain = entry.conda.is_none()
                && entry.version.as_deref().is_some_and(|version| version.parse::<Version>().is_ok());
            if entry.name == "torch" {
                entry.built(by_conda.clone(), "pytorch-cuda");
            }
            if is_plain && entry.seen == Seen::Listed && pypi_has_no_cuda && !with_conda {
                entry.built(Some(Build::of(Accelerator::Cpu)), "its version, which on Windows is PyPI's CPU build");
            } else if is_plain && entry.name == "torch" {
                entry.built(by_runtime.clone(), "the nvidia-cuda-runtime beside it");
            }
        }
    }
}

/// What a package's name tells of its build, with its version for the parts of the toolkit that bear CUDA's.
fn build_by_name(name: &str, version: &str, seen: Seen) -> Option<Build> {
    let bears_cuda = name.has(pattern!(r"^(?:(?:nvidia-)?cuda-(?:runtime|cudart|nvrtc)|cudatoolkit)"));
    match name {
        _ if bears_cuda && !version.is_empty() => Build::for_cuda(version),
        "onnxruntime" if seen == Seen::Listed => Some(Build::of(Accelerator::Cpu)),
        _ if name.ends_with("-gpu") => Some(Build::of(Accelerator::Cuda)),
        _ => Build::from_tag(name),
    }
}

/// `2.5.0a0+gitae3aa8f`, `0.0.31+cbd127c.d20250721`. NVIDIA's containers (`.nv24.08`) and the wheels of PyTorch's
/// own Triton name a commit too, but come built.
fn names_commit(version: &str) -> bool {
    version.has(pattern!(r"a0\+git|\+g?[\da-f]{7,}\.d\d{8}"))
}
