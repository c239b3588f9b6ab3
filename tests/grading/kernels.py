"""Real IPython kernels, each a fresh fork of a process that has made the slow imports."""

import multiprocessing
import os
import tempfile
from contextlib import contextmanager
from typing import NamedTuple

from jupyter_client import BlockingKernelClient
from jupyter_client.connect import write_connection_file

_PRELOADED = [
    "autograder.checks.coin_flip",
    "autograder.kernel",
    "ipykernel.debugger",
    "ipykernel.kernelapp",
    "jedi",
    "matplotlib.pyplot",
    "matplotlib_inline.backend_inline",
    "npb_lib.plotting.style",
    "scipy.stats",
    __name__,
]


class Shown(NamedTuple):
    """What a cell displayed."""

    ok: bool
    text: str
    #: The cell's value in plain text, which for a check is its score.
    value: str


class Kernel:
    def __init__(self, client, pid):
        self.client, self.pid = client, pid

    def run(self, source, on_output=lambda text: None):
        texts, values = [], [""]

        def keep(message):
            content = message["content"]
            data = content.get("data", {})
            texts.extend([content.get("text", ""), data.get("text/html", "")])
            texts.extend(content.get("traceback", []))
            if message["msg_type"] == "execute_result":
                values.append(data["text/plain"])
            on_output(content.get("text", ""))

        reply = self.client.execute_interactive(
            source, output_hook=keep, allow_stdin=False, stop_on_error=False
        )
        return Shown(reply["content"]["status"] == "ok", "\n".join(filter(None, texts)), values[-1])


@contextmanager
def fresh_kernel():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    with tempfile.TemporaryDirectory() as folder:
        file, _ = write_connection_file(f"{folder}/kernel.json", ip=f"{folder}/", transport="ipc")
        listening = context.Event()
        process = context.Process(target=_serve, args=[folder, file, listening])
        process.start()
        client = BlockingKernelClient(connection_file=file)
        try:
            while not listening.wait(1):
                assert process.is_alive()
            client.load_connection_file()
            client.start_channels(hb=False)
            client.is_alive = process.is_alive
            client.wait_for_ready()
            yield Kernel(client, process.pid)
        finally:
            client.stop_channels()
            process.kill()
            process.join()


def _serve(folder, file, listening):
    from ipykernel.kernelapp import IPKernelApp

    os.chdir(folder)
    os.environ["IPYTHONDIR"] = folder
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 1)
    app = IPKernelApp.instance()
    app.initialize(["-f", file, "--HistoryManager.enabled=False", "--matplotlib=inline"])
    listening.set()
    app.start()
