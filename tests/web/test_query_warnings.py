import pytest


@pytest.mark.parametrize("path", ["/lines", "/word"])
def test_page_names_accented_types(learn, serving, path):
    model = learn(["Un cafe ici. Un café là. Un café noir."], dim=2, min_count=1)
    assert "café (2)" in serving(model.path).page(path, q="cafe").text_content()
