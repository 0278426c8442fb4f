# The full reinstall, and going on with it after a restart.

fix-driver-and-toolkit = Reinstall the driver and the CUDA toolkit together

step-check-files = Check every file of { $package }
    .detail = Have cudamedic check the computer where it happened. It compares each file with what was installed, names
        any that is damaged, and changes nothing.
step-empty-caches = Empty the caches of compiled GPU code
    .detail = Close your GPU programs first. The caches are filled again when they are needed.

step-remove-toolkit = Remove CUDA toolkit { $cuda }
    .detail = One from a .run file has “cuda-uninstaller” in its bin folder: run that with sudo. Otherwise remove the package
        cuda-toolkit of that version, which on Arch is called cuda.
step-remove-toolkit-windows = Remove CUDA toolkit { $cuda }
    .detail = Press the Windows key, type “Add or remove programs” and press Enter. In that list, uninstall each entry
        whose name starts with “NVIDIA CUDA” and ends in { $cuda }.
step-remove-toolkit-package = Remove CUDA toolkit { $cuda }
    .detail = The command lists what it would remove, and asks. Type Y and press Enter.
step-remove-toolkit-run-file = Remove CUDA toolkit { $cuda }
    .detail = In the list that appears, mark each entry with the arrow keys and the space bar, and choose “Done”.
why-remove-toolkit = Packages bring their own CUDA libraries, but a damaged copy in the toolkit can be loaded in their
    place. A later step puts the toolkit back.

step-remove-driver-packages = Remove the present driver
    .detail = The command lists what it would remove, and asks. Type Y and press Enter. If it finds nothing, a .run file
        installed the driver, and “sudo nvidia-uninstall” removes that. Do not restart until the new one is installed.

step-put-toolkit-back = Put CUDA toolkit { $cuda } back
    .detail = On NVIDIA's page, choose version { $cuda } and your system, and run the commands that it then shows. Leave
        out any driver that it offers.
step-put-toolkit-back-windows = Put CUDA toolkit { $cuda } back
    .detail = On NVIDIA's page, choose version { $cuda } and Windows, then download the installer and run it. Choose
        “Custom”, and leave only “CUDA” ticked, so that your new driver stays.
step-put-toolkit-back-package = Put CUDA toolkit { $cuda } back
    .detail = The command installs the package that you removed. If it asks, type Y and press Enter.
why-put-toolkit-back = Programs that compile GPU code need it; ready-made packages such as torch do not.

fix-if-not = If that does not help: { $fix }

wizard-last-resort = If that does not help, `cudamedic fix --full-reinstall` leads through a reinstall of everything.
wizard-no-reinstall = A full reinstall cannot help with this.
wizard-going-on = Going on with: { $fix }
wizard-steps-left = What is left of it
wizard-place-kept = You take these steps yourself. Afterwards, also after a restart, `cudamedic fix` goes on from there.
wizard-start-over = `cudamedic fix --start-over` gives this plan up.
wizard-steps-taken = Have you taken these steps?
wizard-step-not-seen = This computer does not show yet that this is done: { $step }
wizard-not-put-back = The plan that you gave up had not come to this step yet: { $step }
wizard-place-not-saved = The plan cannot be kept in { $path }, so write its steps down: { $why }
