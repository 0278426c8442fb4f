//! `cudamedic gpu-check`.

use std::process::ExitCode;

use clap::Args;
use cudamedic::gpu_check::{Comparison, Fate, GpuCheck};
use cudamedic::{Hashes, Report, ScanRequest};
use cudamedic_core::overview::Health;
use cudamedic_core::proof::Addons;
use cudamedic_core::snapshot::file_name;
use serde::Serialize;

use super::output::{BOLD, DIM, PLAIN, Page, mark, print_json, styled};
use super::progress::Spinner;
use super::{EnvironmentArgs, Refusal, exit_status, overview, scanner};

#[derive(Args)]
pub struct GpuCheckArgs {
    #[command(flatten)]
    environments: EnvironmentArgs,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

/// A scan's document, with one more field.
#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    report: &'a Report,
    gpu_check: &'a GpuCheck,
}

pub fn gpu_check(arguments: GpuCheckArgs) -> Result<ExitCode, Refusal> {
    let (scanner, spinner) = (scanner()?, Spinner::start());
    let request = ScanRequest {
        environments: arguments.environments.paths,
        hashes: Hashes::None,
        addons: Addons::All,
        ..ScanRequest::default()
    };
    let report = scanner.scan(&request, &|progress| spinner.show(progress))?;
    spinner.show(cudamedic::Progress::Kernels);
    let check = scanner.check_predictions(&report.snapshot);
    drop(spinner);
    if arguments.json {
        print_json(&Document { report: &report, gpu_check: &check })
    } else {
        page(&report, &check).print()
    }?;
    Ok(exit_status(!check.passed))
}

fn page(report: &Report, check: &GpuCheck) -> Page {
    let count = |agrees| check.containers.iter().filter(|container| container.agrees == agrees).count();
    let (right, wrong, open) = (count(Some(true)), count(Some(false)), count(None));
    let (health, headline) = match (check.passed, check.launched) {
        (true, _) => (Health::Good, "The real-GPU check passed"),
        (false, false) => (Health::Error, "The real-GPU check needs a working NVIDIA GPU, and no kernel ran"),
        (false, true) if wrong > 0 => (Health::Error, "The driver did not do as cudamedic predicts"),
        (false, true) => (Health::Error, "A test failed"),
    };
    let mut page = Page::default();
    page.line(0, &format!("{} {}", mark(health), styled(BOLD, headline)));
    if check.launched && check.containers.is_empty() {
        page.paragraph(2, "", "No installed GPU code was found to compare. `--env PATH` names an environment.");
    } else if check.launched {
        page.paragraph(2, "", &format!("Containers: {right} as predicted, {wrong} not, {open} undecided."));
    }
    overview::tests(&mut page, report);
    page.gap();
    for containers in check.containers.chunk_by(|a, b| (a.gpu, &a.library) == (b.gpu, &b.library)) {
        library(&mut page, report, containers);
    }
    for gap in &check.gaps {
        page.paragraph(0, "- ", &format!("{} could not be read: {}", gap.what, gap.why));
    }
    page
}

/// `containers` are those of one library on one GPU.
fn library(page: &mut Page, report: &Report, containers: &[Comparison]) {
    let all = |agrees| containers.iter().filter(move |container| container.agrees == agrees);
    let health = match (all(Some(false)).next(), all(Some(true)).next()) {
        (Some(_), _) => Health::Error,
        (None, Some(_)) => Health::Good,
        (None, None) => Health::Unknown,
    };
    let (name, gpu) = (&containers[0].library, report.snapshot.gpus[containers[0].gpu].label());
    let tally = format!("{} of {} as predicted on {gpu}", all(Some(true)).count(), containers.len());
    page.line(0, &format!("{} {}  {}", mark(health), styled(PLAIN, file_name(name)), styled(DIM, &tally)));
    for Comparison { offset, predicted, observed, outcome, .. } in all(Some(false)) {
        let (predicted, observed, detail) =
            (words(*predicted), words(*observed), outcome.detail.as_deref().unwrap_or_default());
        page.paragraph(
            2,
            "- ",
            &format!("{name} at byte {offset}: predicted {predicted}, found {observed} ({detail})"),
        );
    }
}

fn words(fate: Fate) -> &'static str {
    match fate {
        Fate::Native => "machine code that loads",
        Fate::Jit => "PTX that compiles",
        Fate::NoCode => "no code for this GPU",
        Fate::PtxTooNew => "PTX that is too new",
        Fate::Rejected => "code that the driver rejects",
        Fate::Unknown => "nothing certain",
    }
}
