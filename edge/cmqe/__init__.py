"""From an aligned face to a CMQE. Arrays in, arrays out."""
