"""Grammars whose labels are split into hidden subsymbols (chapter 13).

``latent`` learns them by EM, and ``hdp`` by the updates of ``mean_field``. Both take their expected
counts from ``training``, and their fit loop and decoder from ``estimator``.
"""
