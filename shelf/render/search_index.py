"""Sphinx's search index, made fit to publish."""

from html import escape

from sphinx.search import js_index


def cleaned_index(text: str) -> str:
    index = js_index.loads(text)
    # Sphinx keeps a word after the last page that held it is gone.
    for kind in ("terms", "titleterms"):
        index[kind] = {word: pages for word, pages in index[kind].items() if pages != []}
    # It stores headings as text, and its script shows them as HTML.
    index["alltitles"] = {
        escape(title, quote=False): places for title, places in index["alltitles"].items()
    }
    return js_index.dumps(index)
