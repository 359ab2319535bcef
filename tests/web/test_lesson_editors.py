"""The editors of `/teach` show what was saved, and lose nothing that was typed."""

import pytest
from playwright.sync_api import expect
from web.client import words
from web.test_browser import visit

import wordstitch
from wordstitch.web.class_tree import ClassTree

SENTENCE = "/teach?task=sentence&text=The+cow+eats+the+hay+."
CORRECTIONS = {
    f"{column}-{index}": value
    for column, values in {
        "tag": "DET NOUN VERB DET X PUNCT",
        "head": "2 3 0 5 3 3",
        "relation": "det nsubj root det obj punct",
    }.items()
    for index, value in enumerate(values.split(), 1)
}


@pytest.fixture
def model_path(folder):
    return folder / "farm.model"


@pytest.fixture
def teaching_site(model_path, serving):
    return serving(model_path, teach=True)


def read_form(site, path):
    """Return the values that a browser would submit from the lesson form at `path`."""
    (form,) = site.page(path).find_class("lesson")
    # lxml gives "on" for a radio button whose value is empty.
    pairs = [(name, "" if value == "on" else value) for name, value in form.form_values()]
    ticked_words = [value for name, value in pairs if name == "word"]
    return dict(pairs) | ({"word": ticked_words} if ticked_words else {})


def submit_form(site, form):
    response = site.post("/teach", site.token(SENTENCE), **form)
    assert response.status == 200, words(response.tree, "//*[@class='problem']")


def apply_drafts(model_path):
    return wordstitch.load(model_path).teach(*sorted(model_path.glob(".wordstitch/lessons/*")))


@pytest.mark.slow
def test_sentence_editor_shows_the_draft_and_then_the_applied_lesson(teaching_site, model_path):
    submit_form(teaching_site, read_form(teaching_site, SENTENCE) | CORRECTIONS)
    submit_form(teaching_site, read_form(teaching_site, SENTENCE) | {"tag-2": "ANIMAL"})
    expected = CORRECTIONS | {"tag-2": "ANIMAL"}
    assert read_form(teaching_site, SENTENCE).items() >= expected.items()
    assert "ANIMAL" in words(teaching_site.page(SENTENCE), "//*[@data-panel='diagram']")[0]
    apply_drafts(model_path)
    assert read_form(teaching_site, SENTENCE).items() >= expected.items()


def test_sentence_editor_keeps_cells_that_were_cleared(teaching_site):
    cleared = {"head-1": "", "relation-1": ""}
    submit_form(teaching_site, read_form(teaching_site, SENTENCE) | CORRECTIONS | cleared)
    assert read_form(teaching_site, SENTENCE).items() >= cleared.items()


def test_stale_sentence_form_does_not_replace_corrections_with_predictions(teaching_site):
    stale_form = read_form(teaching_site, SENTENCE)
    submit_form(teaching_site, stale_form | CORRECTIONS)
    submit_form(teaching_site, stale_form | {"tag-2": "ANIMAL"})
    assert read_form(teaching_site, SENTENCE).items() >= (CORRECTIONS | {"tag-2": "ANIMAL"}).items()


@pytest.mark.slow
@pytest.mark.parametrize("task", ["senses", "class", "form"])
def test_table_editors_show_the_draft_and_then_the_applied_lesson(teaching_site, model_path, task):
    class_name = wordstitch.load(model_path).classes("cow")["class"][0]
    path = f"/teach?task={task}&q=press&name={class_name}"
    form = read_form(teaching_site, path)
    lines = [name for name in form if name.startswith("line-")]
    edits = {
        "senses": {"sense-1": "a", "sense-2": "b"} | dict(zip(lines, "1122", strict=False)),
        "class": {"tag": "ANIMAL", "word": ["cow"]},
        "form": {"lemma-1": "pressing"},
    }[task]
    submit_form(teaching_site, form | edits)
    assert read_form(teaching_site, path).items() >= edits.items()
    apply_drafts(model_path)
    if task == "senses":  # The taught senses give another sample of lines.
        edits = {"sense-1": "a", "sense-2": "b"}
        marked = "//*[@class='marking saved'] | //*[@type='radio' and @checked and @value!='']"
        assert len(teaching_site.page(path).xpath(marked)) >= 4
    assert read_form(teaching_site, path).items() >= edits.items()


@pytest.mark.slow
def test_sentence_editor_scores_only_the_columns_that_were_edited(teaching_site, model_path):
    paths = [SENTENCE.replace("cow", noun) for noun in ("cow", "goat", "horse", "judge")]
    for path in paths[:2]:
        submit_form(teaching_site, read_form(teaching_site, path) | CORRECTIONS)
    scores = apply_drafts(model_path)
    assert scores["count"].to_list() == [12, 12, 12]
    submit_form(teaching_site, read_form(teaching_site, paths[2]))
    submit_form(teaching_site, read_form(teaching_site, paths[3]) | {"tag-2": "PERSON"})
    submit_form(teaching_site, read_form(teaching_site, paths[3]))
    submit_form(teaching_site, read_form(teaching_site, paths[0]))
    scores = apply_drafts(model_path)
    assert dict(scores["measure", "count"].rows()) == {"upos": 18, "uas": 12, "las": 12}


@pytest.mark.slow
@pytest.mark.parametrize("is_wide", [False, True])
def test_class_editor_names_only_its_class(teaching_site, model_path, is_wide):
    model = wordstitch.load(model_path)
    tree, sketch = ClassTree.of(model), model.sketch("cow", top=0)
    class_name = model.classes("eats")["class"][0]
    if is_wide:
        class_name = max(tree.rows["class"], key=lambda name: len(tree.leaves(name)))
    form = read_form(teaching_site, f"/teach?task=class&name={class_name}")
    submit_form(teaching_site, form | {"tag": "ACT"})
    assert apply_drafts(model_path).is_empty()
    model = wordstitch.load(model_path)
    assert model.count('[tag="ACT"]') == model.count(f"[{tree.condition(class_name)}]")
    assert model.sketch("cow", top=0).equals(sketch)


@pytest.mark.slow
def test_other_lines_keeps_unsaved_and_saved_marks(page, teaching_site):
    visit(page, teaching_site, "/teach?q=press")
    expected = {}
    for number, sense in enumerate(["fodder", "news"], 1):
        page.get_by_label(f"Sense {number}").fill(sense)
        line = page.locator(".marking").last
        line.get_by_label(sense).check()
        expected[line.locator("p").inner_text()] = sense
        with page.expect_navigation():
            page.get_by_role("button", name="Other lines").click()
        for text, name in expected.items():
            expect(page.locator(".marking", has_text=text).get_by_label(name)).to_be_checked()
    page.get_by_role("button", name="Save the lesson").click()
    expect(page.locator(".waiting")).to_contain_text("fodder (1 line), news (1 line)")
    with page.expect_navigation():
        page.get_by_role("button", name="Other lines").click()
    for text, name in expected.items():
        expect(page.locator(".marking", has_text=text)).to_contain_text(name)


@pytest.mark.slow
def test_leaving_an_unsaved_lesson_needs_confirmation(page, teaching_site):
    dialogs = []
    page.on("dialog", lambda dialog: (dialogs.append(dialog.type), dialog.dismiss()))
    visit(page, teaching_site, SENTENCE)
    page.get_by_label("The tag of cow").fill("NOUN")
    page.get_by_role("button", name="Save the lesson").click()
    expect(page.locator(".waiting")).to_be_visible()
    assert dialogs == []
    page.get_by_label("The tag of hay").click()
    page.keyboard.type("NOUN")
    with page.expect_event("dialog"):
        page.get_by_role("button", name="Apply").click(no_wait_after=True)
    assert dialogs == ["beforeunload"]
    expect(page.get_by_label("The tag of hay")).to_have_value("NOUN")
