//! Has a notebook or an editor use another environment.

use super::Line;
use super::installer::Installer;
use crate::diagnose::Scope;
use crate::finding::{Fix, Step};
use crate::plan::Action;
use crate::snapshot::{Environment, Workspace, WorkspaceKind, file_name};
use crate::text::{list, t};

const IPYKERNEL: &str = "ipykernel";

impl Fix {
    /// The environment that takes the place of the fix's own, once the wizard has run it.
    pub fn switches_to(&self) -> Option<&str> {
        self.actions.iter().find_map(|action| match action {
            Action::SwitchKernel { environment, .. } => Some(environment.as_str()),
            _ => None,
        })
    }
}

pub(crate) fn switch(scope: &Scope, workspace: &Workspace, other: &Environment) -> Fix {
    let (name, python) = (&other.name, other.python.as_deref().unwrap_or_default());
    let mut fix = match workspace.kind {
        WorkspaceKind::Notebook => switch_kernel(scope, workspace, other),
        // An editor keeps its choice where only it may write.
        WorkspaceKind::Pycharm => {
            Fix::new(t!("fix-switch-interpreter", name), [Step::new(t!("step-pycharm-interpreter", python))])
        }
        WorkspaceKind::VsCode | WorkspaceKind::Project => {
            let value = serde_json::Value::from(python);
            let steps =
                [t!("step-vs-code-setting", file = workspace.path, value), t!("step-vs-code-interpreter", python)];
            Fix::new(t!("fix-switch-interpreter", name), steps.map(Step::new))
        }
    };
    let lacking = lacking(workspace, scope.environment, other);
    if !lacking.is_empty() {
        fix.losses.push(t!("loss-imports", name, modules = list(lacking)).value);
    }
    fix
}

fn switch_kernel(scope: &Scope, workspace: &Workspace, other: &Environment) -> Fix {
    let (os, name, notebook) = (&scope.machine.snapshot.os, &other.name, file_name(&workspace.path));
    let has_ipykernel = other.package(IPYKERNEL).is_some();
    let mut steps = Vec::new();
    if !has_ipykernel {
        let install = Installer::new(&Scope::new(scope.machine, other, false)).pip("install").args([IPYKERNEL]);
        steps.push(Step::new(t!("step-install", packages = IPYKERNEL)).run(os, &install));
    }
    let install = ["-m", IPYKERNEL, "install", "--user", "--name", &other.kernel_name(), "--display-name", name];
    steps.push(Step::new(t!("step-register-kernel", name)).run(os, &Line::python(other).args(install)));
    steps.push(Step::new(t!("step-choose-kernel", name, notebook)));

    let is_possible = has_ipykernel && workspace.kernel.is_some() && !scope.machine.is_paste();
    let action = Action::SwitchKernel { notebook: workspace.path.clone(), environment: other.path.clone() };
    let fix = Fix::new(t!("fix-switch-kernel", name), steps).automated(is_possible.then_some(action));
    fix.then(is_possible.then(|| Step::new(t!("step-reopen-notebook", name, notebook))))
}

/// The modules that the code imports and that its present environment has, but the other lacks.
pub(crate) fn lacking<'w>(workspace: &'w Workspace, present: &Environment, other: &Environment) -> Vec<&'w String> {
    let is_lost = |module: &&String| present.providers(module).next().is_some() && other.providers(module).count() == 0;
    workspace.imports.iter().filter(is_lost).collect()
}
