//! Fixes for a pixi project. pixi undoes whatever its manifest does not say, so every change is made there.

use crate::diagnose::Scope;
use crate::finding::{Fix, Step};
use crate::fixes::Line;
use crate::fixes::wheels::torch_index;
use crate::plan::{Action, CondaOrder, CondaSpec, Wanted};
use crate::snapshot::parent;
use crate::text::{Text, list, t};

const GUIDE: &str = "https://pixi.prefix.dev/latest/python/pytorch/";

/// The fix that makes these changes through the manifest. Damaged files are left to pixi itself.
pub(in crate::fixes) fn fix(scope: &Scope, summary: Text, actions: Vec<Action>) -> Fix {
    let is_fresh_copy = |action: &Action| {
        matches!(
            action,
            Action::Install { with_dependencies: false, .. } | Action::CondaReinstall { .. } | Action::MoveAway { .. }
        )
    };
    let is_reinstall = |action: &Action| matches!(action, Action::CondaReinstall { .. });
    if actions.iter().all(is_fresh_copy) || actions.iter().any(is_reinstall) {
        return Fix::new(summary, [Step::new(t!("step-pixi"))]);
    }
    let (environment, machine) = (scope.environment, scope.machine);
    let can_run = environment.tools.pixi.is_some()
        && environment.tools.lock_file.is_some()
        && environment.windows == machine.snapshot.os.is_windows()
        && !machine.is_paste();
    let steps = Vec::from_iter(actions.iter().flat_map(|action| steps(scope, action)));
    Fix::new(summary, steps).automated(actions.into_iter().filter(|_| can_run))
}

fn line(scope: &Scope, verb: &str) -> Line {
    let tools = &scope.environment.tools;
    let project = tools.lock_file.as_deref().into_iter().flat_map(|path| ["--manifest-path", parent(path)]);
    Line::new([tools.pixi.as_deref().unwrap_or("pixi"), verb]).args(project)
}

fn steps(scope: &Scope, action: &Action) -> Vec<Step> {
    let os = &scope.machine.snapshot.os;
    let add_from_pypi = |requirements: Vec<String>| {
        let title = t!("step-pixi-add", packages = list(&requirements));
        vec![Step::new(title).run(os, &line(scope, "add").args(["--pypi"]).args(requirements))]
    };
    match action {
        Action::CondaInstall { order } if order.folder.is_some() => super::work(scope, order.clone()).steps,
        Action::CondaInstall { order } => ordering(scope, order),
        Action::Require { requirements, index: None } => {
            add_from_pypi(requirements.iter().map(Wanted::to_string).collect())
        }
        Action::Require { requirements, index: Some(file) } if file.is_file() => {
            add_from_pypi(requirements.iter().map(|it| format!("{} @ {}", it.name, file.address())).take(1).collect())
        }
        Action::Require { requirements, index: Some(index) } => {
            vec![naming_index(requirements.iter().map(|it| (&*it.name, it.versions.clone())), &index.address())]
        }
        Action::Install { packages, torch_variant, with_dependencies: true } => {
            let pinned = packages.iter().map(|it| (&*it.name, it.version.iter().map(|it| format!("=={it}")).collect()));
            match torch_variant {
                Some(variant) => vec![naming_index(pinned, &torch_index(scope, variant))],
                None => add_from_pypi(pinned.map(|(name, versions)| format!("{name}{versions}")).collect()),
            }
        }
        Action::Install { packages, .. } => {
            let names = Vec::from_iter(packages.iter().map(|package| &package.name));
            vec![Step::new(t!("step-reinstall", package = list(&names))).run(os, &line(scope, "reinstall").args(names))]
        }
        Action::Remove { packages } => packages.iter().filter_map(|name| removing(scope, name)).collect(),
        Action::Preload { package } => vec![Step::new(t!("step-make-findable", package))],
        _ => Vec::new(),
    }
}

fn removing(scope: &Scope, name: &str) -> Option<Step> {
    let remove = match &scope.environment.package(name)?.conda {
        // It goes with torch, and no manifest names it.
        Some(origin) if origin.name == "libtorch" => return None,
        Some(origin) => line(scope, "remove").args([&origin.name]),
        None => line(scope, "remove").args(["--pypi", name]),
    };
    Some(Step::new(t!("step-remove", packages = name)).run(&scope.machine.snapshot.os, &remove))
}

/// pixi takes the CPU build until the manifest declares CUDA.
fn ordering(scope: &Scope, order: &CondaOrder) -> Vec<Step> {
    let os = &scope.machine.snapshot.os;
    let mut steps = Vec::new();
    if let Some(cuda) = &order.driver_cuda {
        let line = format!(r#"cuda = "{}.0""#, cuda.major());
        steps.push(Step::new(t!("step-pixi-declare-cuda", line)).link(GUIDE));
    }
    if !order.dropped.is_empty() {
        let remove = line(scope, "remove").args(&order.dropped);
        steps.push(Step::new(t!("step-remove", packages = list(&order.dropped))).run(os, &remove));
    }
    let add = line(scope, "add").args(order.widest().map(CondaSpec::to_string));
    let packages = list(order.specs.iter().map(|spec| &spec.name));
    steps.push(Step::new(t!("step-pixi-add", packages)).run(os, &add));
    steps
}

/// `pixi add` cannot name an index.
fn naming_index<'a>(packages: impl Iterator<Item = (&'a str, String)>, address: &str) -> Step {
    let lines = list(packages.map(|(name, versions)| {
        let versions = if versions.is_empty() { "*" } else { &versions };
        format!(r#"{name} = {{ version = "{versions}", index = "{address}" }}"#)
    }));
    Step::new(t!("step-pixi-wheels", lines)).link(GUIDE)
}
