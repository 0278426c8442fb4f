//! A fix that names requirements, and lets the user's installer choose the versions.

use super::Line;
use super::installer::Installer;
use super::wheels::requirement;
use super::work::Work;
use crate::Version;
use crate::diagnose::{Scope, role};
use crate::finding::{Command, Fix, Shell, Step};
use crate::indexes::{IndexId, IndexPart};
use crate::kb::Role;
use crate::plan::{Action, Wanted};
use crate::snapshot::{Environment, Package};
use crate::text::{Text, list, t};

/// All that one repair does to give a package a build that runs, with its libraries.
#[derive(Default)]
pub(crate) struct Cure<'a> {
    /// What is taken away first: a twin, or the parts for another CUDA. One that is also wanted gets a fresh copy.
    pub remove: Vec<&'a Package>,
    /// An installed version stays if its requirement allows it.
    pub wanted: Vec<Wanted>,
    /// It is asked beside the user's own index.
    pub index: Option<IndexPart>,
    /// The package that would not find the libraries of NVIDIA's wheels by itself.
    pub preload: Option<String>,
}

impl Cure<'_> {
    pub fn fix(&self, scope: &Scope, summary: Text) -> Fix {
        let installer = Installer::new(scope);
        let fix = installer.fix(summary, self.work(scope));
        self.wanted.iter().fold(fix, |fix, wanted| fix.installs(&wanted.name, exact_version(wanted)))
    }

    pub(super) fn work(&self, scope: &Scope) -> Work {
        self.work_beside(scope, None)
    }

    /// `new_torch` is the release of torch that the same fix installs first.
    pub(super) fn work_beside(&self, scope: &Scope, new_torch: Option<&Version>) -> Work {
        Installer::new(scope).remove(&self.remove).and(self.installing(scope, new_torch)).and(self.preloading(scope))
    }

    fn installing(&self, scope: &Scope, new_torch: Option<&Version>) -> Work {
        if self.wanted.is_empty() {
            return Work::default();
        }
        let title = t!("step-install", packages = list(&self.wanted));
        if !self.wanted.iter().all(Wanted::is_valid) || self.index.as_ref().is_some_and(|index| !index.is_valid()) {
            return Work::by_hand([Step::new(title)]);
        }
        let installer = Installer::new(scope);
        let line = installer.pip("install").args(self.wanted.iter().map(|wanted| self.word(wanted)));
        let line = line.args(self.staying_frameworks(scope, new_torch));
        let line = line.args(self.index_flags(scope, installer.uses_uv()));
        let action = Action::Require { requirements: self.wanted.clone(), index: self.index.clone() };
        let is_possible = installer.may_replace(self.wanted.iter().map(|wanted| &*wanted.name));
        Work::new([Step::new(title).run(&scope.machine.snapshot.os, &line)], is_possible.then_some(action))
    }

    fn word(&self, wanted: &Wanted) -> String {
        let file = self.index.as_ref().filter(|index| index.file().is_some_and(|(name, _)| name == wanted.name));
        file.map_or_else(|| wanted.to_string(), IndexPart::address)
    }

    /// Named with their versions, so that the installer chooses what goes with them.
    fn staying_frameworks(&self, scope: &Scope, new_torch: Option<&Version>) -> Vec<String> {
        let is_concerned = |package: &Package| {
            self.wanted.iter().any(|wanted| package.name.starts_with(&wanted.name))
                || self.remove.iter().any(|removed| removed.name == package.name)
        };
        let frameworks = scope.all_packages().filter(|package| role(package) == Role::Framework);
        let staying = frameworks.filter(|package| !is_concerned(package) && package.conda.is_none());
        // PyPI's torch 2.8.0 is shown as 2.8.0+cu128, and `==2.8.0` matches either.
        let pin = |package: &Package| match new_torch {
            Some(torch) if package.name == "torch" => requirement("torch", Some(torch.as_str())),
            _ => requirement(&package.name, Some(package.version.as_deref()?.split('+').next()?)),
        };
        staying.filter_map(pin).collect()
    }

    /// PyPI may have a newer source package of the same name, which would compile a build for the CPU.
    fn index_flags(&self, scope: &Scope, uses_uv: bool) -> Vec<String> {
        let Some(index) = self.index.as_ref().filter(|index| !index.is_file()) else { return Vec::new() };
        let address = match index.id {
            IndexId::Pytorch => scope.machine.snapshot.torch_index.part(&index.part),
            _ => index.address(),
        };
        let flag = if index.id.is_flat() {
            "--find-links"
        } else if uses_uv {
            "--index"
        } else {
            "--extra-index-url"
        };
        vec!["--only-binary=:all:".into(), flag.into(), address]
    }

    fn preloading(&self, scope: &Scope) -> Work {
        let Some(package) = &self.preload else { return Work::default() };
        let variable = if scope.environment.windows { "PATH" } else { "LD_LIBRARY_PATH" };
        let step = Step::new(t!("step-findable-by-hand", package, variable));
        let step = Step { commands: Vec::from_iter(on_search_path(scope.environment)), ..step };
        let is_possible = Installer::new(scope).may_replace([package.as_str()].into_iter());
        Work::new([step], is_possible.then(|| Action::Preload { package: package.clone() }))
    }
}

/// Puts the folders of NVIDIA's wheels on the search path of one terminal.
fn on_search_path(environment: &Environment) -> Option<Command> {
    const FOR_LINUX: &str = r#"import glob,site; print(*(d for s in site.getsitepackages() for d in glob.glob(s+"/nvidia/*/lib")), sep=":")"#;
    const FOR_WINDOWS: &str = "import glob,site; print(*(d for s in site.getsitepackages() for p in ('/torch/lib','/nvidia/*/bin','/nvidia/*/bin/x86_64') for d in glob.glob(s+p)), sep=';')";
    let (shell, code) = if environment.windows { (Shell::Powershell, FOR_WINDOWS) } else { (Shell::Bash, FOR_LINUX) };
    let folders = Line::python(environment).args(["-c", code]).text(shell)?;
    let text = if environment.windows {
        format!("$env:PATH = ({folders}) + ';' + $env:PATH")
    } else {
        format!(r#"export LD_LIBRARY_PATH="$({folders})${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}""#)
    };
    Some(Command { shell, text })
}

fn exact_version(wanted: &Wanted) -> Option<&str> {
    wanted.versions.strip_prefix("==").filter(|version| !version.contains([',', '*', '=']))
}
