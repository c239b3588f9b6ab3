"""An interruption, as a notebook shows it."""


class Interrupted(KeyboardInterrupt):
    """Stops Run All, and shows the student's own line in place of a traceback through ours."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()
