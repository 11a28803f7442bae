import base64
import io
import json
from pathlib import Path

import pytest
from PIL import Image, TiffImagePlugin

import scotoma
from scotoma.core import pictures
from scotoma.core.errors import InputError
from scotoma.datasets import load, pages, read
from tests.support.documents import BLUE, GREEN, RED, colours, pdf, tiff


@pytest.fixture(params=["a.pdf", "a.tiff"])
def name(request, write):
    return str(write(request.param, (pdf if request.param == "a.pdf" else tiff)(RED, GREEN, BLUE)))


def test_each_page_is_a_picture_and_can_be_named(name, item_of):
    whole = item_of(image=name)
    assert (colours(whole), whole.pictures[0].size()) == ([RED, GREEN, BLUE], (40, 60))
    assert colours(item_of(image=f"{name}#page=2")) == [GREEN]
    assert colours(item_of(image=f"{name}#page=2-3")) == [GREEN, BLUE]
    assert whole.to_dict()["images"] == [f"{name}#page={n}" for n in (1, 2, 3)]
    assert load([whole.to_dict()])[0].key == whole.key


def test_a_document_is_known_by_its_content(name, item_of, write):
    data = Path(name).read_bytes()
    cells = [data, base64.b64encode(data).decode(), {"bytes": data, "path": "x"}, write("b.png", data)]
    assert [colours(item_of(image=cell)) for cell in cells] == [[RED, GREEN, BLUE]] * 4


@pytest.mark.parametrize("choice", ["0", "4", "3-2", "two", ""])
def test_a_page_that_is_not_there(name, cause_of, choice):
    assert ("last is page 3" if choice == "4" else "as in #page=2") in cause_of(image=f"{name}#page={choice}")


def test_a_documents_marker_stands_for_all_its_pages(name, item_of, png):
    item = item_of(images=[f"{name}#page=1-2", png()], question="Is <image 2> in <image 1>?")
    assert item.question == "Is <image 3> in <image 1><image 2>?"
    assert item_of(image=f"{name}#page=1-2", question="<image> Sum?").question == "<image 1><image 2> Sum?"


def test_a_folder_has_an_item_a_file_and_a_document_an_item_a_page(write, png):
    write("scans/1.pdf", pdf(RED, GREEN))
    write("scans/2.tif", tiff(BLUE, RED))
    write("scans/3.pdf", b"%PDF-1.4 and nothing")
    dataset = read("scans", question="What?")
    assert [colours(item) for item in dataset] == [[RED, GREEN], [BLUE, RED]]
    assert "3.pdf is a damaged or empty PDF" in dataset.problems[0].cause
    each_page = load("scans/1.pdf", question="What?")
    assert [(item.id, colours(item)) for item in each_page] == [("1", [RED]), ("2", [GREEN])]
    assert [item.id for item in load("scans/1.pdf#page=2", question="What?")] == ["2"]
    with pytest.raises(InputError, match="--question"):
        load("scans/1.pdf")


def test_documents_are_found_by_id_or_file_name(write, png):
    write("scans/1.pdf", pdf(RED, GREEN))
    assert colours(load([{"id": 1, "question": "What?"}], "scans")[0]) == [RED, GREEN]
    assert colours(load([{"id": "x", "question": "What?", "file_name": "1.pdf"}], "scans")[0]) == [RED, GREEN]
    write("scans/1.png", png())
    assert load([{"id": 1, "question": "What?"}], "scans")[0].pictures[0].name == "1.png"


def test_too_many_pages(write, cause_of, item_of):
    write("long.pdf", pdf(*[RED] * 65))
    assert "65 pages, over the limit of 64" in cause_of(image="long.pdf")
    assert "over the limit of 64" in cause_of(images=["long.pdf#page=1-40", "long.pdf#page=30-65"])
    assert len(item_of(image="long.pdf#page=65").pictures) == 1
    assert len(load("long.pdf", question="What?")) == 65


def test_a_page_is_upright_on_white_and_a_poster_is_drawn_coarsely(item_of):
    turned = item_of(image=pdf(RED, page="/Rotate 90")).pictures[0].open()
    assert (turned.size, turned.getpixel((0, 0)), turned.getpixel((59, 39))) == (
        (60, 40),
        RED,
        (255, 255, 255),
    )
    assert item_of(image=pdf(RED, box="0 0 12800 12800")).pictures[0].size() == (4000, 4000)


def test_encrypted_damaged_and_oversized_files(cause_of, monkeypatch):
    secret = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"
    assert "is encrypted" in cause_of(image=pdf(RED, trailer=secret))
    assert "damaged or empty" in cause_of(image=pdf())
    assert "damaged" in cause_of(image=tiff(RED, GREEN)[:-3000])
    monkeypatch.setattr(pictures, "MAX_PIXELS", 1000)
    assert "page 1 of the embedded document is 40x60, over the limit" in cause_of(image=tiff(RED, GREEN))


def test_a_tiff_with_one_page_and_a_preview_keeps_its_bytes(item_of):
    with TiffImagePlugin.AppendingTiffWriter(buffer := io.BytesIO()) as writer:
        for kind in (0, 1):
            Image.new("RGB", (8, 8)).save(writer, "TIFF", tiffinfo={254: kind})
            writer.newFrame()
    assert [picture.read() for picture in item_of(image=buffer.getvalue()).pictures] == [buffer.getvalue()]


def test_a_run_sees_the_pages_and_corrupt_copies_them(name):
    run = scotoma.run(
        [{"image": name, "question": "How many?"}], lambda prompt, images: str(len(images)), probes=["none"]
    )
    assert list(run.trials().reply) == ["3"]
    manifest = json.loads(scotoma.write_corrupted(name, "out", kinds="skew", severities=1).read_text())
    assert list(manifest["pictures"]) == [f"skew/1/a-page-{n}.png" for n in (1, 2, 3)]


def test_a_document_is_not_opened_again_for_each_page(name, monkeypatch):
    reads = []
    monkeypatch.setattr(pages, "read_file", lambda path, label: reads.append(path) or path.read_bytes())
    assert [colours(item) for item in load(name, question="What?")] == [[RED], [GREEN], [BLUE]]
    assert len(reads) <= 3  # to list the items, to count the pages, and to draw them all


def test_a_turned_tiff_page_is_the_same_from_a_file_as_from_bytes(write, item_of):
    page, buffer = Image.linear_gradient("L").resize((30, 20)), io.BytesIO()
    page.save(buffer, "TIFF", tiffinfo={274: 6}, save_all=True, append_images=[page])
    drawn = item_of(image=str(write("a.tiff", buffer.getvalue()))).pictures[0]
    assert drawn.open().tobytes() == page.rotate(-90, expand=True).convert("RGB").tobytes()
    assert drawn == item_of(image=buffer.getvalue()).pictures[0]
