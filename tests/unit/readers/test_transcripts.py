import pytest

from copydesk.readers import Unreadable, read_document


def read(name, text):
    return [(each.locator, each.text) for each in read_document(name, text.encode()).passages]


VTT = """WEBVTT

NOTE checked on 3 May

intro
00:01:02.000 --> 00:01:04.000 align:start
<v.loud Ina Vos>We opened <b>14</b></v>

00:01:04.000 --> 00:01:06.000
<v Ina Vos>depots &amp; a port.

00:01:07.000 --> 00:01:09.000
<v Tom Eke>Is 3 < 4?
"""
SRT = """1
00:01:02,000 --> 00:01:04,000
Ina Vos: We opened <i>14</i>

2
00:01:04,000 --> 00:01:06,000
depots & a port.

3
00:01:07,000 --> 00:01:09,000
{\\an8}Tom Eke: Is 3 < 4?
"""


@pytest.mark.parametrize(
    ("name", "text"), [("a.vtt", VTT), ("a.srt", SRT), ("a.srt", SRT.replace("\n", "\r\n"))]
)
def test_a_sentence_is_joined_across_cues_and_has_its_time_and_speaker(name, text):
    assert read(name, text) == [
        ("00:01:02 > Ina Vos", "We opened 14 depots & a port."),
        ("00:01:07 > Tom Eke", "Is 3 < 4?"),
    ]


def test_rolling_captions_are_read_once():
    cues = ["we opened", "we opened\nten depots", "ten depots\nin May"]
    text = "WEBVTT\n\n" + "".join(f"00:0{n}.000 --> 00:09.000\n{cue}\n\n" for n, cue in enumerate(cues))

    assert read("a.vtt", text) == [("00:00", "we opened ten depots in May")]


def test_a_long_turn_is_cut_between_sentences_and_each_piece_has_its_own_time():
    cues = (
        f"{n:02}:00.000 --> {n:02}:09.000\nDepot {n} has room for all of the vans.\n\n" for n in range(40)
    )

    found = read("a.vtt", "WEBVTT\n\n" + "".join(cues))

    assert len(found) > 2
    assert all(text.startswith(f"Depot {int(time[:2])} ") for time, text in found)


@pytest.mark.parametrize(
    ("lead", "locator"),
    [
        ("[00:0{n}:00] {name}: ", "00:02:00 > Ina Vos"),
        ("{name} ({n}:00): ", "2:00 > Ina Vos"),
        ("{name}  {n}:00\n", "2:00 > Ina Vos"),
        ("{name}: ", "Ina Vos"),
    ],
)
def test_a_plain_transcript_gives_each_paragraph_its_speaker(lead, locator):
    turns = [("Ina Vos", "Hello."), ("Tom Eke", "How many?"), ("Ina Vos", "We have 14.\n\nTwo are new.")]
    text = "\n\n".join(lead.format(n=n, name=name) + said for n, (name, said) in enumerate(turns))

    found = read("call.txt", f"Third quarter call.\n\n{text}")

    assert (found[0], found[-1]) == (("", "Third quarter call."), (locator, "We have 14. Two are new."))


def test_a_list_of_fields_is_no_transcript():
    text = "Plan Name: Team\nList Price: $4\n\nPlan Name: Pro\nList Price: $9\n"

    assert "List Price: $9" in read("plans.txt", text)[-1][1]


def test_a_file_with_no_cues_is_refused():
    with pytest.raises(Unreadable, match="no captions"):
        read("a.srt", "Hello.")
