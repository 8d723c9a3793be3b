"""An hour with a speaker, on the page in a real browser."""

import psutil
import pytest
from helpers import CHROMIUM, COMMAND, SMALL_BEST, page_at
from playwright.sync_api import expect, sync_playwright

import hf_xfer

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")]
MARKUP = "<img src=x onerror=alert(1)>${alert(2)}{{value}}"
# As on a busy computer, a click on a button may overtake the correction before it.
SLOW_SAVING = """
const plainFetch = window.fetch;
window.fetch = async (address, ...rest) => {
  if (String(address).includes("component_server")) await new Promise((go) => setTimeout(go, 700));
  return plainFetch(address, ...rest);
};
"""


@pytest.fixture
def page(tmp_path):
    """A page that fails the test if it asks any other server, or runs a user's text."""
    settings = [f"--set={key}={value}" for key, value in (SMALL_BEST | {"epochs": 3}).items()]
    command = [*COMMAND, "app", "--no-browser", *settings]
    # The page must stay on this machine whatever the environment says.
    serving = page_at(command, env={"GRADIO_SERVER_NAME": "0.0.0.0"}, cwd=tmp_path)
    with serving as url, sync_playwright() as driver:
        port, faults = int(url.rpartition(":")[2]), []
        listening = [each.laddr for each in psutil.net_connections() if each.status == "LISTEN"]
        assert [address.ip for address in listening if address.port == port] == ["127.0.0.1"]
        tab = driver.chromium.launch(executable_path=CHROMIUM).new_page()
        tab.route(
            lambda address: not address.startswith(url),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        expect.set_options(timeout=40_000)
        tab.add_init_script(SLOW_SAVING)
        tab.goto(url)
        yield tab
        assert not faults


def form(page, table, row):
    return page.locator(f"#{table} input[type=text]").nth(row)


def tick(page, row):
    return page.locator("#table input[type=checkbox]").nth(row)


def send(page, box, text):
    page.locator(f"#{box} :is(input, textarea)").fill(text)
    page.keyboard.press("Enter")


def test_the_whole_loop(page, words, tmp_path):
    page.get_by_role("button", name="Train on the list").click()
    expect(page.get_by_text("Upload a word list first.")).to_be_visible()
    page.locator("input[type=file]").first.set_input_files(words / "es.tsv")
    expect(page.locator("#account")).to_contain_text("es.tsv is a list of 60 forms")
    page.get_by_role("button", name="Train on the list").click()
    expect(page.locator("#outcome")).to_contain_text("The model is ready.")

    page.get_by_role("tab", name="Table").click()
    send(page, "lemmas", MARKUP)
    expect(page.locator("#table td").first).to_have_text(MARKUP)
    send(page, "lemmas", "zarpar")
    expect(page.locator("#table td").first).to_have_text("zarpar")
    status, guess = page.locator("#table [role=status]"), form(page, "table", 3).input_value()
    form(page, "table", 0).click()
    page.keyboard.type("zarpix\n\nzarp (?\noops")
    page.keyboard.press("Escape")
    expect(status).to_contain_text("Not saved: 'zarp (?'")
    form(page, "table", 2).click()
    page.keyboard.type("--\n")
    tick(page, 1).click()
    expect(status).to_have_text("3 corrections saved.")
    expect(form(page, "table", 3)).to_have_value(guess)

    page.reload()
    expect(form(page, "table", 0)).to_have_value("zarpix")
    expect(tick(page, 1)).to_be_checked()

    page.get_by_role("tab", name="Questions").click()
    page.get_by_role("button", name="questions for a speaker").click()
    form(page, "questions", 0).click()
    page.keyboard.type("respuesta\n")
    expect(page.locator("#questions [role=status]")).to_have_text("4 corrections saved.")

    page.get_by_role("tab", name="Word list").click()
    page.get_by_role("button", name="Train on the list").click()
    expect(page.locator("#outcome")).to_contain_text("The model is ready.")
    page.get_by_role("tab", name="Analyse").click()
    send(page, "forms", "zarpix")
    expect(page.locator("#analyses")).to_contain_text("zarpar")

    page.get_by_role("tab", name="Table").click()
    for latest in ("zarpón", "zarpín"):
        form(page, "table", 0).click()
        page.keyboard.type(latest)
        with page.expect_download() as download:
            page.get_by_role("button", name="Grid as .xlsx").click()
        download.value.save_as(grid := tmp_path / download.value.suggested_filename)
        assert {latest, "respuesta"} <= set(hf_xfer.read_word_list(grid)["form"])
