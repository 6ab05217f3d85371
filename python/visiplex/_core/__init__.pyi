from ._events import *  # noqa: F403
from ._graphs import *  # noqa: F403
from ._inputs import *  # noqa: F403
from ._layers import *  # noqa: F403
from ._measures import *  # noqa: F403
from ._models import *  # noqa: F403

__version__: str

def instruction_set() -> str: ...
