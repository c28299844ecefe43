"""A `Problem` as a mixed-integer linear program: `program` is the value, and `formulation` builds it."""
