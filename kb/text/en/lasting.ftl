# What makes a repair last: a project's manifest and lock file, requirements files, launchers.

step-edit-uv-index = Name the index in the project
    .detail = Otherwise the next “uv sync” or “uv run” brings the old build back. At the end of pyproject.toml,
        add the line “[[tool.uv.index]]” and below it the lines { $keys }. Then put { $sources } below the line
        “[tool.uv.sources]”, which you add if it is not there.
step-edit-uv-override = Keep { $package } out of the project
    .detail = Another package requires it, so uv would install it again. Add this line to pyproject.toml
        under [tool.uv]: { $line }
step-project-index = Name the index in the project
step-project-remove = Take { $packages } out of the project
step-project-add = Have the project ask for { $packages }
step-project-sync = Install what the project now asks for
step-edit-pin = Change the pin in { $file }
    .detail = Installing from { $path } would bring the fault back. Write “{ $new }” there in place of “{ $old }”.
step-edit-drop-pin = Take the line out of { $file }
    .detail = Installing from { $path } would bring the fault back. Delete “{ $old }” there.
step-edit-launcher = Keep { $app } on this build
    .detail = { $app } installs its own choice of torch whenever it sets its environment up again. Add this line near the
        top of { $file }, in place of any that sets TORCH_COMMAND: { $line }
pin-brings-it-back = { $path } asks for { $requirements }, and cudamedic leaves that file as it is. Whenever its packages
    are installed again, as by an update, the fault comes back. This fix then cures it again.

project-not-found = Poetry made this environment, and its project was not found, so the next “poetry install” would undo
    this fix. Choose the project's folder in place of the environment, and the project is changed too.
project-no-tool = This environment belongs to the { $tool } project in { $path }, whose next sync would undo a repair
    that its lock file lacks. { $tool } is needed to write that file, and was not found. Install it or put it on PATH,
    and try again. Nothing was changed.
project-no-manifest = The project has a lock file, but { $path } is missing. Put it back or delete the lock file, and try
    again. Nothing was changed.
project-not-toml = Line { $line } of { $path } is not valid TOML: { $reason }. Correct it, and try again. Nothing was changed.
project-odd-key = In { $path }, { $key } is not the kind of value that it must be. Correct it, and try again. Nothing was changed.
project-not-locked = The project in { $path } cannot be locked with the new packages. { $reason }
project-other-versions = Its other settings keep { $tool } from choosing { $packages }, so nothing was changed.
project-absolute-path = The project names a package by its full path on this computer, so cudamedic cannot write { $file }
    for it. Take the steps yourself.
project-other-extra = This project has an extra for each build. From now on, sync it with “--extra { $new }” in place of
    “--extra { $old }”.
project-login-left-out = The mirror's login is not written into the project. { $tool } takes it from the variables
    { $user } and { $password }.
project-differs = The installed { $packages } already differed from { $file }. This repair leaves that, and the project's
    next sync changes it.
project-shelf = The project now needs the small folder { $folder }. Keep it, and commit it with the lock file.

relapse = cudamedic repaired this on { $date }, and it has come back.
relapse-by-installer = cudamedic repaired this on { $date }. It came back when { $installer } installed { $package } again.
relapse-removed = { $package }, which the repair installed, has been removed since.
relapse-installed = { $installer } installed { $package } { $version } at { $time }, after the repair.
relapse-required = { $package } is required by { $users }.
relapse-pinned = { $path } asks for { $requirement }.
relapse-synced = Each sync of the project installs what { $file } names.
repairs-reverted = no longer in effect: the old packages are back
repairs-outdated = its packages have changed since
repairs-changed-since = Changed since: { $packages }
report-repair-superseded = It was made, and its packages have changed since
