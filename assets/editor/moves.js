// Which suggestions the model has changed since the annotator's last correction.

const STEERING = ["label", "attribute", "relation", "accept", "add", "resize", "nudge", "split", "merge", "delete", "layout", "mend", "undo", "redo"];

/** Whether the model redoes its suggestions after this item. */
export const steers = (/** @type {OutboxItem} */ { edit }) => STEERING.includes(edit?.kind);

export class Moves {
  /** `view` shows the edit, and none of its consequences. After an undo, what comes back is no news. */
  watch(/** @type {DocumentView} */ view, kind) {
    const watched = view.steered && !["undo", "redo"].includes(kind);
    this.before = watched ? new Map(view.components.map((component) => [component.key, component])) : undefined;
  }

  forget() {
    this.before = undefined;
  }

  /** What has moved: “label”, which stands for a new span too, and kinds of link. */
  of(/** @type {ComponentView} */ component) {
    const earlier = this.before?.get(component.key);
    if (!earlier) return this.before && component.proposed ? ["label"] : [];
    if (earlier === component) return [];
    const kinds = Object.entries(component.links).filter(([kind, state]) => !state.decided && String(state.answers) !== String(earlier.links[kind]?.answers ?? ""));
    return [...(!component.decided && earlier.label !== component.label ? ["label"] : []), ...kinds.map(([kind]) => kind)];
  }
}
