from .catalogue import is_builtin as is_builtin
from .catalogue import reads_predictions as reads_predictions
from .catalogue import resolve as resolve
from .protocol import HypothesisClass as HypothesisClass
from .traces import generic_points as generic_points
from .traces import trace_of as trace_of
from .traces import vc_bound as vc_bound
