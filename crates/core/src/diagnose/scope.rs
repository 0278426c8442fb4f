//! One environment on one machine, as the rules see it.

use std::collections::BTreeSet;

use super::{Machine, describe};
use crate::finding::{Finding, Severity};
use crate::kb::{self, Api, Role};
use crate::proof;
use crate::snapshot::{Accelerator, Environment, Package, TestResult, is_library};
use crate::text::{Text, t};

pub(crate) struct Scope<'a> {
    pub machine: &'a Machine<'a>,
    pub environment: &'a Environment,
    /// The machine has an error of its own, which explains any failure on the GPU.
    pub machine_is_broken: bool,
    /// The GPU packages that programs would load, roots first.
    in_use: Vec<&'a Package>,
    /// For each of those, the places of the ones that use it.
    users: Vec<Vec<usize>>,
    /// The packages that an error already accounts for.
    explained: BTreeSet<String>,
}

/// What the knowledge base takes a package for. One that it does not know is somebody's extension.
pub(crate) fn role(package: &Package) -> Role {
    kb::known_package(&package.name).map_or(Role::Addon, |known| known.role)
}

impl<'a> Scope<'a> {
    pub fn new(machine: &'a Machine<'a>, environment: &'a Environment, machine_is_broken: bool) -> Self {
        let live = |package: &&Package| !is_overwritten(package) && !is_left_over(package, environment);
        let mut in_use: Vec<_> = environment.gpu_packages().filter(live).collect();
        in_use.sort_by_key(|package| {
            (package.name != "torch", role(package), !package.name.starts_with("torch"), is_inner_part(package))
        });
        let users_of = |package: &&Package| (0..in_use.len()).filter(|&user| uses(in_use[user], package)).collect();
        let users = in_use.iter().map(users_of).collect();
        Self { machine, environment, machine_is_broken, in_use, users, explained: BTreeSet::new() }
    }

    /// Notes a finding, so that later rules do not report its consequences as faults of their own.
    pub fn record(&mut self, finding: &Finding) {
        if finding.is_error() {
            self.explained.extend(finding.culprit.iter().chain(&finding.affected).cloned());
            let recipe = finding.culprit.as_deref().and_then(kb::recipe);
            let parts = self.in_use.iter().filter(|part| recipe.is_some_and(|recipe| recipe.includes(&part.name)));
            self.explained.extend(parts.map(|part| part.name.clone()));
        }
    }

    pub fn is_explained(&self, package: &str) -> bool {
        self.explained.contains(package)
    }

    pub fn all_packages(&self) -> impl Iterator<Item = &'a Package> {
        self.in_use.iter().copied()
    }

    /// The packages in use that no error accounts for yet, roots first.
    pub fn packages(&self) -> impl Iterator<Item = &'a Package> {
        self.all_packages().filter(|package| !self.is_explained(&package.name))
    }

    pub fn package(&self, name: &str) -> Option<&'a Package> {
        self.packages().find(|package| package.name == name)
    }

    /// Torch, whether or not it is at fault.
    pub fn torch(&self) -> Option<&'a Package> {
        self.environment.package("torch")
    }

    /// The packages that cannot work while `package` does not.
    pub fn dependents(&self, package: &'a Package) -> Vec<&'a Package> {
        let mut found = Vec::from_iter(self.in_use.iter().position(|known| known.name == package.name));
        let mut next = 0;
        while let Some(&used) = found.get(next) {
            for &user in &self.users[used] {
                if !found.contains(&user) && !self.is_explained(&self.in_use[user].name) {
                    found.push(user);
                }
            }
            next += 1;
        }
        found.into_iter().skip(1).map(|place| self.in_use[place]).collect()
    }

    /// Whether it is one of NVIDIA's libraries that nothing here is known to load.
    pub fn is_idle(&self, package: &'a Package) -> bool {
        role(package) == Role::Nvidia && self.dependents(package).iter().all(|user| role(user) == Role::Nvidia)
    }

    /// What people call a package: `jax` for its plug-in.
    pub fn common_name<'p>(&self, package: &'p Package) -> &'p str {
        let is_part = !package.name.ends_with("-gpu");
        let framework = kb::recipe(&package.name).map(kb::Recipe::name);
        framework.filter(|name| is_part && self.environment.package(name).is_some()).unwrap_or(&package.name)
    }

    pub fn has_framework(&self) -> bool {
        self.all_packages().any(|package| role(package) == Role::Framework)
    }

    /// A variable as this environment's programs get it.
    pub fn variable(&self, name: &str) -> Option<&'a str> {
        self.environment.variables.get(name).map(String::as_str).or_else(|| self.machine.variable(name))
    }

    /// The tests that exercise a package. NVIDIA's libraries have none of their own: those of their users stand in.
    pub fn tests(&self, package: &'a Package) -> Vec<&'a TestResult> {
        let users = if role(package) == Role::Nvidia { self.dependents(package) } else { Vec::new() };
        [package].into_iter().chain(users).flat_map(|it| proof::results(self.environment, it)).collect()
    }

    /// The failures that a broken driver does not explain.
    pub fn failed_tests(&self, package: &'a Package) -> impl Iterator<Item = &'a TestResult> {
        let own_fault = |test: &&TestResult| test.outcome.failed() && (!self.machine_is_broken || test.is_import());
        self.tests(package).into_iter().filter(own_fault)
    }

    pub fn failed_test(&self, package: &'a Package) -> Option<&'a TestResult> {
        self.failed_tests(package).next()
    }

    /// A mere import does not count: it says nothing of a package's GPU code.
    pub fn tests_pass(&self, package: &'a Package) -> bool {
        let tests = self.tests(package);
        tests.iter().any(|test| test.proves_a_launch()) && !tests.iter().any(|test| test.outcome.failed())
    }

    /// An error, unless the package's tests pass in spite of it.
    pub fn error_unless_it_works(&self, package: &'a Package) -> Severity {
        if self.tests_pass(package) { Severity::Warning } else { Severity::Error }
    }

    /// An error about one library, unless the package's tests pass with a library of that name loaded. Only CUDA's
    /// libraries are on record; any other that a package is linked to is loaded with it.
    pub fn error_unless_it_loaded(&self, package: &'a Package, library: &str) -> Severity {
        if kb::cuda_library(library).is_none() {
            return self.error_unless_it_works(package);
        }
        let tests = self.tests(package);
        let is_loaded = tests.iter().any(|test| test.outcome.passed() && test.has_loaded(library));
        if is_loaded && !tests.iter().any(|test| test.outcome.failed()) { Severity::Warning } else { Severity::Error }
    }

    /// What the package's tests showed, as evidence.
    pub fn test_evidence(&self, package: &'a Package) -> Option<Text> {
        match self.failed_test(package) {
            Some(test) => Some(t!(
                "evidence-test-failed",
                package = test.package.as_deref().unwrap_or(&package.name),
                outcome = describe(&test.outcome, Api::Cuda)
            )),
            None => self.tests_pass(package).then(|| t!("evidence-test-passed", package = package.name)),
        }
    }
}

/// Whether `user` requires `package`, or loads one of its libraries.
fn uses(user: &Package, package: &Package) -> bool {
    let mut needs = user.libraries().iter().flat_map(|library| &library.needs);
    let is_torch_addon = || kb::known_package(&user.name).is_some_and(|known| known.role == Role::Addon);
    user.requirement(&package.name).is_some()
        || package.name == "torch" && is_torch_addon()
        || needs.any(|need| need.taken.as_ref().is_some_and(|copy| copy.owner.as_ref() == Some(&package.name)))
}

/// Whether another part of its own framework requires it, as JAX's plug-in does its run time.
fn is_inner_part(package: &Package) -> bool {
    let Some(recipe) = kb::recipe(&package.name) else { return false };
    package.required_by.iter().any(|requirer| recipe.includes(&requirer.name))
}

/// Whether its libraries on disk are really those of a twin that was installed later.
fn is_overwritten(package: &Package) -> bool {
    package.file_problems().iter().any(|problem| problem.other_owner.is_some() && is_library(&problem.path))
}

/// pip leaves NVIDIA's libraries behind when torch moves to another CUDA major or to a CPU build. Nothing loads them.
fn is_left_over(package: &Package, environment: &Environment) -> bool {
    if role(package) != Role::Nvidia {
        return false;
    }
    let users: Vec<_> = environment.gpu_packages().filter(|other| role(other) != Role::Nvidia).collect();
    let could_load = |user: &&Package| match (user.cuda(), package.cuda()) {
        (Some(wanted), Some(built_for)) => wanted.major() == built_for.major() && role(user) == Role::Framework,
        (Some(_), None) => role(user) == Role::Framework,
        (None, _) => role(user) == Role::Framework && user.accelerator() == Accelerator::Cuda,
    };
    let has_framework = users.iter().any(|user| role(user) == Role::Framework);
    has_framework && !users.iter().any(|user| uses(user, package) || could_load(user))
}
