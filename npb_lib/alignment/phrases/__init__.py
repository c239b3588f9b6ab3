"""A Dirichlet process over phrase pairs, and its sampler (chapter 12)."""
