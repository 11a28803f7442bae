"""The dashboard in a real Chromium. Any console message, page error or outside request fails a test."""

import zipfile
from dataclasses import replace

from playwright.sync_api import expect

import scotoma
from scotoma.features.selections.api import open_selection
from scotoma.store.runs import get_run, save_run
from scotoma.store.workspace import open_workspace
from tests.features.repair.test_verdict import verdict
from tests.support.fakes import animal_items, seeing
from tests.support.painters import drawable_items, painter


def lasso_left_half(page):
    box = page.locator("canvas").bounding_box()
    corners = [(0.5, 0.01), (0.01, 0.01), (0.01, 0.99), (0.5, 0.99)]
    for place, (x, y) in enumerate(corners):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        if not place:
            page.mouse.down()
    page.mouse.up()


def card_ids(page):
    return page.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.item)")


def test_from_overview_to_task_to_map_to_item_to_a_saved_selection(page, workspace):
    page.goto("/")
    page.get_by_role("link", name="sweep", exact=True).click()
    expect(page.locator(".finding").first).to_contain_text("its accuracy falls")
    page.get_by_role("link", name="Accuracy, pixelate at severity 4").click()
    expect(page.locator(".tasks tbody tr")).to_have_count(11)
    page.get_by_role("link", name="All items").click()
    expect(page.locator("canvas")).to_have_attribute("data-points", "40")

    lasso_left_half(page)
    expect(page.locator(".tag")).to_have_text("lasso")
    size = int(page.locator(".narrowings > b").inner_text().split()[0])
    expect(page.locator(".card")).to_have_count(size)
    picked = card_ids(page)
    assert 0 < size < 40

    page.locator(".card").first.click()
    expect(page.locator(".exchange").last).to_contain_text("severity 4")
    page.get_by_role("slider").press("ArrowRight")
    expect(page.locator(".exchange").last).to_contain_text("severity 5")
    page.get_by_role("slider").blur()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".conditions")).to_contain_text(f"2 of {size}")
    expect(page.locator(".conditions b")).to_have_text(picked[1])
    page.wait_for_function(
        "() => [...document.querySelectorAll('.shown img')].filter(i => i.naturalWidth).length == 2"
    )

    page.go_back()
    page.reload()
    expect(page.locator(".card")).to_have_count(size)
    with page.expect_response("**/api/map?*alpha=0.2*"):
        page.get_by_role("slider").press("ArrowRight")
    assert card_ids(page) == picked

    page.keyboard.press("s")
    page.get_by_label("Name").fill("blocky")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.get_by_role("navigation").get_by_role("link", name="selections").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="COCO").click()
    saved = open_selection("blocky")
    assert (set(saved.items), saved.condition) == (set(picked), {"corruption": "pixelate", "severity": 4})
    assert "annotations.json" in zipfile.ZipFile(download.value.path()).namelist()
    page.get_by_role("link", name="blocky").click()
    expect(page.locator(".card")).to_have_count(size)


def test_every_view_opens_by_its_address_and_fits_a_laptop_in_the_dark(page, workspace):
    page.emulate_media(color_scheme="dark")
    for address, sign in {
        "/overview?run=captions&metric=cider": "CIDEr, by corruption",
        "/tasks?run=captions&probe=corrupt": "Tuples most often invented",
        "/item?run=captions&probe=corrupt&item=0": "Tuples",
        "/explore?run=cued&like=cat&colour=slice": "most like",
        "/compare?run=cued&with=sharp/model": "better in B",
        "/selections": "No selections yet",
    }.items():
        page.goto(address)
        expect(page.locator("main")).to_contain_text(sign)
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 1366
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 28)")
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).to_have_css("color", "rgb(28, 35, 48)")


def test_questions_replies_and_names_are_text_and_never_markup(page):
    markup = "<i id=bad>`x`</i>"
    items = [replace(item, id=item.id + markup, question=markup, category=markup) for item in animal_items(4)]
    scotoma.run(items, lambda prompt, images: markup, "repeat", markup)
    page.goto("/")
    for target, sign in (
        (".tile h2 a", "h1"),
        ("text=breakdown", ".tasks"),
        ("text=Explore these", ".card"),
        (".card >> nth=0", "pre.reply"),
    ):
        page.click(target)
        expect(page.locator(sign).first).to_be_visible()
        expect(page.locator("body")).to_contain_text(markup)
        assert page.locator("#bad").count() == 0
    expect(page.locator("pre.reply")).to_have_text(markup)


def test_drawings_are_graded_from_the_keyboard(page):
    run = scotoma.run(drawable_items(4), painter, "draw", "drawn")
    page.goto("/explore?run=drawn&at.prompt=explicit&show=ungraded")
    page.locator(".card").first.press("Enter")
    for number, key in enumerate("yny", 1):
        expect(page.locator(".conditions")).to_contain_text(f"{number} of 4")
        page.keyboard.press(key)
    expect(page.locator(".conditions")).to_contain_text("4 of 4")

    def press(key, then_shows):
        page.keyboard.press(key)
        expect(page.locator(".conditions")).to_contain_text(f"{then_shows} of 4")
        return run.trials().dropna(subset="correct").set_index("item").correct.to_dict()

    assert press("u", 3) == {"0": True, "1": False}
    expect(page.get_by_role("button", name="Right")).to_have_attribute("aria-pressed", "false")
    press("ArrowLeft", 2)
    press("ArrowLeft", 1)
    assert press("n", 2) == {"0": False, "1": False}
    # The mistake goes back to the grade that it replaced, and the drawing now shown keeps its own.
    assert press("u", 1) == {"0": True, "1": False}
    assert press("u", 2) == {"0": True}


def test_an_empty_workspace_says_what_to_do_and_a_run_is_watched_as_it_grows(page):
    page.goto("/")
    expect(page.locator("main")).to_contain_text("scotoma demo")
    scotoma.run(animal_items(20), seeing, "repeat", "growing", max_requests=8)
    page.get_by_role("link", name="growing").click()
    expect(page.locator(".title")).to_contain_text("8 trials")
    scotoma.run(animal_items(20), seeing, "repeat", "growing", max_requests=24)
    expect(page.locator(".pulse")).to_contain_text("Stopped")
    expect(page.locator(".title")).to_contain_text(f"{len(scotoma.open_run('growing').trials())} trials")

    page.goto("/overview?run=grow")
    expect(page.get_by_role("alert")).to_contain_text("did you mean growing?")
    page.faults[:] = [each for each in page.faults if "status of 400" not in each]


def test_a_repairs_verdict_is_on_the_overview_of_both_runs(page, tmp_path):
    record = verdict(repair=[seeing])
    before, after = (run.name for run in scotoma.list_runs())
    made = {"run": before, "split": {"held_out": 24}, "training": {"samples": 9, "items": 3, "made": "cued"}}
    with open_workspace(tmp_path / ".scotoma") as workspace:
        tuned = get_run(workspace, after)
        tuned.state.repair = record | made
        save_run(workspace, tuned)
    page.goto(f"/overview?run={before}")
    expect(page.locator(".verdict tbody tr").first).to_contain_text("100.0%0.0%")
    page.get_by_role("link", name=after).click()
    expect(page.locator("main")).to_contain_text(f"Repair helpedThis is the repaired model of {before}")
