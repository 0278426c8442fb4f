forced-library = { $name } stops { $package }
    .detail = The variable { $name } has { $package } load another library than the one for your torch, and that one cannot work here.
namesake = This { $package } is another project
    .detail = PyPI has an unrelated package under the name { $package }, and that one is installed. The one for GPUs comes only from its makers.
empty-mslk = xformers has no attention kernels
    .detail = { $build } takes them from mslk, and the mslk from PyPI is empty.
no-python-headers = { $package } cannot compile in this Python
    .detail = { $package } compiles a small program for its kernels, and this embedded Python lacks the folders Include and libs that this takes.

evidence-no-headers = { $path } has no Include\Python.h.
evidence-alternatives = { $package } has libraries for CUDA { $versions }.
evidence-no-alternative = { $package } has libraries for CUDA { $versions }, and loads none of them beside a torch for CUDA { $cuda }.
evidence-forced-no-code = { $file } has no code for the { $gpu }.
evidence-no-gpu-code = { $package } holds no GPU code.

dead-same-index = Installing or upgrading { $package } by its name alone
    .detail = That takes the same package from PyPI again.

fix-match-torch = Install the { $package } that goes with { $torch }
fix-match-all = Install the builds of { $packages } that go with { $torch }
fix-match-by-third-party = Install { $publisher }'s build of { $package } for { $torch }
fix-torch-for-addon = Change to torch { $version }, which { $package } is built for
fix-remove-unsupported = Remove { $package }, which does not support the { $gpu }
fix-add-headers = Add the folders Include and libs of Python { $python }

step-build-tools = Install what its build needs
step-download-python = Download python.org's package of Python { $python }
step-unpack-headers = Unpack its folders include and libs into the embedded Python
step-fetch-headers = Download python.org's package of this Python from NuGet, and take Include and libs out of it

loss-third-party = This build of { $package } comes from { $publisher } on GitHub, not from its makers. It can do all that your programs can, so take it only if you trust that publisher.
loss-old-torch = torch goes back from { $old } to { $new }. Programs that need the newer one will stop working.
caution-addon-left = { $package } is made for another torch, and has no build for this one either.
