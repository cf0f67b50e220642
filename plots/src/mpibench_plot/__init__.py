"""Figures and an HTML report from mpibench's result files."""

__version__ = "0.2.0"
