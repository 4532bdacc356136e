// Turns what the annotator does into edits for Python.

const extent = ({ fragments }) => [Math.min(...fragments.map(([start]) => start)), Math.max(...fragments.map(([, end]) => end))];

export class Edits {
  constructor(editor) {
    this.editor = editor;
  }

  /** An edit of the focused component, or of the one given. */
  on(kind, fields = {}, component = this.editor.focused, ...others) {
    if (component) this.editor.edit({ kind, component: component.key, ...fields }, [component, ...others]);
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
      this.editor.edit({ kind: "add", component: this.editor.focusKey, fragments: [range], label });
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
      this.on("resize", { fragments: [range] }, component);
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
    this.on("nudge", { edge, step });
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

  /** Through the values of the first attribute that fits the label, then none. */
  cycleAttribute() {
    const { focused, data } = this.editor;
    const rule = data.scheme.attributes.find(({ on }) => on.includes(focused?.label)) ?? data.scheme.attributes[0];
    if (!rule || !focused) return;
    const values = rule.values.length ? rule.values : [""];
    this.on("attribute", { name: rule.name, value: values[values.indexOf(focused.attributes[rule.name]) + 1] ?? null });
  }

  startLink(type = this.editor.data.scheme.relations[0]?.name) {
    if (!type || !this.editor.focused) return;
    this.editor.linking = { source: this.editor.focusKey, type };
    this.editor.paint();
  }

  /** Links to the focused component. No type removes their relation. The focus goes back to the source. */
  finishLink(type) {
    const { editor } = this;
    const target = editor.focused;
    this.cancelLink();
    if (target && target !== editor.focused) this.on("relation", { target: target.key, type }, editor.focused, target);
  }

  cancelLink() {
    const { source } = this.editor.linking;
    this.editor.linking = null;
    this.editor.focus(source);
  }

  undo() {
    const { editor } = this;
    const back = editor.justLeft;
    if (back !== undefined) {
      editor.edit({ kind: "undo" }, [], back);
      editor.open({ id: back, prepared: true });
    } else if (editor.canUndo) editor.edit({ kind: "undo" });
  }

  redo() {
    if (this.editor.view.redoable > 0) this.editor.edit({ kind: "redo" });
  }

  mend() {
    const mend = this.editor.view.notices.flatMap(({ actions }) => actions).find(({ edit }) => edit?.kind === "mend");
    if (mend) this.editor.edit(mend.edit);
  }

  skip() {
    if (!this.editor.loading) this.editor.leave(!this.editor.view.finished && { kind: "skip" });
  }

  acceptRest() {
    const { editor } = this;
    if (editor.loading) return;
    const { components, finished, busy } = editor.view;
    const unlabelled = components.filter((component) => !component.label);
    if (unlabelled.length) {
      editor.focus(unlabelled[0].key);
      return editor.complain(`${unlabelled.length} of the components ${unlabelled.length > 1 ? "have" : "has"} no label yet. Label every one first.`);
    }
    if (busy && !components.length) return editor.complain("The model is still looking for components. Wait for it, or stop it.");
    const rest = components.filter((component) => !component.decided);
    editor.leave(!finished && { kind: "accept", labels: Object.fromEntries(rest.map(({ key, label }) => [key, label])) }, rest);
  }
}
