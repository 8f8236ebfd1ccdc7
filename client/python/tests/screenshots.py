"""Plays a class of 30 teams against a real server, and saves each page at projector and phone size.

Usage: python tests/screenshots.py FOLDER. docs/board.png is cut from its board-projector.png.
"""

import sys
import tempfile
from pathlib import Path

from browser import PHONE, PROJECTOR, chromium, open_page
from server import ADMIN_TOKEN, Server

TEAMS = """Alder Ash Aspen Banyan Baobab Beech Birch Cedar Chestnut Cypress Elm Fir Ginkgo Hawthorn Hazel
Hornbeam Juniper Larch Linden Magnolia Maple Oak Olive Pine Poplar Rowan Sequoia Spruce Willow Yew"""
METHODS = ["subtrees", "contexts", "outer-contexts", "minimize"]
LEARNERS = [
    "genmulti",
    "drewes-hoegberg",
    *(f"genmulti-table --counterexamples {method}" for method in METHODS),
]
PAGES = {
    "board": "/",
    "targets": "/targets",
    "teams": "/teams",
    "missing": "/target?name=kopy",
    **{name: f"/target?name={name}" for name in ["exam-1", "copy", "well-typed", "tomita-3"]},
}


def play(server: Server) -> str:
    """Gives the last team's token."""
    family = (
        "exam --instances 3 --states 25 --letters 2 --eq-cost 20 --budget 9000 --closes 2099-06-01T12:00Z"
    )
    server.run("target", "family", *family.split())
    for number, team in enumerate(TEAMS.split()):
        token, learner = server.add_team(team), LEARNERS[number % len(LEARNERS)].split()
        targets = ["exam-1", "exam-2", "exam-3"][: 3 - number % 5 // 2]
        for target in targets + ["well-typed"] * (number < 2):
            server.run("learn", target, "--ranked", "--algorithm", *learner, token=token)
    return token


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data, Server(Path(data)) as server, chromium() as browser:
        token = play(server)
        for screen, size in {"projector": PROJECTOR, "phone": PHONE}.items():
            page = open_page(browser, server, size, ADMIN_TOKEN)
            page.emulate_media(color_scheme="dark" if screen == "phone" else "light")
            page.goto(PAGES["exam-1"])
            for name, path in {**PAGES, "run": page.locator("td a").last.get_attribute("href") or ""}.items():
                page.goto(path)
                page.screenshot(path=Path(sys.argv[1], f"{name}-{screen}.png"), full_page=True)
            page = open_page(browser, server, size, token)
            page.goto("/team")
            page.screenshot(path=Path(sys.argv[1], f"team-{screen}.png"), full_page=True)
