//! The commands of the installer that an environment uses.

use super::diversions::overruling;
use super::ownership::{may_change, owns, python_runs};
use super::wheels::{Wheels, requirement};
use super::work::Work;
use super::{Line, conda, project};
use crate::diagnose::Scope;
use crate::finding::{Fix, NEW_ENVIRONMENT, Step};
use crate::names::is_name;
use crate::plan::Action;
use crate::snapshot::{Diversion, Environment, EnvironmentKind, Os, Package};
use crate::text::{Text, list, t};

/// With it, uv asks no index that it is given for torch.
const TORCH_BACKEND: &str = "UV_TORCH_BACKEND";

pub(super) struct Installer<'s, 'a> {
    pub scope: &'s Scope<'a>,
    os: &'a Os,
    environment: &'a Environment,
}

impl<'s, 'a> Installer<'s, 'a> {
    pub fn new(scope: &'s Scope<'a>) -> Self {
        Self { scope, os: &scope.machine.snapshot.os, environment: scope.environment }
    }

    fn python(&self) -> Line {
        Line::python(self.environment)
    }

    fn uv(&self) -> Option<&'a str> {
        let tools = &self.environment.tools;
        let made_by_uv = self.environment.kind == EnvironmentKind::Uv;
        tools.uv.as_deref().or(made_by_uv.then_some("uv")).filter(|_| !tools.has_pip)
    }

    /// `pip <verb>` or its uv equivalent, aimed at this environment.
    pub fn pip(&self, verb: &str) -> Line {
        let target = self.environment.python.as_deref().unwrap_or(&self.environment.path);
        let target = Some(target).filter(|target| !target.is_empty());
        match self.uv() {
            Some(uv) => Line::new([uv, "pip", verb]).args(target.into_iter().flat_map(|target| ["--python", target])),
            None if verb == "install" => overruling(self.python().args(["-m", "pip", verb]), self.environment),
            None => self.python().args(["-m", "pip", verb]),
        }
    }

    /// The flags that bypass the download cache, which may hold the damage, and leave other packages alone.
    pub fn afresh_flags(&self) -> [&'static str; 3] {
        match self.uv() {
            Some(_) => ["--reinstall", "--no-deps", "--no-cache"],
            None => ["--force-reinstall", "--no-deps", "--no-cache-dir"],
        }
    }

    /// A fix of this work, after what must come before any change. An environment that pixi or the operating system
    /// owns is not changed behind their backs.
    pub fn fix(&self, summary: Text, work: Work) -> Fix {
        if self.environment.kind == EnvironmentKind::Pixi {
            conda::pixi::fix(self.scope, summary, work.actions())
        } else if self.environment.belongs_to_system() || self.bars_pip() && !work.is_for_conda() {
            let fix = Fix::new(t!("fix-own-environment"), [self.new_venv(), Step::new(t!("step-install-own"))]);
            Fix { new_python: self.environment.python_version.clone(), ..fix }
        } else {
            let actions = if may_change(self.scope) { work.actions() } else { Vec::new() };
            let (work, cautions) = project::lasting(self.scope, work);
            let steps = self.prepare(!work.is_for_conda()).into_iter().chain(work.steps);
            Fix::new(summary, steps).automated(actions).cautions(cautions)
        }
    }

    fn prepare(&self, needs_pip: bool) -> Vec<Step> {
        let close = match self.environment.python {
            Some(_) => t!("step-close-programs", environment = self.environment.name),
            None => t!("step-close-python"),
        };
        let mut steps = vec![Step::new(close)];
        if needs_pip && !self.environment.tools.has_pip && self.uv().is_none() {
            steps.push(match self.environment.kind {
                EnvironmentKind::Embedded => {
                    Step::new(t!("step-get-pip")).link("https://pip.pypa.io/en/stable/installation/")
                }
                _ => Step::new(t!("step-ensure-pip")).run(self.os, &self.python().args(["-m", "ensurepip"])),
            });
        }
        steps
    }

    pub fn bars_pip(&self) -> bool {
        self.environment.tools.externally_managed
    }

    pub fn install(&self, title: Text, wheels: &Wheels) -> Work {
        let flags = self.afresh_flags().into_iter().filter(|_| wheels.afresh);
        let line = self.pip("install").args(flags);
        let line = match self.uv() {
            Some(_) => self.with_uv(line, wheels),
            None => line.args(wheels.for_own_pip(self.scope)),
        };
        let step = wheels.noting_login(self.scope, Step::new(title).run(self.os, &line));
        let is_possible = self.may_replace(wheels.packages.iter().map(|wheel| &*wheel.name));
        Work::new(self.cleaning_cache(wheels).into_iter().chain([step]), wheels.action().filter(|_| is_possible))
    }

    /// Whether a repair can install these packages, in place of any that are there.
    pub fn may_replace<'n>(&self, names: impl Iterator<Item = &'n str>) -> bool {
        let mut replaced = names.filter_map(|name| self.environment.package(name));
        // The actions for a paste are never run, but its steps follow from them.
        self.scope.machine.is_paste() || python_runs(self.scope) && replaced.all(|package| owns(self.scope, package))
    }

    pub fn uses_uv(&self) -> bool {
        self.uv().is_some()
    }

    /// Has a `uv pip install` take these wheels.
    pub fn with_uv(&self, line: Line, wheels: &Wheels) -> Line {
        // No flag turns the setting `torch-backend` off.
        let has_backend = self.environment.tools.diversions.contains(&Diversion::TorchBackend);
        let no_settings = (has_backend && wheels.torch_variant.is_some()).then_some("--no-config");
        let line = line.args(no_settings).args(wheels.for_uv(self.scope));
        let is_diverted = self.scope.machine.snapshot.variables.contains_key(TORCH_BACKEND);
        if is_diverted { line.without(TORCH_BACKEND) } else { line }
    }

    /// uv links files from its cache, so a damaged package is damaged there too.
    fn cleaning_cache(&self, wheels: &Wheels) -> Option<Step> {
        let installed = wheels.packages.iter().filter_map(|wheel| self.environment.package(&wheel.name));
        let damaged = installed.filter(|package| !package.file_problems().is_empty());
        let names: Vec<_> = damaged.filter_map(|package| requirement(&package.name, None)).collect();
        if !wheels.afresh || names.is_empty() {
            return None;
        }
        Some(Step::new(t!("step-clean-uv-cache")).run(self.os, &Line::new([self.uv()?, "cache", "clean"]).args(names)))
    }

    /// Installs into a new venv beside a Python that must stay as it is.
    pub fn install_elsewhere(&self, title: Text, wheels: &Wheels) -> [Step; 2] {
        let inside = if self.environment.windows { r"\Scripts\python.exe" } else { "/bin/python" };
        let install = Line::new([&format!("{NEW_ENVIRONMENT}{inside}"), "-m", "pip", "install"])
            .args(wheels.for_any_pip(self.scope));
        [self.new_venv(), wheels.noting_login(self.scope, Step::new(title).run(self.os, &install))]
    }

    fn new_venv(&self) -> Step {
        Step::new(t!("step-new-venv")).run(self.os, &self.python().args(["-m", "venv", NEW_ENVIRONMENT]))
    }

    /// Removes packages, each with the installer that put it there, and nothing that depends on them.
    pub fn remove(&self, packages: &[&Package]) -> Work {
        if packages.is_empty() {
            return Work::default();
        }
        Work::new(self.remove_steps(packages), self.own_names(packages).map(|packages| Action::Remove { packages }))
    }

    /// The names for an action; `None` unless each is a name, of a package that is the environment's own.
    pub fn own_names(&self, packages: &[&Package]) -> Option<Vec<String>> {
        let is_own =
            |package: &Package| is_name(&package.name) && (self.scope.machine.is_paste() || owns(self.scope, package));
        packages.iter().map(|package| is_own(package).then(|| package.name.clone())).collect()
    }

    pub fn remove_steps(&self, packages: &[&Package]) -> Vec<Step> {
        let by_conda: Vec<_> = packages.iter().filter_map(|p| requirement(&p.conda.as_ref()?.name, None)).collect();
        let by_pip: Vec<_> =
            packages.iter().filter(|p| p.conda.is_none()).filter_map(|p| requirement(&p.name, None)).collect();
        let yes = self.uv().is_none().then_some("--yes");
        let lines = [(conda::remove_line(self.environment), by_conda), (self.pip("uninstall").args(yes), by_pip)];
        let wanted = lines.into_iter().filter(|(_, names)| !names.is_empty());
        wanted
            .map(|(line, names)| Step::new(t!("step-remove", packages = list(&names))).run(self.os, &line.args(names)))
            .collect()
    }
}
