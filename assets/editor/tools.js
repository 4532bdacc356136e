// The panel's cards for everything about a component but its label and votes.
import { h, kbd, refill } from "./dom.js";
/** @import { Editor } from "./editor.js" */

/** Pressing it leaves the selection of words as it is. */
export function tool(name, onclick, content, attributes = {}) {
  return h("button", { class: "tool", name, onclick, onmousedown: (event) => event.preventDefault(), ...attributes }, content);
}

function fold(title, open = false) {
  const content = h("div");
  return { content, element: h("details", { open }, h("summary", {}, title), content) };
}

export class Tools {
  constructor(/** @type {Editor} */ editor) {
    this.editor = editor;
    this.argument = h("section", { class: "card" });
    this.folds = {
      span: fold("Span, note and flag"),
      similar: fold("Similar in the pool", true),
      definitions: fold("What the labels mean"),
      history: fold("History"),
    };
    this.otherNotes = h("div");
    this.folds.span.element.append(h("div", {}, editor.note.element, this.otherNotes));
    this.more = h("section", { class: "card folds" }, Object.values(this.folds).map(({ element }) => element));
  }

  paint(/** @type {DocumentView} */ view, /** @type {ComponentView} */ component) {
    const { scheme } = this.editor.data;
    const { span, similar, definitions, history } = this.folds;
    const { key, label, attributes, relations, notes, flagged, hidden, disputes } = component ?? {};
    const incoming = view.components.flatMap((other) => other.relations.filter(({ target }) => target === key).map(({ type }) => ({ type, source: other.key })));
    this.argument.hidden = !component || !(scheme.attributes.length || scheme.relations.length || relations.length || incoming.length || disputes.length);
    for (const { element } of [span, similar, history]) element.hidden = !component;
    definitions.element.hidden = !scheme.labels.some(({ definition }) => definition);
    this.more.hidden = !component && definitions.element.hidden;
    refill(definitions.content, scheme, () => scheme.labels.map((each) => this.labelled(each.name, each.definition || "It has no definition.")));
    if (!component) return;
    const inputs = [view.id, key, label, attributes, relations, incoming, disputes, view.components.length, scheme];
    refill(this.argument, inputs, () => this.argumentCard(component, incoming));
    refill(span.content, [flagged], () => this.spanTools(component));
    refill(this.otherNotes, notes.slice(1), () => notes.slice(1).map((text) => h("p", {}, text)));
    refill(similar.content, [component.similar, hidden], () => this.similarList(component));
    refill(history.content, [component.history, component.source], () => this.historyList(component));
  }

  labelled(name, ...text) {
    const label = this.editor.label(name);
    return h("p", { class: "labelled", dir: "auto", style: `--label: ${label.colour}` }, h("b", {}, label.display), " ", text);
  }

  argumentCard(/** @type {ComponentView} */ component, incoming) {
    const { edits, data } = this.editor;
    const stances = data.scheme.attributes
      .filter((rule) => rule.on.includes(component.label) || component.attributes[rule.name] !== undefined)
      .map(({ name, values }) =>
        h(
          "div",
          { class: "row", role: "group", "aria-label": name },
          h("span", {}, name),
          (values.length ? values : [""]).map((value) => {
            const chosen = component.attributes[name] === value;
            return tool(`${name} ${value}`, () => edits.on("attribute", { name, value: chosen ? null : value }), value || "Yes", { "aria-pressed": String(chosen) });
          }),
        ),
      );
    const outgoing = component.relations.map(({ type, target }) => this.relationRow(`${type} ${this.editor.numberOf(target)}`, target, component.key, target));
    const received = incoming.map(({ type, source }) => this.relationRow(`${this.editor.numberOf(source)} ${type} this`, source, source, component.key));
    const starts = data.scheme.relations.filter((rule) => rule.sources.includes(component.label));
    const links = starts.map(({ name }) => tool(`link ${name}`, () => edits.startLink(name), `${name}…`));
    const rows = [...component.disputes.map((dispute) => this.disputeRow(dispute)), ...stances, ...outgoing, ...received, ...(links.length ? [h("div", { class: "row" }, h("span", {}, "Link"), links)] : [])];
    return rows.length ? rows : h("p", {}, "Nothing is linked to it.");
  }

  disputeRow({ title, options }) {
    const choices = options.map(({ text, voters, edit }) =>
      tool(`rule ${title} ${text}`, () => this.editor.edit(edit), [h("b", {}, text), voters && h("span", { class: "muted" }, ` ${voters}`)]),
    );
    return h("div", { class: "row dispute", role: "group", "aria-label": `In dispute: ${title}` }, h("b", {}, `In dispute: ${title}`), choices);
  }

  relationRow(text, other, source, target) {
    const { editor } = this;
    const remove = () => editor.edits.on("relation", { target, type: null }, editor.find(source));
    const words = editor.find(other) ? editor.textOf(editor.find(other)) : "";
    return h(
      "div",
      { class: "relation" },
      h("button", { name: `go ${text}`, title: words, onclick: () => editor.focus(other) }, h("b", {}, text), h("span", { class: "muted" }, ` ${words}`)),
      tool(`unlink ${text}`, remove, "✕", { "aria-label": `Remove: ${text}` }),
    );
  }

  spanTools(/** @type {ComponentView} */ component) {
    const { edits } = this.editor;
    const edge = (name, title, keys) =>
      h("div", { class: "row" }, h("span", {}, title), [-1, 1].map((step, index) => {
        const about = `Move the ${name} a word ${index ? "later" : "earlier"}`;
        return tool(about, () => edits.nudge(name, step), [index ? "Later " : "Earlier ", kbd(keys[index])], { "aria-label": about, "data-repeats": true, "data-keeps-note": true });
      }));
    return [
      edge("start", "Start", "[]"),
      edge("end", "End", ",."),
      h(
        "div",
        { class: "row" },
        tool("merge", () => edits.merge(), "Merge with next"),
        tool("delete", () => edits.remove(), "Delete"),
        tool("flag", () => edits.flag(), "⚑ Flag", { "aria-pressed": String(Boolean(component.flagged)), "data-keeps-note": true }),
      ),
    ];
  }

  editNote() {
    this.folds.span.element.open = true;
    this.editor.note.element.focus();
  }

  similarList({ similar, hidden }) {
    if (!similar.length) return h("p", {}, hidden ? "Hidden until you have chosen." : "None so far.");
    return similar.map(([label, text, name]) => this.labelled(label, h("span", { title: name }, text)));
  }

  historyList({ history, source }) {
    const clock = (time) => new Date(time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
    const steps = history.map(([time, text, undone]) => h("p", {}, `${clock(time)} · `, undone ? [h("s", {}, text), " (undone)"] : text));
    return steps.length ? steps.reverse() : h("p", {}, source === "imported" ? "As imported." : "No edits yet.");
  }
}
