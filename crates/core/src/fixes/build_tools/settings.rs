//! The variables and links with which a build finds the chosen tools.

use crate::diagnose::Scope;
use crate::finding::{Command, Shell, Step};
use crate::fixes::Line;
use crate::fixes::shell::quote;
use crate::plan::compiling::{NVCC_FLAGS, c_compiler, compiler_in, without_compiler};
use crate::plan::{BuildSettings, OWN_TOOLKIT};
use crate::snapshot::{Package, Toolkit, ToolkitKind, parent};
use crate::text::t;

/// Inside the environment.
const LINKS: &str = "cudamedic-links";
/// The compiler reads these after the toolkit's own headers.
const HEADERS: &str = "CPLUS_INCLUDE_PATH";
const LIBRARIES: &str = "LIBRARY_PATH";
/// NVIDIA's wheels with headers that extensions include, as their folders are named before CUDA 13.
const WHEELS: [&str; 6] = ["cublas", "cusparse", "cusolver", "curand", "cufft", "cuda_nvrtc"];

pub(super) struct Settings<'s, 'a> {
    scope: &'s Scope<'a>,
    chosen: BuildSettings,
}

impl<'s, 'a> Settings<'s, 'a> {
    pub fn new(scope: &'s Scope<'a>) -> Self {
        Self { scope, chosen: BuildSettings::default() }
    }

    pub fn site(&self) -> &'a str {
        let environment = self.scope.environment;
        environment.sites.iter().find(|site| !site.user).map_or(&environment.path, |site| &site.path)
    }

    pub fn processor(&self) -> &'a str {
        self.scope.machine.snapshot.os.processor.as_deref().unwrap_or("x86_64")
    }

    pub fn conda_platform(&self) -> &'static str {
        if self.processor() == "aarch64" { "linux-aarch64" } else { "linux-64" }
    }

    fn inside(&self, folder: &str, name: &str) -> String {
        format!("{folder}{}{name}", if self.scope.environment.windows { '\\' } else { '/' })
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.chosen.set.insert(name.into(), value.into());
    }

    fn add(&mut self, name: &str, folder: String) {
        let folders = self.chosen.first.entry(name.into()).or_default();
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }

    pub fn choose_toolkit(&mut self, toolkit: &Toolkit) {
        let windows = self.scope.environment.windows;
        self.set("CUDA_HOME", &toolkit.path);
        if windows || self.scope.variable("CUDA_PATH").is_some() {
            self.set("CUDA_PATH", &toolkit.path);
        }
        let nvcc = self.inside(&self.inside(&toolkit.path, "bin"), if windows { "nvcc.exe" } else { "nvcc" });
        self.set("CUDACXX", nvcc);
    }

    /// conda's and pip's toolkits are not laid out as builds expect, and leave out what torch's wheels hold.
    pub fn complete_toolkit(&mut self, toolkit: &Toolkit) {
        // Another prefix would put its Python and its compilers in front too.
        let has_nothing_else = match toolkit.kind {
            ToolkitKind::Conda => toolkit.path.ends_with(OWN_TOOLKIT),
            _ => toolkit.path != "/usr",
        };
        if has_nothing_else {
            self.add("PATH", self.inside(&toolkit.path, "bin"));
        }
        let Some(major) = toolkit.version.as_ref().map(|cuda| cuda.major()) else { return };
        if self.scope.environment.windows {
            return;
        }
        if toolkit.kind == ToolkitKind::Conda {
            let processor = if self.processor() == "aarch64" { "sbsa" } else { self.processor() };
            let target = format!("{}/targets/{processor}-linux", toolkit.path);
            self.add(HEADERS, format!("{target}/include"));
            if major >= 13 {
                self.add(HEADERS, format!("{target}/include/cccl"));
            }
            self.add(LIBRARIES, format!("{target}/lib"));
            self.add(LIBRARIES, format!("{target}/lib/stubs"));
        }
        for folder in WHEELS.iter().filter_map(|name| self.wheel_folder(name, major)).collect::<Vec<_>>() {
            self.add(HEADERS, format!("{folder}/include"));
        }
        let runtime = match toolkit.kind {
            ToolkitKind::Pip => Some(toolkit.path.clone()),
            ToolkitKind::Conda if !toolkit.path.ends_with(OWN_TOOLKIT) => self.wheel_folder("cuda_runtime", major),
            _ => None,
        };
        if let Some(folder) = runtime {
            self.link(LIBRARIES, "lib", "libcudart.so", format!("{folder}/lib/libcudart.so.{major}"));
        }
    }

    /// Where one of NVIDIA's wheels for this CUDA is installed. From 13 on they share a folder, and have no ending.
    fn wheel_folder(&self, folder: &str, major: u32) -> Option<String> {
        let name = format!("nvidia-{}", folder.replace('_', "-"));
        let (name, folder) =
            if major < 13 { (format!("{name}-cu{major}"), folder.to_owned()) } else { (name, format!("cu{major}")) };
        Some(format!("{}/nvidia/{folder}", self.scope.environment.package(&name)?.location))
    }

    pub fn has_wheels_headers(&self) -> bool {
        self.scope
            .torch()
            .and_then(Package::cuda)
            .is_some_and(|cuda| self.wheel_folder("cusparse", cuda.major()).is_some())
    }

    fn link(&mut self, list: &str, folder: &str, name: &str, target: String) {
        let folder = format!("{}/{LINKS}/{folder}", self.scope.environment.path);
        self.chosen.links.insert(format!("{folder}/{name}"), target);
        self.add(list, folder);
    }

    /// torch hands `CC` to nvcc, and CMake `CUDAHOSTCXX`.
    pub fn choose_compiler(&mut self, cxx: &str) {
        self.set("CC", c_compiler(cxx));
        ["CXX", "CUDAHOSTCXX", "NVCC_CCBIN"].into_iter().for_each(|name| self.set(name, cxx));
        for name in NVCC_FLAGS {
            if let Some(flags) = self.scope.variable(name).filter(|flags| compiler_in(flags).is_some()) {
                self.set(name, without_compiler(flags));
            }
        }
    }

    /// Debian's Python keeps one of its headers among the system's, which a compiler with its own does not read.
    pub fn lend_python_s_configuration(&mut self, has_own_headers: bool) {
        let (os, environment) = (&self.scope.machine.snapshot.os, self.scope.environment);
        let is_debians =
            os.distribution.iter().any(|id| id == "debian") && environment.base_prefix.as_deref() == Some("/usr");
        if let Some(python) = environment.python_version.as_ref().filter(|_| has_own_headers && is_debians) {
            let name = format!("{}-linux-gnu/python{}/pyconfig.h", self.processor(), python.release());
            self.link(HEADERS, "include", &name, format!("/usr/include/{name}"));
        }
    }

    /// The same as steps by hand, which last for one terminal.
    pub fn finish(mut self) -> (Vec<Step>, BuildSettings) {
        let (os, environment) = (&self.scope.machine.snapshot.os, self.scope.environment);
        // A Python that is started without its activation would not find its own ninja.
        if !environment.path.starts_with("/usr") {
            self.add("PATH", self.inside(&environment.path, if environment.windows { "Scripts" } else { "bin" }));
        }
        let mut steps = Vec::new();
        for (link, target) in &self.chosen.links {
            let lines = [Line::new(["mkdir", "-p", parent(link)]), Line::new(["ln", "-sf", target, link])];
            let texts = lines.iter().map(|line| line.text(Shell::Bash)).collect::<Option<Vec<_>>>();
            let commands = texts.map(|texts| Command { shell: Shell::Bash, text: texts.join(" && ") });
            steps.push(Step { commands: Vec::from_iter(commands), ..Step::new(t!("step-link-for-build", target)) });
        }
        let shell = if os.is_windows() { Shell::Powershell } else { Shell::Bash };
        let commands = Vec::from_iter(self.assignments(shell).map(|text| Command { shell, text }));
        steps.push(Step { commands, ..Step::new(t!("step-build-with")) });
        (steps, self.chosen)
    }

    fn assignments(&self, shell: Shell) -> Option<String> {
        // PowerShell takes a bare word for a command.
        let string = |value: &str| match quote(shell, value)? {
            bare if shell == Shell::Powershell && !bare.starts_with('\'') => Some(format!("'{bare}'")),
            quoted => Some(quoted),
        };
        let mut statements = Vec::new();
        for (name, value) in &self.chosen.set {
            statements.push(match shell {
                Shell::Bash => format!("export {name}={}", string(value)?),
                _ => format!("$env:{name} = {}", string(value)?),
            });
        }
        for (name, folders) in &self.chosen.first {
            statements.push(match shell {
                Shell::Bash => format!(r#"export {name}={}"${{{name}:+:${name}}}""#, string(&folders.join(":"))?),
                _ => format!("$env:{name} = {} + $env:{name}", string(&(folders.join(";") + ";"))?),
            });
        }
        Some(statements.join("; "))
    }
}
