# ruff: noqa: RUF001 (look-alike characters are the subject)
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import Problem, Solution
from harness.replies import format_of, grade_as_written


def status(reply, reference, question="What?", **solution):
    problem = Problem("1", "task", "question", question, answer_format=format_of(question, reference))
    return grade_as_written(problem, Solution(reply, **solution), reference).status


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        ("0.0004", ["0.00040", "4e-4", "4 × 10⁻⁴", r"4 \cdot 10^{-4}", "1/2500"], ["0", "0.0009", "0.000401"]),
        ("0", ["0.0", "5.551115123125783e-17"], ["0.0004", "1e-9"]),
        ("1/3", ["0.333", "0.3333333333333333", "33.3%"], ["0.33", "0.334", "0.3334"]),
        ("0.667", ["2/3", "0.6667"], ["0.67", "0.666", "0.668"]),
        ("100/999", ["0.100"], ["0.1"]),
        ("3.14159", ["3.14", "3.142", "3.14159265"], ["3.1", "3.141", "3"]),
        ("19.99", ["$19.990"], ["20", "20.0", "19.98"]),
        ("18", ["18.0", "17.999999999999996"], ["18.0004", "18.01"]),
        ("0.3", ["0.30000000000000004", "0.30000001192092896"], ["0.3004"]),
        ("0.30000000000000004", ["0.3"], ["0.31"]),
        ("1000000000001", ["1,000,000,000,001.0"], ["1000000000000", "1e12", "1000000000001.5"]),
        (str(2**64), ["1.8446744073709552e+19"], [str(2**64 + 1), "1.84e19"]),
        ("123456789.1234", ["123456789.1234"], ["123456789.1235"]),
        ("6.022e23", ["6.02214076e23", "6.02e23"], ["6.03e23", "6e23"]),
        ("25%", ["25", "25 percent", "0.25", "1/4"], ["0.25%", "2500%", "25.4%"]),
        ("0.25", ["25%", "25 per cent"], ["25"]),
        ("25", ["25%"], ["0.25"]),
        ("-0.005", ["−0.005"], ["0.005"]),
    ],
)
@pytest.mark.parametrize(
    ("frame", "form"), [("{}", "value"), ("So the answer is {}.", "reply"), ("It is {}.", "reply")]
)
def test_numbers_agree_by_their_digits(reference, right, wrong, frame, form):
    statuses = {number: status(frame.format(number), reference, form=form) for number in (*right, *wrong)}
    assert statuses == dict.fromkeys(right, "correct") | dict.fromkeys(wrong, "wrong")


def test_a_percent_sign_counts_only_where_the_answer_is_given():
    assert status("We take 25% of 100. So the answer is 25.", "0.25") == "wrong"


def test_two_small_numbers_are_a_hedge():
    assert status("The answer is 0.0004 or 0.0009.", "0.0004") == "no_answer"


@given(st.integers(-(10**30), 10**30), st.integers(0, 11))
def test_a_number_differs_from_its_neighbour_at_any_size(digits, decimals):
    number, neighbour = (f"{each}e-{decimals}" if decimals else str(each) for each in (digits, digits + 1))
    assert status(number, number) == "correct"
    if not decimals or abs(digits) < 10**6:
        assert status(neighbour, number) == "wrong"


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        (
            "東京",
            ["東京。", "「東京」", "『東京』", "東京！", "The answer is 東京。大阪ではない。"],
            ["京都。", "東京都"],
        ),
        ("東京。", ["東京", "東京."], ["東"]),
        ("東京、大阪", ["東京，大阪。", "東京, 大阪"], ["大阪、東京"]),
        ("トウキョウ", ["ﾄｳｷｮｳ｡"], ["トウキヨウ"]),
        ("ABC", ["ＡＢＣ．", "A\u200bBC\u200e"], ["ABD"]),
        ("Genève", ["Gene\u0300ve", "« Genève »", "„GENÈVE“", "‘Genève’!", "¡Genève!", "Genève…"], ["Geneve"]),
        ("l'été", ["l’été", "lʼété"], ["lété"]),
        ("Straße", ["STRASSE"], ["Strase"]),
        ("Jean-Paul", ["Jean‑Paul", "Jean–Paul"], ["JeanPaul"]),
        ("दिल्ली", ["दिल्ली।"], ["दल्ली"]),
        ("القاهرة", ["القاهرة؟", "القاهرة۔"], ["قاهر"]),
        ("C#", ["C＃。"], ["C", "C++"]),
        ("?", ["？"], ["!"]),
        ("你好。再见。", ["你好。再见。", "The answer is 你好。再见"], ["你好。"]),
        ("42", ["４２。", "٤٢", "“42”"], ["24"]),
        ("yes", ["“Yes”", "Yes。"], ["「No」"]),
    ],
)
def test_typography_is_no_part_of_an_answer(reference, right, wrong):
    assert [reply for reply in (*right, *wrong) if status(reply, reference) == "correct"] == right


def test_a_power_is_not_its_digits():
    assert status("10²", "102") != "correct"


@pytest.mark.parametrize("reply", ["（Ｂ）", "「Ｂ」。", "l’e\u0301te\u0301。"])
def test_an_option_is_named_in_any_typography(reply):
    assert status(reply, "B", "When?\n(A) l'hiver\n(B) l'été") == "correct"
