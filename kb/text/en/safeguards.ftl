# What a repair, its undo or its deletion would cost the user, and what stands in their way.

repair-loss-edit = { $path } has been edited since it was installed. It is replaced, and only the backup keeps the edit.
repair-loss-edits = { $count } files have been edited since they were installed, among them { $first }. They are replaced,
    and only the backup keeps the edits.
repair-loss-unlisted = { $package } has no list of its files, so all in its folder is replaced. Only the backup keeps what
    you have added or edited there.
repair-loss-shared = { $package } is exchanged in your personal package folder, { $path }. Other Pythons that import it from
    there get the new build too, and their add-ons may stop working.
repair-edited-meanwhile = { $path } has been edited since the preview, so nothing was changed. Look at the preview again.
repair-read-only = { $path } is read-only. Make it writable, or take the steps yourself.
repair-no-folder = { $path } cannot be made, since its folder is missing.

repair-other-shell = { $place } starts another shell, so your terminals would never read a change to { $names } at the end
    of that file.
repair-only-this-terminal = New terminals already have the right { $names }, so nothing needs to be changed. Open a new
    terminal, and start your program there. In a job, correct the job's script.
repair-not-in-start-up-files = None of your start-up files sets { $names }. It comes from the terminal, launcher or job that
    started cudamedic, and must be changed there.
repair-block-not-reached = Some new shells kept the old { $names }, since they do not read your start-up files to the end.
    The change was taken back.
repair-shell-silent = A new { $shell } did not answer, so cudamedic cannot tell whether a change to its start-up files
    would help, and leaves them as they are.
repair-set-at = Change or delete the line that sets it: { $places }.
step-variables-delete-line = Keep the change
    .detail = The command shows where the variable is set. Delete that line, and open a new terminal. If there is none, a
        launcher or a job's script sets it: change it there.

repair-made-anew = { $path }, which has been made anew and would get the old fault
repair-installed-anew = { $package }, which has been installed anew and would get the old fault
repair-backup-of = the backup of { $path }

undo-already = This repair is no longer in effect, so there is nothing to put back.
undo-partly = The repair is undone, but not everything is as it was before.
undo-differing = These still differ
undo-how-to-delete = `cudamedic repairs --delete { $id } --force` does that.
wizard-backup-has-edits = Keep its backup until you have made your edits again: it has the only copy of { $files }.

repairs-environment-gone = Its environment has been moved or deleted. Move it back to undo the repair, or delete the repair:
    `cudamedic repairs --delete { $id }`.
repairs-has-edits = { $count ->
        [one] Its backup has the only copy of a file that you had edited.
       *[other] Its backup has the only copies of { $count } files that you had edited.
    }
repairs-holds-edits = The backup of repair { $id } has the only copy of your edits to { $files }. Add --force to delete it
    all the same.
repairs-backup-went-along = The backup of repair { $id } was kept in { $path }, and that environment has been moved or
    deleted. If it was moved, move it back first. Otherwise add --force.
repairs-deleted-without-backup = Repair { $id } is off the list, but its backup, { $path }, was not found. If the
    environment was moved, delete that folder in its new place.
repair-foreign-start-up-file = A start-up file in this home is a link to { $path }, which belongs to another user, and
    so is left alone.

repair-loss-venv = The venv { $path } imports { $packages } from this Python, and changes along with it. Its own { $own } may
    stop working.
repair-caution-venv = The venv { $path } imports { $packages } from this Python, and changes along with it.
repair-journal-of-other-user = This repair's journal belongs to another user, who can alter it, so root acts on it only with
    that user's rights. If you trust it, make root the owner of { $path }.

settings-not-used = Your settings in { $path } cannot be read, so the mirror and the language that you chose in the app are not
    in use. Mend or delete the file. { $why }
settings-newer = Your settings in { $path } are from a newer cudamedic, so the mirror and the language in them are not in use.
reinstall-begun = A fix was begun and is not finished: { $fix }. `cudamedic fix` goes on with it, and
    `cudamedic fix --start-over` gives it up.
