"""Figures and an HTML report from mpibench's result files."""

__version__ = "0.1.0"
