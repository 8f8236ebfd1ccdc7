"""The web pages, in headless Chromium."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest
from browser import PHONE, PROJECTOR, chromium, open_page
from playwright.sync_api import Browser, Page, expect
from server import ADMIN_TOKEN, Server

from arboracle import Dfa, Teacher

SCRIPT, FORMULA, LONG = "<script>alert(1)</script>", "=1+1", "Ünïcödé" * 14
ODD_TARGET = "a/b?c=<i>d</i>&e#f"
SECRET = "accepting: q\nmarkerleaf -> p\nmarkernode(p,p) -> q\nmarkernode(q,q) -> p\n"

CUT_CELLS = """[...document.querySelectorAll("th, td")]
    .filter(cell => cell.scrollWidth > cell.clientWidth + 1).map(cell => cell.textContent)"""


@dataclass
class Contest:
    server: Server
    tokens: dict[str, str]


@pytest.fixture(scope="module")
def contest(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Contest]:
    """Twelve teams. Three have solved the ranked `final`, and the same three a practice target."""
    folder = tmp_path_factory.mktemp("contest")
    (folder / "final.fta").write_text(SECRET)
    (folder / "odd.fta").write_text('# <b>bold</b>\naccepting: q\n"<img src=x>" -> p\n"</svg>"(p) -> q\n')
    with Server(folder / "data") as server:
        server.run("target", "add", str(folder / "final.fta"), "--ranked")
        server.run("target", "add", str(folder / "odd.fta"), "--name", ODD_TARGET)
        names = [SCRIPT, FORMULA, LONG, *(f"team {number}" for number in range(9))]
        tokens = {name: server.add_team(name) for name in names}
        for name, algorithm in zip(names, ["genmulti", "genmulti-table", "drewes-hoegberg"], strict=False):
            for target in ["final", "avl"]:
                server.run("learn", target, "--ranked", "--algorithm", algorithm, token=tokens[name])
        yield Contest(server, tokens)


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with chromium() as browser:
        yield browser


@pytest.fixture(autouse=True)
def _close_pages(browser: Browser) -> Iterator[None]:
    yield
    for context in browser.contexts:
        context.close()


def run_links(page: Page, target: str) -> list[str]:
    page.goto(f"/target?name={target}")
    return [link.get_attribute("href") or "" for link in page.locator("td a").all()]


def download(page: Page) -> list[dict[str, str]]:
    with page.expect_download() as started:
        page.get_by_role("link", name="Download CSV").click()
    return list(csv.DictReader(Path(started.value.path()).read_text(encoding="utf-8-sig").splitlines()))


def test_the_board_is_the_ledger_s_and_names_stay_text(browser: Browser, contest: Contest) -> None:
    page = open_page(browser, contest.server)
    page.goto("/")
    board = contest.server.json("board")
    shown = [row.locator("td:not(.progress)").all_text_contents() for row in page.locator("tbody tr").all()]
    fields = ["rank", "team", "solved", "cost", "mq", "eq"]
    assert shown == [[f"{row[field]:{'' if field == 'team' else ','}}" for field in fields] for row in board]
    assert {SCRIPT, FORMULA} < {row[1] for row in shown}
    assert page.locator("main script").count() == 0
    assert [row["team"] for row in download(page)] == [row["team"].replace(FORMULA, "'=1+1") for row in board]


def test_a_target_s_name_description_and_symbols_stay_text(browser: Browser, contest: Contest) -> None:
    page = open_page(browser, contest.server)
    page.goto("/targets")
    page.get_by_role("link", name=ODD_TARGET).click()
    expect(page.locator("h1")).to_have_text(ODD_TARGET)
    expect(page.locator(".lead")).to_have_text("<b>bold</b>")
    expect(page.locator(".tree text")).to_have_text(["</svg>", '"<img src=x>"'])
    assert page.locator("main :is(img, b, i)").count() == 0


@pytest.mark.parametrize("size", [PROJECTOR, PHONE])
def test_every_page_fits_and_fetches_nothing_from_outside(
    browser: Browser, contest: Contest, size: tuple[int, int]
) -> None:
    page = open_page(browser, contest.server, size, ADMIN_TOKEN)
    fetched, complaints = [], []
    page.on("request", lambda request: fetched.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    targets = [f"/target?name={name}" for name in ["final", "avl", "copy", "eight-counts", "tomita-3"]]
    for path in ["/", "/targets", "/teams", *targets, *run_links(page, "avl")]:
        response = page.goto(path)
        assert response
        assert response.ok, path
        assert page.evaluate("document.documentElement.scrollWidth") <= size[0], path
        assert page.evaluate(CUT_CELLS) == [], path
    assert all(url.startswith(contest.server.url) for url in fetched)
    assert complaints == []


def test_a_practice_target_shows_its_runs_members_and_yields(browser: Browser, contest: Contest) -> None:
    page = open_page(browser, contest.server)
    page.goto("/target?name=avl")
    runs = download(page)
    expect(page.locator(".dot")).to_have_count(len(runs))
    assert all(run["run"] == "" for run in runs), "a run's id would let a reader spend it"

    dearest = max(runs, key=lambda run: int(run["mq"]))
    tops = [float((place.get_attribute("y") or "")[:-1]) for place in page.locator(".dot > svg").all()]
    assert min(tops) < max(tops)
    highest = page.locator(".dot", has=page.locator(f'> svg[y="{min(tops):.2f}%"]')).first
    expect(highest.locator("title")).to_contain_text(f"{int(dearest['mq']):,} MQs")
    page.goto(highest.get_attribute("href") or "")
    expect(page.locator("dd").first).to_have_text(f"{int(dearest['cost']):,}")
    assert (page.locator("path.line").get_attribute("d") or "").count("V") > 1

    page.goto("/target?name=copy")
    strings = [string.split() for string in page.locator(".example .string").all_text_contents()]
    assert strings
    assert all(letters == 2 * letters[: len(letters) // 2] for letters in strings)
    expect(page.locator(".example .tree")).to_have_count(2 * len(strings))
    assert page.locator(".strings code").all_text_contents()[:3] == ["aa", "bb", "aaaa"]


def test_a_ranked_target_stays_secret_and_its_runs_until_it_closes(
    browser: Browser, contest: Contest
) -> None:
    host, team, stranger = (
        open_page(browser, contest.server, token=token)
        for token in [ADMIN_TOKEN, contest.tokens[FORMULA], None]
    )
    everyone, [own] = run_links(host, "final"), run_links(team, "final")
    assert (len(everyone), host.locator(".dot").count(), team.locator(".dot").count()) == (3, 3, 0)
    assert [run["team"] for run in download(team)] == ["'=1+1"]
    assert [team.request.get(link).status for link in everyone] == [
        200 if link == own else 404 for link in everyone
    ]

    contest.server.run("target", "schedule", "final", "--closes", "2001-01-01T00:00Z")
    assert run_links(team, "final") == everyone
    assert team.locator(".dot").count() == 3
    assert "final" not in stranger.request.get("/targets").text()
    for path in ["/target?name=final", "/target.csv?name=final", *everyone]:
        assert stranger.request.get(path).status == 404
        assert path == own or "marker" not in team.request.get(path).text()
    assert "marker" not in host.request.get("/target?name=final").text()


def test_a_closed_server_shows_nothing_without_a_token(browser: Browser, tmp_path: Path) -> None:
    with Server(tmp_path, "--anonymous", "no") as server:
        token = server.add_team("ours")
        Teacher(server.url, token).start_words("tomita-1").member(["1"])
        paths = ["/", "/board.csv", "/targets", "/target?name=copy", "/target.csv?name=copy"]
        paths += run_links(open_page(browser, server, token=token), "tomita-1")
        assert paths[-1].startswith("run?")
        for given, status in [(None, 401), ("wrong", 401), (token, 200)]:
            page = open_page(browser, server, token=given)
            assert [page.request.get(path).status for path in paths] == [status] * len(paths)


def test_signing_in_marks_the_team(browser: Browser, contest: Contest) -> None:
    credentials = {"username": "anyone", "password": contest.tokens[SCRIPT]}
    page = browser.new_page(base_url=contest.server.url, http_credentials=credentials)  # type: ignore[arg-type]
    page.goto("/")
    page.get_by_role("link", name="Sign in").click()
    expect(page.locator("header .caller")).to_have_text(SCRIPT)
    expect(page.locator("h1")).to_have_text(SCRIPT)
    page.get_by_role("link", name="Leaderboard").click()
    expect(page.locator(".you .text")).to_have_text(SCRIPT)


def test_the_board_refreshes_itself_across_a_restart(browser: Browser, tmp_path: Path) -> None:
    with Server(tmp_path) as server:
        page = open_page(browser, server)
        page.clock.install()
        page.goto("/")
        server.kill()
        page.clock.run_for(5000)
        expect(page.locator("body")).to_have_class("stale", timeout=30_000)

        server.start(server.url.removeprefix("http://"))
        server.add_team("latecomers")
        page.clock.run_for(5000)
        expect(page.locator("td.text")).to_have_text("latecomers", timeout=30_000)
        expect(page.locator("body")).not_to_have_class(re.compile("stale"))


def test_dots_stand_where_their_data_is(browser: Browser, tmp_path: Path) -> None:
    with Server(tmp_path) as server:
        for team in range(6):
            server.run("learn", "tomita-3", token=server.add_team(f"team {team}"))
        page = open_page(browser, server)
        page.goto("/target?name=tomita-3")
        places = [
            (dot.get_attribute("x"), dot.get_attribute("y")) for dot in page.locator(".dot > svg").all()
        ]
        assert (len(places), len(set(places))) == (6, 1)


@pytest.mark.parametrize("size", [PROJECTOR, PHONE])
def test_a_team_sees_its_terms_and_transcripts_and_the_host_all_teams(
    browser: Browser, tmp_path: Path, size: tuple[int, int]
) -> None:
    with Server(tmp_path) as server:
        family = "exam --instances 2 --states 9 --letters 2 --budget 2000 --credit --closes 2001-01-01T00:00Z"
        server.run("target", "family", *family.split())
        token, _ = server.add_team(LONG), server.add_team("idle")
        server.run("target", "set", "exam", "--team", LONG, "--closes", "2099-01-01T00:00Z")
        server.run("learn", "exam-1", "--ranked", token=token)
        run = Teacher(server.url, token, learner=SCRIPT).start_words("exam-2", ranked=True)
        answers = [run.member(["a" * length, "b" * length])[0] for length in range(1, 61)]

        page = open_page(browser, server, size, token)
        page.goto("/team")
        expect(page.locator("pre")).to_contain_text(f"ARBORACLE_SERVER={server.url}")
        expect(page.locator("h2", has_text="Ranked")).to_contain_text("1 of 2 solved")
        row = page.locator(".targets tr", has_text="exam-2").locator("td")
        terms = "mq, eq; EQ price 100, random; partial credit"
        expect(row).to_have_text(["exam-2", terms, re.compile(r"^[\d,]+ d \d+ h$"), "1,880", "open", "120"])
        assert page.evaluate("document.documentElement.scrollWidth") <= size[0]
        assert page.evaluate(CUT_CELLS) == []

        page.locator(".runs tr", has_text="exam-2").get_by_role("link").click()
        expect(page.locator(".lead").first).to_contain_text(f"{SCRIPT}. Its id is {run.id}")
        shown = page.locator(".answer").all_text_contents()
        page.get_by_role("link", name="Later").click()
        expect(page.locator(".answer")).to_have_count(10)
        shown += page.locator(".answer").all_text_contents()
        assert [(len(text), text[0] == "1") for text in shown] == [(2, answer) for answer in answers]

        assert not run.finish(Dfa("p", {}, accepting=set()))
        host = open_page(browser, server, size, ADMIN_TOKEN)
        host.goto("/teams")
        expect(host.locator("tbody tr", has_text=LONG).locator(".badge")).to_have_text(["solved", "credit 0"])
        assert run.credit == 0
        assert [bool(row["exam-1"]) for row in download(host)] == [True, False]
