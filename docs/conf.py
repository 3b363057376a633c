"""Sphinx's settings for the manual as a site: `sphinx-build -W docs build/manual`."""

import re

from sphinx.application import Sphinx

from ttr_sim import __version__ as release  # noqa: F401

project = "ttr-sim"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_show_copyright = False
default_role = "code"
myst_heading_anchors = 4
autodoc_default_options = {"members": True, "imported-members": True}
autodoc_member_order = "bysource"
autodoc_typehints = "description"
python_use_unqualified_type_names = True
napoleon_use_ivar = True
napoleon_custom_sections = [("Columns", "params_style")]


def offer_outer_pages(app: Sphinx, name: str, source: list[str]) -> None:
    """Make a link to a Markdown file outside the manual a download, as those to other files are."""
    source[0] = re.sub(r"\]\((\.\./[^)]+\.md)\)", r"](path:\1)", source[0])


def setup(app: Sphinx) -> None:
    app.connect("source-read", offer_outer_pages)
