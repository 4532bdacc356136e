"""What every layer uses: errors, paths, processes and wording."""

from atc_core.support.errors import AtcError, Cancelled, look_up, require_torch
from atc_core.support.paths import ASSETS
from atc_core.support.wording import counted, listed, one_line
