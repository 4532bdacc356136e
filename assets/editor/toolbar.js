// Above the text: where the annotator is, whether their work is saved, the tabs, and what the model is doing.
import { h, kbd, refill } from "./dom.js";
import { doubts } from "./links.js";
/** @import { Editor } from "./editor.js" */

export class Toolbar {
  constructor(/** @type {Editor} */ editor) {
    this.editor = editor;
    this.picker = h("div", { class: "picker" });
    this.progress = h("span", { class: "muted progress" });
    this.saved = h("span", { class: "muted saved", role: "status" });
    const { edits } = editor;
    this.undo = h("button", { class: "button", onclick: () => edits.undo() }, "Undo");
    this.redo = h("button", { class: "button", onclick: () => edits.redo() }, "Redo");
    this.skip = h("button", { class: "button", title: "Put this document at the end of the queue", onclick: () => edits.skip() }, "Skip");
    this.accept = h("button", { class: "button primary", onclick: () => editor.accepting.rest() });
    this.preferences = h("div", { class: "preferences" });
    this.tabs = h("div", { class: "tabs", role: "tablist", onkeydown: (event) => this.moveAmongTabs(event) });
    this.notices = h("div", { class: "notices", role: "status" });
    // What an edit caused stays in sight, however far the text has scrolled.
    this.alerts = h("div", { class: "alerts", role: "status" });
    const bar = h("div", { class: "toolbar" }, this.picker, this.progress, this.saved, this.undo, this.redo, this.skip, this.accept);
    this.element = h("div", {}, bar, h("div", { class: "tab-row" }, this.tabs, this.preferences), this.notices);
  }

  paint(/** @type {DocumentView} */ view, notices) {
    const { editor } = this;
    const { queue, tabs } = editor.data;
    refill(this.picker, [queue, view.id], () => this.buildPicker(view, queue));
    const decided = view.components.filter((component) => !editor.accepting.isOpen(component)).length;
    const doubtful = view.components.filter((component) => doubts(component).length).length;
    const progress = view.finished ? "Finished" : `${decided} of ${view.components.length} decided${doubtful ? ` · ${doubtful} to check` : ""}`;
    refill(this.progress, progress, () => progress);
    const overdue = editor.outbox.overdue && editor.outbox.unsaved.length > 0;
    const saved = overdue ? "Not saved yet" : editor.outbox.unsaved.length || editor.note.draft ? "Saving…" : "✓ Saved";
    refill(this.saved, saved, () => saved);
    this.saved.classList.toggle("overdue", overdue);
    this.undo.disabled = !editor.canUndo;
    this.redo.disabled = !editor.canRedo;
    const onward = editor.data.model.jury ? "Go on " : "Accept the rest and go on ";
    refill(this.accept, onward, () => [onward, kbd("⏎")]);
    this.accept.disabled = !editor.showsBody;
    const { blind, by_doubt } = editor.pendingCommand("preferences") ?? editor.data.preferences ?? {};
    refill(this.preferences, [blind, by_doubt], () => editor.data.preferences && this.buildPreferences({ blind, by_doubt }));
    refill(this.tabs, [tabs, editor.tab], () => tabs.map((name) => this.buildTab(name)));
    for (const element of [this.notices, this.alerts]) {
      const own = notices.filter((notice) => Boolean(notice.lines) === (element === this.alerts));
      refill(element, own, () => own.map((notice) => this.buildNotice(notice)));
    }
  }

  buildPicker(/** @type {DocumentView} */ view, queue) {
    const { editor } = this;
    const options = queue.nearby.map(({ id, number, name, finished, flagged, skipped }) =>
      h("option", { value: id, selected: id === view.id }, `${number} of ${queue.total} · ${name}${finished ? " ✓" : ""}${flagged ? " ⚑" : ""}${skipped ? " (skipped)" : ""}`),
    );
    if (!queue.nearby.some(({ id }) => id === view.id)) options.unshift(h("option", { value: view.id, selected: true }, view.name));
    const onchange = ({ target }) => {
      target.blur();
      if (target.value) editor.open({ id: Number(target.value) });
      else editor.command({ name: "page", page: "Documents" });
    };
    return h("select", { "aria-label": "Document", onchange }, options, h("option", { value: "" }, "Find or add documents…"));
  }

  buildPreferences(preferences) {
    const choices = [
      ["by_doubt", "Most doubtful first", "Orders the documents by the model’s confidence"],
      ["blind", "Blind", "Hides each suggestion until you have chosen"],
    ];
    return choices.map(([name, text, title]) => {
      const onchange = ({ target }) => this.editor.command({ name: "preferences", ...preferences, [name]: target.checked });
      return h("label", { title }, h("input", { type: "checkbox", name, checked: preferences[name], onchange }), text);
    });
  }

  buildTab(name) {
    const selected = name === this.editor.tab;
    const attributes = { role: "tab", name, "aria-selected": String(selected), tabindex: selected ? 0 : -1 };
    return h("button", { ...attributes, onclick: () => this.editor.showTab(name) }, name);
  }

  moveAmongTabs(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const { tabs } = this.editor.data;
    if (!step) return;
    this.editor.showTab(tabs.at((tabs.indexOf(this.editor.tab) + step) % tabs.length));
    this.tabs.querySelector("[aria-selected=true]").focus();
  }

  buildNotice({ text, level, lines = [], actions = [] }) {
    const { editor } = this;
    const buttons = actions.map(({ title, key, edit, ...command }) =>
      h("button", { class: "button", name: title, onclick: () => editor.loading || (edit ? editor.edit(edit) : editor.command(command)) }, title, key && [" ", kbd(key)]),
    );
    return h("div", { class: `notice ${level}` }, h("div", {}, text, lines.length > 0 && h("ul", {}, lines.map((line) => h("li", {}, line)))), buttons);
  }
}
