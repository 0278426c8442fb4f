# Fixes that let the installer choose a version, and that make libraries findable.

step-make-findable = Make NVIDIA's libraries findable for { $package }
    .detail = { $package } does not look for them where pip puts them. A small package, cudamedic-preload, loads them when
        { $package } is first imported, in this environment alone and from any launcher.

repair-none-beside = No { $packages } goes with { $framework }, which this fix leaves as it is. { $reason }
repair-nothing-to-get = The installer finds nothing to add for { $packages }: this environment has it already.
caution-other-releases = Only its files show whether this release of { $package } runs here. If it does not, up to
    { $count } releases near the installed one are downloaded and tried in its place.
repair-other-releases-too = These releases were ruled out too: { $versions }.
