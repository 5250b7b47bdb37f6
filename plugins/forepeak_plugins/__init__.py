"""The built-in inputs, analysers and outputs. They use only the public API, as an outsider's plugin does."""
