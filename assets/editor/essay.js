// The text, with each component highlighted in place.
import { h, refill } from "./dom.js";

const SOURCE_SIGNS = { imported: "↓", accepted: "✓", corrected: "✎" };

export class Essay {
  constructor(editor) {
    this.editor = editor;
    this.element = h("article", { class: "essay" });
    // By component key: its pieces of text, of which the first carries the chip.
    this.marks = new Map();
  }

  paint(view, focusKey) {
    const shape = view.components.map((component) => [component.key, component.fragments]);
    refill(this.element, [view.id, shape], () => this.build(view));
    for (const component of view.components) this.paintComponent(component, component.key === focusKey);
  }

  build(view) {
    this.marks = new Map(view.components.map((component) => [component.key, []]));
    // Offsets count code points, where a JavaScript string counts UTF-16 units.
    const characters = Array.from(view.text);
    const stretches = view.components.flatMap(({ key, fragments }) => fragments.map(([start, end]) => ({ key, start, end })));
    return view.blocks.map(({ start, end, title }) => {
      const block = h(title ? "h2" : "p", { dir: "auto" });
      const inside = stretches.filter((stretch) => stretch.start < end && stretch.end > start);
      this.fill(block, characters, start, end, inside);
      return block;
    });
  }

  /** Marks nest where spans do. A span that crosses another's end goes on in a further piece. */
  fill(block, characters, start, end, stretches) {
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
      (open.at(-1)?.mark ?? block).append(characters.slice(from, cuts[index + 1]).join(""));
    });
  }

  newMark(key) {
    const pieces = this.marks.get(key);
    const onclick = (event) => {
      event.stopPropagation();
      this.editor.focus(key);
    };
    pieces.push(h("span", { class: "mark", onclick }, !pieces.length && h("span", { class: "chip", role: "img" })));
    return pieces.at(-1);
  }

  paintComponent(component, focused) {
    const pieces = this.marks.get(component.key);
    const [first] = pieces;
    if (first.painted === component && first.focused === focused) return;
    Object.assign(first, { painted: component, focused });
    const label = this.editor.label(component.label);
    for (const piece of pieces) {
      piece.style.setProperty("--label", label.colour);
      piece.classList.toggle("focused", focused);
      piece.classList.toggle("doubtful", component.doubtful);
    }
    Object.assign(first.dataset, { component: component.id, label: component.label ?? "", source: component.source });
    if (focused) first.setAttribute("aria-current", "true");
    else first.removeAttribute("aria-current");
    const chip = first.firstElementChild;
    const { source, doubtful, votes, suggestion } = component;
    refill(chip, [label, source, doubtful, votes, suggestion?.label], () => {
      chip.title = chip.ariaLabel = this.editor.describe(component);
      return this.chipParts(component, label);
    });
  }

  chipParts(component, label) {
    const sign = SOURCE_SIGNS[component.source] ?? (component.doubtful ? "?" : "");
    const rival = !component.decided && component.suggestion?.label !== component.label && component.suggestion;
    const dots = component.votes.map((vote) =>
      h("i", {
        class: !vote.label ? "abstained" : vote.label === component.label ? "agrees" : "differs",
        style: `--label: ${this.editor.label(vote.label).colour}`,
      }),
    );
    return [
      h("b", {}, sign && `${sign} `, label.display),
      (dots.length > 0 || rival) && h("span", { class: "dots" }, rival && h("em", {}, `≠ ${this.editor.label(rival.label).display}`), dots),
    ];
  }

  reveal(key) {
    this.marks.get(key)?.[0].scrollIntoView({ block: "nearest" });
  }
}
