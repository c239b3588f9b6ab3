// Between the page's editors and a notebook file. In an editor, a line "# %%" starts a new cell.
const DIVIDER = /^# %%.*(?:\n|$)/m;
const sourceOf = (cell) => [cell.source ?? ""].flat().join("").replaceAll("\r\n", "\n");
const defines = (source, name) => new RegExp(`^def\\s+${name}\\b`, "m").test(source);
const codeCell = (id, source) => ({ cell_type: "code", id, metadata: {}, execution_count: null, outputs: [], source });

export const splitCells = (text) => text.split(DIVIDER).map((source) => source.trimEnd()).filter(Boolean);

/** Returns the blank notebook with the answers in it, each a text by its exercise's name. */
export function toNotebook(blank, answers) {
  const cells = blank.cells.flatMap((cell) => {
    const name = cell.id.match(/^answer-(.+)/)?.[1];
    if (!name) return [cell];
    const sources = answers[name].trim() ? splitCells(answers[name]) : [""];
    const main = Math.max(0, sources.findLastIndex((source) => defines(source, name)));
    return sources.map((source, k) => (k === main ? { ...cell, source } : codeCell(`own-${name}-${k}`, source)));
  });
  return { ...blank, cells };
}

/** Returns the code of the cells that run before an exercise's own. */
export function cellsAbove(blank, answers, name) {
  const end = blank.cells.findIndex((cell) => cell.id === `answer-${name}`);
  return blank.cells.slice(0, end).flatMap((cell) => {
    if (cell.id.startsWith("answer-")) return splitCells(answers[cell.id.slice("answer-".length)]);
    return cell.id.startsWith("given-") ? [sourceOf(cell)] : [];
  });
}

/** Returns the student's code in a notebook file, by exercise, or throws an Error that says why not. */
export function fromNotebook(blank, chapter, names, text) {
  let cells;
  try {
    cells = JSON.parse(text).cells.filter((cell) => cell.cell_type === "code").map(sourceOf);
  } catch {
    throw new Error("That file is not a notebook. Choose one that ends in .ipynb.");
  }
  const declared = cells.join("\n").match(/checker\(["']([\w-]+)/)?.[1];
  if (declared && declared !== chapter) throw new Error(`That is the notebook of ${declared}. Upload it on its own page.`);
  if (!names.some((name) => cells.some((source) => defines(source, name)))) {
    throw new Error("That notebook holds none of this chapter's exercises.");
  }
  const ours = new Set(blank.cells.filter((cell) => !cell.id.startsWith("answer-")).map((cell) => sourceOf(cell).trim()));
  const found = Object.fromEntries(names.map((name) => [name, []]));
  let current = names[0];
  let waiting = []; // cells of the student's own, which go with the next answer or check
  for (const source of cells) {
    const checked = source.trim().match(/^check\(["']?(\w+)["']?\)$/)?.[1];
    const owner = names.find((name) => name === checked || defines(source, name));
    const isOurs = !owner && /with check\.demo\(\):|^check\.hint\(.*\)$|find_spec\("autograder"\)/.test(source);
    if (!checked && !isOurs && source.trim() && !ours.has(source.trim())) waiting.push(source);
    if (owner) found[(current = owner)].push(...waiting.splice(0));
  }
  found[current].push(...waiting);
  return Object.fromEntries(names.map((name) => [name, found[name].join("\n\n# %%\n")]));
}
