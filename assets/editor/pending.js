// What the screen shows before Python has answered. Python's answer then replaces it.

function decide(component, label) {
  return { ...component, label, decided: true, doubtful: false, source: label === component.offered ? "accepted" : "corrected" };
}

export function withPending(view, items) {
  const edits = [];
  const own = items.filter((item) => item.edit && item.document_id === view.id);
  for (const { edit } of own) {
    if (edit.kind === "undo") edits.pop();
    else edits.push(edit);
  }
  let { components, finished } = view;
  for (const edit of edits) {
    if (edit.kind === "label") {
      components = components.map((c) => (c.key === edit.component ? decide(c, edit.label) : c));
    } else if (edit.kind === "accept") {
      components = components.map((c) => (!c.decided && edit.labels[c.key] ? decide(c, edit.labels[c.key]) : c));
      finished = components.every((c) => c.decided);
    }
  }
  const undos = own.filter((item) => item.edit.kind === "undo").length;
  return { ...view, components, finished, undoable: view.undoable + own.length - 2 * undos };
}
