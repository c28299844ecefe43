"""Back ends. Each is a function from a `Problem` and a time limit in seconds to a `Solution`."""
