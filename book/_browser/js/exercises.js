// A chapter's page of exercises.
import { cellsAbove, fromNotebook, splitCells, toNotebook } from "./notebook.js";
import { makePanel } from "./panel.js";
import { showProgress, scoreKey } from "./progress.js";
import { FROM_DISK } from "./python.js";
import { save } from "./storage.js";

const MAX_UPLOAD_BYTES = 128 * 2 ** 20;

export function startExercises(data) {
  // The notebook links to the site, wherever that has been put since it was built.
  const here = new URL("../..", location.href).href.slice(0, -1);
  const { chapter, blank } = JSON.parse(data.textContent.replaceAll(JSON.parse(data.textContent).site, here));
  const editors = {};
  const stubs = {};
  const answers = () => Object.fromEntries(Object.entries(editors).map(([name, editor]) => [name, editor.text]));

  for (const element of document.querySelectorAll(".npb-panel[data-exercise]")) {
    const exercise = element.dataset.exercise;
    stubs[exercise] = element.dataset.source;
    editors[exercise] = makePanel(element, {
      key: `${chapter}/${exercise}`,
      request: (text) => ({ chapter, exercise, above: cellsAbove(blank, answers(), exercise), cells: splitCells(text) }),
      onReply({ score }) {
        if (score !== undefined) save(scoreKey(chapter, exercise), score);
        showProgress();
      },
    });
    const hint = element.querySelector(".npb-hint");
    hint.onclick = () => {
      const [next, ...left] = element.querySelectorAll(".npb-hints > [hidden]");
      next?.removeAttribute("hidden");
      [hint.textContent, hint.ariaDisabled] = left.length ? ["Next hint", "false"] : ["No more hints", "true"];
    };
  }

  for (const bar of document.querySelectorAll(".npb-files")) {
    const say = (message) => (bar.querySelector(".npb-status").textContent = message);
    const chooser = bar.querySelector("input");
    if (location.protocol === "file:") say(FROM_DISK);
    bar.querySelector(".npb-download").onclick = () => {
      const file = new Blob([JSON.stringify(toNotebook(blank, answers()), null, 1)], { type: "application/x-ipynb+json" });
      Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `${chapter}.ipynb` }).click();
    };
    bar.querySelector(".npb-upload").onclick = () => chooser.click();
    chooser.onchange = async () => {
      try {
        say(await upload(chooser.files[0]));
      } catch (error) {
        say(error.message);
      }
      chooser.value = "";
    };
  }

  async function upload(file) {
    if (file.size > MAX_UPLOAD_BYTES) throw new Error("That file is over 128 MB. Clear its outputs.");
    const found = fromNotebook(blank, chapter, Object.keys(editors), await file.text());
    const isWritten = (name, text) => text.trim() && text.trim() !== stubs[name].trim();
    const differs = (name) => String(splitCells(found[name])) !== String(splitCells(editors[name].text));
    const changed = Object.keys(found).filter((name) => isWritten(name, found[name]) && differs(name));
    const replaced = changed.filter((name) => isWritten(name, editors[name].text));
    if (replaced.length && !confirm(`Replace what you have here for ${replaced.join(", ")}?`)) return "Nothing was changed.";
    for (const name of changed) {
      editors[name].text = found[name];
      save(scoreKey(chapter, name), "");
    }
    showProgress();
    if (!changed.length) return "That notebook has no answer that is not here already.";
    return `Took in ${changed.join(", ")}. Text cells, outputs and demonstrations stay in your file.`;
  }
}
