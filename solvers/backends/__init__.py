"""Back ends. Each is a function from a `Problem` and a time limit in seconds to a `Solution`.

Its keyword arguments are its options, but for `start`, which is a valid mask to start from.
"""
