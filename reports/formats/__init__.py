"""Tables as text, CSV, LaTeX, Markdown and HTML, and their citations as BibTeX."""
