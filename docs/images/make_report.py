"""Remake report.png, the first screen of Campaign 2's report. Needs Chromium and the dev extra."""

import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import clicklift as cl

WIDTH, MARGIN = 1000, 18

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": WIDTH, "height": 1200}, device_scale_factor=1.5)
    page.set_content(cl.analyze(cl.example("campaign-2")).to_html())
    chart = page.locator("figure").first.bounding_box()
    height = chart["y"] + chart["height"] + MARGIN
    picture = page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": height})

Image.open(io.BytesIO(picture)).quantize(256).save(Path(__file__).with_name("report.png"))
