"""The types that every layer shares."""

from atc_core.documents.annotations import AnnotatedText, Component
from atc_core.documents.ballots import Ballot, Suggestion, Suggestions, Usage, Vote
from atc_core.documents.document import Block, BlockKind, Document, Example, Range, Span, digest
from atc_core.documents.questions import Question
from atc_core.documents.scheme import LabelScheme
from atc_core.documents.settings import Keys, RunSettings
