// Python counts the next document's labels as seen once it has sent them. This reports those that never were.
/** @import { Outbox } from "./outbox.js" */

export class SentAhead {
  constructor(/** @type {Outbox} */ outbox) {
    this.outbox = outbox;
    this.waiting = new Set();
    this.shown = new Set();
  }

  /** Call it with each answer's `following`. */
  receive(/** @type {DocumentView} */ view) {
    const exposed = view && !view.blind && !this.shown.has(view.id) ? view.id : undefined;
    this.release(exposed);
    if (exposed) this.waiting.add(exposed);
  }

  noteShown(id) {
    this.shown.add(id);
    this.waiting.delete(id);
  }

  release(keeping) {
    for (const id of this.waiting) {
      if (id === keeping) continue;
      this.waiting.delete(id);
      this.outbox.add({ command: { name: "unshown", document: id } });
    }
  }

  /** A document that has been reported as unshown must be sent again before it is shown. */
  mayShow(/** @type {DocumentView} */ view) {
    return !this.outbox.items.some(({ command }) => command?.name === "unshown" && command.document === view.id);
  }
}
