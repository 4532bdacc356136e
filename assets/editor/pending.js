// What the screen shows before Python has answered. Python's answer then replaces it.
import { RELATIONS, questionName } from "./links.js";
import { itemId } from "./outbox.js";

/** @type {Omit<ComponentView, "key" | "fragments">} */
const BLANK = { id: "", label: null, source: "suggested", decided: false, proposed: false, flagged: false, hidden: false, blind: false, doubtful: false, votes: [], similar: [], history: [], links: {}, attributes: {}, relations: [], notes: [], disputes: [] };

/** @returns {ComponentView} */
function decide(/** @type {ComponentView} */ component, label) {
  const source = label === component.offered ? "accepted" : "corrected";
  return { ...component, label, source, decided: true, doubtful: component.disputes.length > 0, proposed: false };
}

const startOf = (component) => component.fragments[0][0];
const inTextOrder = (components) => components.toSorted((a, b) => startOf(a) - startOf(b));
const change = (components, key, fields) => components.map((c) => (c.key === key ? { ...c, ...fields(c) } : c));
const without = (components, key) =>
  components.filter((c) => c.key !== key).map((c) => ({ ...c, relations: c.relations.filter(({ target }) => target !== key) }));

const ruled = (component, about) => ({ disputes: component.disputes.filter((dispute) => dispute.about !== about) });
const OPEN = { answers: [], decided: false, source: "suggested", blind: false, doubtful: false, voters: 0, candidates: [] };

function answered(/** @type {ComponentView} */ { links }, kind, answers) {
  const state = links[kind] ?? OPEN;
  const source = !state.decided && (state.suggestion || state.answers.length) && String(answers) === String(state.answers) ? "accepted" : "corrected";
  return { links: { ...links, [kind]: { ...state, answers, source, decided: true, doubtful: false } } };
}

function accepted(/** @type {ComponentView} */ component, /** @type {Edit} */ { labels, links = {} }) {
  const kinds = Object.keys(component.links).filter((kind) => !component.links[kind].decided && questionName(component.key, kind) in links);
  const labelled = !component.decided && labels[component.key] ? decide(component, labels[component.key]) : component;
  return kinds.reduce((now, kind) => ({ ...now, ...answered(now, kind, now.links[kind].answers) }), labelled);
}

function related(/** @type {ComponentView} */ component, /** @type {Edit} */ { target, type, alone }) {
  const relations = [...component.relations.filter((other) => !alone && other.target !== target), ...(type ? [{ type, target }] : [])];
  return { relations, ...answered(component, RELATIONS, relations.map((each) => `${each.type} ${each.target}`)), ...ruled(component, target) };
}

const reshaped = (all, key, fragments) => inTextOrder(change(all, key, () => ({ fragments, proposed: false })));
const added = (all, key, fragments, label) => inTextOrder([...all, label ? decide({ ...BLANK, key, fragments }, label) : { ...BLANK, key, fragments }]);

// Python snaps edges to words and applies the rules. `guess` holds the fragments that the browser expects.
const SKETCHES = {
  label: (all, { component, label }) => change(all, component, (c) => decide(c, label)),
  accept: (all, edit) => (edit.early && edit.finishing !== false ? all : all.map((c) => accepted(c, edit))),
  flag: (all, { component, on }) => change(all, component, () => ({ flagged: on })),
  add: (all, { component, fragments, label }) => added(without(all, component), component, fragments, label),
  resize: (all, { component, fragments }) => reshaped(all, component, fragments),
  nudge: (all, { component }, guess) => guess && reshaped(all, component, guess[0]),
  split: (all, { component, second }, guess) => guess && added(reshaped(without(all, second), component, guess[0]), second, guess[1]),
  merge: (all, { component, other }, guess) => guess && reshaped(without(all, other), component, guess[0]),
  delete: (all, { component }) => without(all, component),
  attribute: (all, { component, name, value }) => change(all, component, (c) => ({ attributes: { ...c.attributes, [name]: value ?? undefined }, ...answered(c, name, value === null ? [] : [value]), ...ruled(c, name) })),
  relation: (all, edit) => change(all, edit.component, (c) => related(c, edit)),
  note: (all, { component, text }) => change(all, component, (c) => ({ notes: [...(text ? [text] : []), ...c.notes.slice(1)] })),
};

const finishes = (/** @type {Edit} */ { kind, finishing = true, early }) => kind === "accept" && finishing && !early;
const sketched = (all, /** @type {OutboxItem} */ { edit, guess }) => SKETCHES[edit.kind]?.(all, edit, guess) ?? all;

/** What an edit changes on screen, so that an undo or a redo of it can be painted without Python. */
export function effectOf(/** @type {OutboxItem} */ item, /** @type {DocumentView} */ view) {
  const [before, after] = [view.components, sketched(view.components, item)];
  const only = (these, those) => {
    const others = new Set(those);
    return these.filter((component) => !others.has(component));
  };
  return { before: only(before, after), after: only(after, before), finished: view.finished, accepts: finishes(item.edit) };
}

function swapped(all, gone, back) {
  const keys = new Set([...gone, ...back].map(({ key }) => key));
  return inTextOrder([...all.filter(({ key }) => !keys.has(key)), ...back]);
}

/** `standing` and `undone` list decisions as [id, place]. `applied` names the items that the view already holds. */
export function withPending(/** @type {DocumentView} */ view, /** @type {OutboxItem[]} */ items, effects) {
  let { components, finished, standing, undone, applied = [] } = view;
  for (const item of items.filter((each) => each.edit && each.document_id === view.id && !applied.includes(itemId(each)))) {
    const { kind, target } = item.edit;
    const [id, effect] = [itemId(item), effects.get(target)];
    const named = (entries) => entries.filter(([other]) => other === target);
    const others = (entries) => entries.filter(([other]) => other !== target);
    applied = [...applied, id];
    if (kind === "undo") {
      if (effect && named(standing).length) [components, finished] = [swapped(components, effect.after, effect.before), effect.finished];
      [standing, undone] = [others(standing), [...undone, ...named(standing)]];
    } else if (kind === "redo") {
      if (effect && named(undone).length) [components, finished] = [swapped(components, effect.before, effect.after), finished || effect.accepts];
      [standing, undone] = [[...standing, ...named(undone)], others(undone)];
    } else {
      components = sketched(components, item);
      finished = (finished || finishes(item.edit)) && components.every((c) => c.decided);
      [standing, undone] = [[...standing, [id, -1]], []];
    }
  }
  return { ...view, components, finished, standing, undone, applied };
}
