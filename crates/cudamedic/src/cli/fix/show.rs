//! The wizard's pages in a terminal.

use cudamedic::Report;
use cudamedic::repair::{PackageChange, Preview, Repair};
use cudamedic::window::{FixResult, FixVerdict, NotChecked};
use cudamedic_core::finding::{Finding, Fix, Severity, Step};
use cudamedic_core::in_focus;
use cudamedic_core::overview::Health;
use cudamedic_core::plan::Action;
use cudamedic_core::snapshot::{Environment, Origin};
use cudamedic_core::text::{Text, t};
use indicatif::DecimalBytes;

use super::verify::is_cured;
use crate::cli::findings::{self, list};
use crate::cli::output::{BOLD, DIM, Page, harmless, mark, styled};
use crate::cli::overview;

pub fn heading(page: &mut Page, health: Health, title: &str) {
    page.line(0, &format!("{} {}", mark(health), styled(BOLD, title)));
}

fn title(page: &mut Page, title: &Text) {
    page.line(0, "");
    page.line(2, &styled(BOLD, &title.value));
}

pub fn nothing_to_fix(page: &mut Page, report: &Report) {
    overview::verdict(page, &report.overviews()[0]);
    let warns = report.findings.iter().any(|it| it.severity == Severity::Warning && in_focus(&report.snapshot, it));
    page.gap();
    page.paragraph(0, "", &if warns { t!("wizard-only-warnings") } else { t!("wizard-nothing") }.value);
    super::set_up_hint(report).iter().for_each(|hint| page.paragraph(0, "", hint));
}

pub fn environment_label(report: &Report, environment: &Environment) -> String {
    let fault = report
        .findings
        .iter()
        .find(|it| it.severity != Severity::Note && it.environment.as_ref() == Some(&environment.path));
    fault.map_or_else(|| environment.path.clone(), |fault| format!("{}  ({})", environment.path, fault.headline))
}

pub fn fault(page: &mut Page, finding: &Finding) {
    heading(page, if finding.is_error() { Health::Error } else { Health::Warning }, &finding.headline);
    page.paragraph(2, "", &finding.summary);
    finding.environment.iter().for_each(|path| page.line(2, &styled(DIM, path)));
}

pub fn plans(page: &mut Page, labels: &[String]) {
    title(page, &t!("wizard-ways"));
    labels.iter().enumerate().for_each(|(index, label)| page.paragraph(4, &format!("{}. ", index + 1), label));
    page.line(4, &styled(DIM, &t!("wizard-other-plans").value));
}

/// `why` the wizard cannot take the steps itself.
pub fn guide(page: &mut Page, fix: &Fix, why: Option<&str>) {
    page.line(0, "");
    findings::fix(page, t!("wizard-plan", fix = fix.summary), fix);
    page.gap();
    why.into_iter().for_each(|why| page.paragraph(0, "", why));
    if !fix.leaves_the_finding() {
        page.paragraph(0, "", &t!("wizard-by-hand").value);
    }
}

pub fn going_on(page: &mut Page, finding: &Finding, fix: &Fix) {
    page.line(0, &styled(BOLD, &t!("wizard-going-on", fix = fix.summary).value));
    finding.environment.iter().for_each(|path| page.line(2, &styled(DIM, path)));
}

pub fn steps_to_take(page: &mut Page, title: Text, fix: &Fix) {
    page.line(0, "");
    findings::fix(page, title, fix);
    page.gap();
}

pub fn place_is_kept(page: &mut Page) {
    page.paragraph(0, "", &t!("wizard-place-kept").value);
    page.paragraph(0, "", &t!("wizard-start-over").value);
}

pub fn preview(page: &mut Page, fix: &Fix, preview: &Preview, is_verbose: bool) {
    let mut steps = preview.steps.clone();
    // An installer's command has cudamedic's own folders and flags, and is not one to copy.
    if !is_verbose && !preview.packages.is_empty() {
        steps.iter_mut().for_each(|step| step.commands.clear());
    }
    steps.extend(afterwards(fix).filter(|_| !fix.is_set_up()).cloned());
    let shown = Fix { steps, cautions: preview.cautions.clone(), ..Fix::default() };
    page.line(0, "");
    findings::fix(page, t!("wizard-plan", fix = fix.summary), &shown);
    if !preview.packages.is_empty() {
        title(page, &t!("wizard-packages"));
        let width = preview.packages.iter().map(|change| change.name.chars().count()).max().unwrap_or(0);
        preview.packages.iter().for_each(|change| page.line(4, &package(change, width)));
    }
    match preview.download_bytes.zip(preview.disk_bytes) {
        Some((0, _)) => {}
        Some((download, disk)) => page.paragraph(
            4,
            "",
            &t!("wizard-sizes", download = DecimalBytes(download), disk = DecimalBytes(disk)).value,
        ),
        None => page.paragraph(4, "", &t!("wizard-sizes-unknown").value),
    }
    super::diffs::show(page, &preview.files, is_verbose);
    list(page, t!("wizard-losses"), preview.losses.clone());
    list(page, t!("wizard-obstacles"), preview.obstacles.clone());
    page.gap();
}

/// The guided steps that follow the automatic ones.
fn afterwards(fix: &Fix) -> impl Iterator<Item = &Step> {
    fix.steps.iter().skip_while(|step| !step.automatic).filter(|step| !step.automatic)
}

fn package(change: &PackageChange, width: usize) -> String {
    let versions = match (&change.from, &change.to) {
        (Some(from), Some(to)) if from == to => format!("{from} ({})", t!("wizard-fresh-copy")),
        (Some(from), Some(to)) => format!("{from} -> {to}"),
        (None, Some(to)) => format!("{to} ({})", t!("wizard-new")),
        (from, None) => format!("{} ({})", from.as_deref().unwrap_or_default(), t!("wizard-removed")),
    };
    let size = change.download_bytes.map(|bytes| DecimalBytes(bytes).to_string()).unwrap_or_default();
    format!("{}  {}", harmless(&format!("{:width$}  {versions}", change.name)), styled(DIM, &size))
}

pub fn result(page: &mut Page, (before, fix): (&Finding, &Fix), repair: &Repair, result: &FixResult, report: &Report) {
    let by_files = report.snapshot.origin == Origin::WhatIf && is_cured(result, report);
    let (health, text) = match result.verdict {
        verdict if fix.is_set_up() => cudamedic::set_up::verdict(verdict, by_files),
        _ if by_files => (Health::Good, t!("wizard-fixed-by-files")),
        FixVerdict::Fixed => (Health::Good, t!("wizard-fixed")),
        FixVerdict::Unproven => (Health::Warning, t!("wizard-unproven")),
        FixVerdict::NeedsProgram => (Health::Warning, t!("wizard-needs-program")),
        FixVerdict::Remains => (Health::Error, t!("wizard-remains")),
        FixVerdict::OtherProblem => (Health::Error, t!("wizard-other-problem")),
    };
    heading(page, health, &text.value);
    let unchecked = result.not_checked.iter().filter(|_| !by_files).map(|check| match check {
        NotChecked::Gpu => t!("wizard-unchecked-gpu"),
        NotChecked::Environment => t!("wizard-unchecked-environment"),
        NotChecked::Package { name } => t!("wizard-unchecked-package", package = name),
        NotChecked::Files => t!("wizard-unchecked-files"),
        NotChecked::Python => t!("wizard-unchecked-python"),
        NotChecked::Test { name } => t!("wizard-unchecked-test", package = name),
    });
    let now = result.finding.as_ref().map_or_else(|| report.overviews()[0].headline.clone(), |it| it.headline.clone());
    let states = [t!("wizard-before", headline = before.headline), t!("wizard-now", headline = now)];
    let states = states.into_iter().skip(usize::from(fix.is_set_up()));
    text.detail
        .into_iter()
        .chain(unchecked.chain(states).map(String::from))
        .for_each(|line| page.paragraph(2, "", &line));
    overview::tests(page, report);

    let steps: Vec<Step> = afterwards(fix).cloned().collect();
    if !steps.is_empty() {
        let title = if fix.is_set_up() { t!("setup-usage") } else { t!("wizard-afterwards") };
        findings::fix(page, title, &Fix { steps, ..Fix::default() });
    }
    page.gap();
    if fix.actions.iter().any(|action| matches!(action, Action::Variable { .. })) {
        page.paragraph(2, "", &t!("wizard-new-terminal").value);
    }
    let undo = t!("wizard-can-undo", size = DecimalBytes(repair.backup_bytes), id = repair.id);
    let undo = if fix.is_set_up() && repair.backup_bytes == 0 { t!("setup-can-undo") } else { undo };
    let backup = match repair.edits.as_slice() {
        [] => undo.detail,
        edits => Some(t!("wizard-backup-has-edits", files = cudamedic_core::text::list(edits)).value),
    };
    [undo.value].into_iter().chain(backup).for_each(|line| page.paragraph(2, "", &line));
}
