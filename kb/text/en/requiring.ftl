# Fixes that let the installer choose a version, and that make libraries findable.

step-make-findable = Make NVIDIA's libraries findable for { $package }
    .detail = { $package } does not look for them where pip puts them. A small package, cudamedic-preload, loads them when
        { $package } is first imported, in this environment alone and from any launcher.

repair-none-beside = No { $packages } goes with { $framework }, which this fix leaves as it is. { $reason }
repair-nothing-to-get = The installer finds nothing to add for { $packages }: this environment has it already.
