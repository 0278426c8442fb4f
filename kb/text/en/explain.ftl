# Explaining a pasted error. What each message means is in kb/errors.

verdict-nothing-recognised = Nothing recognised
    .detail = This text holds no CUDA error that cudamedic knows, and no facts about a GPU. Paste the whole error, from
        “Traceback” to its last line, together with the output of “nvidia-smi” or of “python -m torch.utils.collect_env”.
verdict-no-fault-pasted = This text shows no fault
    .detail = Nothing in it points at a broken set-up. If a program fails, paste its whole error too.
verdict-other-gpu-pasted = This text names no NVIDIA GPU
    .detail = It names only another maker's graphics, and CUDA runs only on NVIDIA GPUs. If a program fails, paste its whole
        error too.
verdict-unknown-error = cudamedic does not know this error
    .detail = The text holds an error, but none that cudamedic knows. It may have nothing to do with CUDA. To be sure
        of the set-up itself, let cudamedic check the computer where it happened.
message-harmless = This message is harmless
message-undecided = This message does not say what is wrong
own-entry = Unverified: { $title }

your-gpu = your { $gpu }
your-unnamed-gpu = your card
the-program = the program
the-package = the failing package
chain-not-given = not given

evidence-message = The text says: “{ $text }”
evidence-frame = The failing code belongs to { $package }.
evidence-facts = What is known: { $facts }.
evidence-listed-code = { $build } has machine code for: { $sass }. Portable code: { $ptx }.
evidence-no-error-pasted = This follows from the versions alone: the text shows no error.
evidence-own-entry = This is the entry “{ $id }” that you added. cudamedic has not verified it.
caution-own-entry = This advice comes from an entry that you added. Read it before you follow it.

settle-by-scan = Let cudamedic check the computer where it happened, or add the output of “python -m torch.utils.collect_env”.
settle-by-files = Versions cannot tell these apart. Let cudamedic check the computer where it happened: it
    reads the files themselves, and tests them.
settle-by-smi = Run “nvidia-smi” where the program runs, and add its output.
settle-architectures = Run this in the program's Python, and add its output: import torch; print(torch.__version__,
    torch.cuda.get_device_name(), torch.cuda.get_arch_list())

fix-matching-toolkit = Use CUDA toolkit { $cuda }

step-close-python = Close the program, and open a terminal in its Python environment
    .detail = “python” in the commands must be the one that the program uses.
step-any-driver = Install driver { $wanted }
    .detail = On Windows, take it from NVIDIA's page. On Linux, use your distribution's packages.
step-name-the-gpu = Install the build of torch that suits your GPU and driver
    .detail = Which one that is depends on both, and the newest is wrong for older ones. Add the output of “nvidia-smi” to
        get the exact command.
step-drop-stubs = Take the “stubs” folder off the search path
    .detail = Look for it in LD_LIBRARY_PATH and in the tool that starts the program. It is for linking only.
step-check-visible-devices = Check which GPUs the program is allowed to see
    .detail = Look for CUDA_VISIBLE_DEVICES or a GPU number in its launcher and settings. With one GPU, the only valid
        number is 0.
step-find-holders = Close the programs that are using the GPU
    .detail = “nvidia-smi” lists them.
step-clear-search-path = Take other CUDA folders off the search path
    .detail = Try once without LD_LIBRARY_PATH on Linux, or without the CUDA and cuDNN folders in Path on Windows.
step-toolkit-first = Make the right toolkit the one that is found
    .detail = Point CUDA_HOME and CUDA_PATH at it, and put its “bin” folder first on PATH. “nvcc --version” must then show it.
step-supported-compiler = Install a C++ compiler that the toolkit accepts
    .detail = gcc 11 serves CUDA 11.4 and every later one, and Visual Studio 2022 serves CUDA 12.4 and later. Older toolkits
        take Visual Studio 2019.
step-switch-feature-off = Switch that feature off in the program
step-remove-setting = Remove the setting that the message names
step-debug-program = Find the line that really fails
    .detail = Run once with the variable CUDA_LAUNCH_BLOCKING set to 1, or on the CPU, where errors are clearer.
step-wheel-for-python = Take the file that has { $tag } in its name, which is for your Python { $python }
