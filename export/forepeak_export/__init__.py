"""Training, evaluation and ONNX export of the built-in models. Needs the `train` extra."""
