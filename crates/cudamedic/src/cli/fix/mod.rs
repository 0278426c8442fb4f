//! `cudamedic fix`: the wizard in a terminal. Choose, preview, run, verify.

mod choose;
mod diffs;
mod interrupted;
mod reinstall;
mod set_up;
mod show;
mod verify;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use cudamedic::mirror;
use cudamedic::repair::{Plan, Preview, Repair, RepairError, Repairer, same_fault};
use cudamedic::window::FixResult;
use cudamedic::{Consent, Report, ScanRequest, Scanner};
use cudamedic_core::TorchIndex;
use cudamedic_core::finding::{FULL_REINSTALL, Finding, Fix, Shell};
use cudamedic_core::snapshot::{Paste, Snapshot};
use cudamedic_core::text::sentences;
use cudamedic_core::{diagnose, t};
use serde::Serialize;

use super::follow::Follower;
use super::output::{Page, print_error, print_json, print_text, print_warning};
use super::progress::Spinner;
use super::{EnvironmentArgs, Refusal, WhatIfArgs, ask, exit_status, explain, scanner};
pub use set_up::{SetUpArgs, set_up, set_up_hint};

#[derive(Args)]
pub struct FixArgs {
    #[command(flatten)]
    environments: EnvironmentArgs,
    #[command(flatten)]
    what_if: WhatIfArgs,
    /// The error that you met, to weigh with the scan; - is standard input
    #[arg(long, value_name = "FILE")]
    error: Option<PathBuf>,
    /// Also repair what would stop the build of a CUDA extension
    #[arg(long)]
    compile: bool,
    /// Only show the plan
    #[arg(long)]
    dry_run: bool,
    /// Take the recommended plan without asking
    #[arg(long, short)]
    yes: bool,
    /// Accept a plan that makes an add-on stop working or moves another package
    #[arg(long)]
    accept_losses: bool,
    /// Take this plan of those that --dry-run lists
    #[arg(long, value_name = "NUMBER")]
    plan: Option<usize>,
    /// Reinstall the driver, the CUDA toolkit and the package, in place of a lighter fix
    #[arg(long, conflicts_with = "plan")]
    full_reinstall: bool,
    /// Give up a full reinstall that was begun
    #[arg(long)]
    start_over: bool,
    /// Where there is no error, fix a warning or tidy up
    #[arg(long)]
    warnings: bool,
    /// Only print the plan as a script
    #[arg(long, value_name = "SHELL", conflicts_with = "json")]
    script: Option<ScriptShell>,
    /// A mirror of https://download.pytorch.org/whl
    #[arg(long, value_name = "URL")]
    torch_index: Option<String>,
    /// Show the installer's commands and output
    #[arg(long, short)]
    verbose: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum ScriptShell {
    Bash,
    Powershell,
    Cmd,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Status {
    #[default]
    NothingToFix,
    /// The user must take the steps.
    Guided,
    /// Shown, and not run.
    Planned,
    Failed,
    /// Run and checked: `result` says how it went.
    Done,
    /// An interrupted repair was taken back.
    Undone,
}

/// What `--json` prints.
#[derive(Default, Serialize)]
struct Account {
    format: u32,
    status: Status,
    finding: Option<Finding>,
    plans: Vec<Fix>,
    /// Counted from 1.
    plan: Option<usize>,
    preview: Option<Preview>,
    repair: Option<Repair>,
    result: Option<FixResult>,
    /// Why it failed, or must be done by hand.
    reason: Option<String>,
    /// Of the last scan.
    report: Option<Report>,
}

struct Wizard<'a> {
    arguments: &'a FixArgs,
    scanner: Scanner,
    repairer: Repairer,
    request: ScanRequest,
}

pub fn fix(arguments: FixArgs) -> Result<ExitCode, Refusal> {
    run(arguments, |wizard| wizard.first_round())
}

fn run(
    mut arguments: FixArgs,
    first_round: impl FnOnce(&mut Wizard) -> Result<Account, Refusal>,
) -> Result<ExitCode, Refusal> {
    arguments.dry_run |= arguments.script.is_some();
    if arguments.json && !arguments.yes && !arguments.dry_run {
        return Err(t!("wizard-json-asks").value.into());
    }
    let mut scanner = scanner()?;
    if let Some(address) = &arguments.torch_index {
        let mut variables = scanner.host().variables.clone();
        variables.set(mirror::VARIABLE, TorchIndex::parse(address).map_err(String::from)?.with_login());
        scanner = scanner.with_variables(variables);
    }
    let repairer = Repairer::new(&scanner);
    let (environments, what_if) = (arguments.environments.paths.clone(), arguments.what_if.parse()?);
    let error = arguments.error.as_deref().map(explain::read).transpose()?;
    let compile = arguments.compile || error.as_ref().and_then(|it| it.paste.as_ref()).is_some_and(Paste::is_of_build);
    let request = ScanRequest { environments, what_if, error, compile, ..ScanRequest::default() };
    let mut wizard = Wizard { arguments: &arguments, scanner, repairer, request };

    let mut account = first_round(&mut wizard)?;
    while account.status == Status::Done && !account.is_success() {
        if arguments.yes || arguments.plan.is_some() || !ask::confirm(t!("wizard-go-on")).unwrap_or(false) {
            wizard.print(|page| page.paragraph(2, "", &t!("wizard-next").value))?;
            break;
        }
        let report = wizard.scan(&wizard.request)?;
        account = wizard.round(report)?;
    }
    let failed = !account.is_success();
    if arguments.json {
        print_json(&Account { format: 1, ..account })?;
    }
    Ok(exit_status(failed))
}

impl Account {
    fn is_success(&self) -> bool {
        match self.status {
            Status::NothingToFix => true,
            Status::Done => {
                self.result.iter().zip(&self.report).any(|(result, report)| verify::is_cured(result, report))
            }
            Status::Guided | Status::Planned | Status::Failed | Status::Undone => false,
        }
    }
}

impl Wizard<'_> {
    fn scan(&self, request: &ScanRequest) -> Result<Report, Refusal> {
        let spinner = Spinner::start();
        Ok(self.scanner.scan(request, &|progress| spinner.show(progress))?)
    }

    fn print(&self, write: impl FnOnce(&mut Page)) -> Result<(), Refusal> {
        let mut page = Page::default();
        write(&mut page);
        if self.arguments.json || self.arguments.script.is_some() { Ok(()) } else { page.print() }
    }

    /// What was left unfinished comes first.
    fn first_round(&mut self) -> Result<Account, Refusal> {
        if let Some(account) = self.settle_interrupted()? {
            return Ok(account);
        }
        if let Some(account) = self.go_on_with_reinstall()? {
            return Ok(account);
        }
        let report = self.scan_one_environment()?;
        self.round(report)
    }

    /// One fix for one finding.
    fn round(&mut self, report: Report) -> Result<Account, Refusal> {
        let Some((finding, mut plans)) = choose::finding(&report, self.arguments.warnings) else {
            self.print(|page| show::nothing_to_fix(page, &report))?;
            return Ok(Account { reason: set_up_hint(&report), report: Some(report), ..Account::default() });
        };
        self.print(|page| show::fault(page, &finding))?;
        let mut last_resort = cudamedic_core::plan::last_resort(&report.snapshot, &finding, &plans);
        if self.arguments.full_reinstall || self.tried(&report, &finding, &plans).contains(&true) {
            plans.extend(last_resort.take());
        }
        let number = self.choose_plan(&report, &finding, &plans)?;
        let (snapshot, fix) = (report.snapshot.clone(), number.map(|number| plans[number].clone()));
        let (plan, report) = (number.map(|number| number + 1), Some(report));
        let account = Account {
            status: Status::Guided,
            finding: Some(finding.clone()),
            plans,
            plan,
            report,
            ..Account::default()
        };
        let Some(fix) = fix else {
            return self.print(|page| page.paragraph(2, "", &t!("wizard-no-fix").value)).map(|()| account);
        };

        if fix.kind() == FULL_REINSTALL && !self.arguments.dry_run && self.request.what_if.is_none() {
            return self.begin_reinstall(&snapshot, &finding, &fix).map(|()| account);
        }
        let account = match choose::is_ready(&snapshot, &fix) {
            true => self.carry_out(&snapshot, &finding, &fix, is_shown_by_scan(&snapshot, &finding), account)?,
            false => self.guide(&fix, account)?,
        };
        if account.status == Status::Guided && last_resort.is_some() && !fix.leaves_the_finding() {
            self.print(|page| page.paragraph(0, "", &t!("wizard-last-resort").value))?;
        }
        Ok(account)
    }

    fn guide(&self, fix: &Fix, account: Account) -> Result<Account, Refusal> {
        match self.arguments.script {
            Some(_) => Err(t!("wizard-no-script").value.into()),
            None => self.print(|page| show::guide(page, fix, account.reason.as_deref())).map(|()| account),
        }
    }

    /// Previews a fix, asks, runs it and checks. `was_shown`: the scan alone, without the user's error, showed the finding.
    fn carry_out(
        &mut self,
        snapshot: &Snapshot,
        finding: &Finding,
        fix: &Fix,
        was_shown: bool,
        account: Account,
    ) -> Result<Account, Refusal> {
        let chosen = fix.environment.as_ref().or(finding.environment.as_ref()).filter(|_| self.request.found.is_none());
        let consent = snapshot.environments.iter().find(|it| Some(&it.path) == chosen).map(Consent::given);
        let follower = Follower::start(self.arguments.verbose);
        let prepared = self.repairer.prepare(snapshot, finding, fix, consent.as_ref(), &follower);
        drop(follower);
        let plan = match prepared {
            Ok(plan) => plan,
            Err(RepairError::ByHand(why)) => return self.guide(fix, Account { reason: Some(why), ..account }),
            Err(RepairError::NoBuild(why)) if self.has_next_plan(&account) => {
                self.print(|page| page.paragraph(0, "", &sentences([why, t!("conda-next-plan").value])))?;
                return self.take_next_plan(snapshot, finding, was_shown, account);
            }
            Err(error) => {
                // The plan is worth seeing although the index cannot be reached.
                self.print(|page| show::guide(page, fix, None))?;
                return self.conclude(Err(error), false, account);
            }
        };
        self.offer(&plan, fix, was_shown, account)
    }

    fn offer(&mut self, plan: &Plan, fix: &Fix, was_shown: bool, mut account: Account) -> Result<Account, Refusal> {
        let preview = plan.preview();
        (account.status, account.preview) = (Status::Planned, Some(preview.clone()));
        self.print(|page| show::preview(page, fix, preview, self.arguments.verbose))?;
        if !self.may_start(preview)? {
            return Ok(account);
        }
        let repair = self.repairer.run(plan, &Follower::start(self.arguments.verbose));
        self.conclude(repair, was_shown, account)
    }

    /// A plan that the user named is the only one that they want.
    fn has_next_plan(&self, account: &Account) -> bool {
        self.arguments.plan.is_none() && account.plan.is_some_and(|number| number < account.plans.len())
    }

    /// The first of the later plans that can be started, else the very next.
    fn take_next_plan(
        &mut self,
        snapshot: &Snapshot,
        finding: &Finding,
        was_shown: bool,
        mut account: Account,
    ) -> Result<Account, Refusal> {
        let next = account.plan.unwrap_or_default();
        let ready = (next..account.plans.len()).find(|&place| choose::is_ready(snapshot, &account.plans[place]));
        let fix = account.plans[ready.unwrap_or(next)].clone();
        account.plan = Some(ready.unwrap_or(next) + 1);
        match ready {
            Some(_) => self.carry_out(snapshot, finding, &fix, was_shown, account),
            None => self.guide(&fix, account),
        }
    }

    fn may_start(&self, preview: &Preview) -> Result<bool, Refusal> {
        let FixArgs { dry_run, yes, accept_losses, script, .. } = *self.arguments;
        if let Some(shell) = script {
            let shell = match shell {
                ScriptShell::Bash => Shell::Bash,
                ScriptShell::Powershell => Shell::Powershell,
                ScriptShell::Cmd => Shell::Cmd,
            };
            let script =
                preview.scripts.iter().find(|it| it.shell == shell).ok_or_else(|| t!("wizard-no-script").value)?;
            preview.losses.iter().for_each(|loss| print_warning(loss));
            return print_text(&script.text).map(|()| false);
        } else if dry_run {
            return self.print(|page| page.paragraph(0, "", &t!("wizard-dry-run").value)).map(|()| false);
        } else if let Some(obstacle) = preview.obstacles.first() {
            return Err(obstacle.clone().into());
        }
        let has_losses = !preview.losses.is_empty() && !accept_losses;
        if yes && has_losses {
            return Err(t!("wizard-losses-not-accepted", losses = preview.losses.join(" ")).value.into());
        }
        let starts =
            yes || (!has_losses || ask::confirm(t!("wizard-accept-losses"))?) && ask::confirm(t!("wizard-start"))?;
        if !starts {
            self.print(|page| page.paragraph(0, "", &t!("wizard-not-started").value))?;
        }
        Ok(starts)
    }

    fn conclude(
        &mut self,
        repair: Result<Repair, RepairError>,
        was_shown: bool,
        account: Account,
    ) -> Result<Account, Refusal> {
        match repair {
            Ok(repair) => self.verify(repair, was_shown, account),
            Err(error @ (RepairError::Blocked(_) | RepairError::Changed(_))) => Err(error.into()),
            Err(error) => {
                print_error(&error.to_string());
                Ok(Account { status: Status::Failed, reason: Some(error.to_string()), ..account })
            }
        }
    }
}

fn is_shown_by_scan(snapshot: &Snapshot, finding: &Finding) -> bool {
    diagnose(&Snapshot { paste: None, ..snapshot.clone() }).iter().any(|shown| same_fault(finding, shown))
}
