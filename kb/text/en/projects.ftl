# Changes that are made in the user's own project or program.

