#!/usr/bin/env bash
set -euo pipefail
cd "${AUTOGRADER_ROOT:-/autograder}"
# Gradescope needs results however the grader ends. These stand unless it finishes.
mkdir -p results
echo '{"score": 0, "output": "The autograder failed, so this 0 is not a grade. Ask your instructor to read its log."}' > results/results.json
venv/bin/python -P -m autograder.lms.gradescope .
