"""These fail when one of the two patches to MyST stops working, or is no longer needed."""

import inspect

import myst_nb.sphinx_
from markdown_it.tree import SyntaxTreeNode
from myst_nb.core.config import NbParserConfig
from myst_nb.core.read import create_nb_reader
from myst_parser.config.main import MdParserConfig
from myst_parser.mdit_to_docutils.base import DocutilsRenderer
from myst_parser.parsers.mdit import create_md_parser

from shelf.render.roles import _stock_alt_text


def test_myst_still_drops_roles_from_alt_text_in_the_method_that_is_patched():
    parser = create_md_parser(MdParserConfig(), DocutilsRenderer)
    image = SyntaxTreeNode(parser.parse("![at {glue}`run.x`](a.png)"))[0][0][0]
    assert _stock_alt_text(parser.renderer, image.children) == "at "
    assert "renderInlineAsText" in DocutilsRenderer.render_image.__code__.co_names


def reads_arguments(*arguments, **named):
    return arguments, named


def test_myst_nb_still_gives_its_public_hook_no_path():
    config = NbParserConfig(custom_formats={".md": f"{__name__}.reads_arguments"})
    reader = create_nb_reader("page.md", MdParserConfig(), config, "text")
    assert reader.read("text") == (("text",), {})


def test_myst_nb_still_finds_its_reader_by_the_name_that_is_patched():
    assert "create_nb_reader" in myst_nb.sphinx_.Parser.parse.__code__.co_names
    assert next(iter(inspect.signature(create_nb_reader).parameters)) == "path"
