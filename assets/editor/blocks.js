// Changing the text's layout: where paragraphs begin, and which blocks are body.
import { h, kbd } from "./dom.js";
/** @import { Editor } from "./editor.js" */

export const KIND_NAMES = { header: "Header", title: "Title", heading: "Heading", reference: "Reference", footer: "Footer", note: "Not body" };

export class Blocks {
  constructor(/** @type {Editor} */ editor) {
    this.editor = editor;
    this.menu = h("div", { class: "block-menu", popover: "auto", role: "menu" });
  }

  /** The button in a block's margin. */
  handle(/** @type {BlockView} */ block) {
    const title = block.body ? "Join this paragraph, or mark it as not body" : `${KIND_NAMES[block.kind]}: the model does not look for components here`;
    return h("button", { class: "block-handle", title, "aria-label": title, tabindex: block.body ? "-1" : null, onclick: (event) => this.offer(block, event.currentTarget) });
  }

  offer(/** @type {BlockView} */ block, handle) {
    const follows = this.editor.view.blocks.some(({ body, start }) => body && start < block.start);
    const choices = [
      block.body ? ["aside", "Not body", "h"] : ["body", "Make it body", "h"],
      block.kind === "paragraph" ? follows && ["join", "Join to the paragraph before", "b"] : block.body && ["break", "Start a paragraph here", "b"],
    ].filter(Boolean);
    const choose = (action) => {
      this.menu.hidePopover();
      this.send(action, block.start);
    };
    this.menu.onkeydown = (event) => choices.forEach(([action, , key]) => event.key === key && choose(action));
    this.menu.replaceChildren(...choices.map(([action, title, key]) => h("button", { role: "menuitem", onclick: () => choose(action) }, title, " ", kbd(key))));
    const { left, bottom } = handle.getBoundingClientRect();
    Object.assign(this.menu.style, { left: `${left}px`, top: `${Math.min(bottom, innerHeight - 90)}px` });
    this.menu.showPopover();
    this.menu.querySelector("button").focus();
  }

  /** Where the selection begins or, with none, the focused component. */
  get place() {
    const { selection, focused, view } = this.editor;
    const at = selection?.[0] ?? focused?.fragments[0][0];
    const block = view.blocks.find(({ end }) => end > at);
    if (!block) this.editor.complain("Select a word first: drag over it, or press v.");
    return block && { at: Math.max(at, block.start), block };
  }

  /** Starts a paragraph there. At a paragraph's start, it takes the break away. */
  toggleBreak() {
    const { selection, selector } = this.editor;
    const { at, block } = this.place ?? {};
    if (!block) return;
    const opens = !selector.units(selection ? "word" : "sentence").some(([start, end]) => start >= block.start && end <= at);
    this.send(opens && block.kind === "paragraph" ? "join" : selection ? "break" : "break sentence", at);
  }

  toggleBody() {
    const { at, block } = this.place ?? {};
    if (block) this.send(block.body ? "aside" : "body", at);
  }

  send(action, at) {
    this.editor.clearSelection();
    this.editor.edit({ kind: "layout", action, at });
  }
}
