"""What a figure says once it is rendered."""

import io
from xml.etree import ElementTree

import matplotlib as mpl


def texts_in(svg):
    """A formula would come out in pieces, so only plain text is found whole."""
    return [(text.text or "").strip() for text in ElementTree.parse(svg).iterfind(".//{*}text")]


def texts(ax):
    with mpl.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg := io.BytesIO(), format="svg")
    svg.seek(0)
    return texts_in(svg)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]
