"""Two ways from text to tokens: spaCy's for raw corpora, and the Treebank's with no model to load."""
