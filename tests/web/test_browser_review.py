"""Reviewing, correcting and comparing in a real Chromium."""

import csv
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import openpyxl
from playwright.sync_api import expect

import scotoma
from scotoma.features.selections.api import open_selection
from tests.support.commands import COMMAND, ENVIRONMENT, write_items
from tests.support.fakes import animal_items, gullible, metric, seeing, wrong_letter
from tests.support.planted_causes import flawed, planted_items

ITEMS = [
    replace(item, metadata={"width": 10 * number, "site": f"site {min(number, 55)}"})
    for number, item in enumerate(animal_items(70))
]


def wrong_on_30(prompt, images):
    return (wrong_letter if int(prompt.split("view ")[1].partition("?")[0]) < 30 else seeing)(prompt, images)


def accuracy(run):
    row = metric(run.report().to_dict(), "baseline", "accuracy")
    return row["k"], row["n"]


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    download.value.save_as(name := download.value.suggested_filename)
    return Path(name)


def test_corrections_are_made_and_undone_from_the_keyboard(page):
    run = scotoma.run(ITEMS[:4], lambda prompt, images: "A" if "view 0" not in prompt else "Hmm", [], "run")
    before = accuracy(run)
    wrong = next(item for item in ITEMS[1:4] if item.answer != "A")
    page.goto(f"/item?run=run&item={wrong.id}")
    expect(page.locator(".review")).to_be_visible()
    page.keyboard.press("c")
    page.keyboard.press("a")
    expect(page.locator(".review")).to_contain_text("Corrected from")
    assert accuracy(run) == (before[0] + 1, 4)
    page.keyboard.press("x")
    expect(page.locator(".review")).to_contain_text("Excluded")
    assert accuracy(run) == (before[0], 3)
    for gone in ("Excluded", "Corrected from"):
        page.keyboard.press("u")
        expect(page.locator(".review")).not_to_contain_text(gone)
    assert accuracy(run) == before

    page.goto("/item?run=run&item=0")
    expect(page.locator(".review")).to_be_visible()
    page.keyboard.press("r")
    page.keyboard.press(ITEMS[0].answer)
    expect(page.locator("#toast")).to_contain_text("The reply is read")
    assert accuracy(run) == (before[0] + 1, 4)


def test_a_difference_opens_all_its_items_with_both_replies(page):
    for name, model in (("old", seeing), ("new", wrong_on_30)):
        scotoma.run(ITEMS, model, [], name)
    page.goto("/compare?run=old&with=new")
    page.get_by_role("link", name="See all 30").click()
    expect(page.locator(".card")).to_have_count(30)
    with downloaded(page, "CSV").open(encoding="utf-8-sig") as file:
        assert [row["reply"] != row["reply (old)"] for row in csv.DictReader(file)] == [True] * 30
    for is_taken in (False, True):
        page.keyboard.press("s")
        page.get_by_label("Name").fill("lost")
        page.keyboard.press("Enter")
        if is_taken:
            page.get_by_role("button", name="Replace").click()
        expect(page.get_by_role("dialog")).to_have_count(0)
    assert sorted(map(int, open_selection("lost").items)) == list(range(30))
    page.faults[:] = [each for each in page.faults if "status of 400" not in each]

    page.locator(".card").first.click()
    expect(page.locator("pre.reply")).to_have_count(2)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".conditions")).to_contain_text("2 of 30")


def test_runs_that_differ_only_under_a_cue_have_those_items_and_compare_follows_a_run(page):
    probes = "mislead:cue=explicit:template=1"
    scotoma.run(ITEMS[:10], seeing, probes, "old")
    scotoma.run(ITEMS[:10], gullible, probes, "new", max_requests=6)
    page.goto("/compare?run=old&with=new")
    expect(page.locator("main")).to_contain_text("incomplete")
    scotoma.run(ITEMS[:10], gullible, probes, "new")
    expect(page.locator("main")).not_to_contain_text("incomplete")
    page.get_by_role("link", name="10 worse in B").click()
    expect(page.locator(".card")).to_have_count(10)


def test_the_list_sorts_filters_exports_and_keeps_its_place(page):
    scotoma.run(ITEMS, wrong_on_30, [], "run")
    page.goto("/explore?run=run&layout=list&show=wrong")
    page.get_by_role("button", name="Filter").click()
    page.get_by_label("Field", exact=True).select_option("width")
    page.get_by_label("Value").fill("200")
    page.keyboard.press("Enter")
    rows = page.locator("table.items tbody tr")
    expect(rows).to_have_count(10)
    for order, first in (("ascending", "view 20"), ("descending", "view 29")):
        page.get_by_role("link", name="width", exact=True).click()
        expect(page.locator(f"th[aria-sort={order}]")).to_have_text("width")
        expect(rows.first).to_contain_text(first)
    assert openpyxl.load_workbook(downloaded(page, "XLSX")).active.max_row == 11

    for tab in ("overview", "explore"):
        page.get_by_role("navigation").get_by_role("link", name=tab).click()
    expect(rows).to_have_count(10)
    rows.first.click()
    page.get_by_role("button", name="Zoom in").click()
    expect(page.locator(".viewer.zoomed img")).to_have_attribute("src", re.compile("size=full"))

    scotoma.save_selection("three", "run", items=["3", "4", "5"])
    page.goto("/explore?run=run&layout=list&selection=three")
    rows.nth(1).click()
    page.reload()
    expect(page.locator(".conditions")).to_contain_text("2 of 3")


def test_a_breakdown_gives_ranges_of_a_number_and_the_commonest_of_many_values(page):
    scotoma.run(ITEMS, wrong_on_30, [], "run")
    for field, sign in (("width", " to "), ("site", "site 55")):
        page.goto(f"/tasks?run=run&by={field}")
        expect(page.locator(".tasks").first).to_contain_text(sign)
        assert page.locator(".tasks").first.locator("tbody tr").count() < 25


def test_failed_requests_open_their_items_until_they_are_retried(page):
    class Flaky:
        is_down = True

        def __call__(self, prompt, images):
            if self.is_down and "far" in prompt:
                raise OSError("the gateway timed out")
            return wrong_letter(prompt, images)

    model = Flaky()
    run = scotoma.run(ITEMS[:12], model, [], "run")
    failed = run.describe()["counts"]["error"]
    page.goto("/overview?run=run")
    expect(page.locator("main")).to_contain_text("the gateway timed out")
    page.get_by_role("link", name=f"baseline {failed}").or_(
        page.get_by_role("link", name=f"baseline{failed}")
    ).click()
    expect(page.locator("table.items tbody tr")).to_have_count(failed)
    page.goto("/explore?run=run&layout=list&q=gateway")
    expect(page.locator("table.items tbody tr")).to_have_count(failed)

    model.is_down = False
    scotoma.run(ITEMS[:12], model, [], "run")
    for show in ("failed", "unanswered"):
        page.goto(f"/explore?run=run&layout=list&show={show}")
        expect(page.locator("main")).to_contain_text("No item passes")


def test_a_waiting_run_is_running_and_a_killed_one_is_stopped_with_its_command(page):
    Path("slow.py").write_text("import time\n\ndef model(prompt, images):\n    time.sleep(600)\n")
    words = ["run", write_items(3), "--model", "python:slow:model", "--name", "slow"]
    with subprocess.Popen([*COMMAND, *words], env=ENVIRONMENT, stderr=subprocess.DEVNULL) as process:
        try:
            page.get_by_role("link", name="slow", exact=True).click()
            expect(page.locator(".pulse")).to_contain_text("Running")
        finally:
            process.kill()
    expect(page.locator(".pulse")).to_contain_text("Stopped")
    expect(page.locator("main")).to_contain_text(" ".join(["scotoma", *words]))


def test_runs_are_filtered_renamed_noted_and_deleted(page):
    for name in ("first", "second"):
        scotoma.run(ITEMS[:2], seeing, [], name)
    page.goto("/")
    expect(page.locator(".tile").first).to_contain_text("100.0% accuracy")
    page.get_by_role("button", name="Edit first").click()
    page.get_by_label("Name", exact=True).fill("baseline")
    page.get_by_label("Note").fill("to keep")
    page.keyboard.press("Enter")
    expect(page.locator(".note")).to_have_text("to keep")
    page.get_by_label("Filter the runs").fill("second")
    page.keyboard.press("Enter")
    expect(page.locator(".tile")).to_have_count(1)
    for label in ("Edit second", "Delete this run", "Delete it"):
        page.get_by_role("button", name=label).click()
    expect(page.locator(".tile")).to_have_count(0)
    assert [run.name for run in scotoma.list_runs()] == ["baseline"]


def test_causes_show_each_failure_before_and_after_and_filter(page):
    model = flawed("detail")
    scotoma.why(scotoma.run(planted_items("detail", 3)[0], model, [], "run"), model=model)
    page.goto("/causes?run=run")
    page.get_by_role("link", name="detail", exact=True).click()
    expect(page.locator(".failure")).to_have_count(3)
    expect(page.locator(".failure").first.locator("img")).to_have_count(2)
    expect(page.locator(".failure .mark").first).to_be_visible()
