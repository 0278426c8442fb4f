# Whether a CUDA extension would build, and the tools for it.

## The verdict

compile-can = CUDA extensions can be compiled here
    .detail = The toolkit, the compiler and the headers of “{ $name }” go together. They were read, and nothing was compiled.
compile-mostly = Some CUDA extensions would not compile, or not run
    .detail = The main tools of “{ $name }” are there. Nothing was compiled or changed.
compile-cannot = A CUDA extension would not compile here
    .detail = This is what would stop a build in “{ $name }”. Nothing was compiled or changed.
compile-not-here = This environment's build tools cannot be read
    .detail = The Python of “{ $name }” does not run on this computer, or its files cannot be read.
compile-see-fix = To have cudamedic do this for good, run the same command with “fix” in place of “check”.
compile-toolkit = CUDA toolkit
compile-compiler = C++ compiler
compile-headers = Python's headers
compile-targets = GPU architectures
compile-ninja = ninja
compile-present = found
compile-none = not found

## Findings

compile-cpu-torch = This torch cannot build CUDA extensions
    .detail = { $torch } is a build without CUDA, so it ignores any toolkit.
compile-no-toolkit = Builds find no CUDA compiler
    .detail = An extension is compiled with nvcc, which is part of the CUDA toolkit. It comes neither with the driver nor with
        torch.
compile-other-major = Builds take CUDA toolkit { $version }, and torch needs { $cuda }
    .detail = An extension must be compiled with the same major CUDA version as { $torch }.
compile-unknown-gpu = CUDA toolkit { $version } can't compile for your { $gpu }
    .detail = Builds take this toolkit, which does not know that GPU's architecture.
compile-beyond-driver = CUDA toolkit { $version } is too new for your driver
    .detail = An extension would compile, and then not run on { $driver }.
compile-no-runtime = The linker would not find the CUDA runtime
    .detail = This copy of toolkit { $version } has no libcudart.so where a build looks for it.
compile-unknown-target = CUDA toolkit { $version } can't compile for { $sm }
    .detail = torch would ask it to, and nvcc would stop.
compile-other-targets = Extensions would be compiled for other GPUs
    .detail = TORCH_CUDA_ARCH_LIST has nothing that runs on your { $gpu }.
compile-no-gpu = torch has no GPU to compile for
    .detail = It compiles for the GPUs that it sees, and fails when there is none and no list of architectures either.
compile-unknown-version = The toolkit's version cannot be told
    .detail = Its folder has nvcc, but none of the files that state a version. It may lack its headers too.
compile-absent-compiler = The compiler that builds are told to use is not there
    .detail = A variable names { $name }, and there is no such program.
compile-no-compiler = There is no C++ compiler
    .detail = nvcc hands part of its work to one.
compile-compiler-too-new = nvcc rejects your C++ compiler
    .detail = Version { $version } is newer than CUDA toolkit { $cuda } accepts.
compile-compiler-too-old = torch rejects your C++ compiler
    .detail = Version { $version } is older than torch's headers accept.
compile-system-headers = This system is too new for CUDA toolkit { $cuda }
    .detail = The headers of glibc { $glibc } clash with the toolkit's, whichever of the system's compilers is used.
compile-no-setuptools = setuptools is missing
    .detail = torch builds every extension with it.
compile-no-ninja = ninja is missing
    .detail = Extensions that are compiled as a program runs need it. Others build without it, more slowly.
compile-no-cuda-headers = The headers of NVIDIA's libraries are out of reach
    .detail = Most extensions of torch include those of cuBLAS, cuSPARSE and cuSOLVER, and this toolkit lacks some.
compile-no-python-headers = Python's headers are missing
    .detail = Every extension includes Python.h, and this Python was installed without it.
compile-evidence-toolkit = A build takes toolkit { $version }, in { $path }.
compile-evidence-empty-home = CUDA_HOME or CUDA_PATH names { $path }, which holds no nvcc.
compile-evidence-no-nvcc = CUDA_HOME is not set, and there is no nvcc on PATH or in the default folder.
compile-evidence-named = CC, NVCC_CCBIN, CUDAHOSTCXX or nvcc's -ccbin names { $name }.
compile-evidence-no-gcc = PATH lacks gcc or g++, or CXX names a program that is not there.
compile-evidence-no-msvc = No Visual Studio here has the C++ build tools.
compile-evidence-absent = “{ $environment }” has no { $package }.
compile-evidence-no-header = { $path } has no Python.h, or on Windows no libs folder.
compile-evidence-no-list = No NVIDIA GPU was found, and TORCH_CUDA_ARCH_LIST is not set.

## Fixes

fix-build-with = Give the builds of “{ $environment }” { $tools }
tool-toolkit = CUDA toolkit { $version }
tool-toolkit-in = CUDA toolkit { $version } ({ $path })
tool-gcc = gcc { $gcc }
tool-headers = NVIDIA's headers and runtime
tool-architectures = the architectures { $architectures }
step-build-with = Name the tools for the build
    .detail = By hand, run this in the terminal in which you build, and delete the old build folder. A repair makes it last,
        for this environment alone.
step-link-for-build = Let the build find { $target }
repair-step-build-with = Choose the tools for this environment's builds
    .detail = A small package, cudamedic-build, sets these when a build starts here: { $variables }. Other environments
        and programs are not affected.
step-install-miniforge = Install Miniforge
    .detail = It needs no administrator. Its conda fetches the tools, and cudamedic can do the rest once it is there.
step-name-architectures = Set TORCH_CUDA_ARCH_LIST to the GPUs that will run the extension
    .detail = It is 7.5 for a T4 or RTX 20, 8.0 for an A100, 8.6 for an RTX 30, 8.9 for an RTX 40 or L40, 9.0 for an H100,
        10.0 for a B200 and 12.0 for an RTX 50. Join several with semicolons.
fix-python-headers = Install Python's headers
step-python-anew = Make the environment anew from a complete Python
    .detail = Those of python.org, uv, conda and pyenv all have their headers.
fix-conda-gcc = Compile with conda's gcc { $gcc }
step-conda-gcc = Install gcc { $gcc } with conda or mamba
    .detail = This needs no administrator.
fix-conda-nvcc = Compile with conda's CUDA toolkit { $cuda }
step-conda-nvcc = Install CUDA toolkit { $cuda } with conda or mamba
    .detail = This needs no administrator, and brings a C++ compiler that fits.
step-conda-stack = Add it to the terminal in which you build
    .detail = Your Python stays the same. Delete the old build folder, and build again.
host-compiler-absent = nvcc is told to use a compiler that is not there
    .detail = Its flags name { $name }, and there is no such program. Ready-made packages such as torch do not need it.
