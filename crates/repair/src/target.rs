//! The environment that is repaired: where its packages go, and which files are whose.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use cudamedic_collect::path_text;
use cudamedic_collect::python::{Listing, install_root};
use cudamedic_core::snapshot::{Environment, Package, Site};
use cudamedic_core::text::t;
use cudamedic_system::{access, files};

use crate::RepairError;
use crate::swap::Gathering;

pub(crate) struct Target {
    pub environment: Environment,
    /// The site folder that new packages go into. A conda environment without Python has none.
    pub site: Option<PathBuf>,
    /// The folder above it, for scripts and for the workshop.
    pub root: PathBuf,
    /// In the order of Python's path, and then conda's.
    pub listings: Vec<Listing>,
}

impl Target {
    /// Packages stay in the user's personal site folder when all of the `named` ones are there.
    pub fn new(environment: Environment, named: &[&str]) -> Self {
        let places: Vec<&str> = named.iter().filter_map(|name| Some(&*environment.package(name)?.location)).collect();
        let has_all = |site: &&Site| site.user && !places.is_empty() && places.iter().all(|place| *place == site.path);
        let site = environment.sites.iter().find(has_all).or_else(|| own_site(&environment));
        let site = site.map(|site| PathBuf::from(&site.path));
        let root = site.as_deref().map_or(Path::new(&environment.path), install_root).to_owned();
        Self { listings: listings(&environment), environment, site, root }
    }

    /// A conda prefix with nothing in it yet, in this folder of the environment.
    pub fn empty_prefix(&self, folder: &str) -> Self {
        let Environment { path, windows, tools, .. } = &self.environment;
        let root = Path::new(path).join(folder);
        let environment =
            Environment { path: path_text(&root), windows: *windows, tools: tools.clone(), ..Environment::default() };
        Self { environment, site: None, root, listings: Vec::new() }
    }

    /// Whether its own site folder is read-only, as the Store's Python's is. A venv's packages belong nowhere else.
    pub fn needs_personal_site(&self) -> bool {
        let is_venv = Path::new(&self.environment.path).join("pyvenv.cfg").exists();
        !is_venv && self.environment.python.is_some() && !self.site.as_deref().is_some_and(access::can_write)
    }

    /// Has the packages go to the user's personal site folder, as pip would. Python reads it before its own.
    pub fn use_personal_site(&mut self, site: PathBuf) {
        if !self.is_personal(&site) {
            let own = self.environment.sites.iter().position(|it| Some(Path::new(&it.path)) == self.site.as_deref());
            self.environment.sites.insert(own.unwrap_or(0), Site { path: path_text(&site), user: true });
        }
        self.root = install_root(&site).to_owned();
        self.site = Some(site);
    }

    pub fn site(&self) -> Result<&Path, RepairError> {
        self.site.as_deref().ok_or_else(|| RepairError::by_hand(t!("repair-no-python")))
    }

    /// Whether a package has been added, removed or exchanged since it was read.
    pub fn is_stale(&self) -> bool {
        !listings(&self.environment).iter().map(|now| &now.record).eq(self.listings.iter().map(|then| &then.record))
    }

    /// The site folders that belong to this environment or its user, and not to the Python beneath it.
    fn changeable_sites(&self) -> impl Iterator<Item = &Path> {
        let personal = self.environment.sites.iter().filter(|site| site.user);
        own_site(&self.environment).into_iter().chain(personal).map(|site| Path::new(&site.path))
    }

    /// Whether a path is in the user's personal site folder, which other Pythons import from too.
    pub fn is_personal(&self, path: &Path) -> bool {
        self.environment.sites.iter().any(|site| site.user && path.starts_with(&site.path))
    }

    /// The folders within which a repair may act.
    pub fn bounds(&self) -> impl Iterator<Item = &Path> {
        self.changeable_sites().flat_map(|site| [site, install_root(site)]).chain([self.root.as_path()])
    }

    /// The records of the copy of a package that Python imports. Empty when it is not installed.
    pub fn removable(&self, name: &str) -> Result<Vec<&Listing>, RepairError> {
        let Some(package) = self.environment.package(name) else { return Ok(Vec::new()) };
        let place = Path::new(&package.location);
        if package.location != self.environment.path && self.changeable_sites().all(|site| site != place) {
            return Err(RepairError::by_hand(t!("repair-elsewhere", package = name, path = package.location)));
        }
        Ok(self.in_site(name, place).chain(self.by_conda(package)).collect())
    }

    /// The records of the copies that a new one replaces: any in its folder, and one that would hide it.
    pub fn replaced_by(&self, name: &str) -> Result<Vec<&Listing>, RepairError> {
        let site = self.site()?;
        let order = |path: &Path| self.environment.sites.iter().position(|site| Path::new(&site.path) == path);
        let comes_later = |package: &Package| order(package.location.as_ref()) > order(site);
        let visible = self.environment.package(name).filter(|package| !comes_later(package));
        let mut listings = visible.map_or(Ok(Vec::new()), |package| self.removable(&package.name))?;
        if visible.is_some_and(|package| Path::new(&package.location) != site) {
            listings.extend(self.in_site(name, site));
        }
        Ok(listings)
    }

    fn in_site(&self, name: &str, site: &Path) -> impl Iterator<Item = &Listing> {
        self.listings.iter().filter(move |it| !it.is_conda && it.name == name && it.record.parent() == Some(site))
    }

    /// conda-forge keeps torch's libraries in `libtorch`.
    pub fn by_conda(&self, package: &Package) -> impl Iterator<Item = &Listing> {
        let part = (package.name == "torch").then_some("libtorch");
        let is_its = move |name: &str| package.conda.as_ref().is_some_and(|own| own.name == name || part == Some(name));
        self.listings.iter().filter(move |listing| conda_name(listing).is_some_and(is_its))
    }
}

/// conda's own name for a package: `pytorch`.
pub(crate) fn conda_name(listing: &Listing) -> Option<&str> {
    listing.record.file_stem()?.to_str()?.rsplitn(3, '-').nth(2).filter(|_| listing.is_conda)
}

fn own_site(environment: &Environment) -> Option<&Site> {
    let prefix = files::canonical(environment.path.as_ref()).ok()?;
    let is_own = |path: &Path| {
        install_root(path) != path && [&prefix, &prefix.join("local")].iter().any(|it| install_root(path) == *it)
    };
    environment.sites.iter().find(|site| !site.user && is_own(site.path.as_ref()))
}

fn listings(environment: &Environment) -> Vec<Listing> {
    let of_sites = environment.sites.iter().flat_map(|site| Listing::of_site(site.path.as_ref()));
    of_sites.chain(Listing::of_conda(environment.path.as_ref())).collect()
}

/// The files that other packages list. conda's stale record of a package that pip has replaced does not count.
pub(crate) fn others_files<'a>(going: &[&Listing], all: &'a [Listing]) -> HashSet<&'a Path> {
    let staying = all.iter().filter(|listing| going.iter().all(|gone| gone.name != listing.name));
    staying.flat_map(|listing| &listing.files).map(|file| file.path.as_path()).collect()
}

/// Takes packages away, but not the files that they share with others.
pub(crate) fn take_packages(gathering: &mut Gathering, going: &[&Listing], all: &[Listing]) {
    let shared = others_files(going, all);
    for listing in going {
        listing.files.iter().filter(|file| !shared.contains(&*file.path)).for_each(|file| gathering.take(&file.path));
        gathering.take_tree(&listing.record, false);
    }
}
