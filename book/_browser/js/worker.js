// Runs Python, away from the page. Each message is a request for npb_browser.session.
const here = new URL(import.meta.url);
const versioned = (name) => new URL(name + here.search, here);

async function download(name) {
  const response = await fetch(versioned(name));
  if (!response.ok) throw new Error(`${name} could not be downloaded (${response.status}).`);
  return response;
}

async function unpacked(name, type) {
  const stream = (await download(`${name}.bin`)).body.pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream, { headers: { "Content-Type": type } });
}

// Pyodide has no setting for where its WebAssembly comes from.
const plainFetch = self.fetch.bind(self);
self.fetch = (url, options) =>
  String(url).endsWith(".wasm") ? unpacked("pyodide.asm.wasm", "application/wasm") : plainFetch(url, options);

async function loadPython() {
  const { loadPyodide } = await import(versioned("pyodide.mjs"));
  const glue = await (await unpacked("pyodide.asm.mjs", "text/javascript")).blob();
  const createPyodideModule = (await import(URL.createObjectURL(glue))).default;
  return loadPyodide({ indexURL: new URL(".", here).href, createPyodideModule });
}

// Python polls this for signals, very often. Only some polls look at the clock.
let deadline = Infinity;
let polls = 0;
const SIGINT = 2;
const signals = {
  get 0() {
    if (++polls % 64 || performance.now() < deadline) return 0;
    deadline = performance.now() + 50; // and again, in case the code catches everything
    return SIGINT;
  },
  set 0(_) {},
};
const setAlarm = (seconds) => {
  deadline = performance.now() + 1000 * (seconds ?? Infinity);
};

async function start() {
  const archives = ["packages.zip", "course.zip"].map(async (name) => (await download(name)).arrayBuffer());
  const [pyodide, ...zips] = await Promise.all([loadPython(), ...archives]);
  for (const zip of zips) pyodide.unpackArchive(zip, "zip", { extractDir: pyodide.site_packages });
  const session = pyodide.pyimport("npb_browser.session").Session(setAlarm);
  pyodide.setInterruptBuffer(signals);
  postMessage({ ready: true });
  return session;
}

const started = start();
onmessage = async ({ data }) => {
  try {
    postMessage(JSON.parse((await started).request(JSON.stringify(data))));
  } catch (error) {
    const lines = String(error.message ?? error).split("\n");
    postMessage({ error: lines.findLast((line) => /^\S*Error/.test(line)) ?? lines[0] });
  }
};
