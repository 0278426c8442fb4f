# What the probes record in a snapshot. A snapshot is English in any language, since rules read it and reports travel.
# So each message here is the probe's wording, letter for letter: it is recognised, and shown in translation.

probe-elementwise = elementwise
probe-matmul = matmul
probe-convolution = convolution
probe-kernel = kernel
probe-conversion = conversion

probe-context = made a context
probe-copied = copied { $mib } MiB to the GPU and back
probe-checked = checked { $number } numbers from { $origin }
probe-compiled = compiled PTX { $isa }
probe-wrong-numbers = { $wrong } of { $total } numbers are wrong, such as { $given } for { $right }
probe-wrong-count = { $given } numbers came back for { $right }
probe-gpus-listed = GPUs listed: { $number }
probe-no-large-params = GPUs before sm_70 take at most 4 KB of parameters
probe-needs-ptx = the test kernel needs PTX { $isa } or later
probe-no-cubin = cudamedic has no machine code for { $sm }
probe-gpu-unlisted = CUDA does not list this GPU
probe-cuda-lists-none = CUDA lists no GPU
probe-driver-lists-none = the driver lists no GPU
probe-earlier-test = an earlier test did not pass
probe-not-started = the test could not be started: { $why }
probe-no-answer = no answer after { $seconds } s
probe-no-function = the library has no function { $name }
probe-the-driver = the driver
probe-nvml-cannot-open = NVML cannot open it: { $why }
probe-mig = it is split by MIG: CUDA sees it only if it has an instance, and only one instance is tested
probe-exited = the process exited with status { $rest }
probe-signal = the process was ended by signal { $rest }
probe-exception = the process was ended by exception { $rest }
probe-timed-out = the process did not answer in time

probe-torch-broken = torch itself does not work
probe-no-python = the environment has no Python
probe-other-system = its Python is for another operating system
probe-driver-silent = the driver does not answer
probe-no-driver = there is no NVIDIA driver
probe-no-temporary = no temporary folder could be made: { $why }
probe-still-compiling = the driver was still compiling its PTX for this GPU, which can take many minutes
probe-unsuited = the test does not suit this version: { $words }
probe-imports-only = it imports, but there is no usable GPU
probe-finds-no-gpu = { $package } finds no GPU
probe-ran-on-cpu = it ran on the CPU instead of the GPU
probe-no-cuda = this build has no CUDA
probe-simulator = NUMBA_ENABLE_CUDASIM makes Numba use the CPU

probe-by-version = its version
probe-by-name = its name
probe-by-folder = its folder
probe-by-libraries = its name and its libraries
probe-by-need = its need of { $name }
probe-by-conda-dependency = its conda dependency { $name }
probe-by-conda-build = its conda build { $name }
probe-by-package = the installed { $name }
probe-by-no-plugin = the absence of a CUDA plug-in
probe-by-code = the GPU code in { $file }

probe-python-gone = the Python that this environment was made from is gone
probe-python-changed = it is now Python { $now }, which does not import the packages installed for Python { $then }
probe-no-name = it has no Name field
probe-no-files = it lists no files
probe-bad-lines = { $bad } of its { $total } lines are not a path, a hash and a size
probe-paths-outside = { $number } of its paths lead out of the environment, and were not followed
probe-too-many = it lists more than { $number } files
probe-silent = the file system does not answer there
probe-unread = its packages were not read, since { $folder } does not answer
probe-unhashed = its files were not hashed, since { $folder } does not answer
probe-too-large = larger than { $bytes } bytes
probe-irregular = not a regular file

probe-unreadable = it cannot be read: { $why }
probe-library-irregular = it is not a regular file
probe-empty = it is empty
probe-file-empty = the file is empty
probe-not-linux = it is not a Linux library
probe-not-windows = it is not a Windows library
probe-foreign = it is not a library, a program or a .fatbin file
probe-cut-short = it is cut short
probe-headers = its headers are damaged
probe-processor = it is built for { $built_for }, not for { $wanted }
probe-elf-header = its ELF header is invalid
probe-section-table = its section table is invalid
probe-bad-cubin = the machine code at byte { $offset } is not a valid cubin
probe-bad-packing = the code at byte { $offset } does not unpack to the size that it claims
probe-zeros = its GPU code is overwritten with zeros from byte { $offset }
probe-no-container = no container of GPU code starts at byte { $offset }, where one should
probe-entry-sizes = the sizes of the entry at byte { $offset } do not fit its container
probe-truncated = the file is truncated: it ends at byte { $offset }, before the end of { $part }
probe-truncated-container = the file is truncated: the container at byte { $offset } runs past its end

probe-newer-format = it has format { $newer }, and this version reads format { $known }
probe-bad-pattern = the pattern of `{ $id }` is not valid: { $why }
probe-matches-all = `{ $id }` would match any text: give it a phrase or a pattern
probe-too-many-folders = it has too many folders to search, and may hold more environments
