"""What pip and uv do not tell without building a package. Archives are only read, and nothing in them is run."""

from __future__ import annotations

import base64
import io
import json
import os
import re
import sys
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from email.parser import HeaderParser
from html.parser import HTMLParser
from http.client import HTTPException
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import Request, urlopen

TIMEOUT_SECONDS = 15
MAX_BYTES = 64 << 20
MAX_TEXT_BYTES = 1 << 20
METADATA = re.compile(r"[^/]+/(PKG-INFO|(src/)?[^/]+\.egg-info/requires\.txt)")


def get(url: str) -> bytes:
    """Empty when it cannot be had. A login in the address goes only to that server."""
    try:
        parts = urlsplit(url)
        address = parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="").geturl()
        request = Request(address, headers={"User-Agent": "cudamedic", "Accept": "text/html, */*;q=0.1"})
        if parts.username:
            login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
            request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(login.encode()).decode()}")
        with urlopen(request, timeout=TIMEOUT_SECONDS) as answer:
            return bytes(answer.read(MAX_BYTES))
    except (OSError, ValueError, HTTPException):
        return b""


class Links(HTMLParser):
    def __init__(self, page: str) -> None:
        super().__init__()
        self.page = page
        self.files: list[dict[str, str]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag == "a" and "data-yanked" not in given:
            url = urljoin(self.page, given.get("href") or "")
            name = unquote(urlsplit(url).path.rpartition("/")[2])
            self.files.append({"name": name, "url": url, "python": given.get("data-requires-python") or ""})


def files_on(page: str) -> list[dict[str, str]]:
    links = Links(page)
    links.feed(get(page).decode(errors="replace"))
    return links.files


def requires_of_wheel(url: str) -> list[str]:
    metadata = get(url.partition("#")[0] + ".metadata").decode(errors="replace")
    return HeaderParser().parsestr(metadata).get_all("Requires-Dist") or []


def metadata_files(archive: bytes) -> dict[str, str]:
    """By their last names."""
    found = {}
    if zipfile.is_zipfile(io.BytesIO(archive)):
        with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
            for name in filter(METADATA.fullmatch, zipped.namelist()):
                found[name] = zipped.open(name).read(MAX_TEXT_BYTES)
    else:
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            for member in tar:
                file = tar.extractfile(member) if member.isfile() and METADATA.fullmatch(member.name) else None
                if file:
                    found[member.name] = file.read(MAX_TEXT_BYTES)
    return {name.rpartition("/")[2]: text.decode(errors="replace") for name, text in found.items()}


def requires_of_egg(text: str) -> list[str]:
    """Its sections are `[extra]`, `[:marker]` or `[extra:marker]`."""
    requires, condition = [], ""
    for line in filter(None, map(str.strip, text.splitlines())):
        if line.startswith("["):
            extra, _, marker = line.strip("[]").partition(":")
            condition = " and ".join(filter(None, [marker and f"({marker})", extra and f'extra == "{extra}"']))
        else:
            requires.append(f"{line}; {condition}" if condition else line)
    return requires


def requires_of_source(url: str) -> list[str]:
    try:
        files = metadata_files(get(url))
    except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile):
        return []
    stated = HeaderParser().parsestr(files.get("PKG-INFO", "")).get_all("Requires-Dist")
    return stated or requires_of_egg(files.get("requires.txt", ""))


def write_stand_in(folder: str, name: str, version: str, url: str) -> None:
    """A wheel with no code, which requires what the source package says that it does."""
    # One that is named by its address would be built.
    requires = [" ".join(line.split()) for line in requires_of_source(url) if "@" not in line and "://" not in line]
    extras = sorted({extra for line in requires for extra in re.findall(r"""extra\s*==\s*["']([\w.-]+)""", line)})
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    metadata += [f"Provides-Extra: {extra}" for extra in extras] + [f"Requires-Dist: {line}" for line in requires]
    stem = f"{name.replace('-', '_')}-{version}"
    with zipfile.ZipFile(os.path.join(folder, f"{stem}-py3-none-any.whl"), "w") as wheel:
        wheel.writestr(f"{stem}.dist-info/METADATA", "\n".join(metadata) + "\n")
        wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{stem}.dist-info/RECORD", "")


if __name__ == "__main__":
    items = json.loads(sys.stdin.buffer.read())
    with ThreadPoolExecutor(8) as pool:
        if sys.argv[1] == "files":
            print(json.dumps(list(pool.map(files_on, items))))
        elif sys.argv[1] == "requires":
            print(json.dumps(list(pool.map(requires_of_wheel, items))))
        else:
            print(json.dumps(list(pool.map(lambda item: write_stand_in(*item), items))))
