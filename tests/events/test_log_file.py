import json

import jsonschema
import pytest

import capledger
from capledger.events.codec import EVENT_TYPES, event_name, json_schema
from support import FIXTURES, PROJECT, RECORDINGS, saved

CLEAN = (FIXTURES / "YARN-3432" / "events.jsonl").read_text()


def test_the_published_schema_is_the_one_that_the_structs_give():
    published = json.loads((PROJECT / "docs" / "events.schema.json").read_text())
    assert published == json.loads(json.dumps(json_schema()))


def test_written_events_follow_the_schema(tmp_path):
    out = tmp_path / "events.jsonl"
    capledger.import_events(RECORDINGS / "3.4.1-move-with-reservation", out=out)
    validator = jsonschema.Draft202012Validator(json_schema())
    lines = [json.loads(line) for line in out.read_text().splitlines()]
    assert all(map(validator.is_valid, lines))
    assert not validator.is_valid({"event": "node_added", "node": "n1"})


def test_every_event_is_documented():
    manual = (PROJECT / "docs" / "events.md").read_text()
    assert [kind for kind in EVENT_TYPES if f"`{event_name(kind)}`" not in manual] == []


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "  \n\n"),
        "The cluster that shrank\n\n" + CLEAN,
        CLEAN.replace("\n", "\n# A comment.\n"),
        CLEAN.partition("\n")[2].rstrip(),
    ],
    ids=["bom", "crlf", "cr", "spaces", "title", "comments", "no header"],
)
def test_a_log_as_people_save_it_gives_the_same_figures(tmp_path, text):
    clean = capledger.replay(FIXTURES / "YARN-3432").figures
    assert capledger.replay(saved(tmp_path / "e.jsonl", text)).figures == clean


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"event": "node_added", "node": "n1"}', "missing required field `size`"),
        ('{"event": "node_exploded"}', "node_exploded"),
        ('{"event": "node_removed", "node": "n1", "why": "x"}', "unknown field `why`"),
        ('{"event": "node_remo', "not an event"),
        ('{"capledger": "events", "version": 2}', "version 2"),
        ('{"event": "node_removed", "node": "n9", "line": 77}', "n9 has not been added"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, cause):
    log = saved(tmp_path / "e.jsonl", f'{{"event": "rm_started"}}\n\n{line}\n')
    with pytest.raises(capledger.InputError, match=cause) as raised:
        capledger.replay(log)
    assert (raised.value.file, raised.value.line) == (str(log), 3)
