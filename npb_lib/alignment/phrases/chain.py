"""One Markov chain over phrase alignments."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from npb_lib.alignment.links import Block
from npb_lib.alignment.phrases._model import Model
from npb_lib.alignment.phrases._places import PLACE, fits, is_move, new_places, offer, second_words
from npb_lib.alignment.phrases._samples import linked_pairs
from npb_lib.alignment.phrases._seating import force_moves, log_draws, make_seating
from npb_lib.alignment.phrases.operators import NOTHING, OPERATORS, Move, Span
from npb_lib.alignment.phrases.sampler import sweep
from npb_lib.alignment.phrases.weights import log_all_fixed


class PhraseChain:
    """The sampler's state. :meth:`~npb_lib.alignment.PhraseAligner.make_chain` makes one.

    It starts with these linked ``blocks`` in each pair, and every other word as a null phrase.
    """

    def __init__(
        self, model: Model, blocks: Sequence[Iterable[Block]], rng: np.random.Generator
    ) -> None:
        self.model, self.rng, self.seating = model, rng, make_seating(model)
        self._places, self._longest = new_places(model.sentences), model.settings.max_phrase_length
        rows = [(word, word + 1, 0, 0) for word in range(len(model.from_null))]
        for pair, pair_blocks in enumerate(blocks):
            sentence = self._sentence(pair)
            for start, stop, partner_start, partner_stop in _spans(sentence, pair_blocks):
                for word in range(start, stop):
                    rows[word] = start, stop, partner_start, partner_stop
                for word in range(partner_start, partner_stop):
                    rows[word] = partner_start, partner_stop, start, stop
        self.spans = np.array(rows, np.int64)
        self.trace = np.empty(0)  # of the sweeps that an aligner's fit has run
        self._seat_pairs(0, again=False)

    def sweep(self, operators: Iterable[str] = OPERATORS, first_pair: int = 0) -> None:
        """Apply the named operators at every place, and then reseat every linked pair.

        The sentence pairs before ``first_pair`` are left as they are.
        """
        numbers = np.array([OPERATORS.index(name) for name in operators], dtype=np.int64)
        model = self.model._replace(sentences=self.model.sentences[first_pair:])
        sweep(model, self.seating, self.spans, numbers, self._places, self.rng)
        self._seat_pairs(first_pair, again=True)

    def _seat_pairs(self, first_pair: int, again: bool) -> None:
        """With ``again``, each linked pair leaves first, which is a Gibbs step for its table."""
        sentences, pieces = self.model.sentences, linked_pairs(self.model, self.spans)
        pieces = pieces[pieces[:, 0] >= sentences[first_pair, 0]]
        moves = np.zeros((len(pieces), 5, 4), np.int64)
        moves[:, 0] = sentences[sentences[:, 1].searchsorted(pieces[:, 0], "right")]
        moves[:, 3] = pieces
        if again:
            moves[:, 1] = pieces
        force_moves(self.model, self.seating, self.spans, moves, self.rng)

    def log_joint(self) -> float:
        """Return the log probability of the sentences, their alignments and the seating."""
        return log_all_fixed(self.model, self.spans) + log_draws(self.seating)

    def blocks(self) -> list[list[Block]]:
        """Return each pair's phrases. A null phrase has the span ``0, 0`` on the other side."""
        sentences = map(self._sentence, range(len(self.model.sentences)))
        return [[_block(s, piece) for piece in self._pieces(s)] for s in sentences]

    def force(self, moves: Iterable[tuple[int, Move]]) -> float:
        """Make moves, each in its sentence pair, and return their log odds. They must be valid."""
        rows = [(self._sentence(pair), *move) for pair, move in moves]
        array = np.array(rows, np.int64).reshape(-1, 5, 4)
        return force_moves(self.model, self.seating, self.spans, array, self.rng)

    def _remove(self, pairs: Iterable[int]) -> float:
        """Take sentence pairs out of the counts, and return their log weight given the others.

        The chain cannot be swept until they are back.
        """
        pieces = {pair: self._pieces(self._sentence(pair)) for pair in pairs}
        moves = [(pair, (p, NOTHING, NOTHING, NOTHING)) for pair in pieces for p in pieces[pair]]
        p_end, n_sentences = self.model.settings.p_end, sum(map(bool, pieces.values()))
        return n_sentences * math.log(p_end / (1 - p_end)) - self.force(moves)

    def apply(self, pair: int, operator: str, i: int, j: int = 0, option: bool = False) -> float:
        """Make the move that an operator offers at source word ``i``, and return its odds.

        ``j`` is a later source word for ``"swap"``, and a target word for ``"toggle"`` and
        ``"flip_two"``. ``option`` is the last argument of ``flip`` or ``flip_two``.
        """
        sentence, number = self._sentence(pair), OPERATORS.index(operator)
        origins = {"swap": sentence.start, "flip": -j, "move": -j}
        i, j = sentence.start + i, origins.get(operator, sentence.partner_start) + j
        if sentence.start <= i < sentence.stop and j in range(*second_words(number, sentence, i)):
            place = np.array([(i, j, option)], PLACE)[0]
            move = offer(self.spans, number, place, sentence, self._longest)
            if is_move(move):
                return math.exp(self.force([(pair, move)]))
        raise ValueError(f"The operator {operator!r} offers no move there.")

    def set_blocks(self, pair: int, blocks: Iterable[Block]) -> None:
        """Give one pair these linked phrases, and make each of its other words a null phrase."""
        sentence = self._sentence(pair)
        new, free = _spans(sentence, blocks), _words(sentence)
        for piece in new:
            inside = sentence.start <= piece.start < piece.stop <= sentence.stop
            inside &= sentence.partner_start <= piece.partner_start < piece.partner_stop
            if not (inside and _words(piece) <= free and fits(piece, self._longest)):
                raise ValueError("Blocks must fit the pair and max_phrase_length, and not overlap.")
            free -= _words(piece)
        self._remove([pair])
        nulls = [Span(word, word + 1, 0, 0) for word in sorted(free)]
        self.force((pair, (NOTHING, NOTHING, piece, NOTHING)) for piece in new + nulls)

    def _sentence(self, pair: int) -> Span:
        return Span(*self.model.sentences[pair].tolist())

    def _pieces(self, sentence: Span) -> list[Span]:
        """Return a pair's source phrases in order, and then its null target phrases."""
        sources = self.spans[sentence.start : sentence.stop].tolist()
        targets = self.spans[sentence.partner_start : sentence.partner_stop].tolist()
        nulls = [row for row in targets if row[2:] == [0, 0]]
        return list(dict.fromkeys(map(Span._make, sources + nulls)))


def _words(span: Span) -> set[int]:
    return {*range(span.start, span.stop), *range(span.partner_start, span.partner_stop)}


def _spans(sentence: Span, blocks: Iterable[Block]) -> list[Span]:
    """Count linked blocks' positions from the start of the corpus, not of their sentences."""
    source, target = sentence.start, sentence.partner_start
    return [
        Span(source + source_start, source + source_stop, target + start, target + stop)
        for source_start, source_stop, start, stop in blocks
    ]


def _block(sentence: Span, piece: Span) -> Block:
    """Count a piece's positions from the starts of its sentences."""
    source, target = sentence.start, sentence.partner_start
    if piece.start >= target:
        return 0, 0, piece.start - target, piece.stop - target
    if piece.partner_stop == 0:
        return piece.start - source, piece.stop - source, 0, 0
    partner = piece.partner_start - target, piece.partner_stop - target
    return piece.start - source, piece.stop - source, *partner
