// The text, with each component highlighted in place.
import { h, kbd, refill } from "./dom.js";
import { KIND_NAMES } from "./blocks.js";
import { RELATIONS, SOURCE_SIGNS, lookOf, signOf, splitAnswer } from "./links.js";
/** @import { Editor } from "./editor.js" */

export const MOVED_SIGN = "↻";
const LINE_BREAKS = "\r\n\f\u2028\u2029";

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
    // By what they show: the blocks on screen, so that an edit of one span rebuilds one block.
    this.built = new Map();
  }

  paint(/** @type {DocumentView} */ view, /** @type {ComponentView} */ focused) {
    const shape = view.components.map((component) => [component.key, component.fragments]);
    const signature = JSON.stringify([view.id, shape, view.linked, view.blocks]);
    if (signature !== this.signature) this.build(view);
    this.signature = signature;
    const { links, linking, moves } = this.editor;
    const family = links.family(focused);
    const letters = new Map(linking?.offered?.map(({ key, letter }) => [key, letter]));
    for (const component of view.components) {
      const relative = family.get(component.key) && (view.linked ? family.get(component.key) : "related");
      this.paintComponent(component, component === focused ? "focused" : relative || "", moves.of(component), letters.get(component.key));
    }
  }

  slice(start, end) {
    return this.characters.slice(start, end).join("");
  }

  build(/** @type {DocumentView} */ view) {
    // Offsets count code points, where a JavaScript string counts UTF-16 units.
    this.characters = Array.from(view.text);
    // Wrapped lines flow, and no sentence ends with them.
    for (const { start, end } of view.blocks.filter(({ body, kind }) => body || kind === "title")) {
      for (let at = start; at < end; at++) if (LINE_BREAKS.includes(this.characters[at])) this.characters[at] = " ";
    }
    this.text = this.characters.join("");
    const stretches = view.components.flatMap(({ key, fragments }) => fragments.map(([start, end]) => ({ key, start, end })));
    const inside = view.blocks.map(({ start, end }) => stretches.filter((stretch) => stretch.start < end && stretch.end > start));
    const places = Map.groupBy(inside.flatMap((those, index) => those.map(({ key }) => ({ key, index }))), ({ key }) => key);
    const earlier = this.built;
    this.built = new Map(
      view.blocks.map((block, index) => {
        const keys = (end) => inside[index].map(({ key }) => key).filter((key) => places.get(key).at(end).index === index);
        const [opening, closing] = [keys(0), keys(-1)];
        const shows = JSON.stringify([view.id, view.linked, block, inside[index], opening, closing]);
        return [shows, earlier.get(shows) ?? this.newBlock(block, inside[index], new Set(opening), new Set(closing))];
      }),
    );
    const blocks = [...this.built.values()];
    for (const [shows, { element }] of earlier) if (!this.built.has(shows)) element.remove();
    blocks.forEach(({ element }, index) => element.parentNode || this.element.insertBefore(element, this.element.children[index] ?? null));
    this.pieces = blocks.flatMap(({ pieces }) => pieces);
    this.marks = new Map(view.components.map(({ key }) => [key, []]));
    for (const mark of blocks.flatMap(({ marks }) => marks)) this.marks.get(mark.dataset.key).push(mark);
    for (const pieces of [...this.marks.values()].filter((those) => those.length > 1)) Object.assign(pieces[0], { tags: pieces.at(-1).tags, painted: null });
  }

  /** `opening` and `closing` have the keys of the components that begin and end in it. */
  newBlock(/** @type {BlockView} */ block, stretches, opening, closing) {
    const attributes = { dir: "auto", class: block.body || block.kind === "title" ? block.kind : `${block.kind} aside`, "data-kind": KIND_NAMES[block.kind] };
    const element = h(block.kind === "title" ? "h2" : "p", attributes, this.editor.blocks.handle(block));
    const built = { element, pieces: [], marks: [], opening };
    this.fill(built, block, stretches);
    for (const key of closing) {
      const last = built.marks.findLast((mark) => mark.dataset.key === key);
      last.append(this.newHandle(key, "end"), this.editor.view.linked ? (last.tags = h("span", { class: "tags" })) : "");
    }
    return built;
  }

  /** Marks nest where spans do. A span that crosses another's end goes on in a further piece. */
  fill({ element: block, pieces, marks, opening }, { start, end }, stretches) {
    const edges = new Set([start, end, ...stretches.flatMap((stretch) => [stretch.start, stretch.end])]);
    const cuts = [...edges].filter((cut) => cut >= start && cut <= end).sort((a, b) => a - b);
    const open = [];
    cuts.slice(0, -1).forEach((from, index) => {
      const covering = stretches.filter((stretch) => stretch.start <= from && from < stretch.end);
      const kept = open.findIndex((level, depth) => level.stretch !== covering[depth]);
      if (kept >= 0) open.length = kept;
      for (const stretch of covering.slice(open.length)) {
        const mark = this.newMark(stretch.key, opening.delete(stretch.key));
        marks.push(mark);
        (open.at(-1)?.mark ?? block).append(mark);
        open.push({ stretch, mark });
      }
      const node = new Text(this.slice(from, cuts[index + 1]));
      pieces.push({ node, start: from, end: cuts[index + 1] });
      (open.at(-1)?.mark ?? block).append(node);
    });
  }

  newMark(key, isFirst) {
    const onclick = (event) => {
      event.stopPropagation();
      this.editor.pick(key);
    };
    const onpointerdown = (event) => this.editor.view.linked && this.editor.data.scheme.relations.length && this.editor.dragging.link(event, key);
    const opening = isFirst && [h("span", { class: "chip", role: "img", onpointerdown }), this.newHandle(key, "start")];
    return h("span", { class: "mark", "data-key": key, onclick }, opening);
  }

  newHandle(key, edge) {
    const title = `Drag to move the ${edge}. With Alt, it goes to any character.`;
    return h("span", { class: `handle ${edge}` }, h("span", { title, onpointerdown: (event) => this.editor.dragging.edge(event, key, edge) }));
  }

  /** A click on a tag changes it, and a relation's can be dragged to another target. */
  newTag(/** @type {ComponentView} */ { key }, { kind, answer, text, state }, moved) {
    const { editor } = this;
    const from = splitAnswer(answer).target || undefined;
    const onclick = (event) => {
      if (editor.linking) return;
      event.stopPropagation();
      if (event.detail > 1) return;
      editor.focus(key);
      if (kind === RELATIONS) editor.linkEdits.start({ from });
    };
    const attributes = {
      class: ["tag", lookOf(state), editor.links.opposes(text) && "opposing", moved && "moved", kind === RELATIONS && "movable"].filter(Boolean).join(" "),
      title: [state && editor.links.describe(state, kind), kind === RELATIONS && "Drag it to another component."].filter(Boolean).join(" "),
      "aria-hidden": "true",
      onclick,
      onpointerdown: (event) => kind === RELATIONS && editor.dragging.link(event, key, from),
    };
    return h("span", attributes, [moved && MOVED_SIGN, signOf(state), from && "→", text].filter(Boolean).join(" "));
  }

  paintComponent(/** @type {ComponentView} */ component, standing, moved, letter) {
    const pieces = this.marks.get(component.key);
    const [first] = pieces;
    const setting = `${standing}|${moved.length}|${letter}`;
    if (!first || (first.painted === component && first.setting === setting)) return;
    Object.assign(first, { painted: component, setting });
    const label = this.editor.label(component.label);
    const { source, doubtful, proposed, flagged, votes, suggestion, attributes, notes } = component;
    for (const piece of pieces) {
      piece.style.setProperty("--label", label.colour);
      piece.className = ["mark", standing, doubtful && "doubtful", proposed && "proposed"].filter(Boolean).join(" ");
    }
    Object.assign(first.dataset, { component: component.id, label: component.label ?? "", source });
    first.ariaCurrent = standing === "focused" ? "true" : null;
    const chip = first.firstElementChild;
    const tags = first.tags ? this.editor.links.tags(component) : [];
    chip.classList.toggle("moved", moved.includes("label"));
    refill(chip, [label, source, doubtful, proposed, flagged, votes, suggestion?.label, attributes, notes.length, component.disputes.length, tags, moved, letter], () => {
      chip.title = chip.ariaLabel = this.editor.describe(component);
      return [this.chipParts(component, label, moved.includes("label")), letter && kbd(letter)];
    });
    if (first.tags) refill(first.tags, [tags, moved], () => tags.map((tag) => this.newTag(component, tag, moved.includes(tag.kind))));
  }

  chipParts(/** @type {ComponentView} */ component, label, moved) {
    const { linked } = this.editor.view;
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
      h("b", {}, [moved && MOVED_SIGN, component.flagged && "⚑", sign, linked && this.editor.numberOf(component.key), rivals ? rivals.join(" / ") : label.display, ...(linked ? [] : attributeWords(component)).map((word) => `· ${word}`), component.notes.length && "#", component.disputes.length && "· disputed"].filter(Boolean).join(" ")),
      (dots.length > 0 || rival) && h("span", { class: "dots" }, rival && h("em", {}, `≠ ${this.editor.label(rival.label).display}`), dots),
    ];
  }

  reveal(key) {
    this.marks.get(key)?.[0]?.scrollIntoView({ block: "nearest" });
  }
}
