"""Lefebvre and Garcia recognise faces by their salient singularity masks."""
