"""What a user can do in a workspace, each with its permission check."""

from atc_core.actions.context import OpenDocument, ProjectContext
from atc_core.actions.jobs import Job
