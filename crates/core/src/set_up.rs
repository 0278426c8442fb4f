//! Setting packages up: which of them an environment still lacks, and the repairs that would install them.

use crate::Version;
use crate::diagnose::{Machine, Scope, identify_fixes};
use crate::finding::{Cause, Finding, Fix, Step};
use crate::fixes::{recipes, set_up};
use crate::kb;
use crate::names::TORCH_FAMILY;
use crate::plan::{Action, Wanted};
use crate::snapshot::{Accelerator, Environment, Package, Snapshot};
use crate::text::{list, t};

/// What people call some packages.
const NICKNAMES: [(&str, &str); 3] =
    [("pytorch", "torch"), ("llama-cpp", "llama-cpp-python"), ("paddle", "paddlepaddle")];
/// So many releases of Python behind the newest that torch has, nearly every package has wheels.
const PYTHON_LAG: u32 = 3;

/// The packages that the user asks for.
#[derive(Debug, Clone, PartialEq)]
pub struct Wish {
    wanted: Vec<Wanted>,
    /// The last release that the other packages allow.
    newest_torch: Option<Version>,
    /// Some package that cudamedic does not know requires NVIDIA's libraries.
    needs_cuda: bool,
}

/// Where the environment comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Making<'a> {
    Exists,
    /// It is made from this Python.
    From(&'a str),
    /// It is made from a Python that is downloaded.
    Fetched,
}

impl Wish {
    /// Without names it is torch. The error is the word that is no requirement.
    pub fn parse(names: &[String]) -> Result<Self, &str> {
        let mut wish = Self { wanted: Vec::new(), newest_torch: None, needs_cuda: false };
        for name in names {
            let mut wanted = Wanted::parse(name).ok_or(name.as_str())?;
            if let Some((_, name)) = NICKNAMES.iter().find(|(nickname, _)| *nickname == wanted.name) {
                wanted.name = (*name).into();
            }
            match wish.wanted.iter_mut().find(|known| known.name == wanted.name) {
                Some(known) if !wanted.versions.is_empty() => *known = known.clone().and(&wanted.versions),
                Some(_) => {}
                None => wish.wanted.push(wanted),
            }
        }
        if names.is_empty() || wish.wanted.iter().any(|wanted| set_up::is_addon(&wanted.name)) {
            wish.add("torch");
        }
        Ok(wish)
    }

    pub fn wanted(&self) -> &[Wanted] {
        &self.wanted
    }

    fn has(&self, name: &str) -> bool {
        self.wanted.iter().any(|wanted| wanted.name == name)
    }

    fn add(&mut self, name: &str) {
        if !self.has(name) {
            self.wanted.push(Wanted { name: name.into(), ..Wanted::default() });
        }
    }

    /// Only those that the environment does not have in a GPU build against which nothing is known.
    pub fn lacking(&self, environment: &Environment, findings: &[Finding]) -> Self {
        let fails = |package: &Package| {
            let mut errors =
                findings.iter().filter(|it| it.is_error() && it.environment.as_ref() == Some(&environment.path));
            errors.any(|error| error.concerns(&package.name))
        };
        let works = |wanted: &Wanted| {
            let is_allowed = |package: &&Package| {
                wanted.versions.is_empty() || package.version.as_deref().is_some_and(|version| wanted.allows(version))
            };
            let has_cuda =
                |package: &Package| matches!(package.accelerator(), Accelerator::Cuda | Accelerator::Unknown);
            let own = installed(environment, wanted).filter(is_allowed);
            let Some(recipe) = recipes::recipe_for(&wanted.name) else {
                return own.is_some_and(|package| !fails(package) && (package.name != "torch" || has_cuda(package)));
            };
            let parts = || environment.gpu_packages().filter(|part| recipe.includes(&part.name));
            own.is_some() && parts().any(has_cuda) && !parts().any(fails)
        };
        Self { wanted: self.wanted.iter().filter(|wanted| !works(wanted)).cloned().collect(), ..self.clone() }
    }

    /// Whether a version of each is there, as asked for, so that at most a fault is left to fix.
    pub fn is_installed_in(&self, environment: &Environment) -> bool {
        self.wanted.iter().all(|wanted| {
            let version = installed(environment, wanted).and_then(|package| package.version.as_deref());
            version.is_some_and(|version| wanted.versions.is_empty() || wanted.allows(version))
        })
    }

    /// The wish for those alone whose builds no table has. Only the installer can tell what they bring along.
    pub fn probe(&self) -> Option<Self> {
        let is_in_tables = |name: &str| {
            TORCH_FAMILY.contains(&name)
                || recipes::recipe_for(name).is_some()
                || set_up::is_built_per_torch(name)
                || set_up::is_listed(name) && self.has("torch")
        };
        let wanted: Vec<Wanted> = self.wanted.iter().filter(|wanted| !is_in_tables(&wanted.name)).cloned().collect();
        (!wanted.is_empty()).then(|| Self { wanted, ..self.clone() })
    }

    /// Takes the names and versions of the packages that the installer would bring, and chooses the frameworks' builds.
    pub fn brings(&mut self, packages: &[(&str, &str)]) {
        if let Some((_, version)) = packages.iter().find(|(name, _)| *name == "torch") {
            self.newest_torch = Version::leading(version);
            self.add("torch");
        }
        for &(name, _) in packages {
            let is_framework =
                kb::recipe(name).is_some_and(|it| it.name() == name && !it.incidental.iter().any(|it| it == name));
            // Beside a torch that is coming, the installer takes them from its index, in the versions that are required.
            let is_companion = TORCH_FAMILY.contains(&name) && !self.has("torch");
            if is_framework || is_companion {
                self.add(name);
            }
            self.needs_cuda |= kb::known_package(name).is_some();
        }
    }

    /// Whether anything shows that one of the packages uses the GPU.
    pub fn is_for_gpu(&self) -> bool {
        self.needs_cuda || self.wanted.iter().any(|wanted| is_known(&wanted.name))
    }

    /// The finding that setting up would cure, with each way to do that, to be tried in order.
    pub fn finding(&self, snapshot: &Snapshot, environment: &Environment, making: Making) -> Finding {
        let machine = Machine::new(snapshot);
        let scope = Scope::new(&machine, environment, false);
        let made = |fix| match making {
            Making::Exists => fix,
            Making::From(python) => set_up::in_new_environment(&scope, fix, Some(python)),
            Making::Fetched => set_up::in_new_environment(&scope, fix, None),
        };
        let mut fixes: Vec<Fix> = match set_up::fixes(&scope, &self.wanted, self.newest_torch.as_ref()) {
            Ok(fixes) => fixes.into_iter().map(|fix| made(fix).then(set_up::using(&scope))).collect(),
            Err(way) => vec![only_guided(*way)],
        };
        let path = Some(environment.path.clone());
        fixes.iter_mut().for_each(|fix| fix.environment.clone_from(&path));
        identify_fixes(&mut fixes);

        let installs = fixes.iter().take(1).flat_map(|fix| &fix.install).map(|install| install.name.clone());
        let mut names: Vec<String> = installs.filter(|name| !name.starts_with("nvidia-")).collect();
        names.sort_by_key(|name| !is_known(name));
        let culprit = (!names.is_empty()).then(|| names.remove(0));
        let text =
            t!("not-set-up", packages = list(&self.wanted), count = self.wanted.len(), gpu = machine.gpu_label());
        let id = format!("{}@{}", Cause::NotInstalled.id(), environment.path);
        Finding { id, culprit, affected: names, environment: path, fixes, ..Finding::new(Cause::NotInstalled, text) }
    }
}

impl Fix {
    pub fn is_set_up(&self) -> bool {
        self.kind() == "set-up"
    }

    /// The Python that its environment is made from, unless that is downloaded, and its version.
    pub fn making(&self) -> Option<(Option<&str>, &Version)> {
        self.actions.iter().find_map(|action| match action {
            Action::MakeEnvironment { python, version } => Some((python.as_deref(), version)),
            _ => None,
        })
    }
}

/// Whether it is a GPU package of the knowledge base, or does its work through one.
pub fn is_known(name: &str) -> bool {
    kb::known_package(name).is_some() || set_up::is_addon(name) || recipes::recipe_for(name).is_some()
}

/// The package itself, or the one that stands for it: `cupy-cuda12x` for `cupy`.
fn installed<'e>(environment: &'e Environment, wanted: &Wanted) -> Option<&'e Package> {
    let recipe = kb::recipe(&wanted.name);
    let stands_for = |package: &&Package| recipe.is_some_and(|recipe| recipe.includes(&package.name));
    environment.package(&wanted.name).or_else(|| environment.gpu_packages().find(stands_for))
}

/// After the user's own steps, such as a new driver, the rest is planned afresh.
fn only_guided(mut fix: Fix) -> Fix {
    fix.steps.truncate(fix.steps.iter().take_while(|step| !step.automatic).count());
    fix.actions.clear();
    fix
}

/// How far a Python is from the one that most packages have wheels for. Of two as far, the newer comes first.
pub fn python_rank(version: &Version) -> (u32, bool) {
    let usual = usual_python().minor();
    (usual.abs_diff(version.minor()), version.minor() < usual)
}

pub fn usual_python() -> Version {
    let newest = kb::torch_releases().iter().map(|release| release.python_max.minor()).max().unwrap_or_default();
    Version::new(&[3, newest.saturating_sub(PYTHON_LAG)])
}

/// How to use an environment that has been set up.
pub fn usage(snapshot: &Snapshot, environment: &Environment) -> Vec<Step> {
    set_up::using(&Scope::new(&Machine::new(snapshot), environment, false))
}
