//! Edits a project's manifests to say what a fix comes to, and has its tool lock them.

use cudamedic_core::snapshot::ProjectTool;
use cudamedic_core::text::{list, t};

use super::aim::{Aim, Need};
use super::line::Line;
use super::locker::{Locked, Locker};
use super::manifest::{self, List, Manifest, Part};
use super::revision::{Reach, Revision};
use super::{Project, Shelf, poetry, shelf, uv};
use crate::child::Runner;
use crate::failure::{Failure, Trouble};
use crate::target::Target;
use crate::wheels::follows_torch;
use crate::{RepairError, preload};

/// A project that has been edited and locked, in its copy.
pub(super) struct Relocked {
    pub manifests: Vec<Manifest>,
    pub lock_text: String,
    pub shelf: Shelf,
    pub before: Locked,
    pub after: Locked,
    pub cautions: Vec<String>,
}

struct Editor<'a> {
    project: &'a Project,
    aim: &'a Aim,
    /// What each try starts from.
    manifests: Vec<Manifest>,
    /// The extras and groups that the environment was synced with.
    selected: Vec<Part>,
    /// The unwanted packages that another one requires.
    left_out: Vec<String>,
}

pub(super) fn relock(
    project: &Project,
    target: &Target,
    aim: &mut Aim,
    mirror: Option<&str>,
    runner: Runner,
) -> Result<Relocked, RepairError> {
    let explain = |failure: Failure| explain(project, failure);
    let mut locker = Locker::new(project, &target.environment, runner)?;
    let mut selected = selection(project, aim, &locker);
    let before = match locker.locked(&selected, &aim.here) {
        // The manifest has been edited since it was locked.
        Err(failure) if failure.allows_another_try() => {
            locker.lock().and_then(|()| locker.locked(&selected, &aim.here))
        }
        answer => answer,
    };
    let before = before.map_err(explain)?;
    aim.add_strays(&before, mirror, runner.variables)?;
    let is_settled = |need: &Need| {
        let says_no_more = need.extras.is_empty() && need.bounds.is_none();
        says_no_more && need.is_locked_in(&before) && (need.index.is_none() || need.version.is_local())
    };
    aim.needs.iter_mut().for_each(|need| need.is_settled = is_settled(need));

    let (mut manifests, mut cautions) = (project.manifests.clone(), Vec::new());
    if project.tool == ProjectTool::Uv
        && let Some((old, new)) = uv::switch_extra(&mut manifests, aim, &mut selected)?
    {
        cautions.push(t!("project-other-extra", old, new).value);
    }
    let mut editor = Editor { project, aim, manifests, selected, left_out: Vec::new() };

    let mut first_failure = None;
    for reach in Reach::ALL {
        match editor.lock(reach, &mut locker) {
            Ok((manifests, after)) => {
                cautions.extend(editor.log_in(&manifests, &mut locker));
                let lock_text = locker.lock_text()?;
                return Ok(Relocked { manifests, lock_text, shelf: editor.shelf(), before, after, cautions });
            }
            Err(failure) if is_unsolvable(&failure) => _ = first_failure.get_or_insert(failure),
            Err(failure) => return Err(explain(failure)),
        }
    }
    Err(first_failure.map_or(RepairError::Cancelled, explain))
}

fn is_unsolvable(failure: &Failure) -> bool {
    failure.allows_another_try() && matches!(failure.trouble, Trouble::Conflict | Trouble::NotOnIndex | Trouble::Other)
}

fn explain(project: &Project, failure: Failure) -> RepairError {
    if !is_unsolvable(&failure) {
        return failure.into();
    }
    RepairError::failed(t!("project-not-locked", path = project.root.display(), reason = failure.error))
}

/// The extras and groups whose packages are all installed. Of those that exclude each other, the one whose versions are.
fn selection(project: &Project, aim: &Aim, locker: &Locker) -> Vec<Part> {
    let python = &aim.here.python_full_version().version;
    let is_installed = |name: &String| aim.installed.contains_key(name);
    let mut selected = Vec::new();
    for manifest in &project.manifests {
        let names =
            |list: &List| manifest.lines(list, python).into_iter().filter(|it| it.applies(&aim.here)).map(|it| it.name);
        let lists = manifest.lists(project.tool);
        let mut parts: Vec<(Part, Vec<String>)> =
            lists.iter().map(|it| (it.part.clone(), names(it).collect())).collect();
        if project.tool == ProjectTool::Poetry {
            parts.extend(poetry::extras(manifest));
        }
        for (part, names) in parts {
            let is_whole = names.iter().all(|name| is_installed(name) || aim.need_of(name).is_some());
            if part != Part::Main && is_whole && names.iter().any(is_installed) && !selected.contains(&part) {
                selected.push(part);
            }
        }
    }
    let agreement = |part: &&Part| {
        let locked = locker.locked(std::slice::from_ref(part), &aim.here).unwrap_or_default();
        let (same, other): (Vec<_>, Vec<_>) =
            locked.iter().partition(|(name, it)| aim.installed.get(*name) == it.as_ref());
        (!locked.is_empty(), std::cmp::Reverse(other.len()), same.len())
    };
    for rivals in project.manifests.iter().flat_map(uv::rivals) {
        let best = rivals.iter().filter(|part| selected.contains(part)).max_by_key(agreement);
        selected.retain(|part| !rivals.contains(part) || Some(part) == best);
    }
    selected
}

impl Editor<'_> {
    /// First with the exact versions, which the lock then keeps when the manifest gets the user's own ranges back.
    fn lock(&mut self, reach: Reach, locker: &mut Locker) -> Result<(Vec<Manifest>, Locked), Failure> {
        locker.restore_lock()?;
        let shelf = self.shelf();
        for wheel in &shelf.wheels {
            locker.copy.write(&shelf.path_of(wheel), wheel.wheel()?)?;
        }
        let (pinned, manifests) = (self.edited(reach, true)?, self.edited(reach, false)?);
        self.log_in(&manifests, locker);
        let texts = |all: &[Manifest]| Vec::from_iter(all.iter().map(|it| it.document.to_string()));
        let mut rounds = vec![texts(&pinned), texts(&manifests)];
        rounds.dedup();
        for round in rounds {
            manifests.iter().zip(round).try_for_each(|(manifest, text)| locker.copy.write(&manifest.path, text))?;
            locker.lock()?;
        }

        let after = locker.locked(&self.selected, &self.aim.here)?;
        // A library of NVIDIA's that some package still requires does no harm.
        let is_still_locked =
            |name: &&String| after.contains_key(*name) && !self.left_out.contains(name) && !follows_torch(name);
        let still_locked: Vec<String> = self.aim.unwanted.iter().filter(is_still_locked).cloned().collect();
        if !still_locked.is_empty() {
            self.left_out.extend(still_locked);
            return self.lock(reach, locker);
        }
        let missed = self.aim.needs.iter().filter(|need| !need.is_locked_in(&after));
        let missed: Vec<String> = missed.map(|need| format!("{} {}", need.name, need.version)).collect();
        if !missed.is_empty() {
            return Err(RepairError::failed(t!(
                "project-other-versions",
                tool = self.project.tool,
                packages = list(missed)
            ))
            .into());
        }
        Ok((manifests, after))
    }

    /// The answer tells the user how to do the same.
    fn log_in(&self, manifests: &[Manifest], locker: &mut Locker) -> Vec<String> {
        let indexes = manifests[0].indexes(match self.project.tool {
            ProjectTool::Uv => &uv::INDEXES,
            ProjectTool::Poetry => &poetry::SOURCES,
        });
        let mut advice = Vec::new();
        for (_, source) in self.aim.needs.iter().filter_map(Need::routed_to) {
            let index = indexes.iter().find(|it| manifest::text(it, "url").is_some_and(|url| source.is_at(url)));
            if let Some((name, login)) = index.and_then(|it| manifest::text(it, "name")).zip(source.login.as_ref()) {
                let [user, password] = locker.log_in(name, login);
                advice.push(t!("project-login-left-out", tool = self.project.tool, user, password).value);
            }
        }
        advice.dedup();
        advice
    }

    fn shelf(&self) -> Shelf {
        let mut wheels = Vec::new();
        if !self.aim.preloaded.is_empty() {
            // The libraries' names differ between systems, so each has a wheel of its own.
            wheels.push(preload::draft(self.aim.here.sys_platform()));
        }
        if self.project.tool == ProjectTool::Poetry {
            let installed = self.left_out.iter().filter_map(|name| self.aim.installed.get_key_value(name));
            wheels.extend(installed.map(|(name, version)| shelf::placeholder(name, version)));
        }
        Shelf::new(&self.project.root, self.project.tool, wheels)
    }

    fn edited(&self, reach: Reach, pins: bool) -> Result<Vec<Manifest>, RepairError> {
        let (aim, tool, mut manifests) = (self.aim, self.project.tool, self.manifests.clone());
        let lists = self.lists();
        let is_on = |list: &List| list.part == Part::Main || self.selected.contains(&list.part);
        let in_effect = lists.iter().filter(|(_, list)| is_on(list));
        let declared = in_effect.clone().flat_map(|(number, list)| self.lines(*number, list)).collect();
        let revision = Revision { aim, reach, pins, declared };
        for (number, list) in &lists {
            manifests[*number].revise(list, &revision)?;
        }

        let is_concerned = |line: &Line| aim.need_of(&line.name).is_some() || aim.preloaded.contains(&line.name);
        let beside_kin = in_effect.clone().find(|(number, list)| self.lines(*number, list).iter().any(is_concerned));
        let (home, list) = beside_kin.or(in_effect.clone().next()).cloned().unwrap_or_else(|| (0, self.new_list()));
        revision.additions().iter().try_for_each(|line| manifests[home].add(&list, line))?;

        let moving = aim.needs.iter().filter(|need| !need.is_settled);
        let system = Reach::ThisSystem.marker(&aim.here);
        match tool {
            ProjectTool::Uv => {
                for need in moving {
                    uv::route(&mut manifests, need, &revision, &self.selected)?;
                }
                self.left_out.iter().try_for_each(|name| uv::leave_out(&mut manifests[0], name, &system))?;
                for wheel in &self.shelf().wheels {
                    [0, home].iter().try_for_each(|number| uv::require_own(&mut manifests[*number], wheel, &system))?;
                    let settings = self.project.root.join("uv.toml");
                    if settings.is_file() {
                        let mut settings = Manifest::at(&settings)?;
                        uv::name_shelf(&mut settings)?;
                        manifests.push(settings);
                    } else {
                        uv::name_shelf(&mut manifests[0])?;
                    }
                }
            }
            ProjectTool::Poetry => {
                let (manifest, lock) = (&mut manifests[0], manifest::parse(&self.project.lock)?);
                for need in moving {
                    for list in manifest.lists(tool).iter().filter(|list| is_on(list)) {
                        poetry::route(manifest, list, need, &revision, &lock)?;
                    }
                }
                for wheel in &self.shelf().wheels {
                    poetry::require_own(manifest, wheel, &system, self.left_out.contains(&wheel.name))?;
                }
            }
        }
        Ok(manifests)
    }

    /// With the number of its manifest, each list that is locked together with what is installed.
    fn lists(&self) -> Vec<(usize, List)> {
        let mut lists = Vec::new();
        for (number, manifest) in self.manifests.iter().enumerate() {
            let rivals = uv::rivals(manifest).concat();
            let counts = |list: &List| !rivals.contains(&list.part) || self.selected.contains(&list.part);
            lists.extend(manifest.lists(self.project.tool).into_iter().filter(counts).map(|list| (number, list)));
        }
        lists
    }

    fn lines(&self, number: usize, list: &List) -> Vec<Line> {
        let mut lines = self.manifests[number].lines(list, &self.aim.here.python_full_version().version);
        lines.retain(|line| line.applies(&self.aim.here));
        lines
    }

    /// For a project that has no requirement yet. A workspace's root may be no package.
    fn new_list(&self) -> List {
        match self.project.tool {
            _ if self.manifests[0].get(&["project"]).is_some() => List::new(Part::Main, &["project", "dependencies"]),
            ProjectTool::Poetry => poetry::table_of(&Part::Main),
            ProjectTool::Uv => List::new(Part::Group("dev".into()), &["dependency-groups", "dev"]),
        }
    }
}
