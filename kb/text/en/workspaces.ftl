# A notebook or a project that runs in another environment than the user thinks. $user is one of the first three.

workspace-notebook = This notebook
workspace-editor = In { $editor }, this project
workspace-project = This project

other-interpreter-cpu = { $user } runs in “{ $name }”, whose { $package } can't use a GPU
    .detail = “{ $name }” has { $build }, a build without CUDA. The one with CUDA, { $other_build }, is in another
        environment: “{ $other }”.
other-interpreter-none = { $user } runs in “{ $name }”, which has no { $package }
    .detail = { $other_build }, a build with CUDA, is in another environment: “{ $other }”.
not-installed = { $user } needs { $package }, which is not installed
    .detail = It imports { $package }, and runs in “{ $name }”, which does not have it.
cause-not-installed = The package is not installed
    .detail = A notebook or a project imports a framework that its environment lacks, or the package is yet to be set up.

evidence-kernel = { $file } asks for the kernel { $kernel }, which runs in { $path }.
evidence-workspace = { $file } leads to the environment { $path }.
evidence-vs-code-list = If you have since chosen another Python from VS Code's own list, that one runs instead.
evidence-other-environment = No error was found in “{ $name }”, which is in { $path }.

fix-switch-kernel = Switch the notebook to “{ $name }”
fix-switch-interpreter = Have the editor use “{ $name }”
step-register-kernel = Add “{ $name }” to Jupyter's list of kernels
step-choose-kernel = Choose the kernel “{ $name }” for { $notebook }
    .detail = Open the notebook, click the kernel's name at the top right, choose “{ $name }” and save.
step-reopen-notebook = Open { $notebook } again
    .detail = If it is open now, close it without saving first. The kernel's name at the top right should then be
        “{ $name }”. If it is not, click it and choose that one.
step-vs-code-setting = Change the project's setting
    .detail = In { $file }, set python.defaultInterpreterPath to `{ $value }`
step-vs-code-interpreter = Choose that Python in VS Code
    .detail = Press Ctrl+Shift+P, run “Python: Select Interpreter”, choose “Enter interpreter path” and enter `{ $python }`
step-pycharm-interpreter = Choose that Python in PyCharm
    .detail = Click the interpreter's name at the bottom right, choose “Add New Interpreter”, “Add Local Interpreter” and
        “Select existing”, and enter `{ $python }`
loss-imports = “{ $name }” lacks these modules, which your code imports: { $modules }.
repair-step-kernel = Name the kernel “{ $kernel }” in { $path }. Its cells and outputs stay as they are
repair-notebook-unread = { $path } names no kernel that could be exchanged.

refused-not-notebook = { $path } cannot be read as a Jupyter notebook: { $why }
refused-no-kernel = { $path } asks for the kernel “{ $kernel }”, which leads to no Python on this computer. Open the notebook,
    choose a kernel and save it, or name the folder of its environment
window-add-notebook = Choose a notebook
