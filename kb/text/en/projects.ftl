# Changes that are made in the user's own project or program.

step-pixi-declare-cuda = Declare CUDA in pixi.toml
    .detail = Until then pixi takes the CPU build. In the list “platforms”, write this in place of { $platform }:
        “{ $entry }”. If your pixi refuses that, put “{ $cuda }” under [system-requirements] instead.
step-pixi-gpu-build = Ask pixi for the GPU build
step-pixi-wheels = Name the new build in pixi.toml
    .detail = Move every package that depends on torch from [dependencies] to [pypi-dependencies]. Take torch and its
        companions out of both, put each of these on a line of its own under [pypi-dependencies], and run
        “pixi install”: { $lines }
