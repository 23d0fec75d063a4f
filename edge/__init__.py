"""Foveagate: everything that runs on the door's own computer."""

import os

# onnxruntime reports usage from the moment it is imported, unless this is set first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
