//! Two packages own the same files, and the one that was installed later has overwritten the other.

use crate::diagnose::{Scope, role};
use crate::finding::{Cause, Finding, Fix, Severity};
use crate::fixes::packages::remove_twin;
use crate::fixes::{cuda_major, libraries, recipes};
use crate::kb::{self, Role};
use crate::snapshot::{Accelerator, Package, is_library};
use crate::text::t;

pub(super) fn check(scope: &Scope) -> Vec<Finding> {
    scope.environment.gpu_packages().filter_map(|loser| overwritten(scope, loser)).collect()
}

fn overwritten<'a>(scope: &Scope<'a>, loser: &'a Package) -> Option<Finding> {
    let problem =
        loser.file_problems().iter().find(|problem| problem.other_owner.is_some() && is_library(&problem.path))?;
    let winner = scope.environment.package(problem.other_owner.as_ref()?)?;
    let user_of = |package: &Package| {
        scope.all_packages().find(|user| role(user) != Role::Nvidia && user.requirement(&package.name).is_some())
    };
    let user = user_of(loser);
    let wrong_one_won = match role(loser) {
        Role::Nvidia => user.is_some() && user_of(winner).is_none(),
        _ => loser.accelerator() == Accelerator::Cuda && winner.accelerator() != Accelerator::Cuda,
    };
    let finding = if wrong_one_won {
        let sufferer = user.filter(|_| role(loser) == Role::Nvidia).unwrap_or(winner);
        Finding::new(Cause::PackageMismatch, t!("twin-wrong", winner = winner.name, loser = loser.name))
            .severity(scope.error_unless_it_works(sufferer))
            .culprit(winner)
            .affects([loser, sufferer])
            .evidence(scope.test_evidence(sufferer))
            .dead_ends([t!("dead-uninstall-twin", twin = winner.name, package = loser.name)])
            .evidence(kb::recipe(&winner.name).and_then(|recipe| recipes::return_of(recipe, winner)))
            .fixes([restoring(scope, winner, loser)])
    } else if role(loser) == Role::Nvidia {
        // The right one won, or each is needed by someone: nothing that the user could do would be better.
        return None;
    } else {
        Finding::new(Cause::PackageMismatch, t!("twin-harmless", winner = winner.name, loser = loser.name))
            .severity(Severity::Warning)
            .culprit(loser)
            .fixes([remove_twin(scope, loser, winner)])
    };
    Some(finding.evidence([t!("evidence-twin", path = problem.path, winner = winner.label(), loser = loser.label())]))
}

/// The overwritten build may itself be one that cannot run here, or lack its libraries.
fn restoring<'a>(scope: &Scope<'a>, twin: &Package, loser: &'a Package) -> Fix {
    let Some(recipe) = kb::recipe(&loser.name) else { return remove_twin(scope, twin, loser) };
    let runs = cuda_major::of(loser).is_none_or(|major| cuda_major::runs(scope.machine, major));
    let is_sound = runs && libraries::lacking(scope, loser).is_empty();
    match recipes::builds(scope, recipe) {
        Ok(builds) if !is_sound || loser.is_from_source() => builds[0].fix(scope),
        _ => remove_twin(scope, twin, loser).cautions(recipes::return_of(recipe, twin)),
    }
}
