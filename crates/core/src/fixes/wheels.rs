//! What to ask of an index. Names and versions come from files that anyone may have written, and must never be taken
//! for an option or a URL.

use crate::Version;
use crate::diagnose::Scope;
use crate::finding::{Install, Step};
use crate::names::{is_name, is_plain};
use crate::plan::Action;
use crate::snapshot::{Environment, Package};
use crate::text::{sentences, t};

/// What to install with pip or uv.
#[derive(Default)]
pub(super) struct Wheels {
    pub packages: Vec<Install>,
    /// The part of PyTorch's index to use instead of the user's own index.
    pub torch_variant: Option<String>,
    /// Replace the packages with fresh downloads, and touch nothing else.
    pub afresh: bool,
}

impl Wheels {
    pub fn requirements(&self) -> Vec<String> {
        self.packages.iter().filter_map(|package| requirement(&package.name, package.version.as_deref())).collect()
    }

    /// For the environment's own pip, in the form that PyTorch's site shows wherever that works.
    pub fn for_own_pip(&self, scope: &Scope) -> Vec<String> {
        let needs_own_index = !self.afresh && may_have_old_pip(scope.environment);
        if needs_own_index || scope.machine.snapshot.torch_index.is_mirror() {
            return self.for_any_pip(scope);
        }
        self.with_index(scope, "--index-url")
    }

    pub fn for_any_pip(&self, scope: &Scope) -> Vec<String> {
        self.with_index(scope, "--extra-index-url")
    }

    /// uv ignores `--index-url` when the user has set a default index.
    pub fn for_uv(&self, scope: &Scope) -> Vec<String> {
        self.with_index(scope, "--index")
    }

    /// A mirror may be an index or one page of files, so it is named as both.
    fn with_index(&self, scope: &Scope, flag: &str) -> Vec<String> {
        let (mut words, index) = (self.requirements(), &scope.machine.snapshot.torch_index);
        let Some(variant) = &self.torch_variant else { return words };
        if !index.is_flat() {
            words.extend([flag.into(), index.part(variant)]);
        }
        if index.is_mirror() {
            words.extend(["--find-links".into(), format!("{}/", index.part(variant))]);
        }
        words
    }

    /// Says so where the step's command lacks the mirror's login.
    pub fn noting_login(&self, scope: &Scope, mut step: Step) -> Step {
        if self.torch_variant.is_some() && scope.machine.snapshot.torch_index.has_login() {
            step.detail = Some(sentences(step.detail.into_iter().chain([t!("mirror-login-left-out").value])));
        }
        step
    }

    /// `None` unless every name is one of PEP 508, and every version one of PEP 440.
    pub fn action(&self) -> Option<Action> {
        let packages = self.packages.iter().map(exact).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())?;
        Some(Action::Install { packages, torch_variant: self.torch_variant.clone(), with_dependencies: !self.afresh })
    }
}

pub(super) fn wheel(name: &str, version: Option<&str>) -> Install {
    Install { name: name.into(), version: version.map(Into::into) }
}

fn exact(package: &Install) -> Option<Install> {
    requirement(&package.name, package.version.as_deref())?;
    let is_whole = |version: &&str| version.parse::<Version>().is_ok_and(|version| version.precision() > 2);
    // NVIDIA pins its wheels as `13.1.0.3.*`.
    let version = package.version.as_deref().map(|text| text.strip_suffix(".*").filter(is_whole).unwrap_or(text));
    let is_valid = is_name(&package.name) && version.is_none_or(|text| text.parse::<pep440_rs::Version>().is_ok());
    is_valid.then(|| wheel(&package.name, version))
}

/// `name==version`, provided that both are what they claim to be.
pub(super) fn requirement(name: &str, version: Option<&str>) -> Option<String> {
    match version {
        Some(version) => (is_plain(name) && is_plain(version)).then(|| format!("{name}=={version}")),
        None => is_plain(name).then(|| name.to_owned()),
    }
}

/// Whether an index has this very build. A package that was built here or taken from a file must not be asked of one,
/// where its name may belong to a stranger.
pub(super) fn is_from_index(scope: &Scope, package: &Package) -> bool {
    let is_nightly = package.version.as_ref().is_some_and(|version| version.contains(".dev"));
    let is_local = package.gpu.as_ref().is_some_and(|gpu| gpu.from_source || gpu.from_file);
    !is_nightly && !is_local && !scope.machine.is_jetson()
}

pub(super) fn torch_index(scope: &Scope, variant: &str) -> String {
    scope.machine.snapshot.torch_index.part(variant)
}

/// pip 22.3 to 23.2 discard typing_extensions and Jinja2 on PyTorch's index for the spelling of their names, and must
/// find them on the user's own. Python 3.12.1 is the last that came with one of them.
fn may_have_old_pip(environment: &Environment) -> bool {
    if let Some(pip) = environment.package("pip").and_then(Package::release) {
        return pip >= Version::new(&[22, 3]) && pip < Version::new(&[23, 3]);
    }
    let is_old = |python: &Version| match python.precision() {
        ..=2 => *python < Version::new(&[3, 12]),
        _ => *python < Version::new(&[3, 12, 2]),
    };
    environment.python_version.as_ref().is_some_and(is_old)
}
