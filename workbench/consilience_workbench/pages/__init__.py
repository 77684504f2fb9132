"""HTML pages. Each is one file that loads nothing else and runs no script."""

import base64
from pathlib import Path
from typing import Any

import jinja2

from consilience.files import replacing
from consilience_workbench.pages.links import node_link, reference_link


def write_page(path: Path, template: str, **values: Any) -> None:
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    environment.filters["image"] = lambda svg: f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    environment.filters["number"] = lambda value: "-" if value is None else f"{value:,}"
    environment.globals |= {"node_link": node_link, "reference_link": reference_link}
    page = environment.get_template(template).render(**values)
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8")
