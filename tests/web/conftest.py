import shutil

import pytest
from playwright.sync_api import expect

import scotoma
from tests.support.dashboard import TOKEN, Client, chromium, serving
from tests.support.fakes import animal_items, gullible, seeing
from tests.support.stored_sweeps import ThingEmbedder, store_sweep, thing_items


def blind_in_the_dark(prompt, images):
    return "A" if "dark view" in prompt else gullible(prompt, images)


@pytest.fixture(scope="session")
def _stored(tmp_path_factory):
    """Under 50 items a run, so that no map needs UMAP."""
    folder = tmp_path_factory.mktemp("workspace")
    probes = ["order", "repeat", "mislead:template=1,2,3"]
    scotoma.run(animal_items(36), blind_in_the_dark, probes, name="cued", workspace=folder, progress=False)
    scotoma.run(animal_items(36), seeing, probes, name="sharp/model", workspace=folder, progress=False)
    store_sweep(folder, "sweep", thing_items(40), ["contrast", "pixelate"])
    store_sweep(folder, "captions", thing_items(20, captions=True), ["contrast"])
    return folder


@pytest.fixture
def workspace(_stored, tmp_path):
    return shutil.copytree(_stored, tmp_path / ".scotoma")


@pytest.fixture
def client(workspace):
    return Client(workspace, ThingEmbedder())


PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, tmp_path):
    with serving(tmp_path / ".scotoma", ThingEmbedder(), TOKEN) as root:
        page = browser.new_page(
            base_url=root, viewport={"width": 1366, "height": 768}, reduced_motion="reduce"
        )
        page.set_default_timeout(PATIENCE_MS)
        page.faults = []
        page.on("console", lambda message: page.faults.append(message.text))
        page.on("pageerror", lambda error: page.faults.append(error.stack))
        page.on("request", lambda request: root in request.url or page.faults.append(request.url))
        page.goto(f"/?token={TOKEN}")
        expect(page).to_have_url(f"{root}/")
        expect(page.locator("main")).to_have_attribute("aria-busy", "false")
        yield page
        page.close()
    assert page.faults == []
