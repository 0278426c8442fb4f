//! The commands of conda, mamba and micromamba.

use crate::diagnose::Scope;
use crate::finding::Step;
use crate::fixes::Line;
use crate::fixes::conda_cache;
use crate::fixes::installer::Installer;
use crate::fixes::wheels::requirement;
use crate::fixes::work::Work;
use crate::plan::{Action, CondaOrder, CondaSpec};
use crate::snapshot::{Environment, EnvironmentKind, Package, file_name};
use crate::text::{list, t};

const PUBLIC_CHANNELS: [&str; 4] = ["conda-forge", "nvidia", "pytorch", "rapidsai"];

fn program(environment: &Environment) -> &str {
    environment.tools.conda.as_deref().unwrap_or("conda")
}

/// Before `install` and `remove`, conda itself asks for the terms of service of every channel that it knows. With
/// `--yes` it fails instead.
fn asks_for_terms(environment: &Environment) -> bool {
    file_name(program(environment)).starts_with("conda")
}

fn line(environment: &Environment, verb: &str) -> Line {
    let prefix = ["--prefix", &environment.path].into_iter().filter(|_| !environment.path.is_empty());
    Line::new([program(environment), verb]).args(prefix)
}

/// It downloads nothing, so any channel without terms will do.
pub(in crate::fixes) fn remove_line(environment: &Environment) -> Line {
    let line = line(environment, "remove").args(["--yes", "--force"]);
    if asks_for_terms(environment) { line.args(["--override-channels", "--channel", "conda-forge"]) } else { line }
}

/// The name of a private channel would mean a stranger's public one. The user's own settings know it.
fn channel_flags<'a>(environment: &Environment, channel: Option<&'a str>) -> Vec<&'a str> {
    match channel.filter(|channel| PUBLIC_CHANNELS.contains(channel)) {
        Some(name) => vec!["--yes", "--override-channels", "--channel", name],
        None if asks_for_terms(environment) => Vec::new(),
        None => vec!["--yes"],
    }
}

fn can_run(scope: &Scope) -> bool {
    let environment = scope.environment;
    environment.tools.conda.is_some() && environment.windows == scope.machine.snapshot.os.is_windows()
}

impl<'a> Installer<'_, 'a> {
    /// A conda package with the others that hold its files: conda-forge keeps torch's libraries in `libtorch`.
    pub fn with_conda_parts<'p>(&self, package: &'p Package) -> Vec<&'p Package>
    where
        'a: 'p,
    {
        let part =
            self.scope.environment.package("libtorch").filter(|part| package.name == "torch" && part.conda.is_some());
        [package].into_iter().chain(part).collect()
    }

    /// conda links files from its cache, so damage is in the cache too: this downloads into a new one. micromamba's
    /// `--force-reinstall` downloads nothing and fails half-way there, so the packages are removed first.
    pub fn conda_reinstall(&self, packages: &[&Package]) -> Option<Work> {
        let (os, environment) = (&self.scope.machine.snapshot.os, self.scope.environment);
        let spec = |package: &&Package| {
            let (origin, version) = (package.conda.as_ref()?, package.version.as_deref()?.split('+').next());
            Some(format!("{}={}", requirement(&origin.name, version)?, requirement(&origin.build, None)?))
        };
        let specs = packages.iter().map(spec).collect::<Option<Vec<_>>>()?;
        let flags = channel_flags(environment, packages.first()?.conda.as_ref()?.channel.as_deref());
        let separator = if os.is_windows() { '\\' } else { '/' };
        let prefix = if environment.path.is_empty() { "." } else { &environment.path };
        let cache = format!("{prefix}{separator}fresh-pkgs");
        let line = line(environment, "install").args(["--no-deps"]).args(flags).args(specs);
        let install = Step::new(t!("step-conda-install", cache)).run(os, &line.with("CONDA_PKGS_DIRS", cache));
        let names = self.own_names(packages).filter(|_| can_run(self.scope));
        let action = names.map(|packages| Action::CondaReinstall { packages });
        let steps = conda_cache::cleaning(self.scope, packages).into_iter().chain(self.remove_steps(packages));
        Some(Work::new(steps.chain([install]), action))
    }
}

/// Has the solver install these specs.
pub(in crate::fixes) fn work(scope: &Scope, order: CondaOrder) -> Work {
    let (os, environment) = (&scope.machine.snapshot.os, scope.environment);
    let packages = list(order.specs.iter().map(|spec| &spec.name));
    let title = match order.specs.iter().any(|spec| spec.may_move) {
        true => t!("step-conda-solve-or-move", packages),
        false => t!("step-conda-solve", packages),
    };
    if !order.is_valid() {
        return Work::by_hand([Step::new(title)]);
    }
    let mut origins = environment.packages.iter().filter_map(|package| package.conda.as_ref());
    let origin = origins.find(|origin| Some(&origin.name) == order.channel_of.as_ref());
    let flags = match origin.map_or(Some("conda-forge"), |origin| origin.channel.as_deref()) {
        // Its builds take their CUDA from NVIDIA's channel, and the rest from the user's own.
        Some("pytorch") => vec!["--channel", "pytorch", "--channel", "nvidia"],
        channel => channel_flags(environment, channel),
    };
    let separator = if environment.windows { '\\' } else { '/' };
    let start = match &order.folder {
        Some(name) => {
            Line::new([program(environment), "create", "--prefix", &format!("{}{separator}{name}", environment.path)])
        }
        None => line(environment, "install"),
    };
    let mut install = start.args(flags).args(order.widest().map(CondaSpec::to_string));
    if let Some(cuda) = order.driver_cuda.as_ref().filter(|_| scope.machine.is_what_if()) {
        install = install.with("CONDA_OVERRIDE_CUDA", cuda.as_str());
    }
    let mut steps = Vec::new();
    if !order.dropped.is_empty() {
        let remove = remove_line(environment).args(&order.dropped);
        steps.push(Step::new(t!("step-remove", packages = list(&order.dropped))).run(os, &remove));
    }
    steps.push(Step::new(title).run(os, &install));
    let is_pixi_s = environment.kind == EnvironmentKind::Pixi && order.folder.is_none();
    Work::new(steps, (is_pixi_s || can_run(scope)).then_some(Action::CondaInstall { order }))
}
