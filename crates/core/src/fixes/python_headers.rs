//! Gives an embedded Python for Windows the folders `Include` and `libs`, without which nothing compiles for it.

use super::Line;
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

/// They are taken from python.org's own package on NuGet. `None` when the Python's version is not known.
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
