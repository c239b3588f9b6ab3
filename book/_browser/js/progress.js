// The points that the reader's latest checks earned, wherever a page shows them.
import { load } from "./storage.js";

export const scoreKey = (chapter, exercise) => `${chapter}/${exercise}/score`;

export function showProgress() {
  for (const element of document.querySelectorAll(".npb-progress")) {
    const { chapter, exercises } = element.dataset;
    const meter = element.querySelector("progress");
    meter.value = exercises.split(" ").reduce((sum, name) => sum + Number(load(scoreKey(chapter, name))), 0);
    element.querySelector(".npb-points").textContent = `${meter.value} of ${meter.max} points`;
  }
}
