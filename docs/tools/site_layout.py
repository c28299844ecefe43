"""A MkDocs hook that lays the site out as the repository is, so that the same links work, and are checked, in both."""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

_LINK = re.compile(r"\]\(([^):#]+)[#)]")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """The pages at the top and under docs/, their images, and any other file that a page links to."""
    root, docs = Path(config.config_file_path).parent.resolve(), Path(config.docs_dir).resolve()
    pages = [*root.glob("*.md"), *docs.rglob("*.md")]
    linked = [
        (page.parent / link).resolve() for page in pages for link in _LINK.findall(page.read_text("utf-8"))
    ]
    own = {path for path in (*pages, *linked, *docs.glob("images/*")) if path.is_file()}
    themes = [file for file in files if file.src_dir != config.docs_dir]
    return Files(
        themes
        + [
            File(path.relative_to(root).as_posix(), str(root), config.site_dir, config.use_directory_urls)
            for path in sorted(own)
        ]
    )
