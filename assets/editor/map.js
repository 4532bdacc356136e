// The argument map: Python's tree, drawn from left to right.
import { h, refill } from "./dom.js";
import { attributeWords } from "./essay.js";
/** @import { Editor } from "./editor.js" */

const OPPOSING = /attack|against|rebut|contra|oppos/i;

export class ArgumentMap {
  constructor(/** @type {Editor} */ editor) {
    this.editor = editor;
    this.element = h("div", { class: "map" });
  }

  paint(/** @type {DocumentView} */ view, /** @type {ComponentView} */ focused) {
    const shape = view.components.map(({ key, label, fragments, attributes }) => [key, label, fragments, attributes]);
    refill(this.element, [view.id, view.tree, shape], () => this.build(view));
    for (const node of this.element.querySelectorAll(".node")) node.ariaCurrent = node.dataset.key === focused?.key ? "true" : null;
  }

  build(/** @type {DocumentView} */ view) {
    const byKey = new Map(view.components.map((component) => [component.key, component]));
    const roots = [];
    const branches = view.tree.map(({ keys, link, repeated }) =>
      h(
        "li",
        { class: OPPOSING.test(link) && "opposing" },
        link && h("span", { class: "edge" }, link),
        h("div", { class: "nodes" }, keys.filter((key) => byKey.has(key)).map((key) => this.node(byKey.get(key), repeated))),
      ),
    );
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

  node(/** @type {ComponentView} */ component, repeated) {
    const { editor } = this;
    const label = editor.label(component.label);
    const attributes = {
      class: "node",
      name: `node ${component.key}`,
      "data-key": component.key,
      style: `--label: ${label.colour}`,
      title: editor.textOf(component),
      onclick: () => editor.pick(component.key),
      ondblclick: () => editor.showTab(editor.data.tabs[0]),
    };
    const heading = [`${editor.numberOf(component.key)} ${label.display}`, ...attributeWords(component), repeated && "again"];
    return h("button", attributes, h("b", {}, heading.filter(Boolean).join(" · ")), !repeated && h("span", { dir: "auto" }, editor.textOf(component)));
  }

  reveal() {
    this.element.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}
