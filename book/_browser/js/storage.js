// What the reader has typed, kept in this browser. Each exercise has its own key, so that two tabs
// do not overwrite each other's work, and keys name nothing that an update of the site changes.
const PREFIX = "npb/";
const listeners = [];

export function load(key) {
  try {
    return localStorage.getItem(PREFIX + key);
  } catch {
    return null;
  }
}

/** Returns whether the value was kept. A browser may forbid storage, or be full. */
export function save(key, value) {
  try {
    localStorage.setItem(PREFIX + key, value);
    return true;
  } catch {
    return false;
  }
}

/** Calls `listener` now, and whenever another tab may have changed something. */
export function watch(listener) {
  listeners.push(listener);
  listener();
}

for (const event of ["storage", "pageshow", "focus"]) {
  addEventListener(event, () => listeners.forEach((listener) => listener()));
}
