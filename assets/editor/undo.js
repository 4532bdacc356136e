// Which edit an undo names: the latest that this tab made or found on arrival, never a later one of another tab.
import { itemId } from "./outbox.js";
import { effectOf } from "./pending.js";
/** @import { Outbox } from "./outbox.js" */

export class UndoHistory {
  constructor(/** @type {Outbox} */ outbox) {
    this.own = new Set(outbox.items.map(itemId));
    // By document, how many decisions it had when this tab first showed it.
    this.found = new Map();
    this.effects = new Map();
    // A note is saved at each pause in the typing, and undone as a whole.
    this.groups = new Map();
  }

  arrive(/** @type {DocumentView} */ view) {
    if (!this.found.has(view.id)) this.found.set(view.id, view.revision);
  }

  note(/** @type {OutboxItem} */ item, /** @type {DocumentView} */ view, group) {
    const id = itemId(item);
    this.own.add(id);
    this.groups.set(id, group ?? id);
    if (item.document_id === view.id) this.effects.set(id, effectOf(item, view));
    this.latest = ["undo", "redo"].includes(item.edit.kind) ? undefined : { id, documentId: item.document_id };
  }

  /** The ids to undo, from `view.standing`, or to redo, from `view.undone`, in that order. */
  targets(/** @type {DocumentView} */ view, entries) {
    const ids = entries.filter(([id, place]) => this.own.has(id) || place < this.found.get(view.id)).map(([id]) => id);
    const [last, group] = [ids.at(-1), this.groups.get(ids.at(-1))];
    return ids.filter((id) => id === last || (group && this.groups.get(id) === group)).reverse();
  }

  /** True once if Python refused the latest edit, since the undo that follows is meant for that edit. */
  takeRefused(/** @type {DocumentView} */ view) {
    const { latest } = this;
    this.latest = undefined;
    return latest?.documentId === view.id && !view.standing.some(([id]) => id === latest.id);
  }
}
