// The panel's cards for everything about a component but its label and votes.
import { h, kbd, refill } from "./dom.js";

/** Pressing it leaves the selection of words as it is. */
export function tool(name, onclick, content, attributes = {}) {
  return h("button", { class: "tool", name, onclick, onmousedown: (event) => event.preventDefault(), ...attributes }, content);
}

function fold(title, open = false) {
  const content = h("div");
  return { content, element: h("details", { open }, h("summary", {}, title), content) };
}

export class Tools {
  constructor(editor) {
    this.editor = editor;
    this.argument = h("section", { class: "card" });
    this.folds = {
      span: fold("Span, note and flag"),
      similar: fold("Similar in the pool", true),
      definitions: fold("What the labels mean"),
      history: fold("History"),
    };
    this.more = h("section", { class: "card folds" }, Object.values(this.folds).map(({ element }) => element));
  }

  paint(view, component) {
    const { scheme } = this.editor.data;
    const { span, similar, definitions, history } = this.folds;
    const { key, label, attributes, relations, notes, flagged, hidden } = component ?? {};
    const incoming = view.components.flatMap((other) => other.relations.filter(({ target }) => target === key).map(({ type }) => ({ type, source: other.key })));
    this.argument.hidden = !component || !(scheme.attributes.length || scheme.relations.length || relations.length || incoming.length);
    for (const { element } of [span, similar, history]) element.hidden = !component;
    definitions.element.hidden = !scheme.labels.some(({ definition }) => definition);
    this.more.hidden = !component && definitions.element.hidden;
    refill(definitions.content, scheme, () => scheme.labels.map((each) => this.labelled(each.name, each.definition || "It has no definition.")));
    if (!component) return;
    const inputs = [view.id, key, label, attributes, relations, incoming, view.components.length, scheme];
    refill(this.argument, inputs, () => this.argumentCard(component, incoming));
    refill(span.content, [view.id, key, notes, flagged], () => this.spanTools(component));
    refill(similar.content, [component.similar, hidden], () => this.similarList(component));
    refill(history.content, [component.history, component.source], () => this.historyList(component));
  }

  labelled(name, ...text) {
    const label = this.editor.label(name);
    return h("p", { class: "labelled", dir: "auto", style: `--label: ${label.colour}` }, h("b", {}, label.display), " ", text);
  }

  argumentCard(component, incoming) {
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
    const rows = [...stances, ...outgoing, ...received, ...(links.length ? [h("div", { class: "row" }, h("span", {}, "Link"), links)] : [])];
    return rows.length ? rows : h("p", {}, "Nothing is linked to it.");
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

  spanTools(component) {
    const { editor } = this;
    const { edits } = editor;
    const documentId = editor.view.id;
    const edge = (name, title, keys) =>
      h("div", { class: "row" }, h("span", {}, title), [-1, 1].map((step, index) => {
        const about = `Move the ${name} a word ${index ? "later" : "earlier"}`;
        return tool(about, () => edits.nudge(name, step), [index ? "Later " : "Earlier ", kbd(keys[index])], { "aria-label": about });
      }));
    let saved = component.notes[0] ?? "";
    const note = h("input", {
      name: "note",
      "aria-label": "Note",
      placeholder: "A note",
      maxlength: 2000,
      value: saved,
      // Also when a repaint takes the field away, so that no typed note is lost.
      onblur: () => {
        if (note.value === saved) return;
        saved = note.value;
        queueMicrotask(() => editor.edit({ kind: "note", component: component.key, text: saved.toWellFormed() }, [], documentId));
      },
      onkeydown: ({ key, isComposing }) => {
        if (key === "Escape") note.value = saved;
        if (["Escape", "Enter"].includes(key) && !isComposing) note.blur();
      },
    });
    return [
      edge("start", "Start", "[]"),
      edge("end", "End", ",."),
      h(
        "div",
        { class: "row" },
        tool("merge", () => edits.merge(), "Merge with next"),
        tool("delete", () => edits.remove(), "Delete"),
        tool("flag", () => edits.flag(), "⚑ Flag", { "aria-pressed": String(Boolean(component.flagged)) }),
      ),
      note,
      component.notes.slice(1).map((text) => h("p", {}, text)),
    ];
  }

  editNote() {
    this.folds.span.element.open = true;
    this.folds.span.content.querySelector("input")?.focus();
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
