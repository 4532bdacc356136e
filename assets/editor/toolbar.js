// Above the text: where the annotator is, whether their work is saved, the tabs, and what the model is doing.
import { h, kbd, refill } from "./dom.js";

export class Toolbar {
  constructor(editor) {
    this.editor = editor;
    this.picker = h("div", { class: "picker" });
    this.progress = h("span", { class: "muted progress" });
    this.saved = h("span", { class: "muted saved", role: "status" });
    this.undo = h("button", { class: "button", onclick: () => editor.undo() }, "Undo");
    this.accept = h("button", { class: "button primary", onclick: () => editor.acceptRest() }, "Accept the rest and go on ", kbd("⏎"));
    this.tabs = h("div", { class: "tabs", role: "tablist", onkeydown: (event) => this.moveAmongTabs(event) });
    this.notices = h("div", { class: "notices", role: "status" });
    const bar = h("div", { class: "toolbar" }, this.picker, this.progress, this.saved, this.undo, this.accept);
    this.element = h("div", {}, bar, this.tabs, this.notices);
  }

  paint(view, notices) {
    const { editor } = this;
    const { queue, tabs } = editor.data;
    refill(this.picker, [queue, view.id], () => this.buildPicker(view, queue));
    const decided = view.components.filter((component) => component.decided).length;
    const doubtful = view.components.filter((component) => component.doubtful).length;
    const progress = view.finished ? "Finished" : `${decided} of ${view.components.length} decided${doubtful ? ` · ${doubtful} to check` : ""}`;
    refill(this.progress, progress, () => progress);
    const saved = editor.outbox.overdue ? "Not saved yet" : editor.outbox.unsaved.length ? "Saving…" : "✓ Saved";
    refill(this.saved, saved, () => saved);
    this.saved.classList.toggle("overdue", editor.outbox.overdue);
    this.undo.disabled = !editor.canUndo;
    this.accept.disabled = !editor.showsText;
    refill(this.tabs, [tabs, editor.tab], () => tabs.map((name) => this.buildTab(name)));
    refill(this.notices, notices, () => notices.map((notice) => this.buildNotice(notice)));
  }

  buildPicker(view, queue) {
    const { editor } = this;
    const options = queue.nearby.map(({ id, number, name, finished }) =>
      h("option", { value: id, selected: id === view.id }, `${number} of ${queue.total} · ${name}${finished ? " ✓" : ""}`),
    );
    if (!queue.nearby.some(({ id }) => id === view.id)) options.unshift(h("option", { value: view.id, selected: true }, view.name));
    const onchange = ({ target }) => {
      target.blur();
      if (target.value) editor.open({ id: Number(target.value) });
      else editor.command({ name: "page", page: "Documents" });
    };
    return h("select", { "aria-label": "Document", onchange }, options, h("option", { value: "" }, "Find or add documents…"));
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

  buildNotice({ text, level, actions = [] }) {
    const buttons = actions.map(({ title, ...command }) =>
      h("button", { class: "button", name: title, onclick: () => this.editor.command(command) }, title),
    );
    return h("div", { class: `notice ${level}` }, h("span", {}, text), buttons);
  }
}
