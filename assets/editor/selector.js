// Selecting words, by mouse or keyboard. Both use the browser's own selection; Python snaps it to words.
/** @import { Essay } from "./essay.js" */

const SLIP_PIXELS = 6;

/** Offsets count code points, where a JavaScript string counts UTF-16 units. */
const codePoints = (text) => Array.from(text).length;

function segments(text, granularity) {
  const found = [];
  let start = 0;
  for (const { segment } of new Intl.Segmenter(undefined, { granularity }).segment(text)) {
    // A sentence's closing mark stays outside a component.
    const body = granularity === "sentence" ? segment.replace(/[\s.!?。！？]+$/u, "") : segment.trimEnd();
    if (body) found.push([start, start + codePoints(body)]);
    start += codePoints(segment);
  }
  return found;
}

export class Selector {
  constructor(/** @type {Essay} */ essay) {
    this.essay = essay;
    essay.element.addEventListener("mousedown", (event) => (this.pressed = event));
    essay.element.addEventListener("mouseup", (event) => this.dropSlip(event));
  }

  /** A click that slips, or a double click on a component, selects nothing: the next key means the component. */
  dropSlip({ clientX, clientY, detail, shiftKey, target }) {
    const still = this.pressed && Math.hypot(clientX - this.pressed.clientX, clientY - this.pressed.clientY) < SLIP_PIXELS;
    if (!still || shiftKey || (detail > 1 && !target.closest(".mark"))) return;
    // Collapsed, not removed, since a click with Shift extends from there.
    if (getSelection().rangeCount) getSelection().collapseToStart();
    this.essay.editor.readSelection();
  }

  /** [start, end] in the text, or null. */
  read() {
    const [found] = getSelection().getComposedRanges({ shadowRoots: [this.essay.element.getRootNode()] });
    if (!found || found.collapsed) return null;
    const range = new Range();
    range.setStart(found.startContainer, found.startOffset);
    range.setEnd(found.endContainer, found.endOffset);
    const pieces = this.essay.pieces.filter(({ node }) => range.intersectsNode(node));
    if (!pieces.length) return null;
    const offset = ({ node, start }, container, units, otherwise) => start + codePoints(node.data.slice(0, node === container ? units : otherwise));
    const start = offset(pieces[0], range.startContainer, range.startOffset, 0);
    const end = offset(pieces.at(-1), range.endContainer, range.endOffset, undefined);
    return this.essay.slice(start, end).trim() ? [start, end] : null;
  }

  /** The offset in the text that is nearest to a point on the screen, if the point is on the text. */
  offsetAt(x, y) {
    const caret = document.caretPositionFromPoint?.(x, y, { shadowRoots: [this.essay.element.getRootNode()] });
    const piece = this.essay.pieces.find(({ node }) => node === caret?.offsetNode);
    return piece && piece.start + codePoints(piece.node.data.slice(0, caret.offset));
  }

  /** The nearest "start" or "end" of a word or, if `exact`, of a character. */
  nearestEdge(offset, edge, exact) {
    const edges = this.units(exact ? "grapheme" : "word").map((unit) => unit[Number(edge === "end")]);
    return edges.reduce((best, other) => (Math.abs(other - offset) < Math.abs(best - offset) ? other : best));
  }

  select(range) {
    const end = this.highlight(range);
    if (!end) return;
    const { top, bottom } = this.rectangleAt(end);
    scrollIntoSight(this.essay.element, top, bottom);
  }

  /** Makes it the browser's selection, and returns the point where it ends. */
  highlight([start, end]) {
    const { pieces } = this.essay;
    /** @returns {[Node, number]} */
    const point = ({ node, start: from }, offset) => [node, Array.from(node.data).slice(0, Math.max(0, offset - from)).join("").length];
    const first = pieces.find((piece) => piece.end > start);
    const last = pieces.findLast((piece) => piece.start < end);
    if (!first || !last) return undefined;
    getSelection().setBaseAndExtent(...point(first, start), ...point(last, end));
    return point(last, end);
  }

  rectangleAt([node, offset]) {
    const range = new Range();
    range.setStart(node, Math.max(0, offset - 1));
    range.setEnd(node, offset);
    return range.getBoundingClientRect();
  }

  clear() {
    getSelection().removeAllRanges();
  }

  units(granularity) {
    if (this.text !== this.essay.text) this.known = {};
    this.text = this.essay.text;
    return (this.known[granularity] ??= segments(this.text, granularity));
  }

  selectWordAt(offset) {
    const word = this.units("word").find(([, end]) => end > offset);
    if (word) this.select(word);
  }

  /** To the next or previous word or sentence. With `extend`, only the selection's end moves. */
  step(granularity, direction, extend) {
    const [start, end] = this.read();
    const units = this.units(granularity);
    const edge = extend ? 1 : 0;
    const now = extend ? end : start;
    const unit = direction > 0 ? units.find((range) => range[edge] > now) : units.findLast((range) => range[edge] < now);
    if (unit && !(extend && unit[1] <= start)) this.select(extend ? [start, unit[1]] : unit);
  }
}

/** A range of text has no scrollIntoView of its own. */
function scrollIntoSight(element, top, bottom) {
  const by = top < 90 ? top - 90 : Math.max(0, bottom - innerHeight + 70);
  if (by) element.getRootNode().host.closest("[data-testid=stMain]")?.scrollBy(0, by);
}
