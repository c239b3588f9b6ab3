// The one script of every page that has code to run, or progress to show.
import { startExercises } from "./exercises.js";
import { makePanel } from "./panel.js";
import { showProgress } from "./progress.js";
import { watch } from "./storage.js";

document.addEventListener("DOMContentLoaded", () => {
  const data = document.querySelector("script.npb-notebook");
  if (data) startExercises(data);
  for (const element of document.querySelectorAll(".npb-panel[data-program]")) {
    makePanel(element, { key: `try-it/${element.dataset.program}`, request: (text) => ({ above: [], cells: [text] }) });
  }
  watch(showProgress);
});
