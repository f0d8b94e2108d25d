"""Reviewing in the browser, alone and in a team."""

import json

from actions import click_button, find, press, wait_for
from selenium.webdriver import ActionChains, Keys

# The server saves the verdict, and its reply never arrives.
LOSE_NEXT_REPLY = """
const fetchNormally = window.fetch;
window.fetch = async (...request) => {
  window.fetch = fetchNormally;
  await fetchNormally(...request);
  throw new TypeError("Failed to fetch");
};
"""


def verdicts(site):
    lines = (site.folder / "kb/factmill-verdicts.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def test_a_review_by_keyboard_reaches_the_report_and_the_next_run(serve, browser):
    site = serve()
    browser.get(f"{site.address}/review?mode=random")
    press(browser, "r")
    wait_for(browser, "#totals", "1 right, 0 wrong")
    second = find(browser, "#asked").text
    press(browser, "u")
    wait_for(browser, "#totals", "1 unsure")
    press(browser, "z")
    wait_for(browser, "#totals", "0 unsure")
    assert find(browser, "#asked").text == second
    press(browser, "w")
    wait_for(browser, "#totals", "1 right, 1 wrong")
    assert [line["verdict"] for line in verdicts(site)] == ["right", "unsure", "undone", "wrong"]
    browser.get(f"{site.address}/report")
    wait_for(browser, "main", "Measured by review: 50%")

    wrong = "\t".join(verdicts(site)[-1][key] for key in ("relation", "subject", "object"))
    assert wrong in site.factmill("export")
    site.factmill("run")
    assert wrong not in site.factmill("export")


def test_a_verdict_without_the_token_is_not_confirmed(serve, browser):
    site = serve("--allow-host", "facts.example")
    browser.get(f"{site.address}/review?mode=threshold")
    press(browser, "r")
    wait_for(browser, "#outcome", "Not saved")
    find(browser, "#token").send_keys(site.token, Keys.ENTER)
    press(browser, "r")
    wait_for(browser, "#outcome", "Saved as right")
    assert [line["mode"] for line in verdicts(site)] == ["threshold"]


def test_two_reviewers_get_other_facts_and_undo_their_own(serve, browser, other_browser):
    site = serve()
    for name, window in (("first", browser), ("second", other_browser)):
        window.get(f"{site.address}/review")
        find(window, "#reviewer").send_keys(name, Keys.ENTER)
    assert find(browser, "#asked").text != find(other_browser, "#asked").text
    press(browser, "r")
    wait_for(browser, "#outcome", "Saved as right")
    press(other_browser, "l")
    wait_for(other_browser, "#outcome", "Saved as wrong link")
    press(browser, "z")
    wait_for(browser, "#totals", "0 right, 1 wrong")
    right, wrong, undone = verdicts(site)
    assert (wrong["reviewer"], wrong["reason"]) == ("second", "link")
    assert (undone["reviewer"], undone["undoes"]) == ("first", right["id"])


def test_a_disputed_fact_is_shown_and_settled(serve, browser, other_browser):
    site = serve()
    fact_page = f"{site.address}/fact?relation=spouse&subject=Nelson_Mandela&object=Graça_Machel"
    for key, window in (("r", browser), ("w", other_browser)):
        window.get(fact_page)
        find(window, "#reviewer").send_keys(f"reviewer {key}", Keys.ENTER)
        press(window, key)
        wait_for(window, "#outcome", "Saved as")
    browser.get(f"{site.address}/review?mode=disputed")
    wait_for(browser, "#positions", "settles it")
    wait_for(browser, "#totals", "0 right, 0 wrong, 0 unsure, 1 disputed")
    press(browser, "w")
    wait_for(browser, "#totals", "0 right, 1 wrong, 0 unsure.")


def test_a_double_click_gives_one_verdict(serve, browser):
    site = serve()
    browser.get(f"{site.address}/review")
    ActionChains(browser).double_click(find(browser, "[data-verdict=right]")).perform()
    wait_for(browser, "#outcome", "Saved as right")
    press(browser, "u")
    wait_for(browser, "#totals", "1 unsure")
    assert [line["verdict"] for line in verdicts(site)] == ["right", "unsure"]


def test_a_retry_after_a_lost_reply_counts_once_and_can_be_undone(serve, browser):
    site = serve()
    browser.get(f"{site.address}/review")
    asked = find(browser, "#asked").text
    browser.execute_script(LOSE_NEXT_REPLY)
    press(browser, "w")
    wait_for(browser, "#outcome", "the reply was lost")
    press(browser, "w")
    wait_for(browser, "#totals", "0 right, 1 wrong")
    click_button(browser, "Undo")
    wait_for(browser, "#outcome", "Undone, so no longer wrong")
    assert find(browser, "#asked").text == asked
    assert [line["verdict"] for line in verdicts(site)] == ["wrong", "undone"]
