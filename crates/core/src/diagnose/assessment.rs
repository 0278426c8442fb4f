//! Whether a package's GPU code loads on one GPU, and how much it matters when it does not.

use std::collections::BTreeSet;

pub(crate) use cudamedic_fatbin::Obstacle;
use cudamedic_fatbin::{Arch, Device, Fit, TargetKind, Verdict};

use super::{Alternatives, Scope, role};
use crate::finding::Severity;
use crate::kb::{self, Role};
use crate::snapshot::{Library, Package, file_name};
use crate::text::{Text, list, t};

/// A package of which at least one library fails.
pub(crate) struct Assessment<'a> {
    pub package: &'a Package,
    /// The failing library that matters most.
    pub library: &'a Library,
    pub fit: Fit,
    pub obstacle: Obstacle,
    pub severity: Severity,
}

/// The libraries that a package would load. Of one for each CUDA version, that is the one that it chooses.
pub(crate) fn loaded_libraries<'a>(scope: &Scope<'a>, package: &'a Package) -> Vec<&'a Library> {
    let chosen = Alternatives::of(package).and_then(|alternatives| alternatives.chosen(scope));
    chosen.map_or_else(|| package.libraries().iter().collect(), |library| vec![library])
}

impl<'a> Assessment<'a> {
    /// `None` when nothing fails that the package would use.
    pub fn new(scope: &Scope<'a>, package: &'a Package, device: &Device) -> Option<Self> {
        let known = kb::known_package(&package.name);
        let is_essential = |library: &Library| known.is_some_and(|known| known.is_essential(file_name(&library.path)));
        let mut libraries = loaded_libraries(scope, package);
        libraries.retain(|library| !library.code.is_empty());
        let failing: Vec<_> = libraries.iter().filter(|l| verdict(package, l, device) == Verdict::Fails).collect();
        let library = **failing.iter().max_by_key(|l| (is_essential(l), device.fit(&l.code).total()))?;

        let all_fail = failing.len() == libraries.len();
        let has_essential = libraries.iter().any(|library| is_essential(library));
        let severity = match known {
            _ if is_essential(library) => Severity::Error,
            Some(known) if known.role == Role::Nvidia && (known.optional || !all_fail) => return None,
            _ if scope.has_framework() && scope.is_idle(package) => return None,
            Some(known) if known.loads_one && !all_fail => return None,
            Some(known) if known.optional => Severity::Note,
            Some(known) if known.compiles_at_run_time && all_fail => Severity::Warning,
            _ if all_fail => Severity::Error,
            _ if has_essential || known.is_some() => Severity::Note,
            _ => Severity::Warning,
        };
        let obstacle = device.obstacle(&library.code, picks_kernels(package, library))?;
        Some(Self { package, library, fit: device.fit(&library.code), obstacle, severity })
    }

    /// The architectures that most of the library's containers have machine code for.
    pub fn built_for(&self) -> BTreeSet<Arch> {
        self.library.common_targets(TargetKind::Sass)
    }

    /// Whether no file was read, only a list of architectures from a paste or from the tables.
    pub fn is_by_list(&self) -> bool {
        self.library.is_list_of(self.package)
    }

    /// What the library holds, and how much of it loads.
    pub fn evidence(&self) -> Vec<Text> {
        let (file, ptx) = (file_name(&self.library.path), self.library.code.ptx());
        let or_none = |text: String| if text.is_empty() { t!("none").value } else { text };
        let sass = or_none(list(self.built_for()));
        let ptx = or_none(list(ptx.iter().map(|ptx| match ptx.isa {
            Some(isa) => format!("{} (PTX {isa})", ptx.arch.ptx_name()),
            None => ptx.arch.ptx_name(),
        })));
        if self.is_by_list() {
            return vec![t!("evidence-listed-code", build = self.package.label(), sass, ptx)];
        }
        let outcome = match self.obstacle {
            Obstacle::LargeParams(bytes) => t!("evidence-large-params", file, bytes),
            _ => t!("evidence-containers", file, loading = self.fit.loading(), count = self.fit.total()),
        };
        vec![t!("evidence-code", path = self.library.path, sass, ptx), outcome]
    }
}

pub(crate) fn verdict(package: &Package, library: &Library, device: &Device) -> Verdict {
    device.fit(&library.code).verdict(picks_kernels(package, library))
}

fn picks_kernels(package: &Package, library: &Library) -> bool {
    role(package) == Role::Nvidia || kb::cuda_library(file_name(&library.path)).is_some()
}
