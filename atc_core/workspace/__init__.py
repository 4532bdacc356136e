"""The stored workspace: all SQL, and its migrations."""

from atc_core.workspace.database import Workspace
from atc_core.workspace.projects import ADJUDICATED, AnnotatorScope, PoolVersion
from atc_core.workspace.rows import Database
