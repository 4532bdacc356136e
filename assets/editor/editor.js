// The editor paints each edit at once and leaves the saving, and all the rules, to Python.
import { h, refill } from "./dom.js";
import { Outbox } from "./outbox.js";
import { withPending } from "./pending.js";
import { Essay } from "./essay.js";
import { Panel } from "./panel.js";
import { Toolbar } from "./toolbar.js";
import { actionFor, keyHints } from "./keys.js";

const NO_LABEL = { name: "", display: "No label", colour: "#6b7280" };

class Editor {
  constructor(host, scope) {
    this.outbox = new Outbox(scope, () => this.paint());
    this.toolbar = new Toolbar(this);
    this.essay = new Essay(this);
    this.panel = new Panel(this);
    this.hints = h("div", { class: "hints muted" });
    this.spoken = h("div", { class: "spoken", "aria-live": "polite" });
    this.body = h("div", { class: "body" }, h("div", {}, this.essay.element, this.hints), this.panel.element);
    this.element = h("div", { class: "editor" }, this.toolbar.element, this.body, this.spoken);
    host.append(this.element);
    // Keys pressed while the next document is still on its way are meant for that document.
    this.held = [];
    this.listening = new AbortController();
    const options = { capture: true, signal: this.listening.signal };
    addEventListener("keydown", (event) => this.onKey(event), options);
    addEventListener("pointerdown", () => (this.tabbed = false), options);
  }

  close() {
    this.listening.abort();
    this.outbox.close();
    this.element.remove();
  }

  receive(component) {
    this.data = component.data;
    this.outbox.receive(component);
    if (this.data.refusal) this.complaint = this.data.refusal;
    this.paint();
    while (this.held.length && !this.loading) this.held.shift()(this);
  }

  onKey(event) {
    if (event.key === "Tab") this.tabbed = true;
    const action = this.showsText && actionFor(event, this);
    if (!action) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    this.tabbed = false;
    if (this.loading) this.held.push(action);
    else action(this);
  }

  pendingCommand(name) {
    return this.outbox.items.findLast((item) => item.command?.name === name)?.command;
  }

  get tab() {
    return this.pendingCommand("tab")?.tab ?? this.data.tab;
  }

  get showsText() {
    return this.tab === this.data.tabs[0];
  }

  get focused() {
    return this.view.components.find((component) => component.key === this.focusKey);
  }

  get canUndo() {
    return this.view.undoable > 0 || this.justAccepted !== undefined;
  }

  label(name) {
    return this.data.scheme.labels.find((label) => label.name === name) ?? NO_LABEL;
  }

  describe({ label, source, suggestion, doubtful }) {
    const votes = Object.entries(suggestion?.votes ?? {}).map(([name, count]) => `${count} ${this.label(name).display}`);
    return [this.label(label).display, label && source, doubtful && "to check", votes.length && `votes: ${votes.join(", ")}`].filter(Boolean).join("; ");
  }

  paint() {
    const opening = this.pendingCommand("open");
    const wanted = opening ? [this.data.document, this.data.following].find((view) => view && view.id === opening.id) : this.data.document;
    this.loading = !wanted;
    const previous = this.view;
    this.view = wanted ? withPending(wanted, this.outbox.items) : (previous ?? this.data.document);
    if (!this.focused || previous?.id !== this.view.id) this.focusKey = this.view.components[0]?.key;
    const complaints = this.complaint ? [{ text: this.complaint, level: "warning" }] : [];
    this.toolbar.paint(this.view, [...complaints, ...this.view.notices.filter((notice) => this.showsText || notice.level !== "hint")]);
    this.essay.paint(this.view, this.focusKey);
    this.panel.paint(this.view, this.focused);
    refill(this.hints, this.data.scheme, () => keyHints(this.data.scheme));
    this.body.hidden = !this.showsText;
    this.body.inert = this.loading;
    if (previous && previous.id !== this.view.id) this.toolbar.element.scrollIntoView({ block: "nearest" });
  }

  focus(key) {
    this.focusKey = key;
    this.paint();
    this.essay.reveal(key);
    this.speak();
  }

  speak() {
    if (this.focused) this.spoken.textContent = `${this.describe(this.focused)}: ${this.focused.text}`;
  }

  move(step) {
    const { components } = this.view;
    const next = components[components.indexOf(this.focused) + step];
    if (next) this.focus(next.key);
  }

  /** `about` are the components whose suggestions, as shown, are recorded with the decision. */
  edit(edit, about = [], documentId = this.view.id) {
    const shown = about.filter((component) => component.suggestion).map(({ key, suggestion }) => [key, suggestion]);
    this.outbox.add({ edit, document_id: documentId, on_screen: Object.fromEntries(shown) });
    this.complaint = this.justAccepted = undefined;
    this.paint();
  }

  command(command) {
    this.outbox.add({ command: { ...command, document_id: this.view.id, session: this.data.session } }, command.name === "open");
    this.paint();
  }

  /** With no id, Python picks the next unfinished document. */
  open({ id, prepared = false }) {
    this.complaint = this.justAccepted = undefined;
    this.command({ name: "open", id, prepared });
  }

  showTab(tab, round) {
    this.command({ name: "tab", tab, round });
  }

  setLabel(label) {
    if (!this.focused) return;
    this.edit({ kind: "label", component: this.focusKey, label }, [this.focused]);
    this.speak();
  }

  undo() {
    const back = this.justAccepted;
    if (back !== undefined) {
      this.edit({ kind: "undo" }, [], back);
      this.open({ id: back, prepared: true });
    } else if (this.canUndo) this.edit({ kind: "undo" });
  }

  acceptRest() {
    if (this.loading) return;
    const { id, components, finished } = this.view;
    const unlabelled = components.filter((component) => !component.label);
    if (unlabelled.length) {
      this.complaint = `${unlabelled.length} of the components have no label yet. Label them first, or wait for the model.`;
      return this.focus(unlabelled[0].key);
    }
    const rest = components.filter((component) => !component.decided);
    if (!finished) this.edit({ kind: "accept", labels: Object.fromEntries(rest.map(({ key, label }) => [key, label])) }, rest);
    this.open({ id: id === this.data.document.id ? this.data.following?.id : undefined, prepared: true });
    if (!finished) this.justAccepted = id;
    this.paint();
  }
}

export default function (component) {
  const host = component.parentElement;
  // This runs again with each answer from Python.
  host.editor ??= new Editor(host, component.data.scope);
  host.editor.receive(component);
  return () => {
    host.editor?.close();
    delete host.editor;
  };
}
