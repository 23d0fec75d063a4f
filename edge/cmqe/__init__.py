"""From an aligned face to a CMQE. Everything here takes arrays and gives arrays."""
