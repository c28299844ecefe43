"""Outputs that need not be computed: the masks that the package ships, and those that authors released."""
