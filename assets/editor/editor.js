// The editor paints each edit at once and leaves the saving, and all the rules, to Python.
import { h, refill } from "./dom.js";
import { dismissConnectionDialog } from "./frame.js";
import { Outbox, itemId } from "./outbox.js";
import { SentAhead } from "./ahead.js";
import { UndoHistory } from "./undo.js";
import { NoteField } from "./note.js";
import { patched } from "./patches.js";
import { withPending } from "./pending.js";
import { Edits } from "./edits.js";
import { LinkEdits } from "./link_edits.js";
import { Accepting } from "./accepting.js";
import { Blocks } from "./blocks.js";
import { Dragging } from "./dragging.js";
import { Links, doubts, questionName } from "./links.js";
import { Moves, steers } from "./moves.js";
import { Essay, attributeWords } from "./essay.js";
import { Selector } from "./selector.js";
import { ArgumentMap } from "./map.js";
import { Panel } from "./panel.js";
import { Toolbar } from "./toolbar.js";
import { actionFor, keyHints, keyList } from "./keys.js";

const NO_LABEL = { name: "", display: "No label", colour: "#6b7280" };
// Sooner than this after one key has brought up a text, a second is a slip, not a verdict on that text.
const GLANCE_MS = 400;

export class Editor {
  /** @type {EditorData} */
  data;
  /** @type {DocumentView} The open document, with the edits that Python has not answered yet. */
  view;
  /** @type {Linking | null} */
  linking;
  // Edges stand where they are put, and do not snap to words.
  exact = false;

  constructor(host, scope) {
    this.outbox = new Outbox(scope, () => this.settle());
    this.ahead = new SentAhead(this.outbox);
    this.history = new UndoHistory(this.outbox);
    this.note = new NoteField(this);
    this.edits = new Edits(this);
    this.links = new Links(this);
    this.linkEdits = new LinkEdits(this);
    this.accepting = new Accepting(this);
    this.blocks = new Blocks(this);
    this.dragging = new Dragging(this);
    this.moves = new Moves();
    this.toolbar = new Toolbar(this);
    this.essay = new Essay(this);
    this.selector = new Selector(this.essay);
    this.map = new ArgumentMap(this);
    this.outline = new ArgumentMap(this, "outline");
    this.panel = new Panel(this);
    this.hints = h("div", { class: "hints muted" });
    this.help = h("dialog", { class: "help", "aria-label": "Keys" });
    this.spoken = h("div", { class: "spoken", "aria-live": "polite" });
    this.body = h("div", { class: "body" }, h("div", {}, this.essay.element, this.map.element, this.hints), this.outline.element, this.panel.element);
    // It takes the focus of a click. Otherwise the page does, and Streamlit frames it at the next key.
    this.element = h("div", { class: "editor", tabindex: "-1" }, this.toolbar.element, this.body, this.toolbar.alerts, this.help, this.spoken, this.blocks.menu, this.dragging.thread);
    host.append(this.element);
    this.listening = new AbortController();
    const options = { capture: true, signal: this.listening.signal };
    addEventListener("keydown", (event) => this.onKey(event), options);
    addEventListener("pointerdown", (event) => this.onPointerDown(event), options);
    addEventListener("pagehide", () => this.ahead.release(), options);
    document.addEventListener("selectionchange", () => this.readSelection(), options);
    this.element.addEventListener("click", ignoreSecondClick, options);
    this.dialogs = dismissConnectionDialog(() => this.note.resume());
  }

  close() {
    this.note.save();
    this.ahead.release();
    this.dragging.stop?.(false);
    this.listening.abort();
    this.dialogs.disconnect();
    this.outbox.close();
    this.element.remove();
  }

  receive(answer, setStateValue) {
    const data = patched(this.data, answer);
    if (!data) return this.outbox.askAgain(answer.session, setStateValue);
    const asked = data.focus !== this.data?.focus && data.focus;
    const restarted = this.data && this.data.session !== data.session;
    this.data = data;
    // A restarted server knows only where some tab last was.
    if (restarted && data.document.id !== this.view.id && !this.pendingCommand("open")) this.reopen();
    this.outbox.receive(data, setStateValue);
    this.ahead.receive(data.following);
    if (this.data.refusal) this.complaint = this.data.refusal;
    this.settle();
    if (asked) this.focus(asked);
  }

  /** After an answer from Python, or a long wait for one. */
  settle() {
    this.paint();
    this.accepting.resume();
  }

  reopen() {
    this.left = this.view;
    this.command({ name: "open", id: this.view.id, prepared: true });
  }

  onKey(event) {
    if (event.key === "Tab") this.tabbed = true;
    if (this.note.typing) return this.note.resume();
    if (event.key === "Escape") this.dragging.stop?.(false);
    const action = this.data && this.showsBody && actionFor(event, this);
    if (!action) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    this.tabbed = false;
    if (!action.leaves) this.leftAt = undefined;
    // While the next document is on its way, there is nothing on screen that a key could mean.
    if (!(this.loading || this.accepting.waiting) || action.undoes) action();
  }

  onPointerDown(event) {
    this.tabbed = false;
    const [target] = event.composedPath();
    if (target !== this.note.element && !target.closest?.("[data-keeps-note]")) this.note.leave();
  }

  /** True for an Enter or a Skip that comes right after the one that brought up this document. */
  isHasty() {
    if (!(performance.now() - this.leftAt < GLANCE_MS)) return false;
    this.leftAt = performance.now();
    this.complain("That was a second press, so this document is as it was. Press again to go on.");
    return true;
  }

  pendingCommand(name) {
    return this.outbox.items.findLast((item) => item.command?.name === name)?.command;
  }

  get tab() {
    return this.pendingCommand("tab")?.tab ?? this.data.tab;
  }

  get showsMap() {
    return this.tab === this.data.tabs[1];
  }

  get showsBody() {
    return this.tab === this.data.tabs[0] || this.showsMap;
  }

  get focused() {
    return this.find(this.focusKey);
  }

  get canUndo() {
    return Boolean(this.justLeft) || (!this.loading && this.history.targets(this.view, this.view.standing).length > 0);
  }

  get canRedo() {
    return !this.loading && this.history.targets(this.view, this.view.undone).length > 0;
  }

  find(key) {
    return this.view.components[this.numberOf(key) - 1];
  }

  numberOf(key) {
    const { components } = this.view;
    if (this.numbered !== components) {
      this.numbered = components;
      this.numbers = new Map(components.map((each, index) => [each.key, index + 1]));
    }
    return this.numbers.get(key) ?? 0;
  }

  neighbour(step) {
    return this.view.components[this.numberOf(this.focusKey) - 1 + step];
  }

  textOf({ fragments }) {
    return fragments.map((range) => this.essay.slice(...range)).join(" … ");
  }

  label(name) {
    return this.data.scheme.labels.find((label) => label.name === name) ?? NO_LABEL;
  }

  describe(/** @type {ComponentView} */ component) {
    const { label, source, suggestion, doubtful, proposed, flagged, notes } = component;
    const votes = Object.entries(suggestion?.votes ?? {}).map(([name, count]) => `${count} ${this.label(name).display}`);
    const states = [label && source, proposed && "suggested span", doubtful && "to check", flagged && "flagged", notes.length && "has a note"];
    const links = this.view.linked ? this.links.tags(component).map(({ text, state }) => `${text}${state?.doubtful ? ", to check" : ""}`) : attributeWords(component);
    return [this.label(label).display, ...links, ...states, votes.length && `votes: ${votes.join(", ")}`].filter(Boolean).join("; ");
  }

  get viewsAtHand() {
    const { document, following } = this.data;
    // What was sent before Blind was ticked must not be shown after it.
    const usable = following && this.ahead.mayShow(following) && (following.blind || !this.pendingCommand("preferences")?.blind);
    return [document, usable && following, this.left].filter(Boolean);
  }

  get whileAway() {
    return this.loading ? "The app does not answer, so the next document cannot open yet. Your edits are kept." : "The app does not answer. Go on: this browser keeps your edits until it does.";
  }

  paint() {
    if (!this.data) return;
    const opening = this.pendingCommand("open");
    const wanted = opening ? this.viewsAtHand.find((view) => view.id === opening.id) : this.data.document;
    this.loading = !wanted;
    const previous = this.view;
    this.view = wanted ? withPending(wanted, this.outbox.items, this.history.effects) : (previous ?? this.data.document);
    const arrived = previous?.id !== this.view.id;
    if (arrived) this.selection = null;
    if (arrived) this.moves.forget();
    if (arrived || !this.find(this.linking?.source)) this.linking = null;
    if (arrived && this.leftAt) this.leftAt = performance.now();
    this.ahead.noteShown(this.view.id);
    this.history.arrive(this.view);
    if (arrived || !this.focused) this.focusKey = (!arrived && this.standingWhere(previous) || this.view.components[0])?.key;
    const { view, focused, data } = this;
    const complaints = [data.trouble || (this.outbox.overdue && this.whileAway), this.complaint].filter(Boolean).map((text) => ({ text, level: "warning", lines: [] }));
    this.toolbar.paint(view, [...complaints, ...view.notices.filter((notice) => this.showsBody || notice.level !== "hint")]);
    this.essay.paint(view, focused);
    if (this.showsMap) this.map.paint(view, focused);
    this.outline.element.hidden = this.showsMap || !view.linked;
    if (!this.outline.element.hidden) this.outline.paint(view, focused);
    this.note.paint(view, focused);
    this.panel.paint(view, focused);
    refill(this.hints, [data.scheme, view.linked], () => keyHints(data.scheme, view.linked, () => this.help.showModal()));
    refill(this.help, [data.scheme, view.linked], () => keyList(data.scheme, view.linked, () => this.help.close()));
    this.essay.element.hidden = this.showsMap;
    this.map.element.hidden = !this.showsMap;
    this.body.hidden = !this.showsBody;
    this.body.inert = this.loading || Boolean(this.accepting.waiting);
    if (previous && arrived) this.toolbar.element.scrollIntoView({ block: "nearest" });
  }

  /** When an undo takes the focused component away, the focus stays at that place in the text. */
  standingWhere(previous) {
    const start = previous.components.find((component) => component.key === this.focusKey)?.fragments[0][0];
    return this.view.components.findLast((component) => component.fragments[0][0] <= start);
  }

  focus(key) {
    this.focusKey = key;
    this.complaint = undefined;
    this.paint();
    (this.showsMap ? this.map : this.essay).reveal(key);
    this.outline.keepInSight();
    this.speak();
  }

  /** A click on a component. While linking, it is the target. */
  pick(key) {
    this.focus(key);
    if (this.linking) this.linkEdits.finish();
  }

  speak() {
    if (this.focused) this.spoken.textContent = `${this.describe(this.focused)}: ${this.textOf(this.focused)}`;
  }

  complain(text) {
    this.complaint = text;
    this.paint();
  }

  move(step) {
    this.clearSelection();
    const next = this.neighbour(step);
    if (next) this.focus(next.key);
  }

  nextDoubtful() {
    const belief = (component) => Math.min(...doubts(component));
    const doubtful = this.view.components.filter((component) => doubts(component).length).sort((a, b) => belief(a) - belief(b));
    if (!doubtful.length) return this.complain(`No ${this.data.model.jury ? "disagreement" : "doubtful component"} is left in this document.`);
    this.clearSelection();
    const from = this.focusKey === this.lastDoubted ? doubtful.indexOf(this.focused) : -1;
    this.focus((this.lastDoubted = doubtful[(from + 1) % doubtful.length].key));
  }

  readSelection() {
    // While an edge is dragged, the selection only shows where it would go.
    if (this.dragging.stop) return;
    const range = this.view && this.selector.read();
    if (String(range) === String(this.selection ?? null)) return;
    this.selection = range;
    if (range) this.spoken.textContent = `Selected: ${this.essay.slice(...range)}`;
    this.paint();
  }

  toggleExact() {
    this.exact = !this.exact;
    this.spoken.textContent = this.exact ? "Edges go to any character." : "Edges snap to words.";
    this.paint();
  }

  startSelecting() {
    if (this.showsMap) this.showTab(this.data.tabs[0]);
    this.selector.selectWordAt(this.focused?.fragments[0][0] ?? 0);
    this.readSelection();
  }

  stepSelection(...how) {
    this.selector.step(...how);
    this.readSelection();
  }

  clearSelection() {
    if (!this.selection) return;
    this.selector.clear();
    this.readSelection();
  }

  /** `about` are the components whose suggestions, as shown, are recorded with the decision. */
  edit(edit, about = [], guess = undefined, group = undefined) {
    this.note.save();
    const linking = ["attribute", "relation", "accept"].includes(edit.kind);
    const shown = about.flatMap(({ key, suggestion, links }) => [[key, suggestion], ...Object.entries(linking ? links : {}).map(([kind, state]) => [questionName(key, kind), state.suggestion])]);
    const on_screen = Object.fromEntries(shown.filter(([, suggestion]) => suggestion));
    return this.send({ edit, guess, document_id: this.view.id, on_screen, covered: this.view.blind }, group);
  }

  send(fields, group) {
    const item = this.outbox.add(fields);
    this.history.note(item, this.view, group);
    this.complaint = this.justLeft = undefined;
    // An early accept is about the last correction's redo, whose marks are still to come.
    if (steers(item) && !item.edit.early && item.document_id === this.view.id) this.moves.watch(withPending(this.view, [item], this.history.effects), item.edit.kind);
    this.paint();
    return itemId(item);
  }

  command(command) {
    if (command.name === "preferences" && command.blind) this.ahead.release();
    this.outbox.add({ command: { ...command, document_id: this.view.id, session: this.data.session } }, command.name === "open");
    this.paint();
  }

  /** With no id, Python picks the next unfinished document. */
  open({ id, prepared = false }) {
    this.note.leave();
    this.complaint = this.justLeft = this.leftAt = undefined;
    if (id !== this.view.id) this.left = this.view;
    this.command({ name: "open", id, prepared });
  }

  /** Goes on to the next document, after `decision`, the last edit of this one. An undo then leads back. */
  leave(decision = undefined) {
    const { id } = this.view;
    this.open({ id: id === this.data.document.id ? this.data.following?.id : undefined, prepared: true });
    this.justLeft = { id, decision };
    this.leftAt = performance.now();
    this.paint();
  }

  showTab(tab, round) {
    this.command({ name: "tab", tab, round });
    if (this.showsBody) this.focus(this.focusKey);
  }
}

/** By the second click of a double click, the button under it may stand for the next component or document. */
function ignoreSecondClick(event) {
  if (event.detail > 1 && event.target.closest("button:not([data-repeats])")) event.stopPropagation();
}

export default function ({ parentElement: host, data: [answer], setStateValue }) {
  // This runs again with each answer from Python.
  if (host.editor && host.editor.outbox.scope !== answer.scope) host.editor = host.editor.close();
  host.editor ??= new Editor(host, answer.scope);
  host.editor.receive(answer, setStateValue);
  return () => {
    host.editor?.close();
    delete host.editor;
  };
}
