//! The ways that remain for a framework that cannot be installed into this environment.

use super::Line;
use super::installer::Installer;
use super::require::Cure;
use crate::diagnose::Scope;
use crate::finding::{Fix, NEW_ENVIRONMENT, Step};
use crate::kb::Recipe;
use crate::plan::Wanted;
use crate::snapshot::{Environment, EnvironmentKind, Package, Tools};
use crate::text::t;

const WSL_GUIDE: &str = "https://learn.microsoft.com/windows/wsl/install";

/// For a framework whose GPU builds are for Linux alone.
pub(super) fn in_wsl(scope: &Scope, recipe: &Recipe, wanted: &Wanted) -> Fix {
    let (os, package) = (&scope.machine.snapshot.os, recipe.name());
    let why = match &recipe.last_on_windows {
        Some(version) => t!("step-install-wsl-since", package, version),
        None => t!("step-install-wsl", package),
    };
    let as_root = || Line::new(["wsl", "--user", "root", "apt-get"]);
    let at_home = || Line::new(["wsl", "--cd", "~"]);
    let python = format!("{NEW_ENVIRONMENT}/bin/python");
    let install = at_home().args([&python, "-m", "pip", "install", &wanted.to_string()]);
    let steps = [
        Step::new(why).run(os, &Line::new(["wsl", "--install"])).link(WSL_GUIDE).by_administrator(),
        Step::new(t!("step-refresh-packages")).run(os, &as_root().args(["update"])),
        Step::new(t!("step-install", packages = "python3-venv"))
            .run(os, &as_root().args(["install", "--yes", "python3-venv"])),
        Step::new(t!("step-venv-in-wsl")).run(os, &at_home().args(["python3", "-m", "venv", NEW_ENVIRONMENT])),
        Step::new(t!("step-install-in-wsl", packages = wanted)).run(os, &install),
    ];
    Fix::new(t!("fix-in-wsl", package), steps).cautions([t!("caution-no-driver-in-wsl")])
}

/// For a framework whose cuDNN would take the place of the one that `rival` needs.
pub(super) fn in_own_environment(scope: &Scope, package: &str, cure: &Cure, rival: &Package) -> Fix {
    let (os, old) = (&scope.machine.snapshot.os, scope.environment);
    let inside = if old.windows { r"\Scripts\python.exe" } else { "/bin/python" };
    let new = Environment {
        name: NEW_ENVIRONMENT.into(),
        kind: EnvironmentKind::Venv,
        python: Some(format!("{NEW_ENVIRONMENT}{inside}")),
        tools: Tools { has_pip: true, ..Tools::default() },
        windows: old.windows,
        ..Environment::default()
    };
    let create = match old.tools.uv.as_deref().filter(|_| Installer::new(scope).uses_uv()) {
        Some(uv) => Line::new([uv, "venv", "--seed", NEW_ENVIRONMENT]),
        None => Line::python(old).args(["-m", "venv", NEW_ENVIRONMENT]),
    };
    let create = Step::new(t!("step-venv-apart", package, rival = rival.label())).run(os, &create);
    let filling = cure.work(&Scope::new(scope.machine, &new, false)).steps;
    Fix::new(t!("fix-apart", package), [create].into_iter().chain(filling))
}
