import io

import pytest
from PIL import Image

import scotoma
from tests.support.dashboard import TOKEN


@pytest.mark.parametrize("host", ["localhost:7878", "127.0.0.1:9000", "[::1]:7878", "LOCALHOST"])
def test_it_answers_to_loopback_names_on_any_port_as_a_tunnel_needs(client, host):
    assert client.get("/api/runs", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


@pytest.mark.parametrize(
    "host", ["example.test", "localhost.example.test", "127.0.0.1.example.test:7878", ""]
)
def test_any_other_host_is_refused_on_every_path(client, host):
    for path in ("/", "/api/runs", "/static/js/main.js"):
        assert client.get(path, headers={"Host": host, "Origin": f"http://{host}"}).status_code == 403


@pytest.mark.parametrize("origin", ["http://example.test", "http://127.0.0.1:7879", "null", None])
def test_only_its_own_page_can_change_anything(client, origin):
    body = {"name": "mine", "origin": "ids", "items": ["1"]}
    client.headers.pop("Origin")
    headers = {"Origin": origin} if origin else {}
    assert client.post("/api/selection?run=cued", json=body, headers=headers).status_code == 403
    assert client.ask("selections") == {"selections": []}


def test_another_site_may_link_to_a_page_but_not_load_its_data(client):
    client.headers.pop("Origin")
    picture = client.ask("runs")["runs"][0]["covers"][0]
    statuses = [
        client.get(path, headers={"Sec-Fetch-Site": "cross-site"}).status_code
        for path in ("/overview?run=cued", "/api/runs", picture)
    ]
    assert statuses == [200, 403, 403]


def test_the_page_may_load_nothing_from_elsewhere_and_run_nothing_inline(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    sources = {source for rule in policy.split("; ") for source in rule.split()[1:]}
    assert policy.startswith("default-src 'none'")
    assert sources == {"'none'", "'self'", "'script'"}


def test_it_serves_only_pictures_of_the_workspace(client, workspace):
    Image.new("RGB", (4, 4)).save(workspace.parent / "outside.png")
    for path in ("..%2F..%2Foutside.png", "outside.png", "0" * 64, f"{'0' * 32}/0", "..%2Fscotoma.db"):
        assert client.get(f"/pictures/{path}").status_code in (400, 404)
    assert client.get("/static/..%2Fapp.py").status_code == 404


def test_a_changed_picture_is_the_one_that_the_model_saw(client):
    seen = []
    items = [{"image": Image.effect_noise((40, 30), 60), "question": "Is it grey?", "answer": "yes"}]
    scotoma.run(
        items, lambda _, images: seen.append(images[0]) or "yes", "corrupt:kinds=snow:severities=4", "one"
    )
    view = client.ask("item", run="one", item=client.ask("explore", run="one")["ids"][0], probe="corrupt")
    served = [client.get(view[pane]["pictures"][0], params={"size": "large"}) for pane in ("parent", "trial")]
    assert [Image.open(io.BytesIO(each.content)).tobytes() for each in served] == [
        each.tobytes() for each in seen
    ]
    assert seen[0].tobytes() != seen[1].tobytes()


def test_without_the_token_nothing_is_read_or_changed(client):
    scotoma.save_selection("mine", "cued", ["1"])
    picture = client.ask("runs")["runs"][0]["covers"][0]
    client.headers.pop("Authorization")
    for wrong in ({}, {"token": ""}, {"token": TOKEN[:-1]}, {"token": "é"}):
        for path in ("/", "/api/runs", picture, "/static/%2e%2e/api/runs"):
            assert client.get(path, params=wrong).status_code in (403, 404)
        assert client.delete("/api/selection", params=wrong | {"name": "mine"}).status_code == 403
    assert [each.name for each in scotoma.list_selections()] == ["mine"]
    assert "HttpOnly" in client.get("/", params={"token": TOKEN}).headers["Set-Cookie"]
    assert client.get(picture).status_code == 200
