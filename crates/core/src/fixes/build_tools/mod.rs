//! Gives one environment's builds a toolkit and a compiler that fit: those on the disk, else ones that need no
//! administrator.

mod settings;

use super::installer::Installer;
use super::ownership::may_change;
use super::require::Cure;
use super::work::Work;
use super::{conda, toolkit};
use crate::Version;
use crate::diagnose::Scope;
use crate::finding::{Cause, Fix, Step};
use crate::kb;
use crate::plan::compiling::{self, ARCHITECTURES};
use crate::plan::{Action, CondaOrder, CondaSpec, OWN_COMPILER, OWN_TOOLKIT, Wanted};
use crate::snapshot::{BuildPart, BuildTools, EnvironmentKind, HostCompiler, Message, Package, Toolkit, ToolkitKind};
use crate::text::{Text, list, t};
use settings::Settings;

const MINIFORGE: &str = "https://conda-forge.org/download/";
/// conda-forge has no nvcc before this CUDA, and PyPI none before the next.
const FIRST_ON_CONDA: u32 = 12;
const FIRST_ON_PYPI: u32 = 13;
/// What this gcc builds loads with the C++ library of any system that torch runs on today.
const CONDA_GCC: u32 = 11;

/// A cure as it is put together.
struct SetUp<'s, 'a> {
    scope: &'s Scope<'a>,
    build: &'s BuildTools,
    /// What only an administrator can do, and so comes first.
    guided: Vec<Step>,
    wheels: Vec<Wanted>,
    orders: Vec<CondaOrder>,
    settings: Settings<'s, 'a>,
    /// The tools that change, for the summary.
    tools: Vec<Text>,
}

/// One fix for all that a build lacks but Python's headers and Microsoft's compiler. Where it downloads a toolkit, the
/// installation for the whole machine follows as a second.
pub(crate) fn cure(scope: &Scope, build: &BuildTools) -> Vec<Fix> {
    let (guided, wheels, orders, tools) = Default::default();
    let mut set_up = SetUp { scope, build, guided, wheels, orders, settings: Settings::new(scope), tools };
    let Some(toolkit) = set_up.choose_toolkit() else { return Vec::new() };
    let Some(cuda) = toolkit.version.clone() else { return Vec::new() };
    let is_private = toolkit.nvcc.is_none() && set_up.guided.is_empty();
    set_up.choose_compiler(&toolkit, &cuda);
    set_up.choose_architectures(&cuda);
    set_up.add_packages();
    let for_all = is_private.then(|| Fix::single(toolkit::install(scope.machine, &cuda)));
    [set_up.fix()].into_iter().chain(for_all).collect()
}

/// Debian's and Ubuntu's own nvcc, in /usr/bin, is a script that picks a compiler which it accepts.
pub(crate) fn picks_its_compiler(toolkit: &Toolkit, build: &BuildTools) -> bool {
    toolkit.path == "/usr" && build.named_compiler.is_none()
}

impl SetUp<'_, '_> {
    fn can_change(&self) -> bool {
        let environment = self.scope.environment;
        may_change(self.scope) && !environment.tools.externally_managed && environment.kind != EnvironmentKind::Pixi
    }

    /// One that is yet to be installed has no `nvcc`.
    fn choose_toolkit(&mut self) -> Option<Toolkit> {
        let scope = self.scope;
        let in_use = self.build.toolkit.as_ref().filter(|toolkit| compiling::suits(scope, toolkit));
        let of_torch = scope.torch().and_then(Package::cuda).map(Version::release);
        let on_disk = scope.machine.snapshot.toolkits.iter().filter(|toolkit| compiling::suits(scope, toolkit));
        let on_disk = on_disk.max_by_key(|it| (it.version == of_torch, it.kind == ToolkitKind::System, &it.version));
        let toolkit = match in_use.or(on_disk) {
            Some(toolkit) => toolkit.clone(),
            None => self.install_toolkit(compiling::wanted_toolkit(scope)?),
        };
        if in_use.is_none() {
            let (version, path) = (toolkit.version.as_ref()?, &toolkit.path);
            self.tools.push(if on_disk.is_some() {
                t!("tool-toolkit-in", version, path)
            } else {
                t!("tool-toolkit", version)
            });
            self.settings.choose_toolkit(&toolkit);
        } else if self.build.lacks(BuildPart::CudaHeaders) || self.build.lacks(BuildPart::RuntimeLink) {
            self.tools.push(t!("tool-headers"));
        }
        self.settings.complete_toolkit(&toolkit);
        if toolkit.kind == ToolkitKind::Conda && toolkit.nvcc.is_some() && self.build.lacks(BuildPart::CudaHeaders) {
            self.add_headers_to(&toolkit);
        }
        Some(toolkit)
    }

    fn install_toolkit(&mut self, cuda: Version) -> Toolkit {
        let (environment, os) = (self.scope.environment, &self.scope.machine.snapshot.os);
        let is_own = |toolkit: &&Toolkit| {
            let is_the_environment = toolkit.kind == ToolkitKind::Conda && !toolkit.path.ends_with(OWN_TOOLKIT);
            is_the_environment && toolkit.nvcc.is_some() && toolkit.environment.as_ref() == Some(&environment.path)
        };
        let of_conda_environment = self.scope.machine.snapshot.toolkits.iter().find(is_own);
        let is_private = self.can_change() && !environment.windows;
        let has_condas_torch = self.scope.torch().is_some_and(|torch| torch.conda.is_some());
        let version = CondaSpec::new("cuda-version", cuda.as_str());
        let (kind, path) = if let Some(own) = of_conda_environment.filter(|_| cuda.major() >= FIRST_ON_CONDA) {
            // Its activation hands the old headers to every compiler, so it cannot just be passed over.
            self.orders
                .push(CondaOrder { specs: vec![CondaSpec::new("cuda-nvcc", ""), version], ..CondaOrder::default() });
            (ToolkitKind::Conda, own.path.clone())
        } else if is_private && cuda.major() >= FIRST_ON_PYPI && !has_condas_torch {
            self.wheels.extend(compiler_wheels(self.scope, &cuda));
            (ToolkitKind::Pip, format!("{}/nvidia/cu{}", self.settings.site(), cuda.major()))
        } else if is_private && cuda.major() >= FIRST_ON_CONDA {
            let mut specs = vec![CondaSpec::new("cuda-nvcc-impl", ""), CondaSpec::new("cuda-driver-dev", ""), version];
            specs.extend(self.header_specs());
            self.orders.push(CondaOrder { specs, folder: Some(OWN_TOOLKIT.into()), ..CondaOrder::default() });
            (ToolkitKind::Conda, format!("{}/{OWN_TOOLKIT}", environment.path))
        } else {
            self.guided.push(toolkit::install(self.scope.machine, &cuda));
            (ToolkitKind::System, toolkit::usual_folder(os, &cuda))
        };
        Toolkit { max_glibc: toolkit::max_glibc(&cuda), version: Some(cuda), path, kind, ..Toolkit::default() }
    }

    /// The packages with the headers that torch's own include, unless its wheels have brought them.
    fn header_specs(&self) -> Vec<CondaSpec> {
        let needs_them = self.scope.torch().is_some() && !self.settings.has_wheels_headers();
        let names = ["libcublas-dev", "libcusparse-dev", "libcusolver-dev"].into_iter().filter(|_| needs_them);
        names.map(|name| CondaSpec::new(name, "")).collect()
    }

    fn add_headers_to(&mut self, toolkit: &Toolkit) {
        let specs = self.header_specs();
        if !specs.is_empty()
            && toolkit.path.starts_with(&self.scope.environment.path)
            && !toolkit.path.ends_with(OWN_TOOLKIT)
        {
            self.orders.push(CondaOrder { specs, ..CondaOrder::default() });
        }
    }

    fn choose_compiler(&mut self, toolkit: &Toolkit, cuda: &Version) {
        let (scope, build) = (self.scope, self.build);
        let is_accepted = |compiler: &&HostCompiler| {
            compiling::objection(scope, compiler, cuda, toolkit.max_glibc.as_ref()).is_none()
        };
        let present = build.compiler.as_ref().filter(|_| !build.lacks(BuildPart::Cxx));
        let stays = present.is_some_and(|compiler| is_accepted(&compiler) || picks_its_compiler(toolkit, build));
        if stays || scope.environment.windows {
            return;
        }
        let known =
            build.own_compilers.iter().chain(&scope.machine.snapshot.compilers).filter(|it| it.version.is_some());
        let (path, gcc) = match known.filter(is_accepted).max_by_key(|compiler| &compiler.version) {
            Some(compiler) => {
                self.settings.lend_python_s_configuration(compiler.has_own_headers);
                (compiler.path.clone(), compiler.version.as_ref().map_or(0, Version::major))
            }
            None => self.install_compiler(toolkit, cuda),
        };
        self.tools.push(t!("tool-gcc", gcc));
        self.settings.choose_compiler(&path);
    }

    /// Its path and its version.
    fn install_compiler(&mut self, toolkit: &Toolkit, cuda: &Version) -> (String, u32) {
        let (machine, environment) = (self.scope.machine, self.scope.environment);
        let has_conda = self.can_change() && environment.tools.conda.is_some();
        let system_will_do = !compiling::clashes_with_glibc(machine, toolkit.max_glibc.as_ref());
        if let Some((step, gcc)) = toolkit::install_gcc(machine, cuda).filter(|_| system_will_do && !has_conda) {
            self.guided.push(step);
            return (format!("/usr/bin/g++-{gcc}"), gcc);
        }
        let gcc =
            kb::cuda_release(cuda).and_then(|release| release.max_gcc).map_or(CONDA_GCC, |most| most.min(CONDA_GCC));
        let (platform, processor) = (self.settings.conda_platform(), self.settings.processor());
        let specs = vec![
            CondaSpec::new(&format!("gxx_impl_{platform}"), &format!("{gcc}.*")),
            CondaSpec::new(&format!("sysroot_{platform}"), "<=2.28"),
        ];
        self.orders.push(CondaOrder { specs, folder: Some(OWN_COMPILER.into()), ..CondaOrder::default() });
        self.settings.lend_python_s_configuration(true);
        (format!("{}/{OWN_COMPILER}/bin/{processor}-conda-linux-gnu-g++", environment.path), gcc)
    }

    /// torch's own choice, every GPU that it sees, stays wherever it works.
    fn choose_architectures(&mut self, cuda: &Version) {
        let machine = self.scope.machine;
        let mut known =
            Vec::from_iter(machine.cards.iter().rev().map(|card| card.sm()).filter(|sm| compiling::knows(cuda, *sm)));
        let is_wrong = match &self.build.architectures {
            Some(list) => {
                compiling::listed(list).is_some_and(|all| all.iter().any(|sm| !compiling::knows(cuda, *sm)))
                    || known.last().is_some_and(|strongest| !compiling::serves(list, *strongest))
            }
            None => known.len() < machine.cards.len(),
        };
        // The GPU that the user names is not the one that torch would see.
        let is_elsewhere = machine.is_what_if() && self.build.architectures.is_none();
        known.dedup();
        if (is_wrong || is_elsewhere) && !known.is_empty() && self.scope.torch().is_some() {
            let architectures = Vec::from_iter(known.iter().map(|sm| sm.dotted())).join(";");
            self.tools.extend(is_wrong.then(|| t!("tool-architectures", architectures)));
            self.settings.set(ARCHITECTURES, architectures);
        }
    }

    fn add_packages(&mut self) {
        for (part, name) in [(BuildPart::Setuptools, "setuptools"), (BuildPart::Ninja, "ninja")] {
            if self.build.lacks(part) {
                self.wheels.extend(Wanted::parse(name));
                self.tools.push(Text { value: name.into(), ..Text::default() });
            }
        }
    }

    fn fix(self) -> Fix {
        let (scope, can_change) = (self.scope, self.can_change());
        let mut guided = self.guided;
        if !self.orders.is_empty() && scope.environment.tools.conda.is_none() {
            guided.push(Step::new(t!("step-install-miniforge")).link(MINIFORGE));
        }
        let mut work = Cure { wanted: self.wheels, ..Cure::default() }.work(scope);
        for order in self.orders {
            work = work.and(conda::work(scope, order));
        }
        let (steps, settings) = self.settings.finish();
        let work = work.and(Work::new(steps, Some(Action::BuildWith { settings })));
        let summary = t!("fix-build-with", tools = list(self.tools), environment = scope.environment.name);
        let fix = if can_change { Installer::new(scope).fix(summary, work) } else { Fix::new(summary, work.steps) };
        fix.after(guided)
    }
}

/// nvcc and its parts, in one release. CCCL's wheels count otherwise from the third number on.
fn compiler_wheels(scope: &Scope, cuda: &Version) -> Vec<Wanted> {
    let (major, minor) = (cuda.major(), cuda.minor());
    let runtime = Some("nvidia-cuda-runtime").filter(|name| scope.environment.package(name).is_none());
    let parts = ["nvidia-cuda-nvcc", "nvidia-nvvm", "nvidia-cuda-crt"].into_iter().chain(runtime);
    let lines = parts.map(|name| format!("{name}=={major}.{minor}.*"));
    lines
        .chain([format!("nvidia-cuda-cccl>={major},<{major}.{}", minor + 1)])
        .filter_map(|it| Wanted::parse(&it))
        .collect()
}

/// The way that needs no administrator, for a build's error of which only the text is known.
pub(crate) fn for_paste(scope: &Scope, message: &Message, cause: Cause) -> Option<Fix> {
    let machine = Some(scope.machine).filter(|machine| machine.is_paste() && !machine.snapshot.os.is_windows())?;
    let of_torch = scope.torch().and_then(Package::cuda).filter(|cuda| cuda.precision() > 1).map(Version::release);
    let of_toolkit = machine.snapshot.toolkits.iter().find_map(|toolkit| toolkit.version.as_ref());
    match (message.id.as_str(), cause) {
        ("nvcc-unsupported-gcc", Cause::HostCompiler) => toolkit::gcc_by_conda(machine, of_toolkit?),
        (
            "torch-no-cuda-home" | "torch-toolkit-mismatch" | "nvcc-missing",
            Cause::ToolkitMismatch | Cause::LibraryMissing,
        ) => toolkit::toolkit_by_conda(machine, &of_torch?),
        _ => None,
    }
}
