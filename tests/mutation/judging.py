"""Whether a mutant loses points, found with as little work as will settle it."""

import copy
import enum
import multiprocessing
import os
import signal
import time

import numpy as np
import psutil

from autograder.kernel import local_answer
from autograder.student.wire import pack_request
from autograder.toolkit import Formula, Sampler
from autograder.toolkit.trial import Failed, Trial

#: Samplers are first tried on this share of their draws, which is enough for most mutants.
GLANCE = 0.1
#: A mutant is stopped after this many times the model answer's CPU time for the criterion.
PATIENCE, LEAST_SECONDS = 10, 0.25
SPARE_BYTES = 2**30


class Verdict(enum.IntEnum):
    """A mutant's fate, which is the exit code of its process."""

    SURVIVES = 0
    BREAKS_THE_CHECK = 1  # the exit code of any uncaught exception
    WRONG = 2
    RAISES = 3
    HANGS = -signal.SIGPROF


def remembering(function):
    known = {}

    def remembered(*case):
        if (key := pack_request(case)) not in known:
            known[key] = function(*case)
        return known[key]

    return remembered


def prepared(criterion, trial):
    """Return the criterion with its inputs drawn, its references cached, and no diagnosis."""
    ready = copy.copy(criterion)
    cases = criterion.inputs(trial)
    ready.inputs, ready.mistakes = lambda _: cases, {}
    if isinstance(criterion, Sampler):
        ready.exact = remembering(criterion.exact)
        ready.glances, ready.glance = criterion.glanced(trial), None
    if isinstance(criterion, Formula):
        ready.reference = remembering(criterion.reference)
    return ready


class Judge:
    """Tries answers to one exercise, each in a fork of this process."""

    def __init__(self, exercise, namespace, model, seed):
        self.name, self.namespace, self.seed = exercise.name, namespace, seed
        drawing = Trial(self.name, None, np.random.default_rng([seed, *self.name.encode()]))
        criteria = [prepared(criterion, drawing) for criterion in exercise.criteria]
        steps = [(criterion, GLANCE) for criterion in criteria if isinstance(criterion, Sampler)]
        steps += [(criterion, 1.0) for criterion in criteria]
        exec(model, namespace)
        answer, timed = local_answer(namespace, self.name), []
        for criterion, effort in steps:
            if isinstance(criterion, Sampler | Formula):  # fill the cache, off the clock
                reference = getattr(criterion, "exact", None) or criterion.reference
                for case in [*criterion.inputs(drawing), *getattr(criterion, "glances", ())]:
                    reference(*copy.deepcopy(case))
            started = time.process_time()
            self._try(criterion, effort, answer)
            timed.append((time.process_time() - started, criterion, effort))
        self.steps = sorted(timed, key=lambda step: step[0])

    def _try(self, criterion, effort, answer):
        rng = np.random.default_rng([self.seed, *criterion.name.encode()])
        criterion.test(Trial(self.name, answer, rng, effort))

    def __call__(self, source):
        child = multiprocessing.get_context("fork").Process(
            target=lambda: os._exit(self._verdict(source))
        )
        child.start()
        child.join()
        return Verdict(child.exitcode)

    def _verdict(self, source):
        import resource  # Windows has none, and pytest collects this file

        limit = psutil.Process().memory_info().vms + SPARE_BYTES
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
        exec(source, self.namespace)
        call, errors = local_answer(self.namespace, self.name), []

        def answer(*request):
            outcomes = call(*request)
            errors.extend(outcome for outcome in outcomes if isinstance(outcome, str))
            return outcomes

        for seconds, criterion, effort in self.steps:
            signal.setitimer(signal.ITIMER_PROF, LEAST_SECONDS + PATIENCE * seconds)
            try:
                self._try(criterion, effort, answer)
            except Failed:
                return Verdict.RAISES if errors else Verdict.WRONG
        return Verdict.SURVIVES
