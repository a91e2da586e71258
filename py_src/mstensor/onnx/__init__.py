"""The ONNX format: what the translator writes, and `import onnxruntime` reads. Not public."""
