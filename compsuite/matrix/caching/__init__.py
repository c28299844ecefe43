"""What decides a fit or an output, and the store that holds both."""
