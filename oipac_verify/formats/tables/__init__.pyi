from .reading import read_outcomes as read_outcomes
from .reading import read_sample as read_sample
from .record import TableRecord as TableRecord
from .sample import Outcomes as Outcomes
from .sample import Sample as Sample
from .selection import Selection as Selection
from .table import TableFile as TableFile
