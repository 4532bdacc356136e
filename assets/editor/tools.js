// The panel's cards for everything about a component but its label and votes.
import { h, kbd, refill } from "./dom.js";
import { RELATIONS } from "./links.js";
/** @import { Editor } from "./editor.js" */

/** Pressing it leaves the selection of words as it is. */
export function tool(name, onclick, content, attributes = {}) {
  return h("button", { class: "tool", name, onclick, onmousedown: (event) => event.preventDefault(), ...attributes }, content);
}

export function snapping(/** @type {Editor} */ editor) {
  return tool("exact", () => editor.toggleExact(), ["Edges at any character ", kbd("w")], { "aria-pressed": String(editor.exact), "data-keeps-note": true });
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
    const inputs = [view.id, key, label, attributes, relations, incoming, disputes, view.components.length, scheme, view.linked && [component.links, component.decided]];
    refill(this.argument, inputs, () => this.argumentCard(component, incoming));
    refill(span.content, [flagged, this.editor.exact], () => this.spanTools(component));
    refill(this.otherNotes, notes.slice(1), () => notes.slice(1).map((text) => h("p", {}, text)));
    refill(similar.content, [component.similar, hidden], () => this.similarList(component));
    refill(history.content, [component.history, component.source], () => this.historyList(component));
  }

  labelled(name, ...text) {
    const label = this.editor.label(name);
    return h("p", { class: "labelled", dir: "auto", style: `--label: ${label.colour}` }, h("b", {}, label.display), " ", text);
  }

  argumentCard(/** @type {ComponentView} */ component, incoming) {
    const { edits, linkEdits, data, view } = this.editor;
    const about = (kind) => view.linked && component.links[kind] && this.editor.links.describe(component.links[kind], kind);
    const remark = (kind) => (about(kind) ? [h("p", { class: "remark" }, about(kind))] : []);
    const stances = data.scheme.attributes
      .filter((rule) => rule.on.includes(component.label) || component.attributes[rule.name] !== undefined)
      .flatMap(({ name, values }) => [
        h(
          "div",
          { class: "row", role: "group", "aria-label": name },
          h("span", {}, name),
          (values.length ? values : [""]).map((value) => {
            const chosen = component.attributes[name] === value;
            // A click on an undecided value confirms it, as on a label. A second one removes it.
            const removes = chosen && (!view.linked || component.links[name]?.decided !== false);
            return tool(`${name} ${value}`, () => edits.on("attribute", { name, value: removes ? null : value }), value || "Yes", { "aria-pressed": String(chosen) });
          }),
        ),
        ...remark(name),
      ]);
    const outgoing = component.relations.map(({ type, target }) => this.relationRow(`${type} ${this.editor.numberOf(target)}`, target, component.key, target));
    const received = incoming.map(({ type, source }) => this.relationRow(`${this.editor.numberOf(source)} ${type} this`, source, source, component.key));
    const starts = data.scheme.relations.filter((rule) => rule.sources.includes(component.label));
    const byHand = [h("span", {}, "Link"), starts.map(({ name }) => tool(`link ${name}`, () => linkEdits.start({ type: name }), `${name}…`))];
    const steered = [
      tool("link", () => linkEdits.start(), [outgoing.length ? "Redirect " : "Link ", kbd("r")]),
      outgoing.length > 0 && starts.length > 1 && tool("retype", () => linkEdits.cycleType(), ["Other type ", kbd("t")]),
    ];
    const links = starts.length ? [h("div", { class: "row" }, view.linked ? steered : byHand)] : [];
    const unsure = outgoing.length || component.links[RELATIONS]?.doubtful;
    const disputes = component.disputes.map((dispute) => this.disputeRow(dispute));
    const rows = view.linked ? [...stances, ...outgoing, ...(unsure ? remark(RELATIONS) : []), ...links, ...received, this.acceptRow()] : [...disputes, ...stances, ...outgoing, ...received, ...links];
    return rows.length ? rows : h("p", {}, "Nothing is linked to it.");
  }

  acceptRow() {
    const { accepting } = this.editor;
    return h("div", { class: "row" }, h("span", {}, "Accept"), tool("accept component", () => accepting.component(), ["This ", kbd("o")]), tool("accept paragraph", () => accepting.paragraph(), ["Paragraph ", kbd("p")]));
  }

  disputeRow({ title, options }) {
    const choices = options.map(({ text, voters, edit }) =>
      tool(`rule ${title} ${text}`, () => this.editor.edit(edit), [h("b", {}, text), voters && h("span", { class: "muted" }, ` ${voters}`)]),
    );
    return h("div", { class: "row dispute", role: "group", "aria-label": `In dispute: ${title}` }, h("b", {}, `In dispute: ${title}`), choices);
  }

  relationRow(text, other, source, target) {
    const { editor } = this;
    const remove = () => editor.linkEdits.unlink(editor.find(source), target);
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
        const about = `Move the ${name} a ${this.editor.exact ? "character" : "word"} ${index ? "later" : "earlier"}`;
        return tool(about, () => edits.nudge(name, step), [index ? "Later " : "Earlier ", kbd(keys[index])], { "aria-label": about, "data-repeats": true, "data-keeps-note": true });
      }));
    return [
      edge("start", "Start", "[]"),
      edge("end", "End", ",."),
      h("div", { class: "row" }, snapping(this.editor)),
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
