"""What a repair asks of the environment's Python. Its own client knows the user's proxies."""

from __future__ import annotations

import base64
import glob
import hashlib
import html
import io
import os
import re
import runpy
import site
import sys
import sysconfig
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import Request, urlopen

TIMEOUT_SECONDS = 15


def request_for(url: str, mirror: str, method: str) -> Request:
    """The mirror's login goes only to its own server."""
    parts, known = urlsplit(url), urlsplit(mirror)
    server = parts.netloc.rpartition("@")[2]
    request = Request(parts._replace(netloc=server).geturl(), method=method, headers={"User-Agent": "cudamedic"})
    if known.username and (parts.scheme, server) == (known.scheme, known.netloc.rpartition("@")[2]):
        login = f"{unquote(known.username)}:{unquote(known.password or '')}"
        request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(login.encode()).decode()}")
    return request


def size(url: str, mirror: str) -> str:
    try:
        with urlopen(request_for(url, mirror, "HEAD"), timeout=TIMEOUT_SECONDS) as head:
            return str(head.headers["Content-Length"])
    except (OSError, ValueError, HTTPException):
        return "unknown"


def unpack_headers(url: str, prefix: str) -> None:
    """Takes `Include` and `libs` out of python.org's package for NuGet."""
    with urlopen(request_for(url, url, "GET"), timeout=TIMEOUT_SECONDS) as answer:
        archive = zipfile.ZipFile(io.BytesIO(answer.read()))
    if "tools/include/Python.h" not in archive.namelist():
        sys.exit("the archive holds no Python.h")
    for member in archive.infolist():
        for packed, folder in [("tools/include/", "Include/"), ("tools/libs/", "libs/")]:
            if member.filename.startswith(packed):
                member.filename = folder + member.filename[len(packed) :]
                archive.extract(member, prefix)


def bundled_pip() -> str | None:
    """The wheel that `ensurepip` would install. Debian keeps it elsewhere."""
    folders = [
        os.path.join(sysconfig.get_path("stdlib"), "ensurepip", "_bundled"),
        sysconfig.get_config_var("WHEEL_PKG_DIR"),
    ]
    wheels = [
        path for folder in folders if folder for path in glob.glob(os.path.join(glob.escape(folder), "pip-*.whl"))
    ]
    return max(wheels, default=None)


def download_pip() -> str:
    """The newest wheel of pip that this Python can run, into the working folder."""
    page = os.environ.get("PIP_INDEX_URL", "https://pypi.org/simple").rstrip("/") + "/pip/"
    with urlopen(page, timeout=TIMEOUT_SECONDS) as answer:
        links = re.findall(r"<a [^>]*>", answer.read().decode())
    choices = []
    for link in map(html.unescape, links):
        found = re.search(r'href="([^"#]*pip-([\d.]+)-py3-none-any\.whl)#sha256=(\w+)"', link)
        least = re.search(r'requires-python=">=3\.(\d+)', link)
        if found and "data-yanked" not in link and (not least or int(least[1]) <= sys.version_info.minor):
            choices.append(([int(number) for number in found[2].split(".")], found[2], found[1], found[3]))
    _, version, address, sha256 = max(choices)
    with urlopen(urljoin(page, address), timeout=TIMEOUT_SECONDS) as answer:
        wheel = answer.read()
    if hashlib.sha256(wheel).hexdigest() != sha256:
        sys.exit("the download of pip is damaged")
    path = os.path.abspath(f"pip-{version}-py3-none-any.whl")
    with open(path, "wb") as file:
        file.write(wheel)
    return path


def is_python(command: object) -> bool:
    """On Windows a command is one string."""
    start = command[0] if isinstance(command, (list, tuple)) else command
    return str(start).lstrip('"').startswith(sys.executable)


def refuse_builds(event: str, arguments: tuple[object, ...]) -> None:
    """In spite of --only-binary, pip builds what a wheel requires by its address. Every build starts another Python."""
    if event == "subprocess.Popen" and is_python(arguments[1]):
        sys.exit("ERROR: a package requires another by its address, and that one would have to be built")


def resolve(place: str, arguments: list[str]) -> None:
    """Runs the pip of that folder or wheel, or else the environment's."""
    sys.path[0:0] = [place] if place else []
    sys.argv[1:] = arguments
    if hasattr(sys, "addaudithook"):  # From Python 3.8.
        sys.addaudithook(refuse_builds)
    runpy.run_module("pip", run_name="__main__")


if __name__ == "__main__":
    if sys.argv[1] == "sizes":
        torch_index = sys.stdin.readline().strip()
        with ThreadPoolExecutor(8) as pool:
            print("\n".join(pool.map(lambda url: size(url, torch_index), sys.stdin.read().split())))
    elif sys.argv[1] == "headers":
        unpack_headers(sys.stdin.read().strip(), sys.argv[2])
    elif sys.argv[1] == "resolve":
        resolve(sys.argv[2], sys.argv[3:])
    elif sys.argv[1] == "personal":
        print(os.path.realpath(site.getusersitepackages()) if site.ENABLE_USER_SITE else "")
    else:
        print(bundled_pip() or download_pip())
