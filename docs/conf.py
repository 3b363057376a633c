"""Sphinx's settings for the manual as a site: `sphinx-build -W docs build/manual`."""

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
napoleon_use_ivar = True
