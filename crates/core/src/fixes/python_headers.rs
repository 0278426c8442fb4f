//! Gives a Python its headers, without which nothing compiles for it.

use super::Line;
use super::distribution::Distribution;
use super::installer::Installer;
use super::ownership::python_runs;
use super::work::Work;
use crate::Version;
use crate::diagnose::Scope;
use crate::finding::{Fix, Step};
use crate::indexes::{IndexId, IndexPart};
use crate::plan::Action;
use crate::text::t;

const ARCHIVE: &str = "python-headers.zip";
/// Where portable apps keep their Python, for a paste that does not say.
const USUAL_FOLDER: &str = "python_embeded";

/// For an embedded Python, from python.org's own package on NuGet. `None` when its version is not known.
pub(crate) fn add(scope: &Scope) -> Option<Fix> {
    let (os, environment) = (&scope.machine.snapshot.os, scope.environment);
    let python = environment.python_version.as_ref()?;
    // The headers are compatible throughout a series.
    let python =
        if python.precision() > 2 { python.clone() } else { Version::new(&[python.major(), python.minor(), 0]) };
    let archive = IndexPart { id: IndexId::PythonForWindows, part: format!("{python}/python.{python}.nupkg") };
    let folder = if environment.path.is_empty() { USUAL_FOLDER } else { &environment.path };

    let download = Line::new(["curl.exe", "--fail", "--location", "--output", ARCHIVE, &archive.address()]);
    let unpack =
        Line::new(["tar", "-xf", ARCHIVE, "-C", folder, "--strip-components=1", "tools/include", "tools/libs"]);
    let steps = [
        Step::new(t!("step-download-python", python)).run(os, &download),
        Step::new(t!("step-unpack-headers")).run(os, &unpack),
    ];
    let action = python_runs(scope).then_some(Action::AddPythonHeaders { archive });
    Some(Installer::new(scope).fix(t!("fix-add-headers", python), Work::new(steps, action)))
}

/// For any Python that lacks them.
pub(crate) fn install(scope: &Scope) -> Fix {
    let (os, environment) = (&scope.machine.snapshot.os, scope.environment);
    let base = environment.base_prefix.as_ref().unwrap_or(&environment.path);
    let Some(version) = &environment.python_version else { return Fix::single(Step::new(t!("step-python-anew"))) };
    let (major, minor) = (version.major(), version.minor());
    if let Some(fix) = add(scope).filter(|_| environment.tools.lacks_headers) {
        return fix;
    }
    let package = |distribution| match distribution {
        Distribution::Ubuntu | Distribution::Debian { .. } => Some(format!("python{major}.{minor}-dev")),
        Distribution::RedHat { .. } | Distribution::Fedora { .. } => Some(format!("python{major}.{minor}-devel")),
        Distribution::Suse => Some(format!("python{major}{minor}-devel")),
        Distribution::Arch => None,
    };
    let line = Distribution::of(os).filter(|_| base == "/usr").and_then(|it| Some(it.install([package(it)?])));
    Fix::single(match line {
        Some(line) => Step::new(t!("fix-python-headers")).run(os, &line),
        None => Step::new(t!("step-python-anew")),
    })
}
