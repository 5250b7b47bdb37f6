"""Finding the transponder, or what is wrong with it."""
