// The page's end of the worker. Python is loaded at the first request, and again after Stop.
const script = new URL(document.currentScript.src);

export const FROM_DISK =
  "Browsers do not run Python for a page opened from disk. In the course's folder, run " +
  "“make serve”, and open the address that it prints.";

let worker = null;
let ready = false;
let pending = null;

function finish(reply) {
  pending?.resolve(reply);
  pending = null;
}

export function stop(error = "Stopped.") {
  worker?.terminate();
  [worker, ready] = [null, false];
  finish({ error });
}

/** Resolves to the reply, or to {error}. A request that is still running is stopped first. */
export function run(request, say) {
  if (location.protocol === "file:") return Promise.resolve({ error: FROM_DISK });
  if (pending) stop();
  if (!worker) {
    worker = new Worker(new URL(`worker.js${script.search}`, script), { type: "module" });
    worker.onerror = () => stop("Python could not be loaded. Check your connection, and try again.");
    worker.onmessage = ({ data }) => {
      if (data.error) return stop(`Python stopped: ${data.error} Your code is kept. Try again.`);
      if (!data.ready) return finish(data);
      ready = true;
      pending?.say("Running…");
    };
  }
  say(ready ? "Running…" : "Loading Python. The first time, this downloads about 11 MB…");
  worker.postMessage(request);
  return new Promise((resolve) => (pending = { resolve, say }));
}
