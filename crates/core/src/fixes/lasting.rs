//! The edits that keep a lock file or an app's launcher from bringing the old torch back.

use super::Line;
use super::wheels::{Wheels, torch_index};
use crate::diagnose::Scope;
use crate::finding::Step;
use crate::snapshot::{file_name, parent};
use crate::text::t;

const UV_GUIDE: &str = "https://docs.astral.sh/uv/guides/integration/pytorch/";
const POETRY_GUIDE: &str = "https://python-poetry.org/docs/repositories/";

/// The steps after which the project's own tools install `wheels` too.
pub(super) fn steps(scope: &Scope, wheels: &Wheels) -> Vec<Step> {
    let (os, environment) = (&scope.machine.snapshot.os, scope.environment);
    let Some(variant) = &wheels.torch_variant else { return Vec::new() };
    let (url, source) = (torch_index(scope, variant), format!("pytorch-{variant}"));
    let lock_file = environment.tools.lock_file.as_deref().unwrap_or_default();
    let project = parent(lock_file);
    match (file_name(lock_file), environment.app.as_deref()) {
        ("uv.lock", _) => {
            let format = if scope.machine.snapshot.torch_index.is_flat() { r#", format = "flat""# } else { "" };
            let index = format!(r#"index = [{{ name = "{source}", url = "{url}", explicit = true{format} }}]"#);
            let names = wheels.packages.iter().map(|package| &package.name);
            let sources =
                names.map(|name| format!(r#"{name} = {{ index = "{source}" }}"#)).collect::<Vec<_>>().join(", ");
            let edit = t!("step-uv-edit", project, index, sources = format!("sources = {{ {sources} }}"));
            let uv = environment.tools.uv.as_deref().unwrap_or("uv");
            let add = Line::new([uv, "add", "--project", project, "--no-sync"]).args(wheels.requirements());
            vec![Step::new(edit).link(UV_GUIDE), Step::new(t!("step-lock-again", file = "uv.lock")).run(os, &add)]
        }
        ("poetry.lock", _) => {
            let poetry = || Line::new(["poetry", "--directory", project]);
            let name = poetry().args(["source", "add", "--priority=explicit", &source, &url]);
            let add = poetry().args(["add", "--lock", "--source", &source]).args(wheels.requirements());
            vec![
                Step::new(t!("step-poetry-source")).run(os, &name).link(POETRY_GUIDE),
                Step::new(t!("step-lock-again", file = "poetry.lock")).run(os, &add),
            ]
        }
        (_, Some(app @ ("A1111" | "Forge"))) if wheels.packages.iter().any(|package| package.name == "torch") => {
            let command = format!("pip install {}", wheels.for_any_pip(scope).join(" "));
            let (file, line) = match environment.windows {
                true => ("webui-user.bat", format!("set TORCH_COMMAND={command}")),
                false => ("webui-user.sh", format!(r#"export TORCH_COMMAND="{command}""#)),
            };
            vec![Step::new(t!("step-launcher-edit", app, file, line))]
        }
        _ => Vec::new(),
    }
}
