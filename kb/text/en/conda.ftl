# conda's own builds, and pixi projects.

fix-conda-build = Install conda's own CUDA build of { $packages }
fix-conda-libraries = Add conda's { $packages } for { $package }
step-conda-solve = Have conda install { $packages }
step-conda-solve-or-move = Have conda install the CUDA build of { $packages }
    .detail = This can download a few gigabytes. If the channel has no such build of your version, leave the version out.

conda-step-download = Download conda's packages to a folder of their own
    .detail = The environment is not touched yet, and no script of a package is run.
conda-loss-pin = Your pin “{ $pin }” in conda-meta/pinned rules this build out, and is turned into a comment.
conda-loss-removed = { $package } does not go with this build, and is removed.
conda-no-build = Nothing in { $channels } meets { $specs } beside this environment's other packages.
conda-unread = { $program } gave an answer that could not be read, so nothing was changed.
conda-next-plan = So the next plan is taken.

step-pixi-wheels = Name the new build in pixi.toml
    .detail = Move every package that depends on torch from [dependencies] to [pypi-dependencies]. Take torch and its
        companions out of both, put each of these on a line of its own under [pypi-dependencies], and run
        “pixi install”: { $lines }
step-pixi-declare-cuda = Declare CUDA in the project's manifest
    .detail = Until then pixi takes the CPU build. Write “{ $line }” under [system-requirements], which in pyproject.toml
        is [tool.pixi.system-requirements].
step-pixi-add = Have pixi add { $packages }
pixi-step-install = Have pixi install a copy of the project
    .detail = The project and its environment are not touched yet.
pixi-by-hand = This change cannot be written into the project's manifest automatically.
pixi-unparsed = { $path } cannot be read, so nothing was changed. { $error }
pixi-no-build = pixi finds no { $specs } that goes with the rest of the project. { $reason }
pixi-still-required = Another package of the project requires { $package }, so pixi would bring it back.
