"""From text to tokens: by spaCy for raw corpora, by Treebank rules with no model, and for outputs by their source."""
