"""What checking finds. All of it is plain data, which the course folder keeps as JSON."""

from dataclasses import dataclass, field
from typing import Any

from autograder.student.calling import NOT_DONE


@dataclass
class Failure:
    """Why a criterion was not met."""

    message: str
    call: str = ""
    expected: str = ""
    got: str = ""
    #: The known mistake that the output matches.
    mistake: str = ""
    #: For a sampler: each outcome's label, exact probability and observed frequency.
    chart: list[tuple[str, float, float]] = field(default_factory=list)


@dataclass
class CriterionResult:
    """One criterion's points, which are earned unless there is a failure."""

    name: str
    points: int
    failure: Failure | None = None


@dataclass
class ExerciseResult:
    """One exercise's criteria, and notes on how it was graded."""

    name: str
    criteria: list[CriterionResult]
    notes: list[str] = field(default_factory=list)
    #: Why the score cannot be trusted until the instructor has looked, if it cannot.
    held: str = ""

    @property
    def score(self) -> int:
        """The points earned."""
        return sum(criterion.points for criterion in self.criteria if not criterion.failure)

    @property
    def max_score(self) -> int:
        """The points on offer."""
        return sum(criterion.points for criterion in self.criteria)

    @property
    def common_message(self) -> str:
        """The one reason for which every criterion failed, if there is one, such as a blank."""
        failures = [criterion.failure for criterion in self.criteria]
        messages = {failure.message if failure and not failure.call else "" for failure in failures}
        return messages.pop() if len(messages) == 1 else ""

    @property
    def blank(self) -> bool:
        """Whether the exercise was not attempted."""
        return self.common_message == NOT_DONE

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "ExerciseResult":
        """Undo ``dataclasses.asdict``."""
        criteria = [
            CriterionResult(c["name"], c["points"], c["failure"] and Failure(**c["failure"]))
            for c in data["criteria"]
        ]
        return cls(data["name"], criteria, data["notes"], data.get("held", ""))
