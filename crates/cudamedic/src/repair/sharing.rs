//! The venvs that import a Python's packages through `--system-site-packages`, and so change along with it.

use cudamedic_collect::python;
use cudamedic_core::snapshot::{Environment, Snapshot};
use cudamedic_core::text::{list, t};

use super::Preview;
use crate::Scanner;

/// Adds them to the preview of a repair of `base`. It is a loss where one has GPU packages of its own, which were
/// installed for the old build.
pub(super) fn mention(scanner: &Scanner, snapshot: &Snapshot, base: &Environment, preview: &mut Preview) {
    let is_in_base = |name: &str| base.package(name).is_some();
    let changed = preview.packages.iter().filter(|change| change.from != change.to && is_in_base(&change.name));
    let changed = Vec::from_iter(changed.map(|change| change.name.clone()));
    if changed.is_empty() || base.base_prefix.is_some() {
        return;
    }
    for mut venv in venvs_on(scanner, snapshot, base) {
        python::read_packages(scanner.host(), &mut venv, &[]);
        let is_own = |location: &String| base.sites.iter().all(|site| site.path != *location);
        let shared = changed.iter().filter(|name| venv.package(name).is_some_and(|it| !is_own(&it.location)));
        let (shared_gpu, others): (Vec<_>, Vec<_>) =
            shared.partition(|name| base.package(name).is_some_and(|it| it.gpu.is_some()));
        if shared_gpu.is_empty() && others.is_empty() {
            continue;
        }
        let packages = list(if shared_gpu.is_empty() { &others } else { &shared_gpu });
        let own = Vec::from_iter(venv.gpu_packages().filter(|it| is_own(&it.location)).map(|it| &it.name));
        if own.is_empty() || shared_gpu.is_empty() {
            preview.cautions.push(t!("repair-caution-venv", path = venv.path, packages).value);
        } else {
            preview.losses.push(t!("repair-loss-venv", path = venv.path, packages, own = list(own)).value);
        }
    }
}

/// The snapshot may have some from folders that the user added, and may have none.
fn venvs_on(scanner: &Scanner, snapshot: &Snapshot, base: &Environment) -> Vec<Environment> {
    let mut venvs = scanner.discover(&[]).environments;
    venvs.extend(snapshot.environments.iter().cloned());
    let sees_base = |venv: &Environment| venv.sites.iter().any(|site| !site.user && base.sites.contains(site));
    venvs.retain(|venv| venv.base_prefix.is_some() && sees_base(venv));
    venvs.sort_by(|one, other| one.path.cmp(&other.path));
    venvs.dedup_by(|one, other| one.path == other.path);
    venvs
}
