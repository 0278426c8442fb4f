//! A repair that makes its own environment.
//!
//! The preview asks the installer in a trial environment in the temporary folder. The real one is made when the repair
//! runs, after its journal has said so, and the same wheels go into it.

mod made;
mod uv_program;
mod venv;

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use cudamedic_collect::Host;
use cudamedic_core::Version;
use cudamedic_core::finding::{Fix, Step};
use cudamedic_core::plan::Action;
use cudamedic_core::snapshot::Environment;
use cudamedic_core::text::t;
use cudamedic_system::files;
use tempfile::TempDir;

use crate::child::Runner;
use crate::error::At;
use crate::journal::Journal;
use crate::watch::{Event, Stage, Watch};
use crate::wheels::{add_pip, unpacked};
use crate::{PackageChange, Plan, Preview, RepairError, Request, Store, obstacles};
pub(crate) use made::Made;
pub use venv::planned_environment;

pub(crate) struct Making {
    host: Host,
    mirror: Option<String>,
    /// `None` where a Python is downloaded.
    base: Option<String>,
    version: Version,
    /// As it will be.
    environment: Environment,
    /// The plan for the trial environment. Without a Python there is none.
    trial: Mutex<Option<Box<Plan>>>,
    /// It holds the trial environment, and a uv that was downloaded.
    scratch: TempDir,
}

impl Making {
    /// `None` unless the fix makes its environment. It adds to the preview.
    pub fn plan(
        request: &Request,
        store: &Store,
        watch: &dyn Watch,
        preview: &mut Preview,
    ) -> Result<Option<Self>, RepairError> {
        let Some((base, version)) = request.fix.making() else { return Ok(None) };
        let environment = request.environment.clone().ok_or_else(|| RepairError::by_hand(t!("repair-not-here")))?;
        let making = Self {
            host: request.host.clone(),
            mirror: request.mirror.map(str::to_owned),
            base: base.map(str::to_owned),
            version: version.clone(),
            environment,
            trial: Mutex::default(),
            scratch: TempDir::with_prefix("cudamedic-").at(&std::env::temp_dir())?,
        };
        let first = request.fix.steps.first().cloned().unwrap_or_default();
        let Some(base) = base else {
            let change = |name: &String, version: &Option<String>| {
                let to = Some(version.clone().unwrap_or_else(|| t!("setup-any-version").value));
                PackageChange { name: name.clone(), to, ..PackageChange::default() }
            };
            preview.packages = request.fix.install.iter().map(|it| change(&it.name, &it.version)).collect();
            preview.steps.push(Step { commands: Vec::new(), ..first });
            preview
                .steps
                .extend([t!("repair-step-download"), t!("repair-step-check"), t!("step-ensure-pip")].map(Step::new));
            (preview.download_bytes, preview.disk_bytes) = (None, None);
            return Ok(Some(making));
        };

        let prefix = files::canonical(making.scratch.path()).at(making.scratch.path())?.join("trial");
        let environment = venv::at(&making.environment, &prefix);
        venv::make(base, &environment, making.runner(watch))?;
        let (fix, environment) = (filling(request.fix), Some(environment));
        let trial = Plan::new(Request { fix: &fix, environment, ..*request }, store, watch)?;
        // Their commands are those for the trial environment.
        let steps = trial.preview.steps.iter().map(|step| Step { commands: Vec::new(), ..step.clone() });
        let steps = [first].into_iter().chain(steps.filter(|step| step.id != "repair-step-swap")).collect();
        *preview = Preview { steps, ..trial.preview.clone() };
        preview.steps.push(Step::new(t!("step-ensure-pip")));
        Ok(Some(Self { trial: Mutex::new(Some(Box::new(trial))), ..making }))
    }

    pub fn prefix(&self) -> &Path {
        self.environment.path.as_ref()
    }

    fn runner<'a>(&'a self, watch: &'a dyn Watch) -> Runner<'a> {
        Runner { variables: &self.host.variables, scratch: self.scratch.path(), watch }
    }

    pub fn obstacles(&self, download_bytes: Option<u64>) -> Vec<String> {
        let prefix = self.prefix();
        let taken = (!is_vacant(prefix)).then(|| t!("setup-not-empty", path = prefix.display()).value);
        let existing = prefix.ancestors().find(|folder| folder.exists()).unwrap_or(prefix);
        let too_full = download_bytes.and_then(|bytes| obstacles::too_full(existing, unpacked(bytes)));
        [taken, obstacles::unwritable(prefix), too_full].into_iter().flatten().collect()
    }

    /// Makes the empty environment, and returns the plan that fills it.
    pub fn carry_out(
        &self,
        plan: &Plan,
        store: &Store,
        journal: &mut Journal,
        watch: &dyn Watch,
    ) -> Result<Plan, RepairError> {
        let (runner, mut environment) = (self.runner(watch), venv::at(&self.environment, self.prefix()));
        let made = Made::at(self.prefix());
        let mut note = |made: Made| {
            journal.head.made = Some(made);
            journal.save()
        };
        // If the download of a Python is cut off, what the user puts into the folder afterwards must stay.
        note(made.with_stock())?;
        std::fs::create_dir_all(self.prefix()).at(self.prefix())?;

        let base = match &self.base {
            Some(base) => base.clone(),
            None => {
                watch.event(Event::Stage(Stage::Downloading));
                let uv = environment.tools.uv.take().map_or_else(|| uv_program::download(&self.host, runner), Ok)?;
                venv::fetch_python(environment.tools.uv.insert(uv), &self.version, self.prefix(), runner)?
            }
        };
        note(made.clone())?;
        venv::make(&base, &environment, runner)?;
        note(made.with_stock())?;

        let trial = self.trial.lock().unwrap_or_else(PoisonError::into_inner).take();
        let Some(mut trial) = trial else {
            let (fix, environment, mirror) = (filling(&plan.fix), Some(environment), self.mirror.as_deref());
            let Plan { finding, .. } = plan;
            let request = Request { host: &self.host, os: plan.setting().os, finding, fix: &fix, environment, mirror };
            let plan = Plan::new(request, store, watch)?;
            journal.head.packages.clone_from(&plan.preview.packages);
            return obstacles::first(plan.preview.obstacles.clone()).map(|()| plan);
        };
        if let Some(packages) = &mut trial.packages {
            packages.move_to(&self.host, plan.setting().os, environment.clone(), watch)?;
        }
        trial.environment = Some(environment);
        Ok(*trial)
    }

    /// People go on with `pip install`. The packages work without it, so a failure is only logged.
    pub fn add_pip(&self, watch: &dyn Watch) {
        if let Err(error) = add_pip(&self.environment, self.runner(watch)) {
            watch.event(Event::Log(&error.to_string()));
        }
    }
}

/// Whether there is nothing at a path, or an empty folder.
pub fn is_vacant(path: &Path) -> bool {
    match files::names(path) {
        Ok(names) => names.is_empty(),
        Err(_) => files::symlink_metadata(path).is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound),
    }
}

/// What is left of the fix once its environment is there.
fn filling(fix: &Fix) -> Fix {
    let mut fix = fix.clone();
    fix.actions.retain(|action| !matches!(action, Action::MakeEnvironment { .. }));
    fix
}
