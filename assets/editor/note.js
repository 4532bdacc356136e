// The note field. It is never rebuilt, so the caret stays put, and every keystroke is kept at once.
import { h } from "./dom.js";
/** @import { Editor } from "./editor.js" */

const PAUSE_MS = 600;

export class NoteField {
  constructor(/** @type {Editor} */ editor) {
    this.editor = editor;
    this.element = h("input", {
      name: "note",
      "aria-label": "Note",
      placeholder: "A note",
      maxlength: 2000,
      autocomplete: "off",
      onfocus: () => (this.typing = true),
      oninput: () => this.keep(),
      onblur: () => queueMicrotask(() => this.save()),
      onkeydown: ({ key, isComposing }) => {
        if (key === "Tab") this.typing = false;
        if (["Escape", "Enter"].includes(key) && !isComposing) this.leave();
      },
    });
  }

  paint(/** @type {DocumentView} */ view, /** @type {ComponentView} */ component) {
    const moved = this.documentId !== view.id || this.key !== component?.key;
    // The draft names its own component.
    if (moved && this.draft) queueMicrotask(() => this.save());
    if (moved) this.group = undefined;
    this.documentId = view.id;
    this.key = component?.key;
    if (moved || !(this.typing || this.draft)) this.element.value = component?.notes[0] ?? "";
  }

  keep() {
    this.draft = { edit: { kind: "note", component: this.key, text: this.element.value.toWellFormed() }, document_id: this.documentId, covered: this.editor.view.blind };
    this.editor.outbox.keepDraft(this.draft);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), PAUSE_MS);
    this.editor.paint();
  }

  save() {
    const { draft } = this;
    if (!draft) return;
    this.draft = undefined;
    this.editor.send(draft, (this.group ??= this.editor.outbox.freshKey()));
    this.editor.outbox.keepDraft(null);
  }

  /** Only the annotator ends the typing. If anything else takes the focus, `resume` brings it back. */
  leave() {
    this.save();
    if (this.typing) this.element.blur();
    this.typing = false;
    this.group = undefined;
  }

  resume() {
    if (this.typing && this.element.getRootNode().activeElement !== this.element) this.element.focus({ preventScroll: true });
  }
}
