# Downloads: mirrors, and why one failed.

mirror-not-one = Give one address, such as https://mirror.example.org/pytorch/whl.
mirror-not-address = “{ $address }” is not an address. Give one that stands for https://download.pytorch.org/whl.
mirror-other-scheme = pip and uv cannot download from “{ $address }”. The address must begin with https://, http:// or file://.
mirror-is-folder = “{ $address }” is a folder. Write it as an address, such as file:///D:/wheels or file:///srv/wheels.
mirror-has-query = The name of a build is added to the address, so it cannot have a part after ? or #. Leave that out.
mirror-odd-password = The password has a sign that ends the server's name. Write %2F for /, %3F for ?, %23 for # and %5C for a backslash.
mirror-login-left-out = The user name and password of the mirror are left out. pip asks for them, and uv reads them from the file .netrc in your home folder.

download-stalled = Next to nothing has arrived for a while. Check your connection. You can wait, or stop with Ctrl-C and try a mirror.
download-some-server = the download server
download-unreachable = There is no connection to { $server }, so nothing was changed. Check that you are online, and that no firewall or proxy blocks it. If it is blocked where you are, set a mirror.
download-silence = There was no answer from { $server } for too long, so nothing was changed. Try again, or set a mirror.
download-cut = The connection broke off during the download, so nothing was changed. Try again. If it keeps happening, set a mirror.
download-corrupt = A file arrived incomplete or damaged, so nothing was changed. Try again. If it keeps happening, a proxy, a virus scanner or the mirror is altering it.
download-certificate = The certificate of { $server } was not accepted, so nothing was changed. Check this computer's date. On a company's network, ask its helpdesk how to give { $program } the company's certificate.
download-login = A user name and password are needed for { $server }, or those given were refused. Nothing was changed. They go in the address: https://NAME:PASSWORD@SERVER.
download-forbidden = One of your settings for { $program } forbids this download, and cudamedic does not override it. Nothing was changed. { $program } said: { $reason }
download-not-on-mirror = The mirror has no { $packages } for this Python at { $address }, so nothing was changed. It may be incomplete, or its address wrong. Try another mirror, or none.
download-not-published = There is no { $packages } for this Python at { $address }, so nothing was changed.
download-conda-terms = conda downloads nothing until you have accepted the terms of service of { $channels }, so nothing was changed. Only you can decide that. In conda's terminal, `conda tos view` shows them and `conda tos accept` accepts them.

download-step-builds = Download the makers' own builds to the same folder
download-step-caches = Mend the cache too, if it has the same damage
    .detail = uv and conda share files between their cache and your environments, so a new one would be damaged too. An undo leaves the cache mended.
download-loss-personal = This environment is read-only, so the packages go to your personal package folder, { $path }. Your other conda environments with this version of Python then import them from there too.
download-as-owner = Run cudamedic as the user who owns it.
download-as-administrator = Right-click the Start button, choose the Terminal or PowerShell that is marked “Admin”, and run `{ $command }` there.

step-clean-conda-cache = Take the damaged copy out of conda's cache
    .detail = conda shares files between its cache and your environments, so a new one would be damaged too.
step-clean-uv-cache = Take the damaged copy out of uv's cache
    .detail = uv shares files between its cache and your environments, so a new one would be damaged too.

settings-damaged-at = The damage is at line { $line }.
