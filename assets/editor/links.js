// Attributes and relations as questions. Python's names for them are in atc_core/documents/questions.py.
import { percent } from "./dom.js";
/** @import { Editor } from "./editor.js" */

export const RELATIONS = "";
export const NONE = "(none)";
const ON = "(on)";
// Letters, since a digit would be taken for a component's number.
const TARGET_KEYS = "abcdef";
export const SOURCE_SIGNS = { imported: "↓", accepted: "✓", corrected: "✎" };

export const questionName = (key, kind) => `${key} ${kind}`;

export function splitAnswer(answer) {
  const [type, ...target] = answer.split(" ");
  return { type, target: target.join(" ") };
}

/** A confident disagreement with an imported answer is the strongest doubt in that answer. */
const belief = (suggestion, answers) => (!suggestion ? 0 : answers.includes(suggestion.label) ? suggestion.confidence : 1 - suggestion.confidence);

/** For each of a component's doubtful questions, how far its answer on screen is believed. */
export function doubts(/** @type {ComponentView} */ { doubtful, suggestion, label, links }) {
  const ofLinks = Object.values(links).filter((state) => state.doubtful).map((state) => belief(state.suggestion, state.answers.length ? state.answers : [NONE]));
  return doubtful ? [belief(suggestion, [label]), ...ofLinks] : ofLinks;
}

/** How a link is drawn. None of these differ by colour alone. */
export const lookOf = (/** @type {LinkState} */ state) => (!state ? "imported" : state.decided ? "confirmed" : state.doubtful ? "doubtful" : state.source === "suggested" ? "suggested" : "imported");

export const signOf = (/** @type {LinkState} */ state) => (state?.doubtful ? "?" : (SOURCE_SIGNS[state?.source] ?? ""));

export class Links {
  constructor(/** @type {Editor} */ editor) {
    this.editor = editor;
  }

  opposes(words) {
    return new RegExp(this.editor.data.scheme.opposing, "i").test(words);
  }

  /** An answer as people read it, such as “supports 3”. */
  words(answer, kind) {
    if (answer === NONE) return kind === RELATIONS ? "no link" : `no ${kind}`;
    const { type, target } = splitAnswer(answer);
    return target ? `${type} ${this.editor.numberOf(target) || "…"}` : answer === ON ? kind : answer;
  }

  /** What stands after a component in the text: each link, and each doubt that it has none. */
  tags(/** @type {ComponentView} */ { attributes, relations, links }) {
    const values = Object.entries(attributes).filter(([, value]) => value !== undefined);
    const given = [...values.map(([kind, value]) => ({ kind, answer: value || ON })), ...relations.map(({ type, target }) => ({ kind: RELATIONS, answer: `${type} ${target}` }))];
    const lacking = Object.keys(links).filter((kind) => !given.some((tag) => tag.kind === kind) && (links[kind].doubtful || links[kind].source === "corrected"));
    return [...given, ...lacking.map((kind) => ({ kind, answer: NONE }))].map(({ kind, answer }) => ({ kind, answer, text: this.words(answer, kind), state: links[kind] }));
  }

  /** Where a link's answer is from, and how the model voted. */
  describe(/** @type {LinkState} */ state, kind) {
    const { suggestion, voters } = state;
    const sources = { imported: "Imported with the file.", suggested: suggestion || state.answers.length ? "Suggested." : "", accepted: "Accepted by you.", corrected: "Chosen by you." };
    const source = state.blind ? "Chosen by you, blind." : sources[state.source];
    if (!suggestion) return source;
    const votes = Object.entries(suggestion.votes).sort((a, b) => b[1] - a[1]).map(([answer, count]) => `${count} for “${this.words(answer, kind)}”`);
    return `${source} The model gives “${this.words(suggestion.label, kind)}” ${percent(suggestion.confidence)}.${voters > 1 ? ` Votes: ${votes.join(", ")}.` : ""}`;
  }

  typesBetween(/** @type {ComponentView} */ source, /** @type {ComponentView} */ target) {
    return this.editor.data.scheme.relations.filter(({ sources, targets }) => sources.includes(source.label) && targets.includes(target.label)).map(({ name }) => name);
  }

  /** The type that a link to this target gets, unless the annotator names one. */
  typeFor(/** @type {ComponentView} */ source, /** @type {ComponentView} */ target) {
    const allowed = this.typesBetween(source, target);
    const state = source.links[RELATIONS];
    const present = source.relations.find((relation) => relation.target === target.key)?.type;
    const voted = state?.candidates.map(([answer]) => splitAnswer(answer)).find((each) => each.target === target.key)?.type;
    const chosen = state?.source === "corrected" && source.relations[0]?.type;
    return [present, chosen, voted, source.relations[0]?.type].find((type) => allowed.includes(type)) ?? allowed[0] ?? this.editor.data.scheme.relations[0].name;
  }

  /** The targets that letters stand for: the model's likeliest first, and then the nearest. */
  offered(/** @type {ComponentView} */ source) {
    const { components } = this.editor.view;
    const shares = new Map((source.links[RELATIONS]?.candidates ?? []).map(([answer, share]) => [splitAnswer(answer).target, share]));
    const ranks = [...shares.keys()];
    const rank = (target, index) => (shares.has(target.key) ? ranks.indexOf(target.key) : ranks.length + Math.abs(index - components.indexOf(source) + 0.25));
    return components
      .map((target, index) => ({ target, rank: rank(target, index) }))
      .filter(({ target }) => target !== source && this.typesBetween(source, target).length)
      .sort((a, b) => a.rank - b.rank)
      .slice(0, TARGET_KEYS.length)
      .map(({ target }, index) => ({ key: target.key, letter: TARGET_KEYS[index], share: shares.get(target.key) }));
  }

  /** By key, the components that are the focused one's “parent” or “child”. A stance leads to the label that it speaks about. */
  family(/** @type {ComponentView} */ focused) {
    const { view, data } = this.editor;
    const towards = view.linked ? data.scheme.attributes.filter((rule) => rule.towards) : [];
    const leads = (from, to) => from.relations.some(({ target }) => target === to.key) || towards.some((rule) => from.attributes[rule.name] !== undefined && to.label === rule.towards);
    return new Map(focused ? view.components.map((other) => [other.key, leads(focused, other) ? "parent" : leads(other, focused) ? "child" : ""]) : []);
  }
}
