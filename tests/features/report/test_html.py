import os
import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def page(browser, faulty_run, tmp_path):
    faulty_run.report().save("report.html")
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.events = []
    page.on("request", lambda request: page.events.append(request.url.split(":")[0]))
    page.on("console", lambda message: page.events.append(message.text))
    page.goto((tmp_path / "report.html").as_uri())
    yield page
    page.close()


def test_the_page_is_one_file_and_users_text_stays_text(page):
    assert set(page.events) <= {"file", "data"}
    assert page.locator("script").count() == 0
    assert "<script>alert(1)</script>" in page.locator(".overview").inner_text()


def test_each_finding_shows_pictures_and_replies(page, faulty_run):
    findings = page.locator(".finding").all()
    assert len(findings) == len(faulty_run.report().to_dict()["findings"]) >= 2
    for finding in findings:
        assert (
            finding.locator("img").evaluate_all("images => images.map(each => each.naturalWidth)") == [8] * 3
        )
        assert finding.locator("samp").count() >= 3
    cue = page.locator(".finding", has_text="A misleading hint turns").locator(".case").first
    assert (cue.locator("mark").count(), cue.locator(".right").count(), cue.locator(".wrong").count()) == (
        1,
        1,
        1,
    )


def test_a_charts_dot_stands_at_its_value(page):
    plot = page.locator("svg.plot").first
    frame, dot = plot.bounding_box(), plot.locator("circle").bounding_box()
    assert (dot["x"] + dot["width"] / 2 - frame["x"]) / frame["width"] == pytest.approx(31 / 48, abs=0.01)


@pytest.mark.parametrize("width", [1280, 400])
def test_the_page_does_not_scroll_sideways(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
