// Turns what the annotator does into edits for Python.
/** @import { Editor } from "./editor.js" */

const extent = ({ fragments }) => [Math.min(...fragments.map(([start]) => start)), Math.max(...fragments.map(([, end]) => end))];

export class Edits {
  constructor(/** @type {Editor} */ editor) {
    this.editor = editor;
  }

  /** An edit of the focused component, or of the one given. */
  on(kind, fields = {}, component = this.editor.focused, ...others) {
    if (component) this.editor.edit({ kind, component: component.key, ...fields }, [component, ...others], this.guess(kind, fields, component));
  }

  /** The fragments that an edit of edges is likely to give, to show until Python has answered. */
  guess(kind, /** @type {Record<string, any>} */ { at, edge, step, other }, component) {
    if (!["merge", "split", "nudge"].includes(kind) || component.fragments.length > 1) return undefined;
    const [start, end] = extent(component);
    const words = this.editor.selector.units("word");
    const ranges = {
      merge: () => [[start, Math.max(end, extent(this.editor.find(other))[1])]],
      split: () => [[start, words.findLast((word) => word[1] <= at)?.[1]], [words.find((word) => word[1] > at)?.[0], end]],
      nudge: () => {
        const [index, now] = edge === "start" ? [0, start] : [1, end];
        const moved = (step > 0 ? words.find((word) => word[index] > now) : words.findLast((word) => word[index] < now))?.[index];
        return [index ? [start, moved] : [moved, end]];
      },
    }[kind]();
    return ranges.every(([from, to]) => from < to) ? ranges.map((range) => [range]) : undefined;
  }

  /** A label goes to the selected words if there are any, and else to the focused component. */
  label(label) {
    if (this.editor.selection) this.add(label);
    else this.on("label", { label });
    this.editor.speak();
  }

  /** Hands over the selected range, once. */
  withSelection(use) {
    const { editor } = this;
    const range = editor.selection;
    if (!range) return editor.complain("Select some words first: drag over them, or press v.");
    editor.clearSelection();
    use(range);
  }

  add(label = null) {
    this.withSelection((range) => {
      this.editor.focusKey = this.editor.outbox.freshKey();
      this.editor.edit({ kind: "add", component: this.editor.focusKey, fragments: [range], label, exact: this.editor.exact });
    });
  }

  /** The component that a selection is about: the focused one, unless it touches only others. */
  touchedBy([start, end]) {
    const { focused, view } = this.editor;
    return [focused, ...view.components].find((component) => component && extent(component)[0] < end && extent(component)[1] > start);
  }

  resize() {
    this.withSelection((range) => {
      const component = this.touchedBy(range) ?? this.editor.focused;
      this.editor.focusKey = component?.key;
      this.on("resize", { fragments: [range], exact: this.editor.exact }, component);
    });
  }

  split() {
    this.withSelection(([at]) => {
      const component = this.touchedBy([at, at + 1]) ?? this.editor.focused;
      this.editor.focusKey = component?.key;
      this.on("split", { at, second: this.editor.outbox.freshKey() }, component);
    });
  }

  nudge(edge, step) {
    const { focused, exact, selector } = this.editor;
    if (!exact || !focused) return this.on("nudge", { edge, step });
    const index = Number(edge === "end");
    const onward = selector.units("grapheme").map((unit) => unit[index]).filter((offset) => (offset - extent(focused)[index]) * step > 0);
    const fragments = onward.length && this.withEdge(focused, edge, onward.at(step > 0 ? 0 : -1));
    if (fragments) this.on("resize", { fragments, exact });
  }

  /** The component's fragments with one outer edge moved. Undefined if nothing would be left. */
  withEdge(/** @type {ComponentView} */ component, edge, offset) {
    const [start, end] = edge === "start" ? [offset, extent(component)[1]] : [extent(component)[0], offset];
    const inner = component.fragments.toSorted((a, b) => a[0] - b[0]).filter(([from, to]) => to > start && from < end);
    if (start >= end || !inner.length) return undefined;
    return inner.map(([from, to], index) => [index ? from : start, index === inner.length - 1 ? end : to]);
  }

  merge() {
    const next = this.editor.neighbour(1);
    if (next) this.on("merge", { other: next.key });
  }

  remove() {
    const { editor } = this;
    const removed = editor.focused;
    editor.focusKey = (editor.neighbour(1) ?? editor.neighbour(-1))?.key;
    this.on("delete", {}, removed);
  }

  flag() {
    this.on("flag", { on: !this.editor.focused?.flagged });
  }

  undo() {
    const { editor } = this;
    editor.note.leave();
    editor.accepting.waiting = undefined;
    const { justLeft, history, view } = editor;
    if (justLeft) {
      if (justLeft.decision) editor.send({ edit: { kind: "undo", target: justLeft.decision }, document_id: justLeft.id });
      editor.open({ id: justLeft.id, prepared: true });
    } else if (editor.loading) return;
    else if (history.takeRefused(view) && editor.complaint) editor.complain(undefined);
    else for (const target of history.targets(view, view.standing)) editor.edit({ kind: "undo", target });
  }

  redo() {
    const { editor } = this;
    if (editor.canRedo) for (const target of editor.history.targets(editor.view, editor.view.undone)) editor.edit({ kind: "redo", target });
  }

  mend() {
    const mend = this.editor.view.notices.flatMap(({ actions }) => actions).find(({ edit }) => edit?.kind === "mend");
    if (mend) this.editor.edit(mend.edit);
  }

  skip() {
    const { editor } = this;
    if (!editor.loading && !editor.isHasty()) editor.leave(editor.view.finished ? undefined : editor.edit({ kind: "skip" }));
  }
}
