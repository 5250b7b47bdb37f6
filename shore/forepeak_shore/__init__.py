"""The fleet receiver, its API and its pages. Needs the `shore` extra."""
