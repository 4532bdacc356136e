// Beside the text: the focused component's labels and votes.
import { h, kbd, percent, refill } from "./dom.js";
import { Tools, snapping, tool } from "./tools.js";
/** @import { Editor } from "./editor.js" */

const SOURCES = {
  imported: "Imported with the file.",
  suggested: "Suggested by the model.",
  accepted: "Accepted by you.",
  corrected: "Corrected by you.",
};

export class Panel {
  constructor(/** @type {Editor} */ editor) {
    this.editor = editor;
    this.labels = h("section", { class: "card" });
    this.votes = h("section", { class: "card" });
    this.tools = new Tools(editor);
    this.element = h("div", { class: "panel" }, this.labels, this.tools.argument, this.votes, this.tools.more);
  }

  paint(/** @type {DocumentView} */ view, /** @type {ComponentView} */ component) {
    const { data, selection, linking } = this.editor;
    const number = view.components.indexOf(component) + 1;
    refill(this.labels, [view.id, component, number, data.scheme, selection, linking, this.editor.exact], () => {
      if (linking?.offered) return this.targetCard(linking);
      if (linking) return this.linkCard(linking, number);
      if (selection) return this.selectionCard(selection);
      return component ? this.labelCard(component, number) : [h("h3", {}, "No components yet"), h("p", {}, "Drag over some words, or press v.")];
    });
    this.votes.hidden = !component || component.hidden;
    refill(this.votes, [component?.votes, view.rounds, view.remark, data.model], () => this.voteCard(view, component));
    this.tools.paint(view, component);
  }

  selectionCard(range) {
    const { edits, data } = this.editor;
    const touched = edits.touchedBy(range);
    const resized = touched ?? this.editor.focused;
    const choices = data.scheme.labels.map((label) =>
      tool(`add ${label.name}`, () => edits.add(label.name), [label.key ? kbd(label.key) : h("span"), h("b", {}, label.display)], { class: "choice", style: `--label: ${label.colour}` }),
    );
    return [
      h("h3", {}, "Add the selected words as"),
      choices,
      h(
        "div",
        { class: "row" },
        resized && tool("resize", () => edits.resize(), [`Move component ${this.editor.numberOf(resized.key)}’s edges here `, kbd("e")]),
        touched && tool("split", () => edits.split(), ["Split before them ", kbd("x")]),
        tool("break", () => this.editor.blocks.send("break", range[0]), ["Start a paragraph here ", kbd("b")]),
        snapping(this.editor),
      ),
    ];
  }

  targetCard(/** @type {Linking} */ { source, type, further, offered }) {
    const { editor } = this;
    const { linkEdits, links } = editor;
    const from = editor.find(source);
    const choices = offered.filter(({ key }) => editor.find(key)).map(({ key, letter, share }) => {
      const target = editor.find(key);
      const label = editor.label(target.label);
      const cells = [kbd(letter), h("span", {}, h("b", {}, `${type ?? links.typeFor(from, target)} ${editor.numberOf(key)}`), ` ${editor.textOf(target)}`), h("span", { class: "muted" }, share === undefined ? "" : percent(share))];
      const present = from.relations.some((relation) => relation.target === key);
      return tool(`target ${key}`, () => linkEdits.finish(undefined, key), cells, { class: "choice target", style: `--label: ${label.colour}`, title: `${label.display}: ${editor.textOf(target)}`, "aria-pressed": String(present) });
    });
    return [
      h("h3", {}, `${further ? "A further link from" : "Link"} component ${editor.numberOf(source)}`),
      choices,
      h("p", {}, offered.length ? "Or click any component, or go to it with j and k and choose:" : "With the present labels, the scheme allows it no link."),
      h(
        "div",
        { class: "row" },
        editor.data.scheme.relations.map(({ name }, index) => tool(`type ${name}`, () => linkEdits.chooseType(name), [kbd(index + 1), ` ${name}`], { "aria-pressed": String(name === type) })),
        tool("unlink", () => linkEdits.finish(null, source), [kbd("0"), " No link"]),
        from.relations.length > 0 && tool("further", () => linkEdits.change({ further: !further }), [kbd("+"), " Keep the present link"], { "aria-pressed": String(further) }),
        tool("cancel", () => linkEdits.cancel(), "Cancel"),
      ),
    ];
  }

  linkCard(/** @type {Linking} */ { source, type }, number) {
    const { linkEdits, data } = this.editor;
    const from = this.editor.numberOf(source);
    const choices = data.scheme.relations.map(({ name }, index) => tool(`type ${name}`, () => linkEdits.finish(name), [kbd(index + 1), ` ${name}`]));
    return [
      h("h3", {}, `Component ${from} ${type} ${number === from ? "…" : number}`),
      h("p", {}, "Click the target. Or go to it with j and k, and choose:"),
      h("div", { class: "row" }, choices, tool("unlink", () => linkEdits.finish(null), [kbd("0"), " no link"]), tool("cancel", () => linkEdits.cancel(), "Cancel")),
    ];
  }

  labelCard(/** @type {ComponentView} */ component, number) {
    const { suggestion, votes } = component;
    const rows = this.editor.data.scheme.labels.map((label) => {
      const count = suggestion?.votes[label.name] ?? 0;
      return h(
        "button",
        {
          class: "choice",
          name: `label ${label.name}`,
          title: label.definition,
          style: `--label: ${label.colour}`,
          "aria-pressed": String(label.name === component.label),
          onclick: () => this.editor.edits.label(label.name),
        },
        label.key ? kbd(label.key) : h("span"),
        h("b", {}, label.display),
        suggestion && [h("span", { class: "bar", style: `width: ${(100 * count) / (votes.length || Infinity)}%` }), h("span", {}, count)],
      );
    });
    const belief = suggestion && ` The model gives ${this.editor.label(suggestion.label).display} ${percent(suggestion.confidence)}.`;
    const tie = suggestion?.tie && " A tie goes to the more probable label, then to the earlier round.";
    return [
      h("h3", {}, `Component ${number}`, verdict(component)),
      rows,
      h("p", {}, this.editor.data.model.jury ? rulingOn(component) : sourceOf(component), belief, tie),
    ];
  }

  juryCard(/** @type {ComponentView} */ component) {
    const rows = (component?.votes ?? []).map(({ voter, label, links }) =>
      h(
        "div",
        { class: "vote opinion", style: `--label: ${this.editor.label(label).colour}` },
        h("span", {}, voter),
        h("b", {}, label ? this.editor.label(label).display : "No such span"),
        links && h("span", { class: "muted reason" }, links),
      ),
    );
    return [h("h3", {}, "The annotators"), rows];
  }

  voteCard(/** @type {DocumentView} */ view, /** @type {ComponentView} */ component) {
    const { model } = this.editor.data;
    if (model.jury) return this.juryCard(component);
    const alone = model.committee && view.rounds.length === 1;
    const rows = (component?.votes ?? []).map((vote, index) => {
      const label = this.editor.label(vote.label);
      const examples = view.rounds[index].toSorted((a, b) => a - b).join(" ");
      const detail = vote.reason || (model.committee ? vote.label && percent(vote.probability) : examples ? `examples ${examples}` : "no examples");
      const cells = [
        h("span", {}, alone ? "Model" : `${model.committee ? "Member" : "Round"} ${index + 1}`),
        h("b", {}, vote.label ? label.display : vote.reason ? "Abstains" : "…"),
        h("span", { class: vote.reason ? "muted reason" : "muted" }, detail),
      ];
      const row = { class: "vote", style: `--label: ${label.colour}` };
      if (model.committee) return h("div", row, cells);
      return h("button", { ...row, name: `round ${index}`, onclick: () => this.editor.showTab("Prompt", index + 1) }, cells);
    });
    return [
      h("h3", {}, !rows.length ? "No votes yet" : alone ? "The model’s vote" : model.committee ? "The committee’s votes" : "Each vote opens its prompt"),
      rows,
      view.remark && h("p", {}, view.remark),
      h("p", {}, model.about),
    ];
  }
}

function rulingOn({ decided, history, disputes }) {
  if (!decided) return "They disagree. Choose a label, or delete the span with d.";
  if (disputes.length) return "The label is settled. A stance or link is not: rule on it below.";
  return history.some(([, , undone]) => !undone) ? "Settled by a manager." : "They agree.";
}

function sourceOf(/** @type {ComponentView} */ { label, source, blind, proposed, offered }) {
  if (!label) return "Choose a label.";
  if (blind) return "Chosen by you, blind.";
  if (proposed) return "The span and its label are the model’s suggestions.";
  return source === "corrected" && !offered ? "Chosen by you." : SOURCES[source];
}

function verdict(/** @type {ComponentView} */ { suggestion, votes, label, decided }) {
  if (!suggestion || !votes.length) return "";
  if (!decided && suggestion.label !== label) return ": the model disagrees";
  if (suggestion.tie) return ": the votes are tied";
  if (Object.keys(suggestion.votes).length > 1) return ": the votes are split";
  return votes.length > 1 ? ": the votes agree" : "";
}
