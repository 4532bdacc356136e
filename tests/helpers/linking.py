"""An annotator's steps in a project that suggests links."""

from atc_core.actions import editing
from atc_core.actions.importing import import_documents
from atc_core.actions.suggest import steering
from atc_core.actions.suggest.suggester import Suggester
from atc_core.documents.editing.showing import shown_links, undecided
from tests.helpers.making import annotated, decision

FERRIES = (
    "Night ferries\n\n"
    "Islanders often miss the last boat. I believe that [MajorClaim|the ferry should run at night].\n"
    "First of all, [Claim|late boats open jobs to islanders]. [Premise|Most hotel shifts end after ten]. "
    "For example, [Premise|my cousin had to refuse such a job]. Moreover, [Premise|night work pays better].\n"
    "Secondly, [Premise|a sick child cannot wait until the morning]. "
    "Also, [Premise|the helicopter does not fly in fog]. "
    "Therefore, [Claim|a night service makes the island safer].\n"
    "In conclusion, [MajorClaim|the county should pay for night crossings].\n"
)
FERRY_LINKS = (
    "A1\tStance T2 For\nA2\tStance T8 For\n"
    "R1\tsupports Arg1:T3 Arg2:T2\t\nR2\tsupports Arg1:T4 Arg2:T3\t\nR3\tsupports Arg1:T5 Arg2:T2\t\n"
    "R4\tsupports Arg1:T6 Arg2:T8\t\nR5\tsupports Arg1:T7 Arg2:T8\t\n"
)


def ferries(links=""):
    return annotated(FERRIES, links, "ferries")


class Screen:
    """One document as the editor shows it."""

    def __init__(self, context, document, purpose="afresh", suggester=None):
        import_documents(context, [document], purpose)
        self.context, self.id = context, editing.find_position(context).current.id
        self.suggester = suggester or Suggester(context, context.settings())
        self.look()

    def look(self):
        self.opened, self.votes = self.suggester.prepare(
            self.context.find(self.id), being_read=True, wait=120
        )
        self.draft = self.opened.draft
        self.advice = self.votes.advice(self.draft, self.suggester.links)
        keys, suggestions = self.draft.keys_by_id, self.advice.suggestions
        self.labels = {keys[component.id]: component.label for component in self.draft.shown(suggestions)}
        lines = self.draft.lines(shown_links(self.draft, suggestions))
        self.links = {question.name: list(answers) for question, answers in lines.items()}
        return self

    def decision(self, kind, **payload):
        on_screen = {question.name: found for question, found in self.advice.suggestions.items()}
        return decision(self.id, kind, on_screen, **payload)

    def accept(self, **payload):
        """The decision that Enter would send."""
        labels, links = undecided(self.draft, self.advice.suggestions, self.advice.kinds)
        return self.decision(
            "accept", labels=labels, links=links, link_kinds=sorted(self.advice.kinds), **payload
        )

    def send(self, *decisions):
        refusals = steering.record(self.context, decisions)
        self.look()
        return refusals

    def do(self, kind, **payload):
        assert not self.send(self.decision(kind, **payload))
        return self

    def words(self):
        return [span.text_in(self.draft.text) for span in self.draft.document.spans]

    def at(self, words):
        start = self.draft.text.index(words)
        return [(start, start + len(words))]

    def key_of(self, words):
        return next(k for k, c in self.draft.components.items() if words in c.span.text_in(self.draft.text))
