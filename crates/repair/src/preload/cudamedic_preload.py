"""Loads NVIDIA's libraries for the packages that would not find them, when such a package is first imported.

A cudamedic repair put this here. cudamedic_preload.txt lists the libraries; `pip uninstall cudamedic-preload` ends it.
"""

from __future__ import annotations

import os
import sys

SITE = os.path.dirname(os.path.abspath(__file__))


def read_map() -> dict[str, list[str]]:
    libraries: dict[str, list[str]] = {}
    with open(os.path.join(SITE, "cudamedic_preload.txt"), encoding="utf-8") as lines:
        for line in lines:
            module, _, path = line.rstrip("\n").partition("\t")
            libraries.setdefault(module, []).append(os.path.normpath(os.path.join(SITE, path)))
    return libraries


def is_loaded(path: str) -> bool:
    import ctypes

    try:
        ctypes.CDLL(path)
    except OSError:
        return False
    return True


def load(paths: list[str]) -> None:
    """The system's loader reuses a library that is loaded when another asks for its name."""
    waiting = [path for path in paths if os.path.exists(path)]
    if sys.platform == "win32":
        # cuDNN and NVRTC open their own parts by name, and only PATH is searched for those.
        for folder in dict.fromkeys(map(os.path.dirname, waiting)):
            os.environ["PATH"] = folder + os.pathsep + os.environ.get("PATH", "")
    # One that needs another loads once that one has. The package itself reports any that never does.
    for _ in paths:
        waiting = [path for path in waiting if not is_loaded(path)]


class Preloader:
    """An import hook that finds no module itself."""

    def __init__(self, libraries: dict[str, list[str]]) -> None:
        self.libraries = libraries

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in self.libraries:
            load(self.libraries.pop(name))


sys.meta_path.insert(0, Preloader(read_map()))
