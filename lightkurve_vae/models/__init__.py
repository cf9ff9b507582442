"""The model file format, the ONNX runner and the bundled weights."""
