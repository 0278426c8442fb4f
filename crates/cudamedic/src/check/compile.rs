//! Whether an environment could build a CUDA extension.

use cudamedic_core::finding::{Cause, Finding, Severity};
use cudamedic_core::overview::Health;
use cudamedic_core::plan::compiling::concerns_build;
use cudamedic_core::snapshot::{BuildPart, BuildTools, CompilerKind, Environment, Snapshot};
use cudamedic_core::text::{Text, list};
use cudamedic_core::{Version, t};
use schemars::JsonSchema;
use serde::Serialize;

use super::Verdict;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Compiling {
    pub verdict: Verdict,
    /// What a build would use.
    pub tools: Vec<Tool>,
    /// Those about the build, worst first.
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Tool {
    pub label: String,
    pub value: String,
    pub health: Health,
}

impl Compiling {
    /// `findings` are those of the snapshot, in which the environment's build has been asked about.
    pub fn new(snapshot: &Snapshot, findings: &[Finding], environment: &Environment) -> Self {
        let is_its =
            |finding: &&Finding| concerns_build(finding) && finding.environment.as_ref() == Some(&environment.path);
        let mut findings = Vec::from_iter(findings.iter().filter(is_its).cloned());
        findings.retain(|finding| finding.severity != Severity::Note);
        let name = &environment.name;
        let verdict = match (findings.first(), &environment.build) {
            (Some(first), _) if first.is_error() => Verdict::new(Health::Error, t!("compile-cannot", name)),
            (_, None) => Verdict::new(Health::Unknown, t!("compile-not-here", name)),
            (Some(_), _) => Verdict::new(Health::Warning, t!("compile-mostly", name)),
            (None, _) => Verdict::new(Health::Good, t!("compile-can", name)),
        };
        // The tools are not judged until torch is in order.
        let build = environment.build.as_ref().filter(|_| !findings.iter().any(|it| it.concerns("torch")));
        Self { verdict, tools: build.map(|build| tools(snapshot, build, &findings)).unwrap_or_default(), findings }
    }
}

fn tools(snapshot: &Snapshot, build: &BuildTools, findings: &[Finding]) -> Vec<Tool> {
    let health = |cause: Cause, culprit: Option<&str>| {
        let own = findings.iter().find(|it| it.cause == cause && it.culprit.as_deref() == culprit);
        own.map_or(Health::Good, |it| if it.is_error() { Health::Error } else { Health::Warning })
    };
    let tool = |label: Text, value: Option<String>, health| Tool {
        label: label.value,
        value: value.unwrap_or_else(|| t!("compile-none").value),
        health,
    };
    let number = |version: &Option<Version>| version.as_ref().map_or("?", Version::as_str).to_owned();
    let has = |part| (!build.lacks(part)).then(|| t!("compile-present").value);

    let toolkit = build.toolkit.as_ref().filter(|it| it.nvcc.is_some());
    let compiler = build.compiler.as_ref().filter(|_| !build.lacks(BuildPart::Cxx)).map(|compiler| {
        let name = match compiler.kind {
            CompilerKind::Gcc => "gcc",
            CompilerKind::Clang => "clang",
            CompilerKind::Msvc => "MSVC",
        };
        format!("{name} {}, {}", number(&compiler.version), compiler.path)
    });
    let of_gpus = Some(list(snapshot.gpus.iter().filter_map(|gpu| Some(gpu.sm?.dotted())))).filter(|it| !it.is_empty());
    let mut tools = vec![
        tool(
            t!("compile-toolkit"),
            toolkit.map(|it| format!("{}, {}", number(&it.version), it.path)),
            health(Cause::ToolkitMismatch, None),
        ),
        tool(t!("compile-compiler"), compiler, health(Cause::HostCompiler, None)),
        tool(t!("compile-headers"), has(BuildPart::PythonHeaders), health(Cause::LibraryMissing, Some("python"))),
    ];
    if build.has_torch_builder {
        tools.push(tool(
            t!("compile-targets"),
            build.architectures.clone().or(of_gpus),
            health(Cause::ArchNotBuilt, None),
        ));
        tools.push(tool(t!("compile-ninja"), has(BuildPart::Ninja), health(Cause::LibraryMissing, Some("ninja"))));
    }
    tools
}
