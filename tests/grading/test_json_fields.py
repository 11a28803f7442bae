import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scotoma.core.items import Item
from scotoma.core.messages import Reply, Status
from scotoma.grading import grade, ungradable
from scotoma.grading.instructions import own_instruction, tokens_needed
from scotoma.grading.sameness import same_answer

KEY = {"vendor": "Acme & Co.", "total": 1234.5}
RIGHT = json.dumps(KEY)


def graded(reply, key=KEY, grader=None, status=Status.ANSWERED):
    return grade(Item("1", answer=key, grader=grader), Reply(reply, status))


@pytest.mark.parametrize(
    "reply",
    [
        RIGHT,
        f"```json\n{json.dumps(KEY, indent=2)}\n```",
        f"Here it is {{as asked}}: {RIGHT}. Anything else? :-{{",
        f'<think>{{"total": 1}}</think>{RIGHT}<|im_end|>',
        f'The form is {{"vendor": "...", "total": 0}}, so: {RIGHT}',
        f'The form is {{"vendor": ..., "total": ...}}, so: {RIGHT}',
        f'{RIGHT} and my confidence is {{"confidence": 0.9}}',
        f'```\n{{"vendor": "Acme\n```\nSorry:\n```json\n{RIGHT}\n```',
        f"[{RIGHT}]",
        f'{{"ok": true, "result": {RIGHT}}}',
        '{"Total": "$1,234.50", "VENDOR": " acme and  co", "note": "a } and a \\" here"}',
    ],
)
def test_the_object_is_found_and_written_one_way(reply):
    verdict = graded(reply)
    assert (verdict.grader, verdict.score, verdict.correct) == ("json", 1, True)
    assert verdict.choice == '{"vendor": "acme and co", "total": "1234.5"}'


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Acme, 1234.50",
        "{'vendor': 'Acme & Co.', 'total': 1234.5}",
        '{"vendor": "Acme & Co.", "total": 1234.5,}',
        '{vendor: "Acme & Co."}',
        '{"total": NaN}',
        f'{{"result": {RIGHT}, oops}}',
        f'{{"result": {RIGHT}, "more": ',
        f"[{RIGHT}, {RIGHT}]",
        '{"vendor": "", "total": null} So: {"vendor": "Acme',
        "[1, 2]",
        '{"error": "rate limit"}',
        pytest.param('{"total":' * 5000 + "1" + "}" * 5000, id="deep"),
    ],
)
def test_invalid_json_is_unparsed_and_never_repaired(reply):
    verdict = graded(reply)
    assert (verdict.status, verdict.choice, verdict.score, verdict.correct) == ("unparsed", None, 0, False)


def test_cut_off_and_refusing_replies_keep_their_status():
    assert graded(RIGHT[:-3], status=Status.TRUNCATED).status == "truncated"
    assert graded(RIGHT + " Note th", status=Status.TRUNCATED).correct
    assert graded("I'm sorry, I can't help with that.").status == "refused"


@pytest.mark.parametrize(
    ("key", "value", "right"),
    [
        (12.5, "12.50", True),
        ("12.50", 12.5, True),
        (12.5, "12,50 €", True),
        (-1234.5, "-USD 1,234.50", True),
        (1234.56, "1.234,56", True),
        (12.5, -12.5, False),
        (12.5, 125, False),
        (12.5, "12.51", False),
        ("1.5 kg", "1500 g", True),
        ("007", 7, False),
        ("12/24", "6/12", False),
        ("12E3", "12000", False),
        ("INV-001", "inv 001", True),
        ("A-123", "123", False),
        ("1-23", "12-3", False),
        ("McDonald's", "Mc Donalds", True),
        ("A+", "A", False),
        ("Acme", "Acne", False),
        ("2024-03-05", "March 5th, 2024", True),
        ("2024-03-05T00:00:00", "05 Mar 2024", True),
        ("2024-03-25", "25/03/2024", True),
        ("2024-03-05", "2024-05-03", False),
        ("2024-03-05", "05/03/2024", False),
        ("05/03/2024", "05.03.2024", True),
        (True, "Yes", True),
        (False, None, False),
        (0, None, False),
        (None, "N/A", True),
        (None, "x", False),
        (["a", 1], ["A", "1.0"], True),
        (["a", "b"], ["b", "a"], False),
        ([{"unit price": 2}], [{"unitPrice": "2.00"}], True),
    ],
)
def test_values(key, value, right):
    assert graded(json.dumps({"x": value}), {"x": key}).correct is right


@pytest.mark.parametrize(
    ("grader", "key", "value"),
    [
        ("json:tolerance=0.01", 12.5, 12.51),
        ("json:dates=dmy", "2024-03-05", "05/03/24"),
        ("json:dates=mdy", "2024-05-03", "05/03/2024"),
        ("json:decimal=comma", 1234, "1.234"),
    ],
)
def test_settings_widen_what_matches(grader, key, value):
    reply = json.dumps({"x": value})
    assert graded(reply, {"x": key}, grader).correct and not graded(reply, {"x": key}).correct


def test_the_score_is_the_share_of_the_keys_fields_and_nested_ones_count_apart():
    key = {"total": 3, "shop": {"name": "Acme", "city": "Oslo"}, "tip": None}
    reply = '{"total": 3, "shop": {"name": "Acme", "city": "Bergen"}, "extra": 1}'
    assert (graded(reply, key).score, graded(reply, key).correct) == (0.75, False)
    assert graded(reply, key, "json:fields=shop").score == 0.5
    assert graded('{"shop.name": "Acme"}', key, "json:fields=shop.name").correct
    assert "fields to grade" in ungradable(Item("1", answer=key, grader="json:fields=date"))


def test_with_no_key_every_field_is_read_or_else_the_named_ones():
    one, other = (
        graded('{"B": "1.0", "a b": "X."}', None, "json"),
        graded('{"aB": "x", "b": 1}', None, "json"),
    )
    assert (one.choice, one.score, one.correct) == ('{"a_b": "x", "b": "1"}', None, None) and one == other
    assert graded('{"b": 1, "c": 2}', None, "json:fields=b").choice == '{"b": "1"}'
    assert same_answer("json:tolerance=1", '{"b": "1"}', '{"b": "2"}')
    assert not same_answer("json", '{"b": "1"}', '{"b": "1", "c": "2"}')


def test_the_prompt_names_the_fields_and_leaves_room_for_them():
    item = Item("1", answer=KEY)
    assert own_instruction(item, "letter").endswith('JSON object only, with the keys "vendor", "total".')
    assert own_instruction(item, "bare") is None and own_instruction(Item("1", "What?"), "letter") is None
    assert [tokens_needed([each]) for each in (Item("1"), item, Item("1", answer={"a": "b" * 1500}))] == [
        0,
        512,
        2048,
    ]


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("abc"), inner, max_size=2),
    max_leaves=5,
)


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(["x", "Y z", "总"]), VALUES, min_size=1))
def test_a_key_given_back_is_right(key):
    assert graded(json.dumps(key), key).correct


def test_names_that_differ_only_in_a_sign_are_two_fields():
    key, swapped = {"Tax": 5, "Tax %": 20}, {"tax": 20, "tax%": 5}
    assert graded('{"tax_%": 20, "TAX": 5}', key).correct
    assert graded(json.dumps(swapped), key).score == 0 and graded('{"Tax": 20}', key).score == 0
    assert graded('{"invoice": 7}', {"Invoice #": 7}).correct
    assert not graded(json.dumps({"lines": [{"Tax": 6, "Tax %": 20}]}), {"lines": [key]}).correct
    assert json.loads(graded(json.dumps(key), None, "json").choice) == {"tax": "5", "tax%": "20"}


@pytest.mark.parametrize(("key", "other"), [("-5 C", "5 C"), ("O-", "O"), ("C#", "C")])
def test_a_sign_is_part_of_a_text(key, other):
    assert [graded(json.dumps({"a": each}), {"a": key}).correct for each in (key.lower(), other)] == [1, 0]
