//! Has the user's conda or mamba solve for an order, in dry runs on a copy of the environment's records.

use std::fs;
use std::path::{Path, PathBuf};

use cudamedic_collect::python::Listing;
use cudamedic_core::plan::{CondaOrder, CondaSpec};
use cudamedic_core::snapshot::file_name;
use cudamedic_core::text::{list, t};
use cudamedic_core::{Line, Version, hide_logins};
use serde::Deserialize;
use serde_json::Value;

use super::history::History;
use super::pins::Pins;
use super::transaction::{Source, Transaction};
use super::{Record, channel_of, field, is_address_of, program, read_json, stem};
use crate::RepairError;
use crate::child::Runner;
use crate::error::At;
use crate::failure::{Failure, Trouble};
use crate::target::{Target, conda_name};

/// What conda and mamba print when the channels have no such build, as against when they cannot be read.
const NO_SOLUTION: [&str; 6] = [
    "solver_problems",
    "Could not solve for environment specs",
    "PackagesNotFound",
    "ResolvePackageNotFound",
    "UnsatisfiableError",
    "SpecsConfigurationConflictError",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "UPPERCASE")]
struct Actions {
    fetch: Vec<Record>,
    link: Vec<Record>,
    unlink: Vec<Record>,
}

struct Solver<'a> {
    target: &'a Target,
    order: &'a CondaOrder,
    runner: Runner<'a>,
    program: &'a str,
    channels: Vec<String>,
    /// Holds the copy.
    prefix: PathBuf,
}

/// The smallest change that meets the order. It keeps the user's pins, and then the installed versions, if it can.
pub(crate) fn solve(target: &Target, order: &CondaOrder, runner: Runner) -> Result<Transaction, RepairError> {
    if !order.is_valid() {
        return Err(RepairError::by_hand(t!("repair-guided-only")));
    }
    let (program, channels) = (program(&target.environment)?, channels(target, order)?);
    let apart = order.folder.as_deref().map(|folder| target.empty_prefix(folder));
    let target = apart.as_ref().unwrap_or(target);
    let prefix = runner.scratch.join(order.folder.as_deref().unwrap_or("env"));
    let solver = Solver { target, order, runner, program, channels, prefix };
    let prefix = Path::new(&target.environment.path);
    let history = if apart.is_some() { History::default() } else { History::read(prefix) };
    let pins = Pins::read(prefix, order)?;
    solver.copy_records(&history)?;
    for lifted in pins.sacrifices() {
        solver.write("conda-meta/pinned", &pins.without(lifted))?;
        for specs in attempts(order) {
            let Some(actions) = solver.dry_run(&specs)?.filter(|actions| solver.accepts(actions)) else { continue };
            let mut transaction = solver.transaction(actions, &specs, &history);
            transaction.losses.extend(lifted.iter().map(|pin| t!("conda-loss-pin", pin).value));
            transaction.rewrites.extend(pins.file.rewritten(&pins.without(lifted))?);
            return Ok(transaction);
        }
    }
    let channels = list(solver.channels.iter().map(|channel| hide_logins(channel)));
    Err(RepairError::NoBuild(t!("conda-no-build", specs = list(order.widest()), channels).into()))
}

/// The specs to try in turn: as ordered with each choice of CUDA, then with a later version, then with an earlier one.
fn attempts(order: &CondaOrder) -> Vec<Vec<CondaSpec>> {
    let with = |cuda: Option<&CondaSpec>| Vec::from_iter(order.specs.iter().chain(cuda).cloned());
    let mut attempts = Vec::from_iter(order.cuda.iter().map(|cuda| with(Some(cuda))));
    if attempts.is_empty() {
        attempts.push(with(None));
    }
    if order.specs.iter().any(|spec| spec.may_move) {
        for direction in [">", "<"] {
            let mut specs = with(order.cuda.last());
            for (place, spec) in specs.iter_mut().filter(|spec| spec.may_move).enumerate() {
                spec.versions = if place == 0 { format!("{direction}{}", spec.versions) } else { String::new() };
            }
            attempts.push(specs);
        }
    }
    attempts
}

/// The package's own channel. One that holds only a few packages needs the one that Python came from too.
fn channels(target: &Target, order: &CondaOrder) -> Result<Vec<String>, RepairError> {
    let Some(name) = &order.channel_of else { return Ok(vec!["conda-forge".into()]) };
    let of = |name: &str| {
        let listing = target.listings.iter().find(|listing| conda_name(listing) == Some(name))?;
        let record: Record = read_json(&listing.record).ok()?;
        Some(field(&record, "url")).filter(|url| is_address_of(url, &stem(&record))).and_then(channel_of)
    };
    let own = of(name).ok_or_else(|| RepairError::by_hand(t!("repair-conda-no-origin", package = name)))?;
    let mut channels = vec![own.clone()];
    if !own.ends_with("/conda-forge") && !own.ends_with("/pkgs/main") {
        channels.extend(own.strip_suffix("/pytorch").map(|server| format!("{server}/nvidia")));
        channels.extend(of("python").filter(|channel| *channel != own));
    }
    Ok(channels)
}

impl Solver<'_> {
    fn installed(&self, name: &str) -> Option<&Listing> {
        self.target.listings.iter().find(|listing| conda_name(listing) == Some(name))
    }

    /// mamba starts the Python of a prefix that has pip, and the copy has none.
    fn is_hidden(&self, name: &str) -> bool {
        name == "pip" && !file_name(self.program).starts_with("conda") && self.installed(name).is_some()
    }

    fn write(&self, relative: &str, text: &str) -> Result<(), RepairError> {
        let path = self.prefix.join(relative);
        fs::write(&path, text).at(&path)
    }

    /// As the environment would be without the packages that ask for a CPU build.
    fn copy_records(&self, history: &History) -> Result<(), RepairError> {
        let meta = self.prefix.join("conda-meta");
        fs::create_dir_all(&meta).at(&meta)?;
        let mut left_out = Vec::new();
        for listing in &self.target.listings {
            let (Some(name), Some(file)) = (conda_name(listing), listing.record.file_name()) else { continue };
            if self.is_hidden(name) || self.order.dropped.iter().any(|dropped| dropped == name) {
                left_out.push(name);
            } else {
                fs::copy(&listing.record, meta.join(file)).at(&listing.record)?;
            }
        }
        // The environment need not have settings of its own.
        _ = fs::copy(Path::new(&self.target.environment.path).join(".condarc"), self.prefix.join(".condarc"));
        let forgetting =
            if history.text.is_empty() { String::new() } else { format!("# remove specs: {left_out:?}\n") };
        self.write("conda-meta/history", &format!("{}\n{forgetting}", history.text))
    }

    fn line(&self, specs: &[CondaSpec]) -> Line {
        let prefix = self.prefix.to_string_lossy();
        let mut line = Line::new([self.program, "install", "--dry-run", "--json", "--quiet", "--yes"])
            .args(["--prefix", &prefix, "--override-channels"])
            .args(self.channels.iter().flat_map(|channel| ["--channel", channel]))
            .args(specs.iter().map(CondaSpec::to_string));
        if file_name(self.program).starts_with("conda") {
            // conda would update its certificates along with anything.
            line = line.with("CONDA_AGGRESSIVE_UPDATE_PACKAGES", "");
        }
        self.order.driver_cuda.iter().fold(line, |line, cuda| line.with("CONDA_OVERRIDE_CUDA", cuda.as_str()))
    }

    /// `None` when there is no solution. Each package to link has its whole record.
    fn dry_run(&self, specs: &[CondaSpec]) -> Result<Option<Actions>, RepairError> {
        let line = self.line(specs);
        let Some(mut actions) = self.ask(&line)? else { return Ok(None) };
        if !actions.complete_links() {
            // conda gives the address only of a package that its cache lacks.
            let line = line.with("CONDA_PKGS_DIRS", self.runner.scratch.join("pkgs").to_string_lossy());
            actions = self.ask(&line)?.unwrap_or_default();
            actions.complete_links();
        }
        match actions.link.iter().find(|record| !is_address_of(field(record, "url"), &stem(record))) {
            Some(record) => Err(RepairError::by_hand(t!("repair-conda-no-origin", package = field(record, "name")))),
            None => Ok(Some(actions)),
        }
    }

    fn ask(&self, line: &Line) -> Result<Option<Actions>, RepairError> {
        let mut printed = String::new();
        let mut collect = |line: Option<&str>| printed.extend(line.into_iter().flat_map(|line| [line, "\n"]));
        let program = file_name(self.program).trim_end_matches(".exe");
        match self.runner.run_with(line, |command| command, &mut collect) {
            Ok(output) => {
                let unread = || RepairError::failed(t!("conda-unread", program));
                let mut document = document(&output.stdout_text()).ok_or_else(unread)?;
                let actions: Option<Actions> =
                    serde_json::from_value(document["actions"].take()).map_err(|_| unread())?;
                let mut actions = actions.unwrap_or_default();
                actions.link.retain(|record| !self.is_hidden(field(record, "name")));
                Ok(Some(actions))
            }
            Err(failure) if !failure.allows_another_try() && failure.trouble != Trouble::Terms => Err(failure.into()),
            Err(_) if NO_SOLUTION.iter().any(|phrase| printed.contains(phrase)) => Ok(None),
            Err(failure) => Err(match complaint(&printed) {
                Some(text) => Failure::read(program, &text, "", self.runner.scratch).into(),
                None => failure.into(),
            }),
        }
    }

    /// Whether it changes something, and neither Python's minor version nor to a build that predates the GPU.
    fn accepts(&self, actions: &Actions) -> bool {
        let release = |version: &str| Version::leading(version).map(|version| version.release());
        let python = self.installed("python").and_then(|listing| release(listing.version.as_deref()?));
        let is_unfit = |record: &Record| match field(record, "name") {
            "python" => python.is_some() && release(field(record, "version")) != python,
            _ => predates_gpu(self.order, record),
        };
        !actions.link.is_empty() && !actions.link.iter().any(is_unfit)
    }

    fn transaction(&self, actions: Actions, specs: &[CondaSpec], history: &History) -> Transaction {
        let changed = actions.unlink.iter().chain(&actions.link).map(|record| field(record, "name"));
        let names = Vec::from_iter(changed.chain(self.order.dropped.iter().map(String::as_str)));
        let is_going = |listing: &&Listing| conda_name(listing).is_some_and(|name| names.contains(&name));
        let going = Vec::from_iter(self.target.listings.iter().filter(is_going));

        let requested = history.requested();
        let comes = |name: &str| actions.link.iter().find(|record| field(record, "name") == name);
        let mut forgotten = Vec::new();
        for name in going.iter().filter_map(|listing| conda_name(listing)) {
            let is_outdated = requested.get(name).is_some_and(|spec| comes(name).is_none() || spec.contains("cpu"));
            if is_outdated && specs.iter().all(|spec| spec.name != name) {
                forgotten.push(name.to_owned());
            }
        }
        // A version is asked for only where the user had asked for one.
        let lasting = |spec: &CondaSpec| {
            let after_name = requested.get(&spec.name).and_then(|old| old.split_once(&spec.name)).map(|it| it.1);
            let had_version = after_name.is_some_and(|rest| rest.contains(|c: char| c.is_ascii_digit()));
            let versions = match comes(&spec.name) {
                _ if !spec.may_move => spec.versions.as_str(),
                Some(record) if had_version => field(record, "version"),
                _ => "",
            };
            CondaSpec { versions: versions.into(), ..spec.clone() }.to_string()
        };
        let specs =
            Vec::from_iter(specs.iter().take(self.order.specs.len()).chain(self.order.cuda.last()).map(lasting));
        let entry = history.entry(&going, &actions.link, &forgotten, &specs);
        let source = match self.order.folder.clone() {
            Some(folder) => Source::Apart { folder, history: entry + "\n" },
            None => Source::Channels { entry },
        };
        let wanted = Vec::from_iter(requested.keys().filter(|name| !self.order.dropped.contains(name)).cloned());
        let ordered = self.order.widest().map(|spec| spec.name.clone()).collect();
        Transaction::new(self.target, source, actions.link, &going, ordered, &wanted)
    }
}

impl Actions {
    /// conda describes a package in full only among those to fetch. Whether all now have an address.
    fn complete_links(&mut self) -> bool {
        for record in self.link.iter_mut().filter(|record| field(record, "url").is_empty()) {
            if let Some(whole) = self.fetch.iter().find(|whole| field(whole, "name") == field(record, "name")) {
                record.clone_from(whole);
            }
        }
        self.link.iter().all(|record| !field(record, "url").is_empty())
    }
}

/// The JSON among what was printed.
fn document(printed: &str) -> Option<Value> {
    let start = if printed.starts_with('{') { 0 } else { printed.find("\n{")? };
    serde_json::Deserializer::from_str(&printed[start..]).into_iter().next()?.ok()
}

/// The words of an error that was printed as JSON.
fn complaint(printed: &str) -> Option<String> {
    let document = document(printed)?;
    let logged = document["log_history"].as_array().into_iter().flatten().map(|entry| &entry["message"]);
    let texts = Vec::from_iter([&document["error"]].into_iter().chain(logged).filter_map(Value::as_str));
    // mamba ends with advice on its cache and its bug tracker, whose address would be taken for the server's.
    let text = texts.join("\n").split("If you run into this error").next()?.to_owned();
    (!text.is_empty()).then_some(text)
}

/// Whether it is an ordered package that was built with a CUDA from before the GPU. Such a build takes a newer
/// `cuda-version` all the same.
pub(super) fn predates_gpu(order: &CondaOrder, record: &Record) -> bool {
    order.specs.iter().any(|spec| spec.name == field(record, "name"))
        && cuda_of_build(field(record, "build")).is_some_and(|cuda| Some(cuda) < order.least_cuda)
}

/// 12.6 for `cuda126_mkl_py311_h0_0`, and for `py3.11_cuda12.6_cudnn9_0`.
fn cuda_of_build(build: &str) -> Option<Version> {
    let number = Version::leading(build.split_once("cuda")?.1)?;
    if number.precision() > 1 { Some(number.release()) } else { Version::from_cuda_variant(&format!("cu{number}")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_channel_s_builds_tell_their_cuda() {
        let builds = ["cuda126_mkl_py311_h0_0", "py3.11_cuda12.1_cudnn9.1.0_0", "gpu_cuda118py311h0_1", "py311_0_cuda"];
        let cuda = builds.map(|build| cuda_of_build(build).map(|cuda| cuda.to_string()));
        assert_eq!(cuda, [Some("12.6".into()), Some("12.1".into()), Some("11.8".into()), None]);
    }

    #[test]
    fn terms_of_service_are_told_from_conda_s_json() {
        let printed = "a warning\n{\n  \"error\": \"CondaToSNonInteractiveError: not accepted\\n  conda tos accept \
            --channel https://repo.anaconda.com/pkgs/main\\n\"\n}\n";
        let failure = Failure::read("conda", &complaint(printed).unwrap(), "", Path::new(""));
        assert!(failure.error.to_string().contains("of https://repo.anaconda.com/pkgs/main,"), "{}", failure.error);
    }
}
