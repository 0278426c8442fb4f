//! The actions that leave an environment's packages alone. Each kind has a file, and a line in [`of`].

use cudamedic_collect::Host;
use cudamedic_core::plan::Action;
use cudamedic_core::snapshot::{Environment, Os};

use crate::swap::Gathering;
use crate::{Preview, RepairError, caches, variables};

pub(crate) struct Setting<'a> {
    pub host: &'a Host,
    pub os: &'a Os,
    pub environment: Option<&'a Environment>,
    /// All of the fix's, since a chore does all actions of its kind at once.
    pub actions: &'a [Action],
}

/// Both look at things as they stand when they are called, and change nothing.
pub(crate) struct Chore {
    pub describe: fn(&Setting, &mut Preview) -> Result<(), RepairError>,
    /// Names the files and variables to change. The journal and the undo follow from that.
    pub gather: fn(&Setting, &mut Gathering) -> Result<(), RepairError>,
}

/// `None` for what [`Packages`](crate::packages::Packages) does, for a switch of kernel and for a new environment.
pub(crate) fn of(action: &Action) -> Option<&'static Chore> {
    match action {
        Action::ClearCaches => Some(&caches::CHORE),
        Action::Variable { .. } => Some(&variables::CHORE),
        Action::Install { .. }
        | Action::Require { .. }
        | Action::Preload { .. }
        | Action::AddPythonHeaders { .. }
        | Action::BuildWith { .. }
        | Action::CondaInstall { .. }
        | Action::CondaReinstall { .. }
        | Action::Remove { .. }
        | Action::MakeEnvironment { .. }
        | Action::SwitchKernel { .. }
        | Action::MoveAway { .. } => None,
    }
}

impl Setting<'_> {
    /// What the chores would change now.
    pub fn gathered(&self) -> Result<Gathering, RepairError> {
        let mut gathering = Gathering::default();
        self.chores().iter().try_for_each(|chore| (chore.gather)(self, &mut gathering))?;
        Ok(gathering)
    }

    /// Each kind once, in the order of the actions.
    pub fn chores(&self) -> Vec<&'static Chore> {
        let mut chores: Vec<&Chore> = Vec::new();
        for chore in self.actions.iter().filter_map(of) {
            chores.extend((!chores.iter().any(|known| std::ptr::eq(*known, chore))).then_some(chore));
        }
        chores
    }
}
