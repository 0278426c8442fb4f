//! A fix's actions as edits of a pixi manifest.

use cudamedic_core::indexes::{IndexId, IndexPart};
use cudamedic_core::names::TORCH_FAMILY;
use cudamedic_core::plan::{Action, CondaOrder, Wanted};
use cudamedic_core::snapshot::Environment;
use toml_edit::{Array, InlineTable, Value};

use super::manifest::{CONDA, Manifest, PYPI, requirement};

/// How far the versions in the manifest bind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Versions {
    /// conda's packages are held at the installed ones.
    Installed,
    Declared,
    /// Those of the packages that the fix names give way.
    Free,
}

pub(super) struct Edits<'a> {
    pub environment: &'a Environment,
    pub actions: &'a [Action],
    /// The address of a maker's index; `None` for one that pixi cannot be told to use for one package.
    pub address: &'a dyn Fn(&IndexPart) -> Option<String>,
}

impl Edits<'_> {
    pub fn order(&self) -> Option<&CondaOrder> {
        self.actions.iter().filter_map(Action::conda_order).find(|order| order.folder.is_none())
    }

    /// `cuda` is the major to declare. `None` when the manifest cannot say it.
    pub fn apply(&self, mut manifest: Manifest, versions: Versions, cuda: Option<u32>) -> Option<Manifest> {
        let removed = Vec::from_iter(self.removed());
        let pypi_home = manifest.home(PYPI, &removed);
        for name in removed {
            match self.environment.package(name).and_then(|package| package.conda.as_ref()) {
                Some(origin) => manifest.remove(CONDA, &origin.name)?,
                // It is taken afresh.
                None if self.wheels().iter().any(|wheel| wheel == name) => {}
                None => manifest.remove(PYPI, name)?,
            }
        }
        if let Some(order) = self.order() {
            order_from_conda(&mut manifest, order, versions, cuda)?;
        }
        for (wanted, index) in self.actions.iter().flat_map(of_pypi) {
            let mut spec = pypi_spec(&mut manifest, &wanted, versions);
            match index {
                Some(file) if file.is_file() => spec = InlineTable::from_iter([("url", (self.address)(&file)?)]),
                Some(index) => _ = spec.insert("index", (self.address)(&index)?.into()),
                // The old index has the build that is being replaced.
                None if TORCH_FAMILY.contains(&wanted.name.as_str()) => _ = spec.remove("index"),
                None => {}
            }
            manifest.set(PYPI, &wanted.name, spec, &pypi_home)?;
        }
        Some(manifest)
    }

    pub fn removed(&self) -> impl Iterator<Item = &str> {
        let names = self.actions.iter().flat_map(|action| match action {
            Action::Remove { packages } => packages.as_slice(),
            _ => &[],
        });
        names.map(String::as_str)
    }

    /// The names of all that it installs from PyPI or a maker's index, also as a fresh copy.
    pub fn wheels(&self) -> Vec<String> {
        let names = |action: &Action| match action {
            Action::Install { packages, .. } => Vec::from_iter(packages.iter().map(|it| it.name.clone())),
            _ => action.required().iter().map(|it| it.name.clone()).collect(),
        };
        self.actions.iter().flat_map(names).collect()
    }
}

/// What an action has the manifest ask of PyPI or of a maker's index. A fresh copy needs no edit.
fn of_pypi(action: &Action) -> Vec<(Wanted, Option<IndexPart>)> {
    match action {
        Action::Require { .. } => action.required_from().map(|(it, index)| (it.clone(), index.cloned())).collect(),
        Action::Install { packages, torch_variant, with_dependencies: true } => {
            let index = torch_variant.clone().map(|part| IndexPart { id: IndexId::Pytorch, part });
            let pinned = packages.iter().map(|package| Wanted {
                name: package.name.clone(),
                versions: package.version.as_ref().map(|version| format!("=={version}")).unwrap_or_default(),
                ..Wanted::default()
            });
            pinned.map(|wanted| (wanted, index.clone())).collect()
        }
        _ => Vec::new(),
    }
}

fn order_from_conda(manifest: &mut Manifest, order: &CondaOrder, versions: Versions, cuda: Option<u32>) -> Option<()> {
    let names = order.specs.iter().map(|spec| &spec.name).chain(&order.dropped);
    let home = manifest.home(CONDA, &Vec::from_iter(names.map(String::as_str)));
    for spec in order.widest() {
        let mut table = manifest.spec(CONDA, &spec.name);
        if table.is_empty() {
            // The version that was asked of `pytorch-cpu` is meant for `pytorch`.
            table = manifest.spec(CONDA, &format!("{}-cpu", spec.name));
        }
        match versions {
            _ if spec.versions.is_empty() && versions != Versions::Free => {}
            _ if spec.versions.is_empty() => _ = table.remove("version"),
            _ if !spec.may_move && (spec.is_range() || spec.versions.ends_with('*')) => {
                table.insert("version", (&spec.versions).into());
            }
            _ if !spec.may_move => _ = table.insert("version", format!("{}.*", spec.versions).into()),
            Versions::Installed => _ = table.insert("version", format!("=={}", spec.versions).into()),
            Versions::Declared => {}
            Versions::Free => _ = table.remove("version"),
        }
        if !spec.build.is_empty() {
            table.get_or_insert("version", "*");
            table.insert("build", (&spec.build).into());
        }
        manifest.set(CONDA, &spec.name, table, &home)?;
    }
    order.dropped.iter().try_for_each(|name| manifest.remove(CONDA, name))?;
    cuda.map_or(Some(()), |major| manifest.declare_cuda(major, &home))
}

/// The user's own wishes stay, but for the extras that choose a CUDA and a version that is the fault.
fn pypi_spec(manifest: &mut Manifest, wanted: &Wanted, versions: Versions) -> InlineTable {
    let stays = |extra: &str| wanted.extras.is_empty() || !(extra.starts_with("cuda") || extra.starts_with("cu1"));
    let gives_way = versions == Versions::Free;
    manifest.change_requirements(&wanted.name, |text| {
        let old = requirement(text)?;
        let mut new = old.clone();
        new.extras.retain(|extra| stays(extra));
        if gives_way {
            new.versions.clear();
        }
        let marker = text.find(';').map_or("", |start| &text[start..]);
        Some(if new == old { text.to_owned() } else { format!("{new}{marker}") })
    });

    let is_exact = wanted.versions.starts_with("==");
    let mut spec = manifest.spec(PYPI, &wanted.name);
    let own = spec.get("version").and_then(Value::as_str).filter(|own| *own != "*" && !gives_way && !is_exact);
    let both = Vec::from_iter(own.into_iter().chain(Some(&*wanted.versions).filter(|new| !new.is_empty())));
    let version = if both.is_empty() { "*".to_owned() } else { both.join(",") };
    // A version cannot be asked of a file or a repository.
    spec.retain(|key, _| matches!(key, "version" | "extras" | "index"));
    spec.insert("version", version.into());
    let old = spec.get("extras").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    let kept = old.filter(|extra| stays(extra) && wanted.extras.iter().all(|new| new != extra));
    let extras = Array::from_iter(kept.chain(wanted.extras.iter().map(String::as_str)));
    if !extras.is_empty() {
        spec.insert("extras", extras.into());
    }
    spec
}
