from release.surface import is_documented, list_interface, read_pinned

import wordstitch


def test_pinned_interface_is_unchanged():
    assert read_pinned() - list_interface().keys() == set()


def test_documented_interface_is_pinned():
    documented = {line for line, is_shown in list_interface().items() if is_shown}
    assert documented - read_pinned() == set(), "Run `python tests/release/surface.py`."


def test_pinned_interface_is_documented():
    undocumented = {line for line, is_shown in list_interface().items() if not is_shown}
    assert undocumented & read_pinned() == set(), "Document these, or run surface.py --prune."


def test_is_documented_matches_whole_terms_of_user_docs_only():
    assert is_documented("--min-count", "to_gensim", "/word")
    assert not any(map(is_documented, ["--min", "WORDSTITCH_PEER_PYTHON", "/wor"]))


def test_every_error_is_a_wordstitch_error():
    errors = [getattr(wordstitch, name) for name in wordstitch.__all__ if name.endswith("Error")]
    assert len(errors) == 5
    assert all(issubclass(error, wordstitch.WordstitchError) for error in errors)
