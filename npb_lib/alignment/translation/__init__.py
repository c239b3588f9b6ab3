"""What an alignment is for: tables of words and phrases, and a decoder (chapter 12)."""
