//! The replacement of one add-on by another of its builds, which one fix may hold several of.

use super::Claim;
use super::builds::{self, Beside, Build};
use crate::Version;
use crate::diagnose::{Scope, role};
use crate::finding::{Fix, Install};
use crate::fixes::installer::Installer;
use crate::fixes::require::Cure;
use crate::fixes::torch::is_family;
use crate::fixes::wheels::{Wheels, is_from_index, wheel};
use crate::fixes::work::Work;
use crate::indexes::{IndexId, IndexPart};
use crate::kb::Role;
use crate::plan::Wanted;
use crate::snapshot::Package;
use crate::text::{Text, t};

pub(in crate::fixes) struct Change {
    /// Without a version where the installer chooses it.
    pub install: Install,
    /// What the user must accept, where the build is not the makers' own.
    pub loss: Option<Text>,
    way: Way,
}

enum Way {
    /// One wheel of the user's own index or PyTorch's, and nothing else.
    Exact(Wheels),
    Chosen {
        /// The add-on, and then those that move with it.
        wanted: Vec<Wanted>,
        index: Option<IndexPart>,
        /// The installed version would meet the requirement, although it is another build.
        afresh: bool,
    },
}

impl Change {
    /// `version` is as a scan would show it, which PyPI may spell without its build.
    pub fn exact(name: &str, version: &str, wheels: Wheels) -> Self {
        Self { install: wheel(name, Some(version)), loss: None, way: Way::Exact(wheels) }
    }

    /// To the table's build for that torch; `None` if there is none, or none but the installed one.
    pub fn to_build(scope: &Scope, package: &Package, beside: &Beside) -> Option<Self> {
        let Build { row, cuda, index, version } = builds::find(scope, package, beside)?;
        let name = &package.name;
        let installed = package.version.as_deref().filter(|installed| row.has(installed));
        let is_other_cuda = package.cuda().zip(cuda.as_ref()).is_some_and(|(own, new)| differ(own, new));
        let may_be_installed = package.version.is_none() && row.versions.is_empty();
        let afresh = row.is_built_for_each_torch() || may_be_installed || installed.is_some() && is_other_cuda;

        let mut wanted = Wanted { name: name.clone(), ..Wanted::default() };
        if !index.as_ref().is_some_and(IndexPart::is_file) {
            let range = || row.versions.to_string().replace(' ', "");
            wanted.versions = version.as_ref().map_or_else(range, |version| format!("=={version}"));
        }
        if let Some(installed) = installed.filter(|_| !afresh) {
            // Only a range with no end is sure to gain later releases.
            if wanted.versions.contains(['<', '*']) || version.is_some() {
                return None;
            }
            wanted = wanted.and(&moving_on(scope, package, installed.split('+').next()?, &beside.torch));
        }
        if let Some(version) = version.filter(|_| index.as_ref().is_none_or(|index| index.id == IndexId::Pytorch)) {
            let packages = vec![wheel(name, Some(&version))];
            let wheels = Wheels { packages, torch_variant: index.map(|index| index.part), afresh: true };
            return Some(Self::exact(name, &version, wheels));
        }
        let publisher = index.as_ref().and_then(|index| index.id.third_party());
        let loss = publisher.map(|publisher| t!("loss-third-party", package = name, publisher));
        let wanted = [wanted].into_iter().chain(pinned_by(scope, package)).collect();
        Some(Self { install: wheel(name, None), loss, way: Way::Chosen { wanted, index, afresh } })
    }

    /// To the release that the installer finds for the installed torch, of an add-on that asks for another.
    pub(super) fn to_release_for_torch(scope: &Scope, package: &Package) -> Option<Self> {
        package.requirement("torch").and(super::refusing_claim(scope, package))?;
        let installed = package.version.as_deref().filter(|_| is_from_index(scope, package) && package.conda.is_none());
        let installed = installed.filter(|version| !version.contains('+'))?;
        let versions = moving_on(scope, package, installed, &scope.torch()?.release()?);
        let wanted = Wanted { name: package.name.clone(), extras: Vec::new(), versions };
        let wanted = [wanted].into_iter().chain(pinned_by(scope, package)).collect();
        let way = Way::Chosen { wanted, index: None, afresh: false };
        Some(Self { install: wheel(&package.name, None), loss: None, way })
    }

    /// Narrowed to these versions; `None` unless the installer is the one to choose.
    pub(super) fn within(mut self, versions: &str) -> Option<Self> {
        let Way::Chosen { wanted, .. } = &mut self.way else { return None };
        wanted[0] = Some(wanted[0].clone().and(versions)).filter(Wanted::is_valid)?;
        Some(self)
    }

    /// vLLM pins xformers, to a release that the table need not name.
    pub fn leave_pinned_to_installer(changes: &mut Vec<Self>) {
        let followers = |change: &Self| match &change.way {
            Way::Chosen { wanted, .. } => wanted.iter().skip(1).map(|it| it.name.clone()).collect(),
            Way::Exact(_) => Vec::new(),
        };
        let pinned: Vec<String> = changes.iter().flat_map(followers).collect();
        changes.retain(|change| !pinned.contains(&change.install.name));
    }

    /// `new_torch` is the release of torch that the same fix installs first.
    pub fn work(&self, scope: &Scope, new_torch: Option<&Version>) -> Work {
        // An error may name a package that the rest of its text does not list.
        let named = scope.machine.is_paste().then(|| Package { name: self.install.name.clone(), ..Package::default() });
        let installed = scope.environment.package(&self.install.name).or(named.as_ref());
        let by_conda = installed.filter(|package| package.conda.is_some());
        match &self.way {
            Way::Exact(wheels) => {
                let (installer, title) = (Installer::new(scope), t!("step-install", packages = self.install.name));
                installer.remove(by_conda.as_slice()).and(installer.install(title, wheels))
            }
            Way::Chosen { wanted, index, afresh } => {
                let remove = Vec::from_iter(if *afresh { installed } else { by_conda });
                let cure = Cure { remove, wanted: wanted.clone(), index: index.clone(), ..Cure::default() };
                cure.work_beside(scope, new_torch)
            }
        }
    }

    pub fn fix(self, scope: &Scope) -> Fix {
        Self::fix_of_all(scope, self.summary(scope), vec![self])
    }

    pub(super) fn summary(&self, scope: &Scope) -> Text {
        let (package, torch) = (&self.install.name, scope.torch().map(Package::label).unwrap_or_default());
        let publisher = match &self.way {
            Way::Chosen { index: Some(index), .. } => index.id.third_party(),
            _ => None,
        };
        match (publisher, &self.install.version) {
            (Some(publisher), _) => t!("fix-match-by-third-party", package, publisher, torch),
            (None, Some(version)) => t!("fix-match-companion", package, version, torch),
            (None, None) => t!("fix-match-torch", package, torch),
        }
    }

    pub(super) fn fix_of_all(scope: &Scope, summary: Text, changes: Vec<Self>) -> Fix {
        let installer = Installer::new(scope);
        let work = changes.iter().fold(Work::default(), |work, change| work.and(change.work(scope, None)));
        changes.into_iter().fold(installer.fix(summary, work), Self::add_to)
    }

    /// Names it in a fix that holds its work.
    pub fn add_to(mut fix: Fix, change: Self) -> Fix {
        fix.install.push(change.install);
        fix.losses.extend(change.loss.map(String::from));
        fix
    }
}

/// As far as both are known.
fn differ(own: &Version, new: &Version) -> bool {
    own.major() != new.major() || own.precision() > 1 && own.release() != *new
}

/// The specifier that leaves the installed release: for an earlier one if it asks for a newer torch, else for a later.
fn moving_on(scope: &Scope, package: &Package, installed: &str, torch: &Version) -> String {
    let is_ahead = Claim::of(scope, package).is_some_and(|claim| claim.refuses(torch) && claim.is_ahead_of(torch));
    format!("{}{installed}", if is_ahead { "<" } else { ">" })
}

/// The installed add-ons that a package pins, and that another release of it may pin otherwise.
fn pinned_by(scope: &Scope, package: &Package) -> Vec<Wanted> {
    let is_pinned = |other: &&Package| {
        let is_exact = package.requirement(&other.name).is_some_and(|it| it.versions.starts_with("=="));
        is_exact && role(other) == Role::Addon && !is_family(other) && other.conda.is_none()
    };
    scope
        .all_packages()
        .filter(is_pinned)
        .map(|other| Wanted { name: other.name.clone(), ..Wanted::default() })
        .collect()
}
