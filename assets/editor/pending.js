// What the screen shows before Python has answered. Python's answer then replaces it.

const BLANK = { id: "", label: null, source: "suggested", votes: [], similar: [], history: [], attributes: {}, relations: [], notes: [] };

function decide(component, label) {
  const source = label === component.offered ? "accepted" : "corrected";
  return { ...component, label, source, decided: true, doubtful: false, proposed: false };
}

const startOf = (component) => component.fragments[0][0];
const inTextOrder = (components) => components.toSorted((a, b) => startOf(a) - startOf(b));
const change = (components, key, fields) => components.map((c) => (c.key === key ? { ...c, ...fields(c) } : c));
const without = (components, key) =>
  components.filter((c) => c.key !== key).map((c) => ({ ...c, relations: c.relations.filter(({ target }) => target !== key) }));

// An edit that needs the rules or the words, such as a split, waits for Python.
const SKETCHES = {
  label: (all, { component, label }) => change(all, component, (c) => decide(c, label)),
  accept: (all, { labels }) => all.map((c) => (!c.decided && labels[c.key] ? decide(c, labels[c.key]) : c)),
  flag: (all, { component, on }) => change(all, component, () => ({ flagged: on })),
  add: (all, { component, fragments, label }) => {
    const added = { ...BLANK, key: component, fragments };
    return inTextOrder([...all, label ? decide(added, label) : added]);
  },
  resize: (all, { component, fragments }) => inTextOrder(change(all, component, () => ({ fragments, proposed: false }))),
  merge: (all, { other }) => without(all, other),
  delete: (all, { component }) => without(all, component),
  attribute: (all, { component, name, value }) => change(all, component, (c) => ({ attributes: { ...c.attributes, [name]: value ?? undefined } })),
  relation: (all, { component, target, type }) =>
    change(all, component, (c) => ({ relations: [...c.relations.filter((r) => r.target !== target), ...(type ? [{ type, target }] : [])] })),
  note: (all, { component, text }) => change(all, component, (c) => ({ notes: [...(text ? [text] : []), ...c.notes.slice(1)] })),
};

export function withPending(view, items) {
  const standing = [];
  const undone = [];
  let { components, finished, undoable, redoable } = view;
  for (const { edit } of items.filter((item) => item.edit && item.document_id === view.id)) {
    if (edit.kind === "undo") {
      undone.push(...standing.splice(-1));
      [undoable, redoable] = [undoable - 1, redoable + 1];
    } else if (edit.kind === "redo") {
      standing.push(...undone.splice(-1));
      [undoable, redoable] = [undoable + 1, redoable - 1];
    } else {
      standing.push(edit);
      undone.length = 0;
      [undoable, redoable] = [undoable + 1, 0];
    }
  }
  for (const edit of standing) {
    components = SKETCHES[edit.kind]?.(components, edit) ?? components;
    finished = (finished || edit.kind === "accept") && components.every((c) => c.decided);
  }
  return { ...view, components, finished, undoable, redoable };
}
