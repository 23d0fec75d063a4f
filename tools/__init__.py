"""These tools run on a workstation. They train, export galleries, evaluate and benchmark."""
