//! `cudamedic scan` and `cudamedic test`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use cudamedic::{Hashes, History, Report, ScanRequest};
use cudamedic_core::overview::{Health, Overview};
use cudamedic_core::proof::Addons;
use cudamedic_core::snapshot::{Origin, Snapshot, TestResult};
use cudamedic_core::t;
use cudamedic_system::Variables;

use super::output::{BOLD, Page, mark, print_json, styled};
use super::progress::Spinner;
use super::{EnvironmentArgs, Refusal, WhatIfArgs, exit_status, explain, overview, refusal, reminders, scanner, undo};

#[derive(Args)]
pub struct ScanArgs {
    #[command(flatten)]
    what: WhatToScan,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct WhatToScan {
    #[command(flatten)]
    environments: EnvironmentArgs,
    #[command(flatten)]
    what_if: WhatIfArgs,
    /// The error that you met, to weigh with the scan; - is standard input
    #[arg(long, value_name = "FILE")]
    error: Option<PathBuf>,
    /// Read files and ask the driver, but hash no file, start no Python and launch no kernel
    #[arg(long)]
    quick: bool,
    /// Hash the files of every environment that is found, not only of those that are judged; also with --quick
    #[arg(long)]
    deep: bool,
}

#[derive(Args)]
pub struct TestArgs {
    #[command(flatten)]
    environments: EnvironmentArgs,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

impl WhatToScan {
    pub fn error(&self) -> Option<&Path> {
        self.error.as_deref()
    }

    /// `error` is what was read from that file. A scan that passes is remembered.
    pub fn scan(self, error: Option<Snapshot>, with_history: bool) -> Result<Report, Refusal> {
        let (environments, what_if) = (self.environments.paths, self.what_if.parse()?);
        let hashes = if self.deep {
            Hashes::All
        } else if self.quick && error.is_none() {
            Hashes::None
        } else {
            Hashes::InFocus
        };
        let request = ScanRequest { environments, what_if, error, quick: self.quick, hashes, ..ScanRequest::default() };
        let mut report = run(&request)?;
        let history = History::locate(&Variables::inherited(), cfg!(windows));
        history.remember(&report);
        if with_history {
            history.recall(&mut report);
        }
        Ok(report)
    }
}

pub fn scan(ScanArgs { what, json }: ScanArgs, verbose: bool) -> Result<ExitCode, Refusal> {
    let error = what.error().map(explain::read).transpose()?;
    let report = what.scan(error, !json)?;
    undo::warn_of_cut_off_repairs()?;
    if report.snapshot.origin != Origin::WhatIf {
        reminders::of_begun_reinstall();
    }
    // A script must not take an environment that was never judged for a sound one.
    let unread = report.snapshot.environments.iter().find(|environment| environment.chosen && environment.is_unread());
    if let Some(unread) = unread.filter(|_| !report.has_error()) {
        let reason = t!("verdict-unread", name = unread.name).value;
        if json {
            return Ok(refusal::refuse_with(&report, &reason));
        }
        overview::page(&report, verbose).print()?;
        return Err(reason.into());
    }
    if json { print_json(&report) } else { overview::page(&report, verbose).print() }?;
    Ok(exit_status(report.has_error()))
}

/// Passes only when a kernel was launched and its numbers were checked.
pub fn test(arguments: TestArgs) -> Result<ExitCode, Refusal> {
    let request = ScanRequest {
        environments: arguments.environments.paths,
        active_only: true,
        hashes: Hashes::None,
        addons: Addons::All,
        ..ScanRequest::default()
    };
    let report = run(&request)?;
    let launched = report.snapshot.tests.iter().any(TestResult::proves_a_launch);
    if arguments.json { print_json(&report) } else { test_page(&report, launched).print() }?;
    Ok(exit_status(report.has_error() || !launched))
}

fn run(request: &ScanRequest) -> Result<Report, Refusal> {
    let spinner = Spinner::start();
    Ok(scanner()?.scan(request, &|progress| spinner.show(progress))?)
}

fn test_page(report: &Report, launched: bool) -> Page {
    let mut page = Page::default();
    let shown = report.overviews();
    let passed = report.snapshot.environments.iter().flat_map(|it| &it.tests).any(TestResult::proves_a_launch);
    if passed && shown.iter().all(|overview| overview.health == Health::Unknown) {
        // The tests are all that was asked for.
        overview::verdict(&mut page, &Overview { health: Health::Good, ..shown[0].clone() });
    } else if launched || report.has_error() {
        overview::verdict(&mut page, &shown[0]);
    } else {
        page.line(0, &format!("{} {}", mark(Health::Error), styled(BOLD, &t!("terminal-no-launch").value)));
    }
    overview::tests(&mut page, report);
    if report.has_error() {
        page.gap();
        page.line(0, &t!("terminal-see-scan").value);
    }
    page
}
