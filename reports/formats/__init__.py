"""Tables as text, CSV, LaTeX and Markdown."""
