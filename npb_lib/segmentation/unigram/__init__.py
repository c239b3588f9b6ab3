"""The unigram model: words drawn independently from a Dirichlet process (chapter 10)."""
