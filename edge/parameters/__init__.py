"""The arrays that `python -m tools.train` exports."""

from pathlib import Path

SHIPPED = Path(__file__).parent
