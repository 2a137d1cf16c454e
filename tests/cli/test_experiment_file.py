"""Files as people type and save them."""

import pytest

from upperhand.cli.experiment_file import BadFile, read_experiments

CLEAN = "experiments:\n  café:\n    arms: [a, b]\n    holdout: 0.1\n"


@pytest.fixture
def read(tmp_path):
    def read(content, suffix=".yaml"):
        path = tmp_path / f"experiments{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_experiments(path)

    return read


@pytest.mark.parametrize(
    "typed", ["on", "no", "010", "1.10", "1e3", "12:30", "0x1F", "True", "2027-01-01"]
)
def test_names_stay_as_typed(read, typed):
    text = f"""
experiments:
  {typed}:
    arms:
      - {typed}
      - name: {typed}
    control: {typed}
    winner: {typed}
    policy: {{name: uniform, weights: {{"{typed}": 2}}}}
"""
    assert read(text) == {
        typed: {
            "arms": [typed, {"name": typed}],
            "control": typed,
            "winner": typed,
            "policy": {"name": "uniform", "weights": {typed: 2}},
        }
    }


@pytest.mark.parametrize("typed", ["3600", "'3600'", "3600.0", "3_600", "3.6e3"])
def test_a_whole_number_however_it_is_typed(read, typed):
    assert repr(read(f"{CLEAN}    window_seconds: {typed}")["café"]["window_seconds"]) == "3600"


def test_only_plain_numbers_and_constants_are_typed_in_a_payload(read):
    payload = "[NO, 010, 1, 1.0, '1', true, null]"
    text = "experiments: {e: {arms: [{name: a, paused: yes, payload: " + payload + "}]}}"
    [arm] = read(text)["e"]["arms"]
    assert repr(arm["payload"]) == repr(["NO", "010", 1, 1.0, "1", True, None])
    assert arm["paused"] is True


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        (CLEAN.replace("\n", "\r\n").encode("utf-8-sig"), ".yaml"),
        (CLEAN.encode("utf-16"), ".yml"),
        (CLEAN.replace("0.1", '"0.10"'), ".yaml"),
        (f"# notes\n---\n{CLEAN}---\n", ".yaml"),
        (
            "x-base: &base {holdout: .1}\nexperiments:\n  café:\n    <<: *base\n    arms: [a, b]",
            ".yaml",
        ),
        (
            '{\n\t"experiments": {"café": {"arms": ["a", "b"], "holdout": 1e-1}}}'.encode(
                "utf-8-sig"
            ),
            ".JSON",
        ),
    ],
)
def test_other_ways_of_saving_give_the_same_result(read, content, suffix):
    assert read(content, suffix) == read(CLEAN) == {"café": {"arms": ["a", "b"], "holdout": 0.1}}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "no experiment"),
        ("arms: [a, b]", "`experiments:`"),
        (CLEAN + "second:\n  arms: [a, b]", "Indent it"),
        (CLEAN + "    holdout: 0.2", "'holdout' is given twice"),
        (CLEAN + "    winner: #0a0", "Line 5: a value is missing"),
        (CLEAN.replace("[a, b]", "[a, null]") + "    winner: null", "in quotes"),
        (CLEAN.replace("    arms", "\tarms"), "line 3"),
        (CLEAN.encode("cp1252"), "UTF-8"),
        (CLEAN.replace("[a, b]", "[a, name:\N{NO-BREAK SPACE}b]"), "no-break space"),
        ("experiments: &self {e: *self}", "contains itself"),
        (
            "x-0: &0 [x]\n" + "".join(f"x-{n + 1}: &{n + 1} [{f'*{n}, ' * 9}]\n" for n in range(9)),
            "expands",
        ),
    ],
)
def test_a_bad_file_gets_its_cause(read, content, words):
    with pytest.raises(BadFile, match=words):
        read(content)


@pytest.mark.parametrize(
    ("typed", "suffix", "meant"),
    [
        ("[1e100, 1e-300, 1.0E-007]", ".json", [1e100, 1e-300, 1e-7]),
        ("[!!str 123, !!str true, +15551234567]", ".yaml", ["123", "true", "+15551234567"]),
        ('{"<<": {"x": 1}}', ".yaml", {"<<": {"x": 1}}),
    ],
)
def test_a_payload_keeps_its_types(read, typed, suffix, meant):
    text = '{"experiments": {"e": {"arms": [{"name": "a", "payload": ' + typed + "}]}}}"
    assert repr(read(text, suffix)["e"]["arms"][0]["payload"]) == repr(meant)
