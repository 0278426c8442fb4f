//! `cudamedic check`: what an installation would break, and whether an extension would build.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use cudamedic::check::compile::Compiling;
use cudamedic::check::{Forecast, Requirements, Verdict};
use cudamedic::repair::PackageChange;
use cudamedic::{Consent, Hashes, Report, ScanRequest, Scanner};
use cudamedic_core::finding::{Finding, Severity};
use cudamedic_core::plan::compiling::concerns_build;
use cudamedic_core::snapshot::Environment;
use cudamedic_core::text::{list, t};
use indicatif::DecimalBytes;
use serde::Serialize;

use super::follow::Follower;
use super::output::{BOLD, DIM, Page, harmless, mark, print_json, styled};
use super::progress::Spinner;
use super::{Refusal, WhatIfArgs, exit_status, findings, refusal, scanner};

#[derive(Args)]
pub struct CheckArgs {
    /// What you mean to install: a requirement, a wheel, a requirements file, or the folder of a ComfyUI custom node
    #[arg(value_name = "REQUIREMENT", required_unless_present_any = ["requirement", "compile"])]
    words: Vec<String>,
    /// The environment: its root, its Python, or an app's folder that holds one. By default the active one
    #[arg(long = "env", value_name = "PATH")]
    environment: Option<PathBuf>,
    /// A requirements file. Repeatable
    #[arg(long, short, value_name = "FILE")]
    requirement: Vec<String>,
    /// As pip's flag of this name
    #[arg(long, short = 'U')]
    upgrade: bool,
    /// As pip's flag of this name
    #[arg(long, short, value_name = "URL")]
    index_url: Option<String>,
    /// As pip's flag of this name. Repeatable
    #[arg(long, value_name = "URL")]
    extra_index_url: Vec<String>,
    /// Ask instead whether a CUDA extension would build
    #[arg(long, conflicts_with_all = ["words", "requirement", "upgrade", "index_url", "extra_index_url"])]
    compile: bool,
    #[command(flatten)]
    what_if: WhatIfArgs,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

impl CheckArgs {
    /// As they would follow `pip install`.
    fn for_pip(&self) -> Vec<String> {
        let files = self.requirement.iter().map(|file| format!("--requirement={file}"));
        let first = self.index_url.iter().map(|url| format!("--index-url={url}"));
        let further = self.extra_index_url.iter().map(|url| format!("--extra-index-url={url}"));
        files
            .chain(first)
            .chain(further)
            .chain(self.upgrade.then(|| "--upgrade".into()))
            .chain(self.words.clone())
            .collect()
    }
}

pub fn check(arguments: CheckArgs, verbose: bool) -> Result<ExitCode, Refusal> {
    let scanner = scanner()?;
    let requirements = Requirements::from_words(&arguments.for_pip(), &std::env::current_dir().unwrap_or_default())?;
    let report = scan(&scanner, &arguments)?;
    let environment = match &report.snapshot.environments[..] {
        [only] => only,
        [] => return Err(t!("check-no-environment").value.into()),
        several => return Err(t!("check-several", paths = list(several.iter().map(|it| &it.path))).value.into()),
    };
    if arguments.compile {
        return compile(&report, environment, arguments.json, verbose);
    }

    let follower = Follower::start(verbose);
    let consent = Consent::given(environment);
    let announce = |packages: &[PackageChange]| follower.tell(&announcement(packages));
    let forecast = Forecast::new(&scanner, &report.snapshot, &consent, &requirements, (&follower, &announce))?;
    drop(follower);
    // A script must not take what was never judged for harmless.
    let reason = forecast.is_blind.then(|| t!("check-blind").value);
    match (&reason, arguments.json) {
        (Some(reason), true) => return Ok(refusal::refuse_with(&forecast, reason)),
        (None, true) => print_json(&forecast)?,
        (_, false) => installation_page(&forecast, environment, verbose).print()?,
    }
    reason.map_or(Ok(exit_status(forecast.adds_error())), |reason| Err(reason.into()))
}

fn scan(scanner: &Scanner, arguments: &CheckArgs) -> Result<Report, Refusal> {
    let request = ScanRequest {
        environments: Vec::from_iter(arguments.environment.clone()),
        active_only: true,
        what_if: arguments.what_if.parse()?,
        quick: true,
        hashes: Hashes::None,
        compile: arguments.compile,
        ..ScanRequest::default()
    };
    let spinner = Spinner::start();
    Ok(scanner.scan(&request, &|progress| spinner.show(progress))?)
}

fn announcement(packages: &[PackageChange]) -> String {
    let bytes: Option<u64> = packages.iter().map(|package| package.download_bytes).sum();
    let packages = list(packages.iter().map(|package| &package.name));
    match bytes {
        Some(bytes) => t!("check-downloading", packages, size = DecimalBytes(bytes)).value,
        None => t!("check-downloading-unknown", packages).value,
    }
}

fn compile(report: &Report, environment: &Environment, json: bool, verbose: bool) -> Result<ExitCode, Refusal> {
    #[derive(Serialize)]
    struct Document<'a> {
        #[serde(flatten)]
        report: Report,
        verdict: &'a Verdict,
    }
    let answer = Compiling::new(&report.snapshot, &report.findings, environment);
    let cannot = answer.findings.iter().any(Finding::is_error);
    if !cannot && (environment.build.is_none() || environment.is_unread()) {
        return Err(t!("compile-not-here", name = environment.name).joined().into());
    }
    if json {
        // A driver's fault, say, does not stop a build.
        let others = report.findings.iter().filter(|finding| !concerns_build(finding));
        let others = others.map(|it| Finding { severity: it.severity.max(Severity::Warning), ..it.clone() });
        let findings = answer.findings.iter().cloned().chain(others).collect();
        print_json(&Document { report: Report { findings, ..report.clone() }, verdict: &answer.verdict })?;
        return Ok(exit_status(cannot));
    }
    let mut page = opening(&answer.verdict, environment);
    page.gap();
    for tool in &answer.tools {
        page.line(2, &format!("{} {}  {}", mark(tool.health), harmless(&tool.label), styled(DIM, &tool.value)));
    }
    tell(&mut page, &answer.findings, verbose);
    if answer.findings.iter().any(|it| it.is_error() && it.fixes.first().is_some_and(|fix| !fix.actions.is_empty())) {
        page.gap();
        page.paragraph(0, "", &t!("compile-see-fix").value);
    }
    page.print()?;
    Ok(exit_status(cannot))
}

fn opening(verdict: &Verdict, environment: &Environment) -> Page {
    let mut page = Page::default();
    page.line(0, &format!("{} {}", mark(verdict.health), styled(BOLD, &verdict.headline)));
    page.paragraph(2, "", &verdict.summary);
    page.line(2, &styled(DIM, &environment.path));
    page
}

/// The findings, and then each first fix once.
fn tell(page: &mut Page, all: &[Finding], verbose: bool) {
    if verbose {
        return all.iter().for_each(|finding| findings::finding(page, finding, false));
    }
    for finding in all {
        let bare = Finding {
            fixes: Vec::new(),
            evidence: Vec::new(),
            dead_ends: Vec::new(),
            ruled_out: Vec::new(),
            ..finding.clone()
        };
        findings::finding(page, &bare, false);
    }
    let mut told = Vec::new();
    for fix in all.iter().filter_map(|finding| finding.fixes.first()) {
        if !told.contains(&&fix.summary) {
            findings::fix(page, t!("terminal-fix", fix = fix.summary), fix);
            told.push(&fix.summary);
        }
    }
}

fn installation_page(forecast: &Forecast, environment: &Environment, verbose: bool) -> Page {
    let mut page = opening(&forecast.verdict, environment);
    tell(&mut page, forecast.added(), verbose);
    findings::list(
        &mut page,
        t!("check-unjudged"),
        forecast.unjudged.iter().map(|it| t!("check-unjudged-line", what = it.what, why = it.why).value),
    );
    let (moved, new): (Vec<_>, Vec<_>) = forecast.packages.iter().partition(|package| package.from.is_some());
    let version = |version: &Option<String>| version.clone().unwrap_or_default();
    let moves = moved.iter().map(|it| format!("{} {} -> {}", it.name, version(&it.from), version(&it.to)));
    findings::list(&mut page, t!("check-replaces"), moves);
    let additions = (!new.is_empty()).then(|| list(new.iter().map(|it| format!("{} {}", it.name, version(&it.to)))));
    findings::list(&mut page, t!("check-adds"), additions);
    let known = forecast.report.findings[forecast.added.len()..].iter().filter(|finding| finding.is_error());
    findings::list(&mut page, t!("check-already"), known.map(|finding| finding.headline.clone()));
    page
}
