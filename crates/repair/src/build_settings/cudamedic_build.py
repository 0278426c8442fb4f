"""Gives this environment's builds their CUDA toolkit and compiler, when a build tool is first imported.

A cudamedic repair put this here. cudamedic_build.json has the variables; `pip uninstall cudamedic-build` ends it.
"""

from __future__ import annotations

import os
import sys

# pip hands its variables on to the builds that it isolates.
BUILD_TOOLS = {"pip._internal", "setuptools", "scikit_build_core", "mesonpy", "torch.utils.cpp_extension"}


def set_variables() -> None:
    import json

    with open(os.path.splitext(__file__)[0] + ".json", encoding="utf-8") as file:
        settings = json.load(file)
    for name, value in settings["set"].items():
        is_gone = os.path.isabs(value) and not os.path.exists(value)
        # Any other value than the one that was wrong has been set on purpose.
        if not is_gone and os.environ.get(name, "") in ("", settings["replaces"].get(name)):
            os.environ[name] = value
    for name, folders in settings["first"].items():
        others = [folder for folder in os.environ.get(name, "").split(os.pathsep) if folder and folder not in folders]
        if name == "PATH" and name not in os.environ:
            others = os.defpath.split(os.pathsep)
        os.environ[name] = os.pathsep.join(folders + others)


class BuildWatcher:
    """An import hook that finds no module itself."""

    is_done = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in BUILD_TOOLS and not self.is_done:
            self.is_done = True
            try:
                set_variables()
            except (OSError, ValueError, KeyError) as error:
                print(f"cudamedic-build cannot read its settings: {error}", file=sys.stderr)


sys.meta_path.insert(0, BuildWatcher())
