from ._types import _Floats, _Rows, _Rule, _Samples

MEASURES: list[str]

def measures(samples: _Samples, rule: _Rule, stretches: _Rows, most_edges: int) -> _Floats: ...
