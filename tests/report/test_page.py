"""The page, in headless Chromium, opened from the file system."""

import re

import pytest
from playwright.async_api import async_playwright, expect

from harness.records.export import export
from harness.report import write_report
from tests.report.records import HOSTILE, drawn, verdicts, write_run
from tests.report.study import traces

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE = 30_000  # milliseconds, for a loaded machine


@pytest.fixture(scope="module")
async def browser(program):
    chromium = program("chromium")
    expect.set_options(timeout=PATIENCE)
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
async def page(browser):
    # Without the page's content policy, so that it cannot hide a lapse in escaping.
    page = await browser.new_page(bypass_csp=True, offline=True)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    await page.close()
    assert not errors


async def visit(page, report, place=""):
    await page.goto(f"{(report / 'index.html').as_uri()}#{place}")


async def open_first_problem(page, report, run):
    await visit(page, report, "browse")
    await page.select_option("#a", label=run)
    await expect(page).to_have_url(re.compile("a="))
    await page.locator(f"#a:has(option:checked:text-is('{run}'))").wait_for()
    await page.locator(f"#browser tbody a[href*='a={await page.input_value('#a')}&']").first.click()
    await page.locator("article").wait_for()


async def unfold(page):
    while await page.locator("article details:not(:has(> div))").count():
        await page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")


async def test_from_the_summary_to_a_task_to_a_problem_and_back(browser, study):
    page = await browser.new_page(offline=True)
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    await visit(page, study)
    await expect(page.locator("#table-accuracy")).to_be_visible()
    await page.click("nav >> text=Tasks")
    await page.locator("#table-tasks-of-bbh-small tr", has_text="dates").locator("a").first.click()
    await expect(page.locator("#count")).to_have_text("40 samples")
    await page.click("text=dates/3")
    await expect(page.locator("#browser")).to_contain_text("What is item 3 of dates?")
    await page.go_back()
    await expect(page.locator("#count")).to_be_visible()
    await page.click("nav >> text=Figures")
    await expect(page.locator("figure img").first).to_have_js_property("naturalWidth", 990)
    assert not complaints


async def test_filters_and_two_methods_side_by_side(page, tmp_path):
    write_run(tmp_path, verdicts("t", "10010"), "direct")
    write_run(tmp_path, verdicts("t", "0111?", reply="Thinking it over."), "cot")
    await visit(page, write_report(tmp_path))
    await page.click("#table-paired-comparisons a:text-is('direct')")
    for show, ids in (("A right, B wrong", [1, 2]), ("A: infrastructure", [4]), ("A wrong, B right", [0])):
        await page.select_option("#show", label=show)
        await expect(page.locator("#browser tbody a")).to_have_text([f"t/{number}" for number in ids])
    await page.click("#browser tbody a")
    await expect(page.locator("article")).to_contain_text(["Thinking it over.", "I count them."])


async def test_a_chain_of_code_trace_shows_who_ran_each_line_and_what_changed(page, study):
    await open_first_problem(page, study, "bbh · coc · small")
    await expect(page.locator(".listing .model")).to_contain_text("kind = kind_of(items[0])")
    await expect(page.locator(".trace tbody tr")).to_contain_text(["Python", "kind = fruit"])


async def test_a_guided_trace_shows_changed_tokens_and_candidates(page, study):
    await open_first_problem(page, study, "mbpp · egcfg · small")
    line = page.locator(".lines summary").first
    assert await line.text_content() == "    y = '😀' - + x"
    assert await line.locator("del, mark").all_text_contents() == [" -", " +"]
    await line.click()
    await expect(page.locator(".lines pre").nth(1)).to_have_text("return fruit")


async def test_hostile_text_stays_text_in_every_view(page, hostile):
    await visit(page, hostile)
    await expect(page.locator("#table-accuracy")).to_contain_text(HOSTILE)
    await page.click("#table-paired-comparisons td:nth-child(4) a")
    await page.select_option("#task", HOSTILE)
    await expect(page.locator("#count")).to_have_text(f"{len(traces())} samples")
    await page.locator("#browser tbody a").first.click()
    for number, kind in enumerate(sorted(traces())):
        if number:
            await page.click("text=Next")
        await expect(page.locator("#browser h2")).to_have_text(HOSTILE + kind)
        await unfold(page)
        has_view = kind not in ("mine", "misshapen")
        await expect(page.locator("article .trace")).to_have_count(2 * has_view)
        await expect(page.locator("article").first).to_contain_text(HOSTILE if has_view else '"type":')
        await expect(page.locator("main script, img[src=x]")).to_have_count(0)
    await expect(page.locator(".trace").first).to_contain_text("__proto__2")
    assert await page.evaluate("window.hacked") is None


async def test_details_load_only_when_looked_at(page, tmp_path):
    write_run(tmp_path, drawn({"t": 250}, 0.5, reply="long " * 5000))
    report = write_report(tmp_path)
    loaded = []
    page.on("request", lambda request: loaded.extend(re.findall(r"page/0/(\w+)\.js", request.url)))
    await visit(page, report)
    await page.click("#table-accuracy a")
    await expect(page.locator("#browser tbody tr")).to_have_count(100)
    assert loaded == ["index"]
    await page.click("text=Next")
    await page.click("text=t/150")
    await expect(page.locator("article button")).to_have_text("Show all 25,000 characters")
    assert len(loaded) == 2 < len(list(report.glob("page/0/*.js"))) / 5


async def test_an_export_is_browsed_without_its_text(page, tmp_path):
    write_run(tmp_path / "runs", verdicts("t", "10"))
    export(tmp_path / "runs", tmp_path / "kept")
    await visit(page, write_report(tmp_path / "kept"), "browse?a=nonsense&show=constructor&problem=0:t/1")
    await expect(page.locator("article")).to_contain_text("holds no text")
