"""Writes `parallel/kernels.txt`: what a default `learn` and the demo's questions compile."""

import warnings

from release.pinned import paragraphs

import wordstitch
from wordstitch.parallel.ahead import LISTING
from wordstitch.parallel.kernel import Kernel


def listing():
    """Call it in a new process, in which no kernel is loaded yet."""
    lines, compile_kernel = {}, Kernel.compile

    def recorded(kernel, signature):
        arguments = repr(signature).replace(", aligned=True", "")
        lines.setdefault(f"{kernel.__module__} {kernel.__name__} {arguments}\n", len(lines))
        return compile_kernel(kernel, signature)

    Kernel.compile = recorded
    documents = [
        {"text": text, "year": 1700 + n, "rural": n % 2} for n, text in enumerate(paragraphs())
    ]
    with warnings.catch_warnings(action="ignore"):
        wordstitch.learn(documents, dim=8, threads=1, parts="vectors")
        early = len(lines)
        model = wordstitch.learn(documents, dim=8, threads=1)
        model.changes()
        model.keywords(by="rural")
    # `learn` needs the early ones at once, and works through them from the other end.
    found = list(lines)
    return "".join(found[1:early][::-1] + found[early:])


if __name__ == "__main__":
    LISTING.write_text(listing(), encoding="utf-8")
