//! `cudamedic setup`: the same wizard, with the packages that the user names in place of a fault.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use cudamedic::repair::RepairError;
use cudamedic::set_up::{Answer, Place, SetUp, Wish, clear_abandoned};
use cudamedic::{Report, ScanRequest};
use cudamedic_core::Line;
use cudamedic_core::finding::{Cause, Finding, Shell};
use cudamedic_core::overview::Health;
use cudamedic_core::text::{list, t};

use super::{Account, FixArgs, Status, Wizard, run, show};
use crate::cli::follow::Follower;
use crate::cli::output::Page;
use crate::cli::{Refusal, findings, overview};

#[derive(Args)]
#[command(
    mut_arg("paths", |env| env.required(true).help("The environment, or an empty or new folder to make one in")),
    mut_arg("error", |flag| flag.hide(true)),
    mut_arg("full_reinstall", |flag| flag.hide(true)),
    mut_arg("start_over", |flag| flag.hide(true)),
    mut_arg("warnings", |flag| flag.hide(true))
)]
pub struct SetUpArgs {
    /// The packages, such as torch, jax, "tensorflow>=2.20" or faster-whisper [default: torch]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Make the environment from this Python: a release such as 3.12, or its program
    #[arg(long, value_name = "VERSION|PATH")]
    python: Option<String>,
    #[command(flatten)]
    fix: FixArgs,
}

pub fn set_up(SetUpArgs { names, python, fix }: SetUpArgs) -> Result<ExitCode, Refusal> {
    let wish = Wish::parse(&names).map_err(|word| t!("setup-odd-name", word).value)?;
    let [path] = &fix.environments.paths.clone()[..] else { return Err(t!("setup-one-place").value.into()) };
    run(fix, |wizard| wizard.set_up(&wish, path, python.as_deref()))
}

impl Wizard<'_> {
    fn set_up(&mut self, wish: &Wish, path: &std::path::Path, python: Option<&str>) -> Result<Account, Refusal> {
        if !self.arguments.dry_run {
            clear_abandoned(&self.scanner, &self.repairer, path);
        }
        let place = Place::find(&self.scanner, path)?;
        self.request.environments = vec![PathBuf::from(place.path())];
        let report = match &place {
            Place::Existing(_) => match self.settle_interrupted()? {
                Some(account) => return Ok(account),
                None => self.scan(&self.request)?,
            },
            Place::Vacant(_) => Report::new(self.scanner.machine(self.request.what_if.as_ref())),
        };

        let set_up =
            SetUp { scanner: &self.scanner, repairer: &self.repairer, wish, python, plan: self.arguments.plan };
        let answer = set_up.prepare(&place, &report, &Follower::start(self.arguments.verbose))?;
        let account = |finding: &Finding, place: usize| Account {
            status: Status::Guided,
            finding: Some(finding.clone()),
            plans: finding.fixes.clone(),
            plan: Some(place + 1),
            report: Some(report.clone()),
            ..Account::default()
        };
        match answer {
            Answer::Works => {
                self.print(|page| {
                    overview::verdict(page, &report.overviews()[0]);
                    page.gap();
                    page.paragraph(0, "", &t!("setup-nothing", packages = list(wish.wanted())).value);
                })?;
                Ok(Account { report: Some(report), ..Account::default() })
            }
            Answer::Faulty if report.findings[0].cause == Cause::NoNvidiaGpu => {
                Err(t!("setup-no-nvidia-gpu").value.into())
            }
            Answer::Faulty => {
                if matches!(place, Place::Vacant(_)) {
                    self.request = ScanRequest { environments: Vec::new(), active_only: true, ..self.request.clone() };
                }
                let is_of_machine = report.findings.iter().any(|it| it.is_error() && it.environment.is_none());
                let account = self.round(report)?;
                if is_of_machine {
                    self.print(|page| page.paragraph(0, "", &t!("setup-afterwards").value))?;
                }
                // Curing the machine has set nothing up yet.
                let status =
                    if is_of_machine && account.status == Status::Done { Status::Guided } else { account.status };
                Ok(Account { status, ..account })
            }
            Answer::Guided(finding) => self.print(|page| guide(page, &finding)).map(|()| account(&finding, 0)),
            Answer::Failed(finding, RepairError::ByHand(why)) => {
                self.guide(&finding.fixes[0], Account { reason: Some(why), ..account(&finding, 0) })
            }
            Answer::Failed(finding, error) => self.conclude(Err(error), false, account(&finding, 0)),
            Answer::Ready(finding, place, plan) => {
                self.print(|page| {
                    page.paragraph(0, "", &t!("setup-into", path = self.request.environments[0].display()).value)
                })?;
                self.offer(&plan, &finding.fixes[place], true, account(&finding, place))
            }
        }
    }
}

fn guide(page: &mut Page, finding: &Finding) {
    show::heading(page, Health::Warning, &t!("setup-cannot").value);
    for fix in &finding.fixes[..1] {
        page.line(0, "");
        findings::fix(page, t!("wizard-plan", fix = fix.summary), fix);
        page.gap();
        if fix.driver.is_some() {
            page.paragraph(0, "", &t!("setup-afterwards").value);
        }
    }
}

/// For a named environment that has nothing for the GPU yet.
pub fn set_up_hint(report: &Report) -> Option<String> {
    let is_bare = |it: &&cudamedic_core::snapshot::Environment| {
        !it.has_gpu_packages() && !it.is_unread() && it.python.is_some() && !it.belongs_to_system()
    };
    let asked_about = report.snapshot.environments_in_focus().filter(|it| it.chosen || it.active);
    let [environment] = Vec::from_iter(asked_about)[..] else { return None };
    let shell = if report.snapshot.os.is_windows() { Shell::Powershell } else { Shell::Bash };
    let command = Line::new(["cudamedic", "setup", "--env", &environment.path]).text(shell)?;
    (is_bare(&environment) && !report.has_error()).then(|| t!("setup-hint", command).value)
}
