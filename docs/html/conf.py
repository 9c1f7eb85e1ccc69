"""Sphinx's settings for the manual and the reference. scripts/docs runs it."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "docs/html"), str(ROOT / "python")]

project = "Triflame"
release = re.findall(r'TRIFLAME_VERSION "(.*)"', (ROOT / "include/flame/library.h").read_text())[0]
extensions = ["breathe", "myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "headers"]

breathe_projects = {project: str(ROOT / "build/docs/xml")}
breathe_default_project = project
breathe_domain_by_extension = {"h": "c"}
breathe_show_include = False
breathe_show_define_initializer = True

autodoc_mock_imports = ["triflame._native"]
autodoc_typehints = "none"
napoleon_use_param = False
napoleon_use_rtype = False
default_role = "py:obj"

myst_heading_anchors = 3
highlight_language = "none"
smartquotes_action = "D"  # dashes, but no curly quotes
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"{project} {release}"
html_static_path = ["style.css"]
html_css_files = ["style.css"]
html_show_copyright = False
html_copy_source = False
