//! A notebook or an editor runs in an environment whose framework is missing or has no CUDA. Often the user has
//! installed the right one into another environment, so this comes after the rules of them all.

use crate::diagnose::{Machine, Scope};
use crate::finding::{Cause, Finding, Fix, Severity};
use crate::fixes::{interpreter, set_up};
use crate::names::TORCH_FAMILY;
use crate::plan::Wanted;
use crate::snapshot::{Accelerator, Environment, Package, Workspace, WorkspaceKind};
use crate::text::{Text, t};

/// Rewords the findings of the environments that something runs in, and adds those of missing frameworks.
pub(crate) fn weigh(machine: &Machine, findings: &mut Vec<Finding>) {
    if machine.strongest().is_none() {
        return;
    }
    for environment in &machine.snapshot.environments {
        let Some(workspace) = &environment.workspace else { continue };
        let case = Case { scope: &Scope::new(machine, environment, false), workspace };
        let is_here = |finding: &Finding| finding.environment.as_ref() == Some(&environment.path);
        if let Some(place) = findings.iter().position(|it| is_here(it) && it.cause == Cause::CpuOnlyBuild) {
            findings[place] = case.without_cuda(findings[place].clone(), findings);
        }
        if !environment.is_unread() && environment.python_fault.is_none() {
            findings.extend(case.missing(findings));
        }
    }
}

struct Case<'s, 'a> {
    scope: &'s Scope<'a>,
    workspace: &'a Workspace,
}

impl<'a> Case<'_, 'a> {
    fn without_cuda(&self, mut finding: Finding, findings: &[Finding]) -> Finding {
        let environment = self.scope.environment;
        let Some(package) = finding.culprit.as_deref().and_then(|name| environment.package(name)) else {
            return finding;
        };
        let module = package.name.split('-').next().unwrap_or_default();
        let is_imported = self.workspace.frameworks().any(|imported| imported == module);
        if is_imported && self.workspace.frameworks().all(|module| with_cuda(environment, module).is_none()) {
            finding.severity = Severity::Error;
        }
        let Some((other, its)) = self.elsewhere(module, findings) else { return finding };
        let text = t!(
            "other-interpreter-cpu",
            user = self.user(),
            name = environment.name,
            package = module,
            build = package.label(),
            other = other.name,
            other_build = its.label()
        );
        (finding.headline, finding.summary) = (text.value, text.detail.unwrap_or_default());
        let repairs = std::mem::take(&mut finding.fixes);
        finding.evidence(self.evidence(Some(other))).fixes(self.with_switch(other, repairs))
    }

    fn missing(&self, findings: &[Finding]) -> Option<Finding> {
        let (environment, workspace) = (self.scope.environment, self.workspace);
        let (user, name) = (self.user(), &environment.name);
        let imported = workspace.missing_framework(environment);
        // Code may import torch through another package, and whoever names its notebook has come about the GPU.
        let is_bare = environment.chosen && !environment.has_gpu_packages() && workspace.frameworks().next().is_none();
        let package = imported.or(is_bare.then_some("torch"))?;
        let repairs = vec![self.installing(package)];

        let finding = match self.elsewhere(package, findings) {
            Some((other, its)) => {
                let text =
                    t!("other-interpreter-none", user, name, package, other = other.name, other_build = its.label());
                let is_meant = imported.is_some() || other.active;
                Finding::new(Cause::OtherPython, text)
                    .severity(if is_meant { Severity::Error } else { Severity::Warning })
                    .likely_unless(imported.is_some() && self.is_sure())
                    .evidence(self.evidence(Some(other)))
                    .dead_ends([t!("dead-reinstall-here", name = other.name)])
                    .fixes(self.with_switch(other, repairs))
            }
            None if imported.is_none() => return None,
            None => Finding::new(Cause::NotInstalled, t!("not-installed", user, name, package))
                .likely_unless(self.is_sure())
                .evidence(self.evidence(None))
                .fixes(repairs),
        };
        Some(Finding { culprit: Some(package.into()), environment: Some(environment.path.clone()), ..finding })
    }

    /// With the companions of torch that the code imports too.
    fn installing(&self, package: &str) -> Fix {
        let is_companion = |name: &&str| package == "torch" && self.workspace.imports.iter().any(|it| it == name);
        let names = [package].into_iter().chain(TORCH_FAMILY[1..].iter().copied().filter(is_companion));
        let wanted: Vec<Wanted> = names.filter_map(Wanted::parse).collect();
        match set_up::fixes(self.scope, &wanted, None) {
            Ok(mut fixes) => fixes.swap_remove(0),
            Err(way) => *way,
        }
    }

    /// The other environment in which the framework has CUDA and no error. An app's own is not to be borrowed.
    fn elsewhere(&self, module: &str, findings: &[Finding]) -> Option<(&'a Environment, &'a Package)> {
        if !self.workspace.ignores_terminal() {
            return None;
        }
        let here = self.scope.environment;
        let fails = |other: &Environment| {
            findings.iter().any(|finding| finding.is_error() && finding.environment.as_ref() == Some(&other.path))
        };
        let others = self.scope.machine.snapshot.environments.iter().filter(|other| {
            other.path != here.path && other.windows == here.windows && other.python.is_some() && other.app.is_none()
        });
        let working = others.filter(|it| !fails(it)).filter_map(|other| Some((other, with_cuda(other, module)?)));
        working.min_by_key(|(other, _)| {
            (!other.active, !other.chosen, interpreter::lacking(self.workspace, here, other).len())
        })
    }

    /// Switching downloads nothing, so it comes first where the wizard can do it and nothing is lost by it.
    fn with_switch(&self, other: &Environment, mut repairs: Vec<Fix>) -> Vec<Fix> {
        let switch = interpreter::switch(self.scope, self.workspace, other);
        let is_free = !switch.actions.is_empty() && switch.losses.is_empty();
        let is_first = is_free || repairs.iter().all(|repair| repair.actions.is_empty());
        repairs.insert(if is_first { 0 } else { repairs.len() }, switch);
        repairs
    }

    /// VS Code may have been told otherwise, and a project's script may be one that nobody runs.
    fn is_sure(&self) -> bool {
        matches!(self.workspace.kind, WorkspaceKind::Notebook | WorkspaceKind::Pycharm)
    }

    fn user(&self) -> Text {
        match self.workspace.kind {
            WorkspaceKind::Notebook => t!("workspace-notebook"),
            WorkspaceKind::VsCode => t!("workspace-editor", editor = "VS Code"),
            WorkspaceKind::Pycharm => t!("workspace-editor", editor = "PyCharm"),
            WorkspaceKind::Project => t!("workspace-project"),
        }
    }

    fn evidence(&self, other: Option<&Environment>) -> Vec<Text> {
        let (file, path) = (&self.workspace.path, &self.scope.environment.path);
        let leads = match &self.workspace.kernel {
            Some(kernel) => t!("evidence-kernel", file, kernel, path),
            None => t!("evidence-workspace", file, path),
        };
        let other = other.map(|other| t!("evidence-other-environment", name = other.name, path = other.path));
        let may_differ = (self.workspace.kind == WorkspaceKind::VsCode).then(|| t!("evidence-vs-code-list"));
        [leads].into_iter().chain(may_differ).chain(other).collect()
    }
}

fn with_cuda<'e>(environment: &'e Environment, module: &str) -> Option<&'e Package> {
    environment.providers(module).find(|package| package.accelerator() == Accelerator::Cuda)
}
