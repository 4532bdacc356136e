"""The main job in Firefox, and through nginx as the manual configures it.

The essays are the samples, or the brat files in the folder that ATC_TEST_ESSAYS names.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from atc_core.formats.reading import read_paths
from tests.browser.driving import (
    ROOT,
    choose,
    components,
    download,
    free_port,
    go_to,
    picker,
    press,
    sign_in,
    upload,
    wait_for_port,
    wait_for_votes,
    wait_until_saved,
)
from tests.helpers.making import ESSAYS, POOL, join, unzipped
from tests.real_models.smollm import CACHE

FILES = [
    path.with_suffix(suffix)
    for path in sorted(Path(os.environ.get("ATC_TEST_ESSAYS", POOL)).glob("*.ann"))[:3]
    for suffix in (".txt", ".ann")
]


def program(*names):
    folders = os.pathsep.join([os.environ["PATH"], "/usr/sbin", str(CACHE / "geckodriver" / "bin")])
    found = next(filter(None, (shutil.which(name, path=folders) for name in names)), None)
    if not (found or os.environ.get("CI")):
        pytest.skip(f"{names[0]} is not installed.")
    assert found, f"{names[0]} is not installed."
    return found


def assert_corrected(exported):
    """The first component of the first two essays is now a Premise, and not another byte differs."""
    expected = {path.name: path.read_bytes() for path in FILES}
    for essay in read_paths(FILES[:4], ESSAYS).documents:
        first = essay.components[0]
        assert first.label != "Premise"
        old, new = (f"{first.id}\t{label} ".encode() for label in (first.label, "Premise"))
        expected[f"{essay.name}.ann"] = expected[f"{essay.name}.ann"].replace(old, new)
    assert unzipped(exported) == expected


@pytest.fixture
def nginx(app, tmp_path):
    """Its address. The configuration is the manual's, with this test's ports and certificate."""
    binary, port = program("nginx"), free_port()
    certificate = [
        "-keyout",
        tmp_path / "atc.key",
        "-out",
        tmp_path / "atc.pem",
        "-subj",
        "/CN=atc.localhost",
    ]
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *certificate],
        check=True,
        capture_output=True,
    )
    [server] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs" / "teams.md").read_text("utf-8"), re.DOTALL)
    own = {
        "443": f"127.0.0.1:{port}",
        "8501": str(app.port),
        "/etc/ssl": str(tmp_path),
        "example.org": "localhost",
    }
    server = re.sub("|".join(own), lambda found: own[found[0]], server)
    folders = "".join(
        f"{kind}_temp_path {tmp_path / kind};"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path / 'pid'}; events {{}} "
        f"http {{ access_log off; {folders} {server} }}"
    )
    with subprocess.Popen([binary, "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as process:
        try:
            wait_for_port(port, process)
            yield f"https://atc.localhost:{port}"
        finally:
            process.terminate()


def test_the_main_job_through_nginx(nginx, browser, home):
    join(home, "manager")
    with browser.new_context(ignore_https_errors=True) as context:
        page = context.new_page()
        page.goto(nginx)
        sign_in(page, "manager")
        upload(page, FILES)
        go_to(page, "Annotate")
        wait_for_votes(page)
        press(page, "3\n")
        expect(picker(page)).to_contain_text("2 of 3")
        wait_until_saved(page)
        page.reload()
        wait_for_votes(page)
        components(page).first.click()
        press(page, "3")
        go_to(page, "Export")
        choose(page, "Whose work", "manager")
        assert_corrected(download(page, "brat"))


class Firefox:
    """Playwright cannot drive a stock Firefox."""

    def __init__(self, downloads):
        options = webdriver.FirefoxOptions()
        options.binary_location = program("firefox-esr", "firefox")
        options.add_argument("-headless")
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        self.driver = webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))
        self.driver.set_window_size(1280, 950)

    def until(self, condition):
        """An element may be redrawn at any time, and Selenium does not look for it again."""
        return WebDriverWait(self.driver, 60, 0.1, [StaleElementReferenceException]).until(
            lambda _: condition()
        )

    def find(self, selector, text=""):
        """Also inside the editor's shadow root."""
        script = """const [selector, text] = arguments;
          const shadows = [...document.querySelectorAll("*")].flatMap((each) => each.shadowRoot ?? []);
          const found = [document, ...shadows].flatMap((root) => [...root.querySelectorAll(selector)]);
          return found.find((each) => each.textContent.includes(text));"""
        return self.until(lambda: self.driver.execute_script(script, selector, text))

    def act(self, action, selector, text=""):
        self.until(lambda: action(self.find(selector, text)) or True)

    def click(self, selector, text=""):
        self.act(lambda element: element.click(), selector, text)

    def drag_over_start(self, element):
        drag = ActionChains(self.driver).move_to_element_with_offset(
            element, 34 - element.size["width"] // 2, -8
        )
        drag.click_and_hold().move_by_offset(120, 0).release().perform()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()


def test_the_main_job_in_firefox(app, tmp_path):
    firefox = Firefox(tmp_path)
    with firefox.driver as driver:
        driver.get(f"{app.url}/documents")
        firefox.find("input[type=file]").send_keys("\n".join(map(str, FILES)))
        firefox.click("button", "Add 3 documents")
        firefox.click("a", "Start annotating")
        firefox.find(".dots i:not(.abstained)")
        firefox.press("3", Keys.ENTER)
        firefox.find("option:checked", "2 of 3")
        firefox.find(".saved", "✓ Saved")
        driver.refresh()
        firefox.find("option:checked", "2 of 3")
        firefox.find(".dots i:not(.abstained)")

        # A span from the mouse, one from the keyboard and a note, each undone again.
        firefox.act(firefox.drag_over_start, "article h2")
        for keys in ([], ["v", Keys.ARROW_RIGHT]):
            firefox.press(*keys)
            firefox.find("h3", "Add the selected words as")
            firefox.press("2")
            firefox.find("[data-source=corrected][data-label=Claim]")
            firefox.press("z")
        firefox.press("c", "a note", Keys.ENTER)
        firefox.find(".chip", "#")
        firefox.press("z")

        firefox.find(".saved", "✓ Saved")
        firefox.click("[data-component] .chip")
        firefox.click("button[name='label Premise']")
        firefox.click("[data-testid=stSidebarNav] a", "Export")
        firefox.click("button:enabled", "Download 3 documents")
        archive = tmp_path / "annotations.zip"
        firefox.until(
            lambda: archive.exists() and archive.stat().st_size and not list(tmp_path.glob("*.part"))
        )
    assert_corrected(archive.read_bytes())
