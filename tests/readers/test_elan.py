import pytest
from readers.markup_support import Read, assert_survives_damage, rearranged

from wordstitch import InputError


def aligned(name, slot, text):
    return (
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{name}" TIME_SLOT_REF1="{slot}">'
        f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
    )


def referring(parent, text):
    return (
        f'<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="{text}" ANNOTATION_REF="{parent}">'
        f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>"
    )


def transcript(*tiers):
    slots = (
        '<TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="0"/><TIME_SLOT TIME_SLOT_ID="t2" TIME_VALUE="9"/>'
    )
    inner = f"<TIME_ORDER>{slots}</TIME_ORDER>{''.join(tiers)}"
    return f"<ANNOTATION_DOCUMENT>{inner}</ANNOTATION_DOCUMENT>"


ANN = (
    f'<TIER TIER_ID="tx@A" PARTICIPANT="Ann">{aligned("a2", "t2", "tamu")}'
    f"{aligned('a1', 't1', 'naka wiri')}</TIER>"
)
STORY = transcript(
    ANN,
    f'<TIER TIER_ID="tx@B" PARTICIPANT="Bob">{aligned("b1", "t1", "eya")}</TIER>',
    f'<TIER TIER_ID="gloss" PARENT_REF="tx@A">{referring("a1", "big")}{referring("a1", "boat")}'
    f"{referring('a2', 'goes')}</TIER>",
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.eaf"


def test_the_only_tier_with_text_is_read_in_order_of_time(path):
    read = Read(path, transcript(ANN, '<TIER TIER_ID="default"/>'))
    assert read.texts == ["naka wiri\n\ntamu"]
    assert read.fields == [{"id": "a.eaf", "tier": "tx@A", "speaker": "Ann"}]


@pytest.mark.parametrize("tier", [None, "txt"])
def test_no_choice_or_a_wrong_one_lists_the_tiers(path, tier):
    with pytest.raises(InputError, match="tx@A, tx@B, gloss"):
        Read(path, STORY, tier=tier)


@pytest.mark.parametrize("tier", ["tx", "tx@A, tx@B", ["Ann", "Bob"]])
def test_tiers_are_chosen_by_name_or_speaker(path, tier):
    read = Read(path, STORY, tier=tier)
    assert read.column("speaker") == ["Ann", "Bob"]
    assert read.skipped == {"tiers that --tier does not name": 1}


def test_a_tier_that_one_file_lacks_is_noted(path):
    assert list(Read(path, STORY, tier="tx,ft").noted) == [
        "transcripts without the tier ft of --tier"
    ]


def test_a_tier_of_words_is_joined_into_utterances(path):
    assert Read(path, STORY, tier="gloss").texts == ["big boat\n\ngoes"]


def test_damaged_copies(path):
    assert_survives_damage(path, STORY, tier="tx,gloss")
    assert_survives_damage(path, STORY, damage=rearranged, tier="tx,gloss")
