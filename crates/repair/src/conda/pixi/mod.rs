//! A pixi project: its manifest is edited, and the user's pixi locks and installs a copy of it. What differs between
//! that environment and the real one is then exchanged.

mod copy;
mod edits;
mod manifest;

use std::path::Path;

use cudamedic_collect::python::{Listing, normalise};
use cudamedic_core::finding::Fix;
use cudamedic_core::indexes::{IndexId, IndexPart};
use cudamedic_core::plan::{Action, CondaOrder};
use cudamedic_core::snapshot::{Environment, EnvironmentKind, Os, file_name};
use cudamedic_core::text::{list, t};
use cudamedic_core::{TorchIndex, Version};
use cudamedic_system::files;

use super::solve::predates_gpu;
use super::transaction::{Source, Transaction};
use super::{Record, field, stem};
use crate::RepairError;
use crate::child::Runner;
use crate::failure::Trouble;
use crate::rewrite::TextFile;
use crate::target::{Target, conda_name};
pub(super) use copy::Project;
use edits::{Edits, Versions};
use manifest::Manifest;

/// Whether this action is carried out through the project's manifest.
pub(crate) fn takes(environment: &Environment, action: &Action) -> bool {
    environment.kind == EnvironmentKind::Pixi
        && match action {
            Action::CondaInstall { order } => order.folder.is_none(),
            Action::Install { .. } | Action::Require { .. } | Action::Remove { .. } => true,
            _ => false,
        }
}

/// Edits and locks a copy. It keeps the installed versions, and then those that the manifest allows, if it can.
pub(crate) fn lock(
    target: &Target,
    os: &Os,
    fix: &Fix,
    mirror: Option<&str>,
    runner: Runner,
) -> Result<Transaction, RepairError> {
    let environment = &target.environment;
    let by_hand = || RepairError::by_hand(t!("pixi-by-hand"));
    let lock_file = Path::new(environment.tools.lock_file.as_deref().ok_or_else(by_hand)?);
    let own = lock_file.with_file_name("pixi.toml");
    let path = if own.exists() { own } else { lock_file.with_file_name("pyproject.toml") };
    let (file, lock) = (TextFile::read(&path)?, TextFile::read(lock_file)?);
    let name = file_name(&environment.path);
    let manifest = Manifest::parse(file.text(), path.ends_with("pyproject.toml"), name, platform(os, environment))
        .map_err(|error| {
            RepairError::blocked(t!("pixi-unparsed", path = path.display(), error = first_line(&error)))
        })?;

    let address = |index: &IndexPart| {
        let variable = runner.variables.get(index.id.mirror_variable()).filter(|address| !address.is_empty());
        let mirror = if index.id == IndexId::Pytorch { mirror } else { variable };
        let base = TorchIndex::parse(mirror.unwrap_or(index.id.address())).ok()?;
        let is_page = !index.is_file() && (base.is_flat() || index.id.is_flat());
        (index.is_valid() && !is_page).then(|| base.part(&index.part))
    };
    let edits = Edits { environment, actions: &fix.actions, address: &address };
    let order = edits.order();
    if order.is_some_and(|order| !order.is_valid()) {
        return Err(by_hand());
    }
    let driver_cuda = order.and_then(|order| order.driver_cuda.clone());
    let program = environment.tools.pixi.clone().ok_or_else(by_hand)?;
    let mut project = Project::new(program, &path, name, driver_cuda.clone());
    let folder = runner.scratch.join("pixi");

    let mut reason = None;
    let holding = order.filter(|order| order.specs.iter().any(|spec| spec.may_move)).map(|_| Versions::Installed);
    for versions in holding.into_iter().chain([Versions::Declared, Versions::Free]) {
        let edited =
            |versions, cuda| edits.apply(manifest.clone(), versions, cuda).map(|it| it.text()).ok_or_else(by_hand);
        project.lock = lock.text().to_owned();
        project.manifest = edited(versions, driver_cuda.as_ref().map(Version::major))?;
        let mut locked = match project.lock_in(&folder, runner) {
            Ok(locked) => locked,
            Err(failure) if failure.trouble == Trouble::Conflict => {
                reason = Some(failure.error);
                continue;
            }
            Err(failure) => return Err(failure.into()),
        };
        if order.is_some_and(|order| locked.iter().any(|record| predates_gpu(order, record))) {
            continue;
        }
        // The lock file holds the versions from here on, and the project needs no newer driver than its builds do.
        let lasting = if versions == Versions::Installed { Versions::Declared } else { versions };
        let lasting = edited(lasting, order.and_then(|order| locked_cuda(order, &locked)))?;
        if lasting != project.manifest {
            project.manifest = lasting;
            locked = project.lock_in(&folder, runner)?;
        }
        let manifest = file.rewritten(&project.manifest)?;
        let lock = lock.rewritten(&project.lock)?.map(|rewrite| rewrite.generated());
        let mut transaction = difference(target, &edits, project, locked)?;
        transaction.rewrites.extend(manifest.into_iter().chain(lock));
        return Ok(transaction);
    }
    let specs = order.iter().flat_map(|order| order.widest()).map(ToString::to_string).chain(edits.wheels());
    let reason = reason.map(|error| error.to_string()).unwrap_or_default();
    Err(RepairError::NoBuild(t!("pixi-no-build", specs = list(specs), reason).into()))
}

fn first_line(error: &toml_edit::TomlError) -> String {
    let text = error.to_string();
    format!("{}: {}", text.lines().next().unwrap_or_default(), error.message().trim())
}

fn platform(os: &Os, environment: &Environment) -> &'static str {
    match os.processor.as_deref() {
        _ if environment.windows => "win-64",
        Some("aarch64") => "linux-aarch64",
        _ => "linux-64",
    }
}

fn locked_cuda(order: &CondaOrder, locked: &[Record]) -> Option<u32> {
    let selector = order.cuda.last().and_then(|spec| locked.iter().find(|record| field(record, "name") == spec.name));
    let version = selector.and_then(|record| Version::leading(field(record, "version")));
    version.as_ref().or(order.driver_cuda.as_ref()).map(Version::major)
}

/// What must change for the environment to be as locked.
fn difference(
    target: &Target,
    edits: &Edits,
    mut project: Project,
    locked: Vec<Record>,
) -> Result<Transaction, RepairError> {
    let (of_conda, of_pypi): (Vec<_>, Vec<_>) = locked.into_iter().partition(|record| field(record, "kind") == "conda");
    let name_of = |record: &Record| normalise(field(record, "name"));
    let named = edits.wheels();
    for name in edits.removed() {
        let origin = target.environment.package(name).and_then(|package| package.conda.as_ref());
        let stays = match origin {
            Some(origin) => of_conda.iter().any(|record| field(record, "name") == origin.name),
            None => !named.iter().any(|it| it == name) && of_pypi.iter().any(|record| name_of(record) == name),
        };
        if stays {
            return Err(RepairError::by_hand(t!("pixi-still-required", package = name)));
        }
    }

    let is_record_of = |listing: &Listing, record: &Record| match listing.is_conda {
        true => listing.record.file_stem().is_some_and(|own| *own == *stem(record)),
        false => listing.name == name_of(record) && listing.version.as_deref() == Some(field(record, "version")),
    };
    // The project's own code, and whatever else lies on this disk, stays as it is installed.
    let (of_pypi, local): (Vec<_>, Vec<_>) = of_pypi.into_iter().partition(is_from_an_index);
    project.skipped = local.iter().map(|record| field(record, "name").to_owned()).collect();
    let is_copied_afresh = |name: &str| {
        edits.actions.iter().any(
            |action| matches!(action, Action::Install { packages, .. } if packages.iter().any(|it| it.name == name)),
        ) || edits.removed().any(|removed| removed == name)
    };
    let is_installed = |record: &Record, is_conda: bool| {
        target.listings.iter().any(|listing| listing.is_conda == is_conda && is_record_of(listing, record))
    };
    let is_going = |listing: &&Listing| match conda_name(listing) {
        Some(_) => !of_conda.iter().any(|record| is_record_of(listing, record)),
        None if !is_pixi_s(listing) || local.iter().any(|record| name_of(record) == listing.name) => false,
        None => is_copied_afresh(&listing.name) || !of_pypi.iter().any(|record| is_record_of(listing, record)),
    };
    let going = Vec::from_iter(target.listings.iter().filter(is_going));
    let mut coming = Vec::from_iter(of_conda.iter().filter(|record| !is_installed(record, true)).cloned());
    let is_new = |record: &&Record| is_copied_afresh(&name_of(record)) || !is_installed(record, false);
    coming.extend(of_pypi.iter().filter(is_new).cloned());
    for record in &mut coming {
        if field(record, "kind") != "conda" {
            record.insert("name".into(), name_of(record).into());
        }
        record.insert("size".into(), record.get("size_bytes").cloned().unwrap_or_default());
    }
    let ordered = edits.order().into_iter().flat_map(CondaOrder::widest).map(|spec| spec.name.clone());
    Ok(Transaction::new(target, Source::Pixi(project), coming, &going, ordered.chain(named).collect(), &[]))
}

fn is_from_an_index(record: &Record) -> bool {
    field(record, "url").starts_with("http") || !field(record, "sha256").is_empty()
}

/// pixi leaves alone what other installers have put into its environment.
fn is_pixi_s(listing: &Listing) -> bool {
    files::read_text(&listing.record.join("INSTALLER"), 100).is_ok_and(|name| name.trim() == "uv-pixi")
}
