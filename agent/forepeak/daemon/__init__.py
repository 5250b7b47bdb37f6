"""The live driver of the engine. `loop.py` is the way in; each other file is one thing that it talks to."""
