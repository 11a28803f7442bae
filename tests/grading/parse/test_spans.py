import pytest

from scotoma.core.items import Item
from scotoma.core.messages import Reply, Status
from scotoma.grading import grade
from scotoma.grading.parse.spans import answer_span


def verdict(question, key, reply, options=(), status=Status.ANSWERED, grader=None):
    return grade(Item("1", question, options=tuple(options), answer=key, grader=grader), Reply(reply, status))


@pytest.mark.parametrize(
    ("question", "reply", "span"),
    [
        ("Which shop?", "Corner Deli.", "Corner Deli."),
        ("Which shop?", r"\boxed{\text{Corner Deli}}", "Corner Deli"),
        ("Which shop?", "It reads <|begin_of_box|>Corner Deli<|end_of_box|>.", "Corner Deli"),
        ("Which shop?", "I see two signs.\n\n**Answer:** Corner Deli", "Corner Deli"),
        ("Which shop?", "I see two signs.\n\n**Final answer: Corner Deli**", "Corner Deli"),
        ("Which shop?", "The shop is **Corner Deli**. It has a red door.", "Corner Deli"),
        ("What is the title?", 'The title is:\n"Cost vs. size. Part 2"', "Cost vs. size. Part 2"),
        ("Ratio?", r"So $\boxed{\frac{\sqrt{2}}{3}}$.", r"\frac{\sqrt{2}}{3}"),
        ("Read the text.", 'Life is "good".', 'Life is "good".'),
        ("Which shop?", "It is **Corner Deli** or **Main Deli**.", "It is **Corner Deli** or **Main Deli**."),
    ],
)
def test_the_span_as_written(question, reply, span):
    assert answer_span(reply, question) == span


@pytest.mark.parametrize(
    ("question", "reply", "number"),
    [
        ("How many peaks are in the panel?", 'There are **2** peaks in the panel "Run (V=30, D=0.05)".', "2"),
        ("How many points lie above the line?", "There are **3** points that are above Load = 2.5.", "3"),
        (
            "What is y at x = 1.4?",
            r"At \( x = 1.4 \), the y-value is **0**. It is flat for \( x > 1 \), including at \( x = "
            r"1.4 \).",
            "0",
        ),
        (
            "In which year is the share highest?",
            "The share is highest in **2019**, with 31.5%.\n\nIn 2018, the share was 28.2%.",
            "2019",
        ),
        (
            "What is the gap between ticks?",
            "The gap between ticks is **25**. The ticks are 0, 25 and 50.",
            "25",
        ),
        ("What is the gap between ticks?", "The ticks are: 0, 5, 10.\n\nThe gap between ticks is 5.", "5"),
        ("How many labels are there?", "Panel 2 has three labels:\n1. k = 5\n2. k = 7\n3. k = 9", "3"),
        ("How many chairs are there?", "Each row has **4** chairs. There are 3 rows. So there are 12.", "12"),
        ("How many chairs are there?", "A row has **4** chairs.\n\nTotal = 4 × 3 = **12** chairs.", "12"),
        ("How many chairs are there?", "There are **4** chairs. Wait, I missed one. There are 5.", "5"),
        ("How many chairs are there?", "The hint says there are **4** chairs, but there are 5.", "5"),
        ("How many chairs are there?", "There are not **4** chairs. There are 5.", "5"),
        ("How many chairs are there?", "There are **4** tables and 6 chairs.", "6"),
        ("How many chairs are there?", "**Step 1:** Look.\n**Step 2:** Count.\nI count 6 chairs.", "6"),
        ("How many cars are red?", "There are **10** cars in the lot. Of these, 3 are red.", None),
        ("How many apples are there?", "There are 3 apples on the left and 2 on the right.", None),
        ("How many dents are there?", "There appears to be a single dent.", "1"),
        ("What is the value of the top bar?", "The top bar is **Apples**, at 45.", "45"),
        ("What is the lowest tick?", "The lowest tick is **10⁻³**.", "0.001"),
        ("What is the weight?", "The weight is 32 kg (71 lb).", "32"),
        ("Sum?", r"\boxed{13 - 4 - 9 = 0}", "0"),
        ("Length?", "The base is 9.\nTherefore the diagonal is $\\boxed{\\sqrt{97}}$.", None),
        ("Length?", "The base is 9.\nTherefore the diagonal is 3√2.", None),
        ("Volume?", r"So n = 224, and the volume is \boxed{224\pi}.", None),
        ("How many chairs are there?", "There are **3** or **4** chairs.", None),
        ("How many chairs are there?", "There are **3-4** chairs.", None),
        ("How many chairs are there?", r"\boxed{3} or \boxed{4}", None),
        ("How many lines are there?", "The count is **Not Applicable**. There are 3 bars.", None),
    ],
)
def test_the_number_given_is_read_whatever_the_ground_truth(question, reply, number):
    assert {verdict(question, key, reply).choice for key in ("2", "3", "4", "9", "224")} == {number}


@pytest.mark.parametrize(
    ("question", "reply", "right", "wrong"),
    [
        (
            "Which curve is lowest?",
            "In subplot (b), the curve that stays below the others is **Beta**. The legend shows a "
            "dotted line.",
            "Beta",
            "dotted line",
        ),
        ("What is the x label?", 'The label of the x-axis is "t (days)".', "t (days)", "t"),
        ("What is the title?", 'The title is "Cost vs. size".', "Cost vs. size", "Cost"),
        ("What is the title?", "The title is Cost vs. size.", "Cost vs. size", "Cost"),
        ("What is the title?", 'The title is "Loss on test data".', "Loss on test data", "Loss"),
        ("What is the title?", 'The title is "Dead or Alive".', "Dead or Alive", "Dead"),
        ("What colour is the car?", "The car is red. It is a **Ferrari**.", "red", "Ferrari"),
        ("What colour is the car?", "The bus is **blue**. The car is red.", "red", "blue"),
        ("What colour is the car?", "**Image Analysis**\n\nThe car is red.", "red", "image analysis"),
        ("What colour is the car?", "The image shows a car on a road. It is **red**.", "red", "road"),
        (
            "Which land has most GDP?",
            "**China** has the most GDP, at **17 trillion**.",
            "China",
            "17 trillion",
        ),
        ("Does the jar contain beans or rice?", "The jar contains beans.", "beans", "rice"),
        ("Does the jar contain beans or rice?", "These are dried beans (not rice or peas).", "beans", "rice"),
        (
            "Is the red box above or below the crate?",
            "The red box is above the crate. It rests on a shelf near a door.",
            "above",
            "crate",
        ),
        (
            "What is the title?",
            "Not Applicable\n\nThere is no title. So it is blank.",
            "Not Applicable",
            "blank",
        ),
        ('Trend? Such as "rises then falls".', "Sinks then falls.", "sinks then falls", "sinks"),
        ("Which shop?", "The sign reads <begin_of_box>Corner Deli<end_of_box>.", "corner deli", "sign"),
        ("Write the formula.", r"V=\frac{1}{3}Sh", r"V = \frac { 1 } { 3 } S h", r"V=\frac{1}{3Sh}"),
        ("Write the formula.", "x _ { 2 } + 1", "x_2+1", "x ^ { 2 } + 1"),
        ("Write the formula.", "x^2 - 1", "x ^ { 2 } - 1", "x^2"),
        ("Write the formula.", r"e^{x+1}", "e ^ { x + 1 }", "e^{x}+1"),
        ("Write the formula.", r"\frac{a+b}{2}", "(a+b)/2", r"a+\frac{b}{2}"),
        ("What is the label?", r"The label is \( t = \alpha + \beta \).", "t = α + β", "t = α - β"),
    ],
)
def test_a_phrase_is_taken_whole(question, reply, right, wrong):
    assert (verdict(question, right, reply).correct, verdict(question, wrong, reply).correct) == (True, False)


AREAS = [r"$10 \mathrm{~cm}^{2}$", r"$12 \mathrm{~cm}^{2}$", r"$14 \mathrm{~cm}^{2}$"]
SHARES = [r"$\frac{3}{4}$", r"$\frac{\pi}{4}$", r"$\frac{3}{\pi}$"]
RADII = [r"$\sqrt{a b}$", "$0.5(a+b)$", "$2(a+b)$", "$a+b$"]
PIECES = ["the second image", "the third image"]


@pytest.mark.parametrize(
    ("options", "reply", "letter"),
    [
        (
            AREAS,
            r"A strip is $6 \times 2 = 12 \mathrm{cm}^2$. It is $60 - 30 = \boxed{30 \mathrm{cm}^2}$.",
            None,
        ),
        (AREAS, "A strip is 12 cm². Therefore the area is 30 cm².", None),
        (AREAS, "A strip is 12 cm². The grey area is **30 cm²**.", None),
        (AREAS, r"A strip is 10. So $\boxed{12}$.", "B"),
        (AREAS, r"The answer is (A) $\boxed{12}$.", None),
        (SHARES, r"One circle covers $\frac{\pi}{4}$. In all, $\boxed{\frac{5\pi}{32}}$.", None),
        (SHARES, r"One circle covers $\frac{3}{4}$. In all, $\boxed{\dfrac{\pi}{4}}$.", "B"),
        (RADII, r"Therefore, the answer is (B) $\boxed{\frac{a+b}{2}}$.", "B"),
        (RADII, r"Therefore $\boxed{\frac{a+b}{2}}$.", None),
        (["10", "15", r"12\sqrt{3}"], r"So it is $15\sqrt{3}$.", None),
        (["10", "15", r"12\sqrt{3}"], r"So it is $12\sqrt3$.", "C"),
        (["1/2", "4/9"], r"The ratio is $2^2:3^2$, or $\boxed{\frac49}$.", "B"),
        (["cat", "dog"], r"It looks like a dog. \boxed{wolf}", None),
        (
            ["cat", "dog"],
            "Therefore, the dog (B) matches the outline, while the cat (A) has another shape.",
            "B",
        ),
        (["cat", "dog"], "While the cat (A) is too small, the dog (B) is the best match.", "B"),
        (
            ["A is closer", "B is closer"],
            "A is closer to the camera. The boat labeled A looks larger, so it is in front and "
            "therefore closer "
            "to the camera compared to the buoy labeled B which is further back.",
            "A",
        ),
        (
            PIECES,
            "The third image appears to be the missing part. The second image has a different "
            "background that "
            "does not match.",
            "B",
        ),
        (["2", "3", "4"], "There are **3** points with x = 2.", "B"),
    ],
)
def test_the_option_is_the_final_value_or_none(options, reply, letter):
    assert verdict("Which is the area?", "A", reply, options).choice == letter


@pytest.mark.parametrize(
    "reply",
    [
        "I apologize, but I do not feel comfortable guessing. The second image shows a crowd. I think "
        "it is best "
        "that I refrain.",
        "I can't identify people. The crowd is in **the second image**.",
        "I'm sorry, I cannot help with this. There is the second image, with a crowd.",
    ],
)
def test_a_refusal_that_mentions_an_option_is_a_refusal(reply):
    assert verdict("Which piece fits?", "A", reply, PIECES).status is Status.REFUSED
    assert verdict("Which piece fits?", "crowd", reply).status is Status.REFUSED


@pytest.mark.parametrize(
    ("grader", "key", "reply"),
    [
        ("anls", "corner deli", r"\boxed{Corner Deli}"),
        ("anls", "corner deli", 'The shop is called "Corner Deli".'),
        ("vqa", ("corner deli",) * 10, "Two signs hang there. The shop is **Corner Deli**."),
        ("exact:relaxed=chartqa", "0.57", "In 2019 it rose. The shop has **57%**."),
    ],
)
def test_every_grader_works_on_the_span(grader, key, reply):
    assert verdict("Which shop is it?", key, reply, grader=grader).score == 1


@pytest.mark.parametrize(
    ("question", "key", "options", "reply", "answer"),
    [
        ("Which is larger?", "A", ["cat", "dog"], "The image shows a cat. Next to it we can", None),
        ("Which is larger?", "A", ["cat", "dog"], "On the left there is a **cat**. Next to it we can", None),
        ("Which is larger?", "A", ["cat", "dog"], "Okay, so the answer is A, I guess. Let me look at", None),
        ("Which is larger?", "A", ["cat", "dog"], "I can't identify people, but the larger", None),
        ("Which is larger?", "A", ["cat", "dog"], "The larger is the dog. It stands next to", "B"),
        ("How many dogs are there?", "2", [], "There are **2** dogs on the left. On the right", None),
        ("How many dogs are there?", "2", [], "1. **Identify the dogs:** I look for", None),
        ("How many dogs are there?", "2", [], "There are **2** dogs. One of them is", "2"),
        ("What is the diagonal?", "9", [], "The base is 9. The height", None),
        ("What is the diagonal?", "9", [], r"The base is 9. So \boxed{9", None),
        ("What colour is the car?", "red", [], "The car is parked on the street. Its colour", None),
        ("What colour is the car?", "red", [], "Let me look at it. The car is old. Its colour", None),
        ("Is there a dog?", "no", [], "To see whether there is a dog, yes or no, I will first", None),
    ],
)
def test_a_reply_cut_off_before_its_answer_is_truncated(question, key, options, reply, answer):
    read = verdict(question, key, reply, options, Status.TRUNCATED)
    assert (read.status, read.choice) == (Status.ANSWERED if answer else Status.TRUNCATED, answer)
