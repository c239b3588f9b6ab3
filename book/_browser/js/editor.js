import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

/** Makes a code editor. Its colours come from course.css, so that they follow the book's theme. */
export function makeEditor(parent, { text, label, onRun, onEdit }) {
  const runKeys = ["Shift-Enter", "Mod-Enter"].map((key) => ({ key, run: () => (onRun(), true) }));
  const view = new EditorView({
    parent,
    doc: text,
    extensions: [
      python(),
      indentUnit.of("    "),
      indentOnInput(),
      bracketMatching(),
      lineNumbers(),
      history(),
      syntaxHighlighting(classHighlighter),
      keymap.of([...runKeys, indentWithTab, ...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of((update) => update.docChanged && onEdit()),
    ],
  });
  return {
    get text() {
      return view.state.doc.toString();
    },
    set text(insert) {
      if (insert === this.text) return;
      const changes = { from: 0, to: view.state.doc.length, insert };
      view.dispatch({ changes, annotations: isolateHistory.of("full") });
    },
  };
}
