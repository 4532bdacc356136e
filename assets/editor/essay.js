// The text, with each component highlighted in place.
import { h, refill } from "./dom.js";
/** @import { Editor } from "./editor.js" */

const SOURCE_SIGNS = { imported: "↓", accepted: "✓", corrected: "✎" };

/** A stance shows as its value, and an attribute that is only on or off as its name. Beside a suggestion it would mislead. */
export const attributeWords = ({ attributes, source }) =>
  Object.entries(source === "suggested" ? {} : attributes).flatMap(([name, value]) => (value === undefined ? [] : [value || name]));

export class Essay {
  constructor(/** @type {Editor} */ editor) {
    this.editor = editor;
    this.element = h("article", { class: "essay" });
    // By component key: its pieces of text, of which the first carries the chip.
    this.marks = new Map();
    // Each text node, with the range of the text that it holds.
    this.pieces = [];
  }

  paint(/** @type {DocumentView} */ view, /** @type {ComponentView} */ focused) {
    const shape = view.components.map((component) => [component.key, component.fragments]);
    refill(this.element, [view.id, shape], () => this.build(view));
    const related = new Set(focused?.relations.map(({ target }) => target));
    for (const component of view.components) {
      const linked = related.has(component.key) || component.relations.some(({ target }) => target === focused?.key);
      this.paintComponent(component, component === focused ? "focused" : linked ? "related" : "");
    }
  }

  slice(start, end) {
    return this.characters.slice(start, end).join("");
  }

  build(/** @type {DocumentView} */ view) {
    this.marks = new Map(view.components.map((component) => [component.key, []]));
    this.pieces = [];
    this.text = view.text;
    // Offsets count code points, where a JavaScript string counts UTF-16 units.
    this.characters = Array.from(view.text);
    const stretches = view.components.flatMap(({ key, fragments }) => fragments.map(([start, end]) => ({ key, start, end })));
    return view.blocks.map(({ start, end, title }) => {
      const block = h(title ? "h2" : "p", { dir: "auto" });
      const inside = stretches.filter((stretch) => stretch.start < end && stretch.end > start);
      this.fill(block, start, end, inside);
      return block;
    });
  }

  /** Marks nest where spans do. A span that crosses another's end goes on in a further piece. */
  fill(block, start, end, stretches) {
    const edges = new Set([start, end, ...stretches.flatMap((stretch) => [stretch.start, stretch.end])]);
    const cuts = [...edges].filter((cut) => cut >= start && cut <= end).sort((a, b) => a - b);
    const open = [];
    cuts.slice(0, -1).forEach((from, index) => {
      const covering = stretches.filter((stretch) => stretch.start <= from && from < stretch.end);
      const kept = open.findIndex((level, depth) => level.stretch !== covering[depth]);
      if (kept >= 0) open.length = kept;
      for (const stretch of covering.slice(open.length)) {
        const mark = this.newMark(stretch.key);
        (open.at(-1)?.mark ?? block).append(mark);
        open.push({ stretch, mark });
      }
      const node = new Text(this.slice(from, cuts[index + 1]));
      this.pieces.push({ node, start: from, end: cuts[index + 1] });
      (open.at(-1)?.mark ?? block).append(node);
    });
  }

  newMark(key) {
    const pieces = this.marks.get(key);
    const onclick = (event) => {
      event.stopPropagation();
      this.editor.pick(key);
    };
    pieces.push(h("span", { class: "mark", onclick }, !pieces.length && h("span", { class: "chip", role: "img" })));
    return pieces.at(-1);
  }

  paintComponent(/** @type {ComponentView} */ component, standing) {
    const pieces = this.marks.get(component.key);
    const [first] = pieces;
    if (!first || (first.painted === component && first.standing === standing)) return;
    Object.assign(first, { painted: component, standing });
    const label = this.editor.label(component.label);
    const { source, doubtful, proposed, flagged, votes, suggestion, attributes, notes } = component;
    for (const piece of pieces) {
      piece.style.setProperty("--label", label.colour);
      piece.className = ["mark", standing, doubtful && "doubtful", proposed && "proposed"].filter(Boolean).join(" ");
    }
    Object.assign(first.dataset, { component: component.id, label: component.label ?? "", source });
    first.ariaCurrent = standing === "focused" ? "true" : null;
    const chip = first.firstElementChild;
    refill(chip, [label, source, doubtful, proposed, flagged, votes, suggestion?.label, attributes, notes.length, component.disputes.length], () => {
      chip.title = chip.ariaLabel = this.editor.describe(component);
      return this.chipParts(component, label);
    });
  }

  chipParts(/** @type {ComponentView} */ component, label) {
    const sign = SOURCE_SIGNS[component.source] ?? (component.doubtful ? "?" : "");
    const rival = !component.decided && component.suggestion?.label !== component.label && component.suggestion;
    const dots = component.votes.map((vote) =>
      h("i", {
        class: !vote.label ? "abstained" : vote.label === component.label ? "agrees" : "differs",
        style: `--label: ${this.editor.label(vote.label).colour}`,
      }),
    );
    // Until a disagreement is settled, its chip names each label that was given.
    const rivals = !component.label && component.votes[0]?.voter && [...new Set(component.votes.map((vote) => (vote.label ? this.editor.label(vote.label).display : "no span")))];
    return [
      h("b", {}, [component.flagged && "⚑", sign, rivals ? rivals.join(" / ") : label.display, ...attributeWords(component).map((word) => `· ${word}`), component.notes.length && "#", component.disputes.length && "· disputed"].filter(Boolean).join(" ")),
      (dots.length > 0 || rival) && h("span", { class: "dots" }, rival && h("em", {}, `≠ ${this.editor.label(rival.label).display}`), dots),
    ];
  }

  reveal(key) {
    this.marks.get(key)?.[0]?.scrollIntoView({ block: "nearest" });
  }
}
