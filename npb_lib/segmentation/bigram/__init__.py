"""The bigram model: a restaurant for each word, tied by a shared one (chapter 10)."""
