"""An instructor's comment as HTML that runs nothing and loads nothing.

Maths becomes MathML, which browsers draw by themselves.
"""

import html
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

# LaTeX can ask for links and styles, and the converter leaves text unescaped.
_TAGS = """
    math mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub msubsup msup
    mtable mtd mtext mtr munder munderover
"""
_ATTRIBUTES = """
    accent columnalign display displaystyle fence form linethickness lspace mathvariant maxsize
    minsize movablelimits rspace scriptlevel stretchy width
"""


def comment_html(text: str) -> Markup:
    """Render Markdown with ``$maths$``. HTML stays text, and an image becomes a link."""
    return Markup(_PARSER.render(text))


def _maths(latex: str, options: dict[str, Any]) -> str:
    try:
        display = "block" if options["display_mode"] else "inline"
        return _serialised(convert_to_element(latex, display=display))
    except Exception:  # the converter's errors have no common base
        return f"<code>{html.escape(latex)}</code>"


def _serialised(element: Element) -> str:
    tag = element.tag if element.tag in _TAGS.split() else "mrow"
    kept = [(name, value) for name, value in element.items() if name in _ATTRIBUTES.split()]
    attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in kept)
    text = html.escape(html.unescape(element.text or ""))
    return f"<{tag}{attributes}>{text}{''.join(map(_serialised, element))}</{tag}>"


_PARSER = MarkdownIt("js-default", {"breaks": True}).disable("image")
_PARSER.use(
    dollarmath_plugin,
    allow_labels=False,
    allow_space=False,  # these two keep "$5 and $6" as text
    allow_digits=False,
    double_inline=True,
    renderer=_maths,
)
