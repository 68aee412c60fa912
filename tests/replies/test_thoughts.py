import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.replies import after_reasoning
from harness.replies.thoughts import THINKING_MARKS, split_reasoning

THOUGHT, ANSWER = "We get 26, don't we?", "def f():\n    return 18"
FORMATS = [*THINKING_MARKS, ("analysis", "assistantfinal"), ("<thinking>", "</thinking>")]


@pytest.mark.parametrize(("opening", "closing"), FORMATS)
def test_every_format_is_split_whole_begun_by_the_prompt_or_cut_off(opening, closing):
    assert split_reasoning(f"{opening}{THOUGHT}{closing}{ANSWER}") == (THOUGHT, ANSWER)
    assert split_reasoning(f"\n{opening}\n{THOUGHT}\n{closing}\n\n{ANSWER}") == (THOUGHT, ANSWER)
    assert split_reasoning(f"{THOUGHT}{closing}{ANSWER}") == (THOUGHT, ANSWER)
    assert split_reasoning(f"{THOUGHT}{closing}{ANSWER}", starts_thinking=True) == (THOUGHT, ANSWER)
    assert split_reasoning(f"{opening}{THOUGHT}") == (THOUGHT, "")
    assert split_reasoning(f"{opening}{THOUGHT}{closing}") == (THOUGHT, "")
    assert split_reasoning(f"{THOUGHT}{closing}", starts_thinking=True) == (THOUGHT, "")


@pytest.mark.parametrize(
    "reply",
    [
        "<think>26</think>\n18\n</think>\n",
        "18</think>",
        "<think>26</think><think>27</think>18",
        "26</think>27</think>18",
        "18\n<think>or 26",
        "<|channel|>final<|message|>18<|return|>",
        "<|start|>assistant<|channel|>analysis<|message|>26<|end|>\n<|start|>assistant<|channel|>final<|message|>18",
        "<|channel|>analysis<|message|>26<|end|><|start|>assistant<|channel|>final <|constrain|>json<|message|>18",
        "final18",
        "26<|close|>think<|sep|><|open|>response<|sep|>18<|close|>response<|sep|><|close|>message<|sep|>",
        "<|begin_of_box|>18<|end_of_box|>",
        "18<|im_end|>\n<think>26</think>27",
        *(f"18{end}" for end in ("<\uff5cend▁of▁sentence\uff5c>", "<|EOT|>", "</s>", "<turn|>", "<|end|>", "<eos>")),
    ],
)
def test_only_the_answer_is_left(reply):
    assert after_reasoning(reply).strip() == "18"


@pytest.mark.parametrize(
    "reply",
    [
        "\n    return 1\n",
        "analysis apple final",
        "analysisResult = 3",
        "finalAnswer = 3",
        "return re.sub(r'<think>.*?</think>', '', text)",
        'END = "<|im_end|>"\nprint(END)',
        "# Drop the <think> tag.\nx = 1",
        "Split at `</think>` first.",
        "<s>old</s> new",
    ],
)
def test_text_that_only_resembles_or_mentions_a_mark_is_kept(reply):
    assert split_reasoning(reply) == ("", reply)
    assert after_reasoning(f"<think>a</think>{reply}") == reply.lstrip("\n")


@given(st.sampled_from(THINKING_MARKS), st.text("ab '\"`\n."), st.text("ab '\"`\n."))
def test_no_thought_leaks_into_the_answer(marks, thought, answer):
    reasoning, said = split_reasoning(f"{marks[0]}{thought}{marks[1]}{answer}")
    assert (reasoning, said.strip()) == (thought.strip(), answer.strip())
