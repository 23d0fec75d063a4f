"""Foveagate: everything that runs on the door's own computer."""

import os

__version__ = "0.4.0"

# onnxruntime reports usage from the moment it is imported, unless this is set first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
