# The user's own text files that a repair edits.

rewrite-files = Files of yours that change
rewrite-more-with-verbose = --verbose also shows the lines of the files that a program writes.
rewrite-step = Edit { $files }
    .detail = The old text is kept, and an undo puts it back.
rewrite-unknown-encoding = A line of { $path } must change, and the file is not saved as UTF-8. Save it as UTF-8, or take the steps yourself.
