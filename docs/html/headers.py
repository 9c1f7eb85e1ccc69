"""Makes the page of a header read as the header does.

Breathe sorts the entries by kind, and gives each declaration its own. This restores the header's
order, and lets a declaration with no comment share the entry before it. Long notes go last,
on the page of the Python package too.
"""

from functools import cache
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from docutils import nodes
from sphinx import addnodes


@cache
def source_lines(xml_folder: str) -> dict[str, int]:
    """The line of each declaration and struct, by Doxygen's identifier."""
    return {
        element.attrib["id"]: int(location.get("line", 0))
        for path in Path(xml_folder).glob("*.xml")
        for element in ElementTree.parse(path).iterfind(".//*[@id]")
        if (location := element.find("location")) is not None
    }


def arrange(parent: Any, lines: dict[str, int]) -> None:
    """Gathers the entries under `parent` at its end, and does the same for a struct's members."""
    def line(entry: Any) -> int:
        names = (name for node in entry[0].findall(nodes.Element) for name in node["ids"])
        return next(lines[name] for name in names if name in lines)

    sections = [node for node in parent.children if isinstance(node, nodes.container)]
    entries = [node for holder in [parent, *sections] for node in holder.children
               if isinstance(node, addnodes.desc)]
    parent[:] = [node for node in parent.children if node not in sections + entries]
    parent.extend(node for section in sections for node in section.children
                  if isinstance(node, addnodes.index))
    last = None
    for entry in sorted(entries, key=line):
        signature, text = entry
        arrange(text, lines)
        if last is not None and not text.astext().strip():
            last.insert(-1, signature)
        else:
            parent.append(entry)
            last = entry


def move_notes_last(section: Any) -> None:
    """The notes of a page's opening text begin at its first paragraph with a bold title."""
    def precedes_notes(node: Any) -> bool:
        return not (isinstance(node, nodes.paragraph) and isinstance(node[0], nodes.strong))

    text = dropwhile(precedes_notes, section.children)
    if notes := list(takewhile(lambda node: not isinstance(node, addnodes.index), text)):
        # A docstring has its own heading for the notes, which is a rubric.
        kept = [node for node in section.children
                if node not in notes and not isinstance(node, nodes.rubric)]
        section[:] = [*kept, nodes.section("", nodes.title(text="Notes"), *notes, ids=["notes"])]


def list_in_sidebar(entry: Any) -> None:
    """Sphinx lists a signature that has these attributes, which its C domain may not set."""
    for number, signature in enumerate(entry[:-1]):
        name = signature.next_node(addnodes.desc_name).astext()
        signature["_toc_parts"] = (name,)
        signature["_toc_name"] = "" if number else name


def arrange_page(app: Any, page: Any) -> None:
    section = page.next_node(nodes.section)
    if app.env.docname == "python":
        move_notes_last(section)
    elif app.env.docname.endswith(".h"):
        arrange(section, source_lines(app.config.breathe_projects[app.config.project]))
        for entry in section.children:
            if isinstance(entry, addnodes.desc):
                list_in_sidebar(entry)
        move_notes_last(section)


def setup(app: Any) -> None:
    app.connect("doctree-read", arrange_page, priority=100)  # before the sidebar is collected
