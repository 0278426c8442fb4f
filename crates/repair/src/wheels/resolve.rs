//! Asks the installer which wheels a fix needs, and where each is to be had.
//!
//! Only the builds that a fix names are asked of PyTorch's index. It also lists what they require, but with links to
//! NVIDIA's and PyPI's own servers, which would bypass the user's mirror of PyPI.

use std::collections::HashSet;

use cudamedic_collect::python::normalise;
use cudamedic_core::finding::{Fix, Install};
use cudamedic_core::indexes::{IndexId, IndexPart};
use cudamedic_core::plan::Action;
use cudamedic_core::snapshot::Environment;
use cudamedic_core::text::{list, t};

use super::index::{Index, Mirrors};
use super::words::pin;
use super::{Installer, Pip, Uv, Wheel, Wheels, follows_torch};
use crate::RepairError;
use crate::child::Runner;
use crate::failure::{Failure, Trouble};
use crate::target::Target;

/// What a fix's `Install` actions ask for.
#[derive(Default)]
pub(super) struct Order {
    /// The packages to take from `index`.
    builds: Vec<Install>,
    index: Option<Index>,
    /// Those to take from the user's own index.
    others: Vec<Install>,
    /// Those of both whose requirements are installed too.
    pub with_dependencies: HashSet<String>,
    /// A line `name==version` for everything else that is installed.
    held: String,
}

impl Order {
    /// `None` when the actions install nothing.
    pub fn new(target: &Target, fix: &Fix, mirrors: &Mirrors) -> Result<Option<Self>, RepairError> {
        let mut order = Self::default();
        for action in &fix.actions {
            let Action::Install { packages, torch_variant, with_dependencies } = action else { continue };
            let packages = packages.iter().map(|it| Install { name: normalise(&it.name), ..it.clone() });
            if *with_dependencies {
                order.with_dependencies.extend(packages.clone().map(|it| it.name));
            }
            let Some(variant) = torch_variant else {
                order.others.extend(packages);
                continue;
            };
            order.index = Some(mirrors.index(&IndexPart { id: IndexId::Pytorch, part: variant.clone() })?);
            order.builds.extend(packages);
        }
        order.held = order.installed_pins(target).join("\n");
        Ok(if order.packages().next().is_some() { Some(order) } else { None })
    }

    fn packages(&self) -> impl Iterator<Item = &Install> {
        self.builds.iter().chain(&self.others)
    }

    fn installed_pins(&self, target: &Target) -> Vec<String> {
        let mut seen: HashSet<&str> = self.packages().map(|package| &*package.name).collect();
        let others =
            target.listings.iter().filter(|it| !it.is_conda && !follows_torch(&it.name) && seen.insert(&it.name));
        let is_standard = |version: &&str| version.parse::<pep440_rs::Version>().is_ok();
        others.filter_map(|it| pin(&it.name, "==", Some(it.version.as_deref().filter(is_standard)?)).ok()).collect()
    }

    pub fn resolve(&self, installer: &Installer, runner: Runner) -> Result<Vec<Wheel>, RepairError> {
        let (mut wheels, index) = match &self.index {
            Some(index) => self.find_builds(installer, index, runner)?,
            None => (Vec::new(), None),
        };
        if !self.others.is_empty() {
            wheels.extend(installer.named(&self.others, None, runner)?);
        }
        if let Some(absent) = self.packages().find(|it| wheels.iter().all(|wheel| wheel.name != it.name)) {
            return Err(RepairError::failed(t!("repair-not-delivered", package = absent.name)));
        }
        if !self.with_dependencies.is_empty() {
            let mut more = self.find_dependencies(installer, &wheels, index.as_ref(), runner)?;
            more.retain(|new| wheels.iter().all(|named| named.name != new.name));
            wheels.extend(more);
        }
        Ok(wheels)
    }

    /// The wheels, and the index in the form in which it has answered.
    fn find_builds(
        &self,
        installer: &Installer,
        index: &Index,
        runner: Runner,
    ) -> Result<(Vec<Wheel>, Option<Index>), RepairError> {
        let failure = match installer.named(&self.builds, Some(index), runner) {
            Ok(wheels) => return Ok((wheels, Some(index.clone()))),
            Err(failure) if failure.allows_another_try() => failure,
            Err(failure) => return Err(failure.into()),
        };
        let is_down = failure.trouble != Trouble::NotOnIndex && failure.host == index.host();
        let mut tries = Vec::new();
        if index.is_mirror() && !is_down {
            let mut other_form = index.clone();
            other_form.is_flat = !index.is_flat;
            tries.push(Some(other_form));
        }
        // uv gives up on an index that it cannot reach or that lacks the version, although the user's own may have it.
        if matches!(installer, Installer::Uv(_)) {
            tries.push(None);
        }
        for other in tries {
            match installer.named(&self.builds, other.as_ref(), runner) {
                Ok(wheels) => return Ok((wheels, other)),
                Err(failure) if failure.allows_another_try() => {}
                Err(failure) => return Err(failure.into()),
            }
        }
        if failure.trouble != Trouble::NotOnIndex {
            return Err(failure.into());
        }
        let packages = list(self.builds.iter().filter_map(|it| pin(&it.name, " ", it.version.as_deref()).ok()));
        Err(RepairError::failed(if index.is_mirror() {
            t!("download-not-on-mirror", packages, address = index.address())
        } else {
            t!("download-not-published", packages, address = index.address())
        }))
    }

    /// With the other packages held if that can be done. Otherwise they may move, which the user must then accept.
    fn find_dependencies(
        &self,
        installer: &Installer,
        named: &[Wheel],
        index: Option<&Index>,
        runner: Runner,
    ) -> Result<Vec<Wheel>, Failure> {
        let ask = |held: &str| match installer.dependencies(self, named, held, (index, false), runner) {
            Err(failure) if failure.allows_another_try() && index.is_some() => {
                installer.dependencies(self, named, held, (index, true), runner)
            }
            answer => answer,
        };
        match ask(&self.held) {
            Err(failure) if failure.allows_another_try() && !self.held.is_empty() => ask(""),
            answer => answer,
        }
    }
}

impl Wheels {
    /// Takes another environment's installer in place of the one that resolved them.
    pub fn move_to(&mut self, environment: &Environment, runner: Runner) -> Result<(), RepairError> {
        self.installer = match (&self.installer, &environment.tools.uv) {
            (Installer::Uv(_), Some(program)) => Installer::Uv(Uv::new(program, environment, runner)?),
            _ => Installer::Pip(Pip::find(environment, runner)?),
        };
        Ok(())
    }
}

/// `==2.8.0` also matches `2.8.0+cpu`. When an index offers that, the plain version is asked for to the letter.
/// Without one, the other is fetched, and is refused then unless it is the build that the fix names.
pub(super) fn named_builds(
    packages: &[Install],
    resolve: impl Fn(&[String]) -> Result<Vec<Wheel>, Failure>,
) -> Result<Vec<Wheel>, Failure> {
    let pins = |is_exact: &dyn Fn(&Install) -> bool| {
        let pin = |it: &Install| pin(&it.name, if is_exact(it) { "===" } else { "==" }, it.version.as_deref());
        packages.iter().map(pin).collect::<Result<Vec<_>, _>>()
    };
    let found = resolve(&pins(&|_| false)?)?;
    let got_a_build = |wanted: &Install| {
        let is_build = |wheel: &Wheel| {
            wheel.version.split_once('+').is_some_and(|(plain, _)| wanted.version.as_deref() == Some(plain))
        };
        found.iter().any(|wheel| wheel.name == wanted.name && is_build(wheel))
    };
    if !packages.iter().any(got_a_build) {
        return Ok(found);
    }
    match resolve(&pins(&got_a_build)?) {
        Err(failure) if failure.allows_another_try() => Ok(found),
        answer => answer,
    }
}
