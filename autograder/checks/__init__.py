"""One package for each chapter, named after it, such as ``dp_mixtures``.

Its ``__init__`` has the inputs and the list ``EXERCISES``. Its ``expected`` module asks ``npb_lib``
what a right answer returns, and knows the common mistakes.
"""
