//! The commands of uv's and Poetry's projects, in which a fix must be made with the same tool.

use cudamedic_core::snapshot::ProjectTool;

use super::Reader;
use crate::facts::Facts;
use crate::pattern::{Search, pattern};
use crate::sheet::Sheet;

pub(super) const READER: Reader =
    Reader { kind: "project", marks: &["uv run", "uv add", "uv sync", "poetry "], always: false, read };

fn read(sheet: &mut Sheet, facts: &mut Facts) {
    if sheet.text().has(pattern!(r"\buv (?:run|add|sync)\b")) {
        facts.python.project_tool(ProjectTool::Uv);
    } else if sheet.text().has(pattern!(r"\bpoetry (?:run|add|install|sync)\b")) {
        facts.python.project_tool(ProjectTool::Poetry);
    }
}
