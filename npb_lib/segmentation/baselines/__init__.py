"""Simpler segmenters, which take no samples, to compare the two models with (chapter 10)."""
