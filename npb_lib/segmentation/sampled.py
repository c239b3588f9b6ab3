"""How both models are fitted: annealing Markov chains, which then vote (chapter 10)."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from npb_lib._core.validation import as_rng, check_choice, check_count, check_number
from npb_lib.fitting import (
    annealing_power,
    run_sweeps,
    side_by_side,
    spawn_rngs,
    start_or_continue,
)
from npb_lib.segmentation._stream import Stream, given_lengths, read_stream
from npb_lib.segmentation._text import index_substrings, lengths_from_starts, random_lengths
from npb_lib.segmentation.chain import SAMPLERS, Chain
from npb_lib.segmentation.segmenter import Segmenter

#: A sweep gives a sample for the vote if its power is at least this.
COOL = 0.85


class SampledSegmenter(Segmenter):
    """What the unigram and the bigram segmenter share."""

    def fit(self, utterances: Any, y: None = None) -> Self:
        """Segment unspaced strings, or lists of symbols."""
        first_power = check_number("first_power", self.first_power, 0.01, 1)
        n_sweeps = check_count("n_sweeps", self.n_sweeps, minimum=1)
        check_choice("sampler", self.sampler, SAMPLERS)
        stream = read_stream(utterances)
        run = start_or_continue(
            self, lambda: (self._new_chains(stream), n_sweeps), stream.utterances, ["sampler"]
        )
        chains, n_annealed = run.state  # a warm start stays cool

        def anneal(chain: Chain) -> Chain:
            def sweep(number: int) -> float:
                still_to_go = (1 - annealing_power(number, n_annealed)) / 0.9
                power = 1 - (1 - first_power) * still_to_go
                chain.sweep(power, self.sampler)
                if power >= COOL and len(chains) > 1:
                    chain.record()
                return chain.log_joint

            chain.trace = run_sweeps(sweep, n_sweeps, earlier=chain.trace, progress=self.progress)
            return chain

        with run.advancing():
            voters = side_by_side(anneal, chains, self.n_jobs)
        self.traces_ = [chain.trace for chain in voters]
        self.log_joint_ = self.traces_[0]
        chosen = voters[0] if len(voters) == 1 else self._vote(voters)
        self._keep(stream, chosen.lengths, chosen.freeze(), self.max_word_length)
        return self

    def start(self, utterances: Any, initial: Any = None) -> Chain:
        """Return a Markov chain such as ``fit`` runs, to step through one sweep at a time.

        It starts from ``initial``, the words of each utterance, or else from random boundaries.
        """
        make_chain, rng = self._chain_maker(), as_rng(self.random_state)
        stream = read_stream(utterances)
        text = index_substrings(stream, self.max_word_length)
        if initial is None:
            return make_chain(stream, text, random_lengths(text, rng), rng)
        return make_chain(stream, text, given_lengths(stream, initial, text.longest), rng)

    def _chain_maker(self) -> Callable[..., Chain]:
        """Check the prior's settings, and return what makes a chain with them."""
        raise NotImplementedError

    def _new_chains(self, stream: Stream) -> list[Chain]:
        make_chain, rng = self._chain_maker(), as_rng(self.random_state)
        n_chains = check_count("n_chains", self.n_chains, minimum=1)
        text = index_substrings(stream, self.max_word_length)
        rngs = [rng] if n_chains == 1 else spawn_rngs(rng, n_chains)
        # Chains that start with words of unlike lengths make unlike mistakes, which a vote removes.
        starts = zip(rngs, np.linspace(0.5, 1, n_chains), strict=True)
        return [make_chain(stream, text, random_lengths(text, rng, p), rng) for rng, p in starts]

    def _vote(self, chains: list[Chain]) -> Chain:
        """Return a state with each boundary that most of the chains' samples have."""
        stream, text = chains[0].stream, chains[0].text
        if not any(chain.n_samples for chain in chains):  # interrupted early
            return chains[0]
        votes, n_samples = sum(c.votes for c in chains), sum(c.n_samples for c in chains)
        lengths = lengths_from_starts(text, np.greater(votes, n_samples / 2))
        # Its tables are drawn from a fixed seed, so that a warm start finds the chains untouched.
        return self._chain_maker()(stream, text, lengths, np.random.default_rng(0))
