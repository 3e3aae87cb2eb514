"""What the Makefile runs besides the tests."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
