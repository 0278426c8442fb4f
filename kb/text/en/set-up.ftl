# `cudamedic setup`, and “Set up” in the window.

not-set-up = { $count ->
        [one] { $packages } is not set up here
       *[other] These are not set up here: { $packages }
    }
    .detail = This environment has no build of { $packages } that runs on your { $gpu }.
fix-set-up = Set up { $packages }
step-make-environment = Make a new environment with Python { $version }
    .detail = It is made from { $python }, which stays as it is.
step-fetch-python = Download Python { $version }, and make a new environment with it
step-no-such-build = No published build of { $packages } runs on your { $gpu } with this driver and Python
    .detail = This one does, and is chosen if you leave out the version: { $build }
step-no-wheel = These are not published together for your { $gpu } with this system, driver and Python: { $packages }
    .detail = The add-on would have to be compiled. A new environment, with another torch or Python, may have a ready-made one.
step-use-in-editor = In an editor, choose this environment's Python
    .detail = In VS Code press Ctrl+Shift+P and run “Python: Select Interpreter”; in PyCharm click the interpreter's name at
        the bottom right. Then enter this path: `{ $python }`
step-use-in-terminal = Or start a program with it
    .detail = Put your program's file in place of program.py. With “-m pip install NAME” in its place, this adds a package.
loss-fetch-python = This computer has no fitting Python, so Python { $version } is downloaded into the new environment's folder:
    a build by Astral, the makers of uv, which fetches it. If uv is missing too, it comes from PyPI and is not kept. The
    packages' size is known only after that, and can be several gigabytes.
caution-new-in-project = The project's { $file } does not get these packages, so its next sync may replace or remove them. To
    avoid that, let the project's own tool make the environment first, and then set up in it.
loss-no-gpu-package = Nothing shows that { $packages } can use a GPU, so check the spelling. It would be installed as the
    package index has it.

setup-into = Setting up in { $path }
setup-any-version = newest that fits
setup-nothing = There is nothing to do: { $packages } is already set up here.
setup-already = Already set up
setup-cannot = This cannot be set up here as things are
setup-afterwards = Once that is done, run `cudamedic setup` again.
setup-hint = To install a torch that runs on this GPU, run `{ $command }`. Put other packages' names after `setup` to get those.
setup-ready = Ready to use
    .detail = The packages are installed, and real calculations ran on your GPU with the right results.
setup-ready-by-files = Ready, as far as the files can show
    .detail = They are whole and suit the GPU and driver that you named. No kernel was launched.
setup-unproven = Installed, but not every check could run
    .detail = No fault was found. Only your own program can show that it uses the GPU.
setup-not-working = Installed, but it does not work yet
setup-usage = How to use it
setup-can-undo = `cudamedic undo` takes it all away again.
setup-kept = { $path } stays, because you have installed these into it since: { $packages }

setup-odd-name = “{ $word }” is not a package's name. Give names such as torch, jax or "tensorflow>=2.20"
setup-odd-python = { $version } is not a release of Python as --python takes it. Give two numbers, such as { $usual }
setup-one-place = setup takes one --env: the environment, or the folder to make one in
setup-no-environment = { $path } is not empty and is no Python environment, so nothing was changed. Name a new folder, such as
    { $inside }
setup-not-empty = { $path } is no longer empty.
setup-has-python = { $path } already has its Python. --python is for a new environment
setup-no-gpu = No NVIDIA GPU is known to choose builds for, so nothing was changed.
setup-no-nvidia-gpu = This computer has no NVIDIA GPU, so nothing was changed. To set up for another computer, name its GPU and
    driver with --gpu and --driver
setup-unknown = No ready-made package called { $package } can be installed here. Check its spelling. { $reason }
setup-venv-failed = { $python } could not make an environment. { $reason }
setup-venv-odd = { $python } makes environments of an unusual kind, for which GPU packages are not published.
setup-python-not-fetched = Python { $version } could not be downloaded. { $reason }
setup-no-curl = This computer has no Python, uv or curl, and one of them is needed to download anything. Install your system's
    package python3 or curl, and try again.
window-set-up-folder = Choose where to set it up
