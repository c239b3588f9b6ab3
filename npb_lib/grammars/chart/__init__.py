"""The one chart parser, on which every grammar runs (chapter 13).

``cky`` fills a sentence's chart under a treebank's own PCFG, and ``pruning`` keeps the likely part
of it as a forest. ``inside_outside`` weighs a forest under a refined grammar, and ``decoding``
chooses trees from it. ``structures`` has the arrays that pass between them.
:mod:`npb_lib.grammars.treebank` makes those arrays from trees, and has an example.
"""
