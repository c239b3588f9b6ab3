// An editor that saves as it is typed in, with its buttons and what Python replied.
import { makeEditor } from "./editor.js";
import { run, stop } from "./python.js";
import { load, save, watch } from "./storage.js";

const NOT_SAVED = "This browser is not saving your work. Download or copy it before you leave.";

/** `request(text)` says what to run. Returns the editor. */
export function makePanel(element, { key, request, onReply = () => {} }) {
  const part = (name) => element.querySelector(`.npb-${name}`);
  const say = (message) => (part("status").textContent = message);
  const original = element.dataset.source;
  let stored = load(key);

  async function start() {
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    part("stop").ariaDisabled = "false";
    part("printed").textContent = part("feedback").textContent = "";
    const reply = await run(request(editor.text), say);
    element.ariaBusy = "false";
    part("stop").ariaDisabled = "true";
    say(reply.error ?? (reply.printed || reply.feedback ? "" : "It ran, and printed nothing."));
    part("printed").textContent = reply.printed ?? "";
    part("feedback").innerHTML = reply.feedback ?? ""; // from a template that escapes every value
    onReply(reply);
  }

  part("code").replaceChildren();
  const editor = makeEditor(part("code"), {
    text: stored ?? original,
    label: `${element.dataset.label}. Press Escape and then Tab to leave the editor.`,
    onRun: start,
    onEdit() {
      if (editor.text === stored) return;
      if (save(key, editor.text)) stored = editor.text;
      else say(NOT_SAVED);
    },
  });
  watch(() => {
    const now = load(key);
    if (now !== null && now !== stored) editor.text = stored = now;
  });
  part("run").onclick = start;
  part("stop").onclick = () => element.ariaBusy === "true" && stop();
  part("reset").onclick = () => {
    if (editor.text === original || !confirm("Replace your code here with the original?")) return;
    editor.text = original;
    say("Undo, in the editor, brings your code back.");
  };
  return editor;
}
