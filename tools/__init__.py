"""Offline tools for a workstation: training, gallery export, evaluation, benchmarks."""
