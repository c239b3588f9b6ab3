"""The harness that proves samplers right (chapter 3).

A correct sampler fails one of these tests about once in a million runs, whatever the seed.
"""

from npb_lib.testing.bugs import planted_bug
from npb_lib.testing.chains import SamplerError
from npb_lib.testing.exact import assert_matches_exact, normalise_logs
from npb_lib.testing.geweke import assert_geweke
from npb_lib.testing.objective import assert_never_falls
from npb_lib.testing.seatings import franchise_probability

__all__ = [
    "SamplerError",
    "assert_geweke",
    "assert_matches_exact",
    "assert_never_falls",
    "franchise_probability",
    "normalise_logs",
    "planted_bug",
]
