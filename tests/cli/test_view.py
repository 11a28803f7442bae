import json
import re
import signal
import socket
import subprocess
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

import scotoma as package
from scotoma.web.server import listen
from tests.support.commands import COMMAND, ENVIRONMENT, scotoma
from tests.support.fakes import animal_items, seeing


def test_it_prints_its_address_serves_the_workspace_and_ends_quietly_on_ctrl_c():
    package.run(animal_items(2), seeing, "none", "a/b", workspace="kept")
    command = [*COMMAND, "view", "a/b", "--port", "0", "--workspace", "kept"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=ENVIRONMENT
    ) as server:
        try:
            address = urlsplit(server.stdout.readline().strip())
            opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
            with pytest.raises(HTTPError, match="403"):
                opener.open(f"http://{address.netloc}/api/runs")
            opener.open(address.geturl()).close()
            with opener.open(f"http://{address.netloc}/api/runs") as answer:
                runs = json.load(answer)["runs"]
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate()[1]
    assert (address.hostname, address.path) == ("127.0.0.1", "/overview")
    assert re.fullmatch("run=a%2Fb&token=[0-9a-f]{48}", address.query)
    assert ([each["run"] for each in runs], server.returncode) == (["a/b"], 0)


def test_it_listens_on_loopback_alone_and_a_taken_port_is_named():
    with listen(0) as taken:
        host, port = taken.getsockname()
        assert (taken.family, host) == (socket.AF_INET, "127.0.0.1")
        assert f"port {port}: it is in use" in scotoma("view", "--port", port, status=2).stderr
