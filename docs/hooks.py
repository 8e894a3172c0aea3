"""Brings the README, the policies' cards and linked files into the site.

The pages' links are relative to the repository, so that they also work there. On the site, the docs folder
is the root, and whatever else they link to is placed beside the pages.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
OUTSIDE_PAGES = ["README.md", "CHANGELOG.md", "policies/*.md"]
LOCAL_LINK = re.compile(r"(?<=\]\()(?![a-z]+:|#)[^)#\s]+")


def on_files(files, config):
    outside = [path for pattern in OUTSIDE_PAGES for path in ROOT.glob(pattern)]
    for page in [*outside, *ROOT.glob("docs/*.md")]:
        for path in [page, *(page.parent / link for link in LOCAL_LINK.findall(page.read_text("utf-8")))]:
            if path.is_file() and not files.get_file_from_path(place_on_site(path)):
                files.append(File.generated(config, place_on_site(path), abs_src_path=str(path.resolve())))
    return files


def on_page_markdown(markdown, page, **_):
    folder, folder_on_site = Path(page.file.abs_src_path).parent, posixpath.dirname(page.file.src_uri)

    def relinked(link):
        target = folder / link[0]
        return (
            posixpath.relpath(place_on_site(target), folder_on_site or ".") if target.is_file() else link[0]
        )

    return LOCAL_LINK.sub(relinked, markdown)


def place_on_site(path):
    name = path.resolve().relative_to(ROOT).as_posix()
    return "index.md" if name == "README.md" else name.removeprefix("docs/")
