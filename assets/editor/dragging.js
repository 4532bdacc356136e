// Dragging a link to another target, and an edge to another place.
import { h } from "./dom.js";
/** @import { Editor } from "./editor.js" */

const DRAG_PIXELS = 5;

export class Dragging {
  constructor(/** @type {Editor} */ editor) {
    this.editor = editor;
    this.thread = h("div", { class: "thread", hidden: true });
  }

  /** Calls `move` while the pointer is dragged, and then `end` with whether it was let go. Escape calls it off. */
  follow(press, move, end) {
    if (press.button !== 0) return;
    // Or the browser would begin to select text.
    press.preventDefault();
    this.stop?.(false);
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    const { id } = this.editor.view;
    let dragged = false;
    this.stop = (dropped) => {
      listening.abort();
      this.stop = undefined;
      if (!dragged) return;
      // The click that ends a drag is not one.
      const swallow = (click) => click.stopPropagation();
      addEventListener("click", swallow, true);
      setTimeout(() => removeEventListener("click", swallow, true));
      end(dropped && id === this.editor.view.id);
    };
    const onMove = (event) => {
      dragged ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > DRAG_PIXELS;
      if (dragged) move(event);
    };
    addEventListener("pointermove", onMove, options);
    addEventListener("pointerup", () => this.stop(true), options);
    addEventListener("pointercancel", () => this.stop(false), options);
  }

  /** `from` is the present target of the link that is dragged, if any. */
  link(press, key, from) {
    const { editor, thread } = this;
    const handle = press.currentTarget;
    let aimed;
    const move = ({ clientX, clientY }) => {
      const { x, y, width, height } = handle.isConnected ? handle.getBoundingClientRect() : new DOMRect(press.clientX, press.clientY);
      const [left, top] = [x + width / 2, y + height / 2];
      const [across, down] = [clientX - left, clientY - top];
      thread.hidden = false;
      thread.style.cssText = `left: ${left}px; top: ${top}px; width: ${Math.hypot(across, down)}px; rotate: ${Math.atan2(down, across)}rad`;
      aimed?.classList.remove("aimed");
      aimed = editor.element.getRootNode().elementFromPoint(clientX, clientY)?.closest("[data-key]");
      if (aimed?.dataset.key !== key) aimed?.classList.add("aimed");
    };
    this.follow(press, move, (dropped) => {
      thread.hidden = true;
      aimed?.classList.remove("aimed");
      const [source, target] = [editor.find(key), editor.find(aimed?.dataset.key)];
      if (!dropped || !source || !target || source === target) return;
      editor.linking = null;
      editor.focusKey = key;
      editor.linkEdits.relate(source, target, editor.links.typeFor(source, target), { from });
    });
  }

  /** `edge` is "start" or "end". With Alt, it does not snap to words. */
  edge(press, key, edge) {
    const { editor } = this;
    let fragments;
    const move = ({ clientX, clientY, altKey }) => {
      const component = editor.find(key);
      const offset = editor.selector.offsetAt(clientX, clientY);
      if (!component || offset === undefined) return;
      fragments = editor.edits.withEdge(component, edge, editor.selector.nearestEdge(offset, edge, altKey || editor.exact)) ?? fragments;
      if (fragments) editor.selector.highlight([fragments[0][0], fragments.at(-1)[1]]);
    };
    this.follow(press, move, (dropped) => {
      editor.selector.clear();
      editor.readSelection();
      const component = editor.find(key);
      if (!dropped || !fragments || !component || String(fragments) === String(component.fragments)) return;
      editor.focusKey = key;
      editor.edits.on("resize", { fragments, exact: true }, component);
    });
  }
}
