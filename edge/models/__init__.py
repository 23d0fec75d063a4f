"""The three third-party networks, on onnxruntime, and their installation."""
