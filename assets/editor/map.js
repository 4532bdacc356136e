// The argument map: Python's tree, drawn from left to right, or as a narrow outline beside the text.
import { h, refill } from "./dom.js";
import { MOVED_SIGN, attributeWords } from "./essay.js";
import { lookOf, signOf } from "./links.js";
/** @import { Editor } from "./editor.js" */

export class ArgumentMap {
  constructor(/** @type {Editor} */ editor, form = "map") {
    this.editor = editor;
    this.isOutline = form === "outline";
    this.element = h(this.isOutline ? "nav" : "div", { class: form, "aria-label": this.isOutline && "The argument in outline" });
  }

  paint(/** @type {DocumentView} */ view, /** @type {ComponentView} */ focused) {
    const shape = view.components.map(({ key, fragments }) => [key, fragments]);
    refill(this.element, [view.id, view.tree, shape], () => this.build(view));
    const family = this.editor.links.family(view.linked ? focused : undefined);
    for (const { element, key, repeated } of this.nodes) this.paintNode(element, this.editor.find(key), repeated, key === focused?.key ? "focused" : family.get(key));
    for (const edge of this.edges) this.paintEdge(edge);
  }

  build(/** @type {DocumentView} */ view) {
    const { editor } = this;
    this.nodes = [];
    this.edges = [];
    const roots = [];
    const branches = view.tree.map(({ keys, link, asked, repeated }) => {
      const edge = link && h("span", {});
      if (edge) this.edges.push({ element: edge, link, asked });
      const nodes = keys.filter((key) => editor.find(key)).map((key) => this.newNode(key, repeated));
      return h("li", { class: editor.links.opposes(link) && "opposing" }, edge, h("div", { class: "nodes" }, nodes));
    });
    view.tree.forEach(({ parent }, index) => {
      if (parent === null) return roots.push(branches[index]);
      const holder = branches[parent];
      if (!holder.lastChild.matches("ul")) holder.append(h("ul"));
      holder.lastChild.append(branches[index]);
    });
    const trees = roots.filter((root) => root.lastChild.matches("ul"));
    const loose = roots.filter((root) => !trees.includes(root));
    const advice = this.editor.data.scheme.relations.length ? "Focus a component and press r to link it to another." : "This project’s scheme has no relations.";
    return [
      trees.length ? h("ul", { class: "trees" }, trees) : h("p", { class: "muted" }, `Nothing is linked yet. ${advice}`),
      loose.length > 0 && [h("h3", {}, "Not linked"), h("ul", { class: "loose" }, loose)],
    ];
  }

  newNode(key, repeated) {
    const { editor } = this;
    const attributes = {
      name: `${this.isOutline ? "outline" : "node"} ${key}`,
      "data-key": key,
      // The text has its own keys for moving, so the outline adds no stops for Tab.
      tabindex: this.isOutline && -1,
      title: editor.textOf(editor.find(key)),
      onclick: () => editor.pick(key),
      ondblclick: () => editor.showsMap && editor.showTab(editor.data.tabs[0]),
      onpointerdown: (event) => editor.view.linked && editor.data.scheme.relations.length && editor.dragging.link(event, key),
    };
    this.nodes.push({ element: h("button", attributes), key, repeated });
    return this.nodes.at(-1).element;
  }

  paintNode(element, /** @type {ComponentView} */ component, repeated, standing) {
    if (element.painted === component && element.standing === standing) return;
    Object.assign(element, { painted: component, standing });
    const { editor, isOutline } = this;
    const label = editor.label(component.label);
    element.className = `${isOutline ? "item" : "node"} ${standing ?? ""}`;
    element.ariaCurrent = standing === "focused" ? "true" : null;
    element.style.setProperty("--label", label.colour);
    const heading = [`${editor.numberOf(component.key)} ${label.display}`, ...(isOutline ? [] : attributeWords(component)), repeated && "again"].filter(Boolean).join(" · ");
    refill(element, heading, () => [h("b", {}, heading), " ", !repeated && h("span", { dir: "auto" }, element.title)]);
  }

  paintEdge({ element, link, asked: [key, kind] }) {
    const { editor } = this;
    const component = editor.view.linked && editor.find(key);
    const moved = component && editor.moves.of(component).includes(kind);
    const text = [moved && MOVED_SIGN, component && signOf(component.links[kind]), link].filter(Boolean).join(" ");
    const look = ["edge", component && lookOf(component.links[kind]), moved && "moved"].filter(Boolean).join(" ");
    if (element.className !== look) element.className = look;
    refill(element, text, () => text);
  }

  /** Scrolls the outline alone, and never the page. */
  keepInSight() {
    const { element } = this;
    const current = !element.hidden && element.scrollHeight > element.clientHeight && element.querySelector("[aria-current]");
    if (!current) return;
    const top = current.getBoundingClientRect().top - element.getBoundingClientRect().top;
    if (top < 0 || top > element.clientHeight - 30) element.scrollBy(0, top - element.clientHeight / 2);
  }

  reveal() {
    this.element.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}
