// Beside the text: the focused component's labels and votes.
import { h, kbd, percent, refill } from "./dom.js";

const SOURCES = {
  imported: "Imported with the file.",
  suggested: "Suggested by the model.",
  accepted: "Accepted by you.",
  corrected: "Corrected by you.",
};

export class Panel {
  constructor(editor) {
    this.editor = editor;
    this.labels = h("section", { class: "card" });
    this.votes = h("section", { class: "card" });
    this.element = h("div", { class: "panel" }, this.labels, this.votes);
  }

  paint(view, component) {
    const { model, scheme } = this.editor.data;
    const number = view.components.indexOf(component) + 1;
    refill(this.labels, [component, number, scheme], () =>
      component ? this.labelCard(component, number) : h("h3", {}, `This ${scheme.noun} has no components`),
    );
    refill(this.votes, [component?.votes, view.rounds, view.remark, model], () => this.voteCard(view, component));
  }

  labelCard(component, number) {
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
          onclick: () => this.editor.setLabel(label.name),
        },
        label.key ? kbd(label.key) : h("span"),
        h("b", {}, label.display),
        suggestion && [h("span", { class: "bar", style: `width: ${(100 * count) / votes.length}%` }), h("span", {}, count)],
      );
    });
    const belief = suggestion && ` The model gives ${this.editor.label(suggestion.label).display} ${percent(suggestion.confidence)}.`;
    const tie = suggestion?.tie && " A tie goes to the more probable label, then to the earlier round.";
    return [
      h("h3", {}, `Component ${number}`, verdict(component)),
      rows,
      h("p", {}, component.label ? SOURCES[component.source] : "Choose a label.", belief, tie),
    ];
  }

  voteCard(view, component) {
    const { model } = this.editor.data;
    const rows = (component?.votes ?? []).map((vote, index) => {
      const label = this.editor.label(vote.label);
      const examples = view.rounds[index].toSorted((a, b) => a - b).join(" ");
      const detail = vote.reason || (model.committee ? percent(vote.probability) : examples ? `examples ${examples}` : "no examples");
      const cells = [
        h("span", {}, `${model.committee ? "Member" : "Round"} ${index + 1}`),
        h("b", {}, vote.label ? label.display : vote.reason ? "Abstains" : "…"),
        h("span", { class: vote.reason ? "muted reason" : "muted" }, detail),
      ];
      const row = { class: "vote", style: `--label: ${label.colour}` };
      if (model.committee) return h("div", row, cells);
      return h("button", { ...row, name: `round ${index}`, onclick: () => this.editor.showTab("Prompt", index + 1) }, cells);
    });
    return [
      h("h3", {}, !rows.length ? "No votes yet" : model.committee ? "The committee’s votes" : "Each vote opens its prompt"),
      rows,
      view.remark && h("p", {}, view.remark),
      h("p", {}, model.about),
    ];
  }
}

function verdict({ suggestion, votes, label, decided }) {
  if (!suggestion) return "";
  if (!decided && suggestion.label !== label) return ": the model disagrees";
  if (suggestion.tie) return ": the votes are tied";
  if (Object.keys(suggestion.votes).length > 1) return ": the votes are split";
  return votes.length > 1 ? ": the votes agree" : "";
}
