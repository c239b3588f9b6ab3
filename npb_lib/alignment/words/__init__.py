"""The baseline: word links from Model 1 and a Bayesian HMM (chapter 12)."""
