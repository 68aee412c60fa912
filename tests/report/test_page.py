"""The page, in headless Chromium, opened from the file system."""

import csv
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.async_api import async_playwright, expect

from harness.records.export import export
from harness.report import write_report
from tests.cli.driving import write_rows
from tests.report.records import HOSTILE, drawn, sample, verdicts, write_run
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
    await expect(page.locator("#count")).to_have_text("40 problems")
    await page.click("text=dates/3")
    await expect(page.locator("#browser")).to_contain_text("What is item 3 of dates?")
    await page.go_back()
    await expect(page.locator("#count")).to_be_visible()
    await page.click("nav >> text=Figures")
    await expect(page.locator("[data-view=figures] h2").first).to_have_text("bbh, small")
    await expect(page.locator("figure img").first).to_have_js_property("naturalWidth", 990)
    assert not complaints


async def test_filters_and_two_methods_side_by_side(page, tmp_path):
    write_run(tmp_path, verdicts("t", "10010"), "direct")
    write_run(tmp_path, verdicts("t", "0111?", reply="Thinking it over."), "cot")
    await visit(page, write_report(tmp_path))
    await page.click("#table-paired-comparisons a:text-is('direct')")
    await page.click("text=Show all that the runs hold.")
    await expect(page.locator("#count")).to_have_text("5 problems")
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
    await expect(page.locator("#count")).to_have_text(f"{len(traces())} problems")
    await page.locator("#browser tbody a").first.click()
    for number, kind in enumerate(sorted(traces())):
        if number:
            await page.click("text=Next")
        await expect(page.locator("#browser h2")).to_have_text(HOSTILE + kind)
        await unfold(page)
        has_view = kind not in ("mine", "misshapen")
        await expect(page.locator("article .trace")).to_have_count(2 * has_view)
        await expect(page.locator("article").first).to_contain_text(HOSTILE if has_view else '"type":')
        await expect(page.locator(".calls, .tests")).to_contain_text([HOSTILE] * 4)
        await expect(page.locator("main script, img[src=x]")).to_have_count(0)
    await expect(page.locator(".trace").first).to_contain_text("__proto__2")
    assert await page.evaluate("window.hacked") is None


async def test_details_load_only_when_looked_at(page, tmp_path):
    write_run(tmp_path, drawn({"t": 250}, 0.5, reply="long " * 5000))
    report = write_report(tmp_path)
    loaded = []
    page.on("request", lambda request: loaded.extend(re.findall(r"page/\w+/([\w-]+)\.js", request.url)))
    await visit(page, report)
    await page.click("#table-accuracy a")
    await expect(page.locator("#browser tbody tr")).to_have_count(100)
    assert loaded == ["index"]
    await page.click("text=Next")
    await page.click("text=t/150")
    await expect(page.locator("article button")).to_have_text("Show all 25,000 characters")
    assert len(loaded) == 2 < len(list(report.glob("page/*/*.js"))) / 5


async def test_an_export_is_browsed_without_its_text(page, tmp_path):
    write_run(tmp_path / "runs", verdicts("t", "10"))
    export(tmp_path / "runs", tmp_path / "kept")
    await visit(page, write_report(tmp_path / "kept"), "browse?problem=t/1")
    await expect(page.locator("article")).to_contain_text("holds no text")


@pytest.mark.parametrize("width", [1280, 380])
async def test_a_failed_attempt_shows_its_prompt_thought_settings_and_visible_tests(page, harness, tmp_path, width):
    row = {"prompt": "Double x.", "tests": "assert double(2) == 4", "hidden_tests": "assert double(3) == 6"}
    harness.server.script = lambda body: "<think>Add one.</think>```python\ndef double(x):\n    return x + 1\n```"
    options = ("method=best_of_n", "method.n=2", "bench=file", f"bench.path={write_rows(tmp_path / 'f.jsonl', [row])}")
    harness(*options)
    await page.set_viewport_size({"width": width, "height": 800})
    await visit(page, write_report(harness.results), "browse")
    await page.click("#found td a")
    first = page.locator(".calls > details").first
    for text in (harness.server.requests[0]["messages"][-1]["content"], "Add one.", "max_tokens = 1024"):
        await expect(first).to_contain_text(text, use_inner_text=True)
    await page.click("text=Attempt 2")
    await expect(page.locator(".tests td")).to_have_text(["assert double(2) == 4", "failed", "4", re.compile("^3")])
    await unfold(page)
    await expect(page.locator(".calls")).to_contain_text("temperature = 0.6")
    assert await page.evaluate("document.documentElement.scrollWidth") <= width


async def test_a_search_reads_whole_questions_and_follows_the_typing(page, tmp_path):
    endings = {3: "What is the Profit?", 754: "And the\nprofit  then?"}
    samples = [sample("t", n, True, id=str(n), question="word " * 60 + endings.get(n, "")) for n in range(800)]
    write_run(tmp_path, samples)
    await visit(page, write_report(tmp_path), "browse")
    for typed, count in (
        ("profit", "2 problems"),
        ("", "800 problems"),
        (" 754", "1 problem"),
        ("the profit then", "1 problem"),
    ):
        await page.fill("#find", "")
        await page.locator("#find").press_sequentially(typed)
        await expect(page.locator("#count")).to_have_text(count)
        await expect(page.locator("#find")).to_have_value(typed)
    assert "a=" in page.url
    await page.keyboard.press("Enter")
    await expect(page.locator("#found h2")).to_have_text("754")


async def test_a_saved_link_gives_the_same_view_or_says_not_found(page, tmp_path):
    cot = write_run(tmp_path, verdicts("t", "10"), "cot")
    report = write_report(tmp_path)
    await visit(page, report)
    await page.click("#table-accuracy a")
    await page.click("text=t/1")
    await expect(page.locator("article h3")).to_have_text("A: cot · small")
    link = page.url
    for method in "abc":
        write_run(tmp_path, verdicts("t", "01"), method)
    write_report(tmp_path)
    await page.reload()
    await expect(page.locator("article h3")).to_have_text("A: cot · small")
    for other in (
        ("t%2F1", "t%2F9"),
        ("problem", "task"),
        ("problem=", "b=0&problem="),
        ("problem=", "show=constructor&x="),
    ):
        await page.goto("about:blank")
        await page.goto(link.replace(*other))
        await expect(page.locator("#not-found")).to_be_visible()
    shutil.rmtree(cot)
    write_report(tmp_path)
    await page.goto("about:blank")
    await page.goto(link)
    await expect(page.locator("#not-found")).to_be_visible()


async def test_a_comparison_over_seeds_opens_the_problems_that_it_counts(page, tmp_path):
    for method, marks in (("direct", ("1001", "0011")), ("cot", ("11101", "0101"))):
        for seed, first in ((0, 0), (1, 2)):
            samples = [replace(each, id=f"t/{each.position + first}") for each in verdicts("t", marks[seed])]
            picked = [sample("t", 20, True)]
            write_run(tmp_path, samples + picked, method, seed=seed)
    await visit(page, write_report(tmp_path))
    problems, better, worse = (await page.locator("#table-paired-comparisons td").all_text_contents())[6:9]
    await page.click("#table-paired-comparisons a:text-is('direct')")
    await expect(page.locator("#count")).to_have_text(f"{problems.strip()} problems")
    assert int(problems) == 6
    for show, count in (("only-a", better), ("only-b", worse)):
        await page.select_option("#show", show)
        await expect(page).to_have_url(re.compile(show))
        await expect(page.locator("#found tbody tr")).to_have_count(int(count))
    await page.select_option("#show", "")
    await page.click("text=t/2")
    await page.locator("article").first.get_by_text("seed 1").click()
    await expect(page.locator("article").first.locator("b")).to_contain_text("seed 1")


async def test_choosing_a_run_keeps_the_problem_and_keys_move_between_problems(page, tmp_path):
    for method in ("direct", "cot"):
        write_run(tmp_path, verdicts("t", "10010"), method)
    await visit(page, write_report(tmp_path), "browse?problem=t/1")
    await page.select_option("#b", label="cot · small")
    await expect(page.locator("article h3")).to_have_text(["A: direct · small", "B: cot · small"])
    await expect(page.locator("#found h2")).to_have_text("t/1")
    for key in ("j", "ArrowRight", "j", "j", "k"):
        await page.keyboard.press(key)
    await expect(page.locator("#found h2")).to_have_text("t/3")
    await page.keyboard.press("Escape")
    await expect(page.locator("#count")).to_be_visible()
    await page.keyboard.press("/")
    await expect(page.locator("#find")).to_be_focused()


async def test_the_studys_tables_fit_1280_pixels_and_comparisons_can_be_filtered(page, tmp_path, monkeypatch):
    await page.set_viewport_size({"width": 1280, "height": 800})
    report = Path(__file__).parents[2] / "results/study"
    monkeypatch.setattr("harness.report.figures.write_figures", lambda *_: [])
    shutil.copytree(report, copy := tmp_path / "study", ignore=shutil.ignore_patterns("report"))
    await visit(page, write_report(copy))
    for tab in await page.locator("nav a").all():
        await tab.click()
        cut = "[...document.querySelectorAll('.scroll')].filter((e) => e.scrollWidth > e.clientWidth)"
        await expect(tab).to_have_attribute("aria-current", "page")
        assert await page.evaluate(f"{cut}.map((each) => each.firstChild.id)") == []
    await page.click("nav >> text=Accuracy")
    rows = list(csv.DictReader((copy / "report/tables/paired-comparisons.csv").read_text().splitlines()))
    wanted = [row for row in rows if row["Benchmark"] == "gsm8k" and float(row["Adjusted p"]) < 0.05]
    await page.fill("[data-table=table-paired-comparisons] [type=search]", " GSM8K ")
    await page.check("[data-table=table-paired-comparisons] [type=checkbox]")
    await expect(page.locator("#table-paired-comparisons tbody tr:visible")).to_have_count(len(wanted))
    assert wanted
